//! The events that a trace can be given, and their records.

use super::encoding::Field::{Byte, Fixed, Number};
use super::encoding::{ChunkedFile, Field, NONE, number};
use super::layout::{group_of, raw_time, team_of};
use crate::model::communication::Operation;

const WORLD: Field<'static> = Number(0);
const WINDOW: Field<'static> = Number(0);
/// Synchronises both processes and memory.
const SYNC_LEVEL: Field<'static> = Number(3);

/// The OTF2 records of these names. Peers are MPI ranks.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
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

/// `region` gives the thread's own id for a name.
pub fn write(file: &mut ChunkedFile, event: Event<'_>, process: usize, region: impl FnOnce(&str) -> usize) {
    let team = number(team_of(process));
    match event {
        Event::Enter(name) => file.bare_record(12, number(region(name))),
        Event::Leave(name) => file.bare_record(13, number(region(name))),
        Event::Send { to, tag, bytes } => file.sized_record(14, &[number(to), WORLD, Number(tag), Number(bytes)]),
        Event::Isend { to, tag, bytes, request } => {
            file.sized_record(15, &[number(to), WORLD, Number(tag), Number(bytes), Number(request)]);
        }
        Event::IsendComplete { request } => file.bare_record(16, Number(request)),
        Event::IrecvRequest { request } => file.bare_record(17, Number(request)),
        Event::Recv { from, tag, bytes } => file.sized_record(18, &[number(from), WORLD, Number(tag), Number(bytes)]),
        Event::Irecv { from, tag, bytes, request } => {
            file.sized_record(19, &[number(from), WORLD, Number(tag), Number(bytes), Number(request)]);
        }
        Event::RequestCancelled { request } => file.bare_record(21, Number(request)),
        Event::CollectiveBegin => file.sized_record(22, &[]),
        Event::CollectiveEnd { operation, root, sent, received } => {
            let root = root.map_or(NONE, number);
            file.sized_record(23, &[Byte(operation as u8), WORLD, root, Number(sent), Number(received)]);
        }
        Event::Cycles(count) => file.sized_record(31, &[Number(1), Byte(1), Byte(4), Number(count)]),
        Event::Memory(bytes) => file.sized_record(31, &[Number(0), Byte(1), Byte(4), Number(bytes)]),
        Event::RmaCollectiveBegin => file.sized_record(37, &[]),
        Event::RmaCollectiveEnd { operation } => {
            file.sized_record(38, &[Byte(operation as u8), SYNC_LEVEL, WINDOW, NONE, Number(0), Number(0)]);
        }
        Event::RmaGroupSync { peer } => file.sized_record(39, &[SYNC_LEVEL, WINDOW, number(group_of(peer))]),
        Event::RmaRequestLock { target, shared } => {
            file.sized_record(40, &[WINDOW, number(target), Number(0), Byte(shared.into())]);
        }
        Event::RmaReleaseLock { target } => file.sized_record(43, &[WINDOW, number(target), Number(0)]),
        Event::RmaPut { target, bytes, id } => {
            file.sized_record(46, &[WINDOW, number(target), Number(bytes), Number(id)])
        }
        Event::RmaComplete { id } => file.sized_record(50, &[WINDOW, Number(id)]),
        Event::TeamBegin => file.sized_record(55, &[team]),
        Event::TeamEnd => file.sized_record(56, &[team]),
        Event::TaskSwitch(task) => file.sized_record(60, &[team, Number(0), Number(task)]),
        Event::TaskComplete(task) => file.sized_record(61, &[team, Number(0), Number(task)]),
        Event::BufferFlush { stop } => file.sized_record(10, &[Fixed(raw_time(process, stop))]),
        Event::MeasurementOn => file.sized_record(11, &[Byte(1)]),
        Event::MeasurementOff => file.sized_record(11, &[Byte(2)]),
        Event::ProgramBegin => file.sized_record(83, &[NONE, Number(0)]),
        Event::ProgramEnd => file.sized_record(84, &[Number(0)]),
        Event::Probe { from, tag, message } => {
            file.sized_record(89, &[number(from), WORLD, Number(tag), Number(message)]);
        }
        Event::Mrecv { message, bytes } => file.sized_record(90, &[Number(message), Number(bytes)]),
    }
}
