//! A small writer of OTF2 traces, in nanoseconds, with one communicator, one window and a thread team
//! for each process. Like Score-P it gives each thread region ids and a clock of its own.

mod definitions;
mod encoding;
pub mod simulation;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use self::encoding::Field::{Byte, Fixed, Number};
use self::encoding::{ChunkedFile, Field, NONE, number};
use crate::error::{Error, Result};
pub use crate::model::communication::Operation;

pub(super) const EVENT_FOLDER: &str = "traces";
/// The clock's reading at time 0. It is too large for a double, as in real traces.
const EPOCH: u64 = 1 << 55;
/// How far the clock of each process is ahead of the one before.
const SKEW: u64 = 1_000_003;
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
    /// A reading of the counter `cycles`, which must precede every enter and leave or none.
    Cycles(u64),
    /// A reading of the counter `memory`, in bytes.
    Memory(u64),
}

/// What a trace is written for.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// MPI ranks.
    pub processes: usize,
    /// In each process.
    pub threads: usize,
    /// The byte order of the files.
    pub big_endian: bool,
}

struct Thread {
    events: ChunkedFile,
    time: u64,
    regions: FxHashMap<String, usize>,
}

/// Takes each thread's events in the order of time, and holds only a chunk of them.
pub struct Writer {
    folder: PathBuf,
    layout: Layout,
    /// By process, then by thread.
    threads: Vec<Thread>,
    has_cycles: bool,
}

impl Writer {
    /// The folder must not hold a trace yet.
    pub fn create(folder: &Path, layout: Layout) -> Result<Self> {
        let events = folder.join(EVENT_FOLDER);
        let made = std::fs::create_dir_all(folder).and_then(|()| std::fs::create_dir(&events));
        made.map_err(|cause| Error::in_file(&events, cause))?;
        let thread = |row: usize| Thread {
            events: ChunkedFile::new(events.join(format!("{}.evt", layout.location(row))), layout.big_endian),
            time: 0,
            regions: FxHashMap::default(),
        };
        let threads = (0..layout.processes * layout.threads).map(thread).collect();
        Ok(Self { folder: folder.to_owned(), layout, threads, has_cycles: false })
    }

    /// `row` counts the threads of all processes.
    pub fn push(&mut self, row: usize, time: u64, event: Event<'_>) {
        const LONGEST_EVENT: usize = 64;
        let (process, Thread { events, time: last, regions }) = (row / self.layout.threads, &mut self.threads[row]);
        if events.make_room(LONGEST_EVENT) || time != *last {
            events.bare_record(5, Fixed(EPOCH + SKEW * process as u64 + time));
        }
        (*last, events.count) = (time, events.count + 1);
        self.has_cycles |= matches!(event, Event::Cycles(_));
        let mut region = |name: &str| {
            let next = regions.len();
            number(regions.get(name).copied().unwrap_or_else(|| *regions.entry(name.to_owned()).or_insert(next)))
        };
        match event {
            Event::Enter(name) => events.bare_record(12, region(name)),
            Event::Leave(name) => events.bare_record(13, region(name)),
            _ => write_event(events, process, event),
        }
    }

    /// Ends the event files, and writes the definitions and the anchor.
    pub fn finish(self) -> Result<()> {
        definitions::write(&self)?;
        self.threads.into_iter().try_for_each(|thread| thread.events.finish())
    }
}

impl Layout {
    fn location(&self, row: usize) -> u64 {
        ((row % self.threads) as u64) << 32 | (row / self.threads) as u64
    }
}

fn write_event(file: &mut ChunkedFile, process: usize, event: Event<'_>) {
    let team = number(definitions::team(process));
    match event {
        Event::Enter(_) | Event::Leave(_) => {}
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
        Event::RmaGroupSync { peer } => file.sized_record(39, &[SYNC_LEVEL, WINDOW, number(definitions::only(peer))]),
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
    }
}
