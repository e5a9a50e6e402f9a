//! The events that the tests write: those of the demo, and all the others that the reader knows of.

use rankscope::internal::demo::otf2::encoding::Field::{Byte, Fixed, Number};
use rankscope::internal::demo::otf2::encoding::{Field, NONE, number};
use rankscope::internal::demo::otf2::event::{SYNC_LEVEL, WINDOW, WORLD};
use rankscope::internal::demo::otf2::layout::{group_of, raw_time, team_of};
use rankscope::internal::demo::otf2::{Event as DemoEvent, Operation, Writer};

/// The OTF2 records of these names. Peers are MPI ranks.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A region's source file can follow its name, as in `name|file`.
    Enter(&'a str),
    Leave(&'a str),
    Send {
        to: usize,
        tag: u64,
        bytes: u64,
    },
    Isend {
        to: usize,
        tag: u64,
        bytes: u64,
        request: u64,
    },
    IsendComplete {
        request: u64,
    },
    IrecvRequest {
        request: u64,
    },
    Recv {
        from: usize,
        tag: u64,
        bytes: u64,
    },
    Irecv {
        from: usize,
        tag: u64,
        bytes: u64,
        request: u64,
    },
    RequestCancelled {
        request: u64,
    },
    /// `MPI_Mprobe` has found a message, and gives it a number.
    Probe {
        from: usize,
        tag: u64,
        message: u64,
    },
    Mrecv {
        message: u64,
        bytes: u64,
    },
    CollectiveBegin,
    CollectiveEnd {
        operation: Operation,
        root: Option<usize>,
        sent: u64,
        received: u64,
    },
    RmaCollectiveBegin,
    RmaCollectiveEnd {
        operation: Operation,
    },
    RmaGroupSync {
        peer: usize,
    },
    RmaRequestLock {
        target: usize,
        shared: bool,
    },
    RmaReleaseLock {
        target: usize,
    },
    RmaPut {
        target: usize,
        bytes: u64,
        id: u64,
    },
    RmaComplete {
        id: u64,
    },
    TeamBegin,
    TeamEnd,
    /// The number of a task that thread 0 created, or 0 for the thread's implicit task.
    TaskSwitch(u64),
    TaskComplete(u64),
    BufferFlush {
        stop: u64,
    },
    MeasurementOff,
    MeasurementOn,
    ProgramBegin,
    ProgramEnd,
    /// A reading of the counter `cycles`, which must precede every enter and leave or none.
    Cycles(u64),
    /// A reading of the counter `memory`, in bytes.
    Memory(u64),
}

/// `process` is the one that has the thread `row`.
pub fn write(trace: &mut Writer, process: usize, row: usize, time: u64, event: Event<'_>) {
    let team = number(team_of(process));
    let mut record =
        |id, fields: &[Field<'_>]| trace.begin_event(row, time).sized_record(id, fields);
    match event {
        Event::Enter(name) => trace.push(row, time, DemoEvent::Enter(name)),
        Event::Leave(name) => trace.push(row, time, DemoEvent::Leave(name)),
        Event::Isend {
            to,
            tag,
            bytes,
            request,
        } => trace.push(
            row,
            time,
            DemoEvent::Isend {
                to,
                tag,
                bytes,
                request,
            },
        ),
        Event::IsendComplete { request } => {
            trace.push(row, time, DemoEvent::IsendComplete { request })
        }
        Event::IrecvRequest { request } => {
            trace.push(row, time, DemoEvent::IrecvRequest { request })
        }
        Event::Irecv {
            from,
            tag,
            bytes,
            request,
        } => trace.push(
            row,
            time,
            DemoEvent::Irecv {
                from,
                tag,
                bytes,
                request,
            },
        ),
        Event::CollectiveBegin => trace.push(row, time, DemoEvent::CollectiveBegin),
        Event::CollectiveEnd {
            operation,
            root,
            sent,
            received,
        } => trace.push(
            row,
            time,
            DemoEvent::CollectiveEnd {
                operation,
                root,
                sent,
                received,
            },
        ),
        Event::RmaCollectiveBegin => trace.push(row, time, DemoEvent::RmaCollectiveBegin),
        Event::RmaCollectiveEnd { operation } => {
            trace.push(row, time, DemoEvent::RmaCollectiveEnd { operation })
        }
        Event::RmaPut { target, bytes, id } => {
            trace.push(row, time, DemoEvent::RmaPut { target, bytes, id })
        }
        Event::RmaComplete { id } => trace.push(row, time, DemoEvent::RmaComplete { id }),
        Event::Memory(bytes) => trace.push(row, time, DemoEvent::Memory(bytes)),
        Event::Send { to, tag, bytes } => {
            record(14, &[number(to), WORLD, Number(tag), Number(bytes)])
        }
        Event::Recv { from, tag, bytes } => {
            record(18, &[number(from), WORLD, Number(tag), Number(bytes)])
        }
        Event::RequestCancelled { request } => trace
            .begin_event(row, time)
            .bare_record(21, Number(request)),
        Event::Cycles(count) => record(31, &[Number(1), Byte(1), Byte(4), Number(count)]),
        Event::RmaGroupSync { peer } => record(39, &[SYNC_LEVEL, WINDOW, number(group_of(peer))]),
        Event::RmaRequestLock { target, shared } => {
            record(
                40,
                &[WINDOW, number(target), Number(0), Byte(shared.into())],
            );
        }
        Event::RmaReleaseLock { target } => record(43, &[WINDOW, number(target), Number(0)]),
        Event::TeamBegin => record(55, &[team]),
        Event::TeamEnd => record(56, &[team]),
        Event::TaskSwitch(task) => record(60, &[team, Number(0), Number(task)]),
        Event::TaskComplete(task) => record(61, &[team, Number(0), Number(task)]),
        Event::BufferFlush { stop } => record(10, &[Fixed(raw_time(process, stop))]),
        Event::MeasurementOn => record(11, &[Byte(1)]),
        Event::MeasurementOff => record(11, &[Byte(2)]),
        Event::ProgramBegin => record(83, &[NONE, Number(0)]),
        Event::ProgramEnd => record(84, &[Number(0)]),
        Event::Probe { from, tag, message } => {
            record(89, &[number(from), WORLD, Number(tag), Number(message)]);
        }
        Event::Mrecv { message, bytes } => record(90, &[Number(message), Number(bytes)]),
    }
}
