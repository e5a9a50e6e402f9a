//! The events of the demo's trace, and their records.

use super::encoding::Field::{Byte, Number};
use super::encoding::{Field, NONE, number};
use super::thread::Thread;
use crate::model::communication::Operation;

pub const WORLD: Field<'static> = Number(0);
pub const WINDOW: Field<'static> = Number(0);
/// Synchronises both processes and memory.
pub const SYNC_LEVEL: Field<'static> = Number(3);

/// The OTF2 records of these names. Peers are MPI ranks.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Enter(&'a str),
    Leave(&'a str),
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
    Irecv {
        from: usize,
        tag: u64,
        bytes: u64,
        request: u64,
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
    RmaPut {
        target: usize,
        bytes: u64,
        id: u64,
    },
    RmaComplete {
        id: u64,
    },
    /// A reading of the counter `memory`, in bytes.
    Memory(u64),
}

pub(super) fn write(thread: &mut Thread, event: Event<'_>) {
    let file = &mut thread.events;
    match event {
        Event::Enter(name) => write_region_event(thread, 12, name),
        Event::Leave(name) => write_region_event(thread, 13, name),
        Event::Isend {
            to,
            tag,
            bytes,
            request,
        } => {
            file.sized_record(
                15,
                &[
                    number(to),
                    WORLD,
                    Number(tag),
                    Number(bytes),
                    Number(request),
                ],
            );
        }
        Event::IsendComplete { request } => file.bare_record(16, Number(request)),
        Event::IrecvRequest { request } => file.bare_record(17, Number(request)),
        Event::Irecv {
            from,
            tag,
            bytes,
            request,
        } => {
            file.sized_record(
                19,
                &[
                    number(from),
                    WORLD,
                    Number(tag),
                    Number(bytes),
                    Number(request),
                ],
            );
        }
        Event::CollectiveBegin => file.sized_record(22, &[]),
        Event::CollectiveEnd {
            operation,
            root,
            sent,
            received,
        } => {
            let root = root.map_or(NONE, number);
            file.sized_record(
                23,
                &[
                    Byte(operation as u8),
                    WORLD,
                    root,
                    Number(sent),
                    Number(received),
                ],
            );
        }
        Event::Memory(bytes) => {
            file.sized_record(31, &[Number(0), Byte(1), Byte(4), Number(bytes)])
        }
        Event::RmaCollectiveBegin => file.sized_record(37, &[]),
        Event::RmaCollectiveEnd { operation } => {
            file.sized_record(
                38,
                &[
                    Byte(operation as u8),
                    SYNC_LEVEL,
                    WINDOW,
                    NONE,
                    Number(0),
                    Number(0),
                ],
            );
        }
        Event::RmaPut { target, bytes, id } => {
            file.sized_record(46, &[WINDOW, number(target), Number(bytes), Number(id)]);
        }
        Event::RmaComplete { id } => file.sized_record(50, &[WINDOW, Number(id)]),
    }
}

fn write_region_event(thread: &mut Thread, record: u8, name: &str) {
    let region = thread.region_id(name);
    thread.events.bare_record(record, number(region));
}
