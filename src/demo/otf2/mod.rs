//! A small writer of OTF2 traces, in nanoseconds, with one communicator, one window and a thread team
//! for each process. Like Score-P it gives each thread region ids and a clock of its own.

mod definitions;
mod encoding;
mod event;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use self::encoding::ChunkedFile;
use self::encoding::Field::Fixed;
pub use self::event::Event;
use crate::error::{Error, Result};
pub use crate::model::communication::Operation;

const EVENT_FOLDER: &str = "traces";
/// The clock's reading at time 0. It is too large for a double, as in real traces.
const EPOCH: u64 = 1 << 55;
/// How far the clock of each process is ahead of the one before.
const SKEW: u64 = 1_000_003;

/// What the process's own clock reads at that time.
fn raw_time(process: usize, time: u64) -> u64 {
    EPOCH + SKEW * process as u64 + time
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
    /// The rows that are GPU streams.
    streams: Vec<usize>,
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
        Ok(Self { folder: folder.to_owned(), layout, threads, has_cycles: false, streams: Vec::new() })
    }

    /// Makes a GPU stream of one of the layout's threads.
    pub fn mark_as_stream(&mut self, row: usize) {
        self.streams.push(row);
    }

    /// `row` counts the threads of all processes. A region's source file can follow its name, as in `name|file`.
    pub fn push(&mut self, row: usize, time: u64, event: Event<'_>) {
        const TIMESTAMP: u8 = 5;
        const LONGEST_EVENT: usize = 64;
        let (process, Thread { events, time: last, regions }) = (row / self.layout.threads, &mut self.threads[row]);
        if events.make_room(LONGEST_EVENT) || time != *last {
            events.bare_record(TIMESTAMP, Fixed(raw_time(process, time)));
        }
        (*last, events.count) = (time, events.count + 1);
        self.has_cycles |= matches!(event, Event::Cycles(_));
        let region = |name: &str| {
            let next = regions.len();
            regions.get(name).copied().unwrap_or_else(|| *regions.entry(name.to_owned()).or_insert(next))
        };
        event::write(events, event, process, region);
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
