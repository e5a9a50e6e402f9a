//! Writes the events of all threads, and then what defines them.

use std::path::{Path, PathBuf};

use super::definitions::{self, Details};
use super::encoding::ChunkedFile;
use super::encoding::Field::Fixed;
use super::event::{self, Event};
use super::layout::{EVENT_FOLDER, Layout, raw_time};
use super::thread::Thread;
use crate::error::{Error, Result};

const TIMESTAMP: u8 = 5;
/// In bytes, with its timestamp.
const LONGEST_EVENT: usize = 64;

/// Takes each thread's events in the order of time, and holds only a chunk of them.
pub struct Writer {
    folder: PathBuf,
    layout: Layout,
    /// By process, then by thread.
    threads: Vec<Thread>,
}

impl Writer {
    /// The folder must not hold a trace yet.
    pub fn create(folder: &Path, layout: Layout) -> Result<Self> {
        let events = folder.join(EVENT_FOLDER);
        let made = std::fs::create_dir_all(folder).and_then(|()| std::fs::create_dir(&events));
        made.map_err(|cause| Error::in_file(&events, cause))?;
        let thread = |row: usize| {
            let path = events.join(format!("{}.evt", layout.location(row)));
            Thread::new(ChunkedFile::new(path, layout.big_endian))
        };
        let threads = (0..layout.processes * layout.threads).map(thread).collect();
        Ok(Self {
            folder: folder.to_owned(),
            layout,
            threads,
        })
    }

    /// `row` counts the threads of all processes.
    pub fn push(&mut self, row: usize, time: u64, event: Event<'_>) {
        self.begin_event(row, time);
        event::write(&mut self.threads[row], event);
    }

    /// Writes the time of an event. The caller must add exactly one record to the file that it gets.
    pub fn begin_event(&mut self, row: usize, time: u64) -> &mut ChunkedFile {
        let thread = &mut self.threads[row];
        let starts_chunk = thread.events.make_room(LONGEST_EVENT);
        if starts_chunk || time != thread.time {
            thread
                .events
                .bare_record(TIMESTAMP, Fixed(raw_time(row / self.layout.threads, time)));
        }
        thread.time = time;
        thread.events.count += 1;
        &mut thread.events
    }

    /// Ends the event files, and writes the definitions and the anchor.
    pub fn finish(self, details: &Details) -> Result<()> {
        definitions::write(&self.folder, &self.layout, &self.threads, details)?;
        self.threads
            .into_iter()
            .try_for_each(|thread| thread.events.finish())
    }
}
