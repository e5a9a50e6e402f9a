//! A small writer of OTF2 traces, in nanoseconds, with one communicator, one window and a thread team
//! for each process. Like Score-P it gives each thread region ids and a clock of its own.

mod definitions;
mod encoding;
mod event;
mod layout;
#[cfg(test)]
mod tests;
mod thread;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use self::encoding::ChunkedFile;
use self::encoding::Field::Fixed;
pub use self::event::Event;
pub use self::layout::Layout;
use self::layout::{EVENT_FOLDER, raw_time};
use self::thread::Thread;
use crate::error::{Error, Result};
pub use crate::model::communication::Operation;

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
            is_stream: false,
            regions: FxHashMap::default(),
        };
        let threads = (0..layout.processes * layout.threads).map(thread).collect();
        Ok(Self { folder: folder.to_owned(), layout, threads, has_cycles: false })
    }

    /// Makes a GPU stream of one of the layout's threads.
    pub fn mark_as_stream(&mut self, row: usize) {
        self.threads[row].is_stream = true;
    }

    /// `row` counts the threads of all processes. A region's source file can follow its name, as in `name|file`.
    pub fn push(&mut self, row: usize, time: u64, event: Event<'_>) {
        const TIMESTAMP: u8 = 5;
        const LONGEST_EVENT: usize = 64;
        let process = row / self.layout.threads;
        let Thread { events, time: last, regions, .. } = &mut self.threads[row];
        if events.make_room(LONGEST_EVENT) || time != *last {
            events.bare_record(TIMESTAMP, Fixed(raw_time(process, time)));
        }
        *last = time;
        events.count += 1;
        self.has_cycles |= matches!(event, Event::Cycles(_));
        let region = |name: &str| {
            let next = regions.len();
            regions.get(name).copied().unwrap_or_else(|| *regions.entry(name.to_owned()).or_insert(next))
        };
        event::write(events, event, process, region);
    }

    /// Ends the event files, and writes the definitions and the anchor.
    pub fn finish(self) -> Result<()> {
        definitions::write(&self.folder, &self.layout, &self.threads, self.has_cycles)?;
        self.threads.into_iter().try_for_each(|thread| thread.events.finish())
    }
}
