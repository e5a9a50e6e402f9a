//! The slices of one file, in the order in which it has them. A slice is a named stretch of time on one thread.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::event::Event;
use super::header::process_number;
use super::json::{Scalar, decode};
use super::number::{integer, nanoseconds};
use crate::error::Result;
use crate::formats::common::limits::at_most;

pub const MOST_SLICES: usize = 1 << 28;
pub const MOST_THREADS: usize = 1 << 20;

/// A pid or a tid. Numbers sort before texts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Id {
    Number(i128),
    Text(Box<str>),
}

impl Id {
    pub fn number(&self) -> Option<i128> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(_) => None,
        }
    }

    /// One file can spell an id as `7`, `"7"` and `"stream 7"`.
    #[inline]
    pub fn of(value: Scalar<'_>) -> Self {
        let Some(raw) = value.raw() else {
            return Self::Number(0);
        };
        let raw = raw.strip_prefix(b"stream ").unwrap_or(raw);
        match integer(raw) {
            Some(number) => Self::Number(number),
            None => Self::Text(decode(raw).into()),
        }
    }
}

impl std::fmt::Display for Id {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

/// A CPU thread, or a GPU's stream with the device as its pid.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Thread {
    pub pid: Id,
    pub tid: Id,
}

/// What a slice's category means in a file of Kineto, PyTorch's profiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An operator, a user's range, or anything else on a CPU thread.
    Plain,
    Python,
    /// A call of CUDA or HIP.
    Runtime,
    Kernel,
    /// A copy or a fill on a GPU.
    Memory,
    /// A range or a wait that is drawn on a stream, or the profiler's own work.
    Decoration,
}

impl Role {
    /// The capitalised categories are those of 2021.
    #[inline]
    fn of(category: &[u8]) -> Self {
        match category {
            b"python_function" => Self::Python,
            b"cuda_runtime" | b"cuda_driver" | b"Runtime" => Self::Runtime,
            b"kernel" | b"Kernel" => Self::Kernel,
            b"gpu_memcpy" | b"gpu_memset" | b"Memcpy" | b"Memset" => Self::Memory,
            b"gpu_user_annotation" | b"cuda_sync" | b"cuda_event" | b"cuda_profiler_range" => {
                Self::Decoration
            }
            b"Trace" | b"overhead" => Self::Decoration,
            _ => Self::Plain,
        }
    }

    pub fn is_on_gpu(self) -> bool {
        matches!(self, Self::Kernel | Self::Memory)
    }
}

/// Times are nanoseconds on the file's own clock.
#[derive(Clone, Copy)]
pub struct Slice {
    pub start: i64,
    pub end: i64,
    /// Position among the names.
    pub name: u32,
    /// Position among the threads.
    pub thread: u32,
    /// Position among the notes.
    pub note: u32,
    pub role: Role,
}

/// The arguments of a slice. Most slices have none, and share the first note.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Note {
    pub correlation: Option<i64>,
    pub rank: Option<u32>,
    pub bytes: Option<u64>,
    /// From 0 to 1.
    pub occupancy: Option<f32>,
}

/// An event of the kind `B` or `E`.
struct Mark {
    thread: u32,
    time: i64,
    /// The position of the slice that it begins.
    begins: Option<usize>,
}

pub struct Slices {
    pub all: Vec<Slice>,
    /// As they stand in the file.
    pub names: IndexSet<Box<[u8]>, FxBuildHasher>,
    pub threads: IndexSet<Thread, FxBuildHasher>,
    pub notes: Vec<Note>,
    pub process_names: FxHashMap<Id, String>,
    pub thread_names: FxHashMap<Thread, String>,
    pub has_kineto_category: bool,
    pub event_count: u64,
    /// The slices that are left out for a time that is missing, no number or too large, or for a negative duration.
    pub untimed_count: u64,
    marks: Vec<Mark>,
}

impl Default for Slices {
    fn default() -> Self {
        Self {
            all: Vec::new(),
            names: IndexSet::default(),
            threads: IndexSet::default(),
            notes: vec![Note::default()],
            process_names: FxHashMap::default(),
            thread_names: FxHashMap::default(),
            has_kineto_category: false,
            event_count: 0,
            untimed_count: 0,
            marks: Vec::new(),
        }
    }
}

impl Slices {
    #[inline]
    pub fn add(&mut self, event: &Event<'_>) -> Result<()> {
        let Some(phase) = event.phase() else {
            return Ok(());
        };
        self.event_count += 1;
        match phase {
            b'X' | b'B' | b'E' => self.add_timed(phase, event),
            b'M' => {
                self.add_name(event);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn add_timed(&mut self, phase: u8, event: &Event<'_>) -> Result<()> {
        let name = event.name.raw().unwrap_or_default();
        if event.arguments.has_average && name.starts_with(b"Total ") {
            // clang's summary rows would count everything again.
            return Ok(());
        }
        let Some((start, end)) = span_of(phase, event) else {
            self.untimed_count += 1;
            return Ok(());
        };
        let thread = self.threads.insert_full(thread_of(event)).0 as u32;
        at_most(MOST_THREADS, self.threads.len(), "threads and streams")?;
        at_most(MOST_SLICES, self.all.len().max(self.marks.len()), "slices")?;
        if phase != b'X' {
            self.marks.push(Mark {
                thread,
                time: start,
                begins: (phase == b'B').then_some(self.all.len()),
            });
        }
        if phase == b'E' {
            return Ok(());
        }
        let category = event.category.raw().unwrap_or_default();
        self.has_kineto_category |= matches!(
            category,
            b"cpu_op" | b"cuda_runtime" | b"gpu_user_annotation"
        );
        let name = match self.names.get_index_of(name) {
            Some(position) => position,
            None => self.names.insert_full(name.into()).0,
        };
        let note = self.add_note(event);
        self.all.push(Slice {
            start,
            end,
            name: name as u32,
            thread,
            note,
            role: Role::of(category),
        });
        Ok(())
    }

    #[inline]
    fn add_note(&mut self, event: &Event<'_>) -> u32 {
        let arguments = &event.arguments;
        let whole = |value: Scalar<'_>| integer(value.raw()?);
        let percent = arguments
            .occupancy
            .raw()
            .and_then(|raw| fast_float2::parse::<f32, _>(raw).ok());
        let note = Note {
            correlation: whole(arguments.correlation).and_then(|id| id.try_into().ok()),
            rank: process_number(arguments.rank),
            bytes: whole(arguments.bytes).and_then(|bytes| bytes.try_into().ok()),
            occupancy: percent
                .filter(|percent| (0.0..=100.0).contains(percent))
                .map(|percent| percent / 100.0),
        };
        if note == Note::default() {
            return 0;
        }
        if self.notes.last() != Some(&note) {
            self.notes.push(note);
        }
        self.notes.len() as u32 - 1
    }

    fn add_name(&mut self, event: &Event<'_>) {
        let Some(name) = event.arguments.name.label() else {
            return;
        };
        match event.name.raw() {
            Some(b"process_name") => self.process_names.insert(Id::of(event.pid), name),
            Some(b"thread_name") => self.thread_names.insert(thread_of(event), name),
            _ => None,
        };
    }

    /// Ends each slice that a `B` began: at its `E`, or else at the last moment of its thread. Returns how many have
    /// no `E`.
    pub fn pair_marks(&mut self) -> u64 {
        let mut marks = std::mem::take(&mut self.marks);
        marks.sort_by_key(|mark| (mark.thread, mark.time));
        let mut last_moments = vec![i64::MIN; self.threads.len()];
        for slice in &self.all {
            let last = &mut last_moments[slice.thread as usize];
            *last = slice.end.max(*last);
        }
        let mut unclosed_count = 0;
        for of_thread in marks.chunk_by(|a, b| a.thread == b.thread) {
            let mut last_moment = last_moments[of_thread[0].thread as usize];
            let mut open = Vec::new();
            for mark in of_thread {
                last_moment = last_moment.max(mark.time);
                if let Some(slice) = mark.begins {
                    open.push(slice);
                } else if let Some(slice) = open.pop() {
                    self.all[slice].end = mark.time;
                }
            }
            unclosed_count += open.len() as u64;
            for slice in open {
                self.all[slice].end = last_moment;
            }
        }
        unclosed_count
    }
}

#[inline]
fn thread_of(event: &Event<'_>) -> Thread {
    Thread {
        pid: Id::of(event.pid),
        tid: Id::of(event.tid),
    }
}

#[inline]
fn span_of(phase: u8, event: &Event<'_>) -> Option<(i64, i64)> {
    let start = nanoseconds(event.time.raw()?)?;
    let duration = match event.duration.raw() {
        Some(raw) if phase == b'X' => nanoseconds(raw)?,
        _ => 0,
    };
    if duration < 0 {
        return None;
    }
    Some((start, start.checked_add(duration)?))
}
