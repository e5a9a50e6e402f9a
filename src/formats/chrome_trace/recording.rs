//! One file with its slices nested into calls, and its GPU operations hung under their launches.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::counters::Series;
use super::document::Document;
use super::header::Header;
use super::names::Name;
use super::paths::Paths;
use super::slices::{Id, Role, Slice, Slices, Thread};
use crate::error::Result;
use crate::formats::common::limits::beyond;
use crate::model::communication::Call;
use crate::model::{ContextId, GpuClass, GpuOperation, Launch, ProfilerStep, Ticks, TraceRowId};

/// Within it, about 73 years, times can be added and subtracted without overflow.
pub const LONGEST_RUN: Ticks = Ticks::MAX / 4;

/// Which of a file's processes something belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// The only one.
    File,
    /// In a file that was merged from those of several.
    Rank(u32),
    Pid(Id),
}

/// A thread or a stream.
pub struct Row {
    pub owner: Owner,
    pub thread: Thread,
    pub is_stream: bool,
    pub process_name: Option<String>,
    pub thread_name: Option<String>,
    /// By start, a parent before its children.
    pub calls: Vec<Call>,
    pub operations: Vec<GpuOperation>,
}

/// Its times count from its first slice, and its rows and contexts are numbered by itself.
pub struct Recording {
    pub path: PathBuf,
    pub header: Header,
    pub paths: Paths,
    pub rows: Vec<Row>,
    pub steps: Vec<ProfilerStep>,
    pub counters: Vec<Series>,
    /// From its first slice to the end of its last, on the file's own clock.
    pub span: Range<i64>,
    pub is_cut: bool,
    pub event_count: u64,
    pub untimed_count: u64,
    pub unclosed_count: u64,
}

impl Recording {
    pub fn new(path: &Path, document: Document) -> Result<Self> {
        let mut header = document.header;
        let mut slices = document.slices;
        header.is_kineto |= slices.has_kineto_category;
        let unclosed_count = slices.pair_marks();
        if header.is_kineto {
            slices.all.retain(|slice| slice.role != Role::Decoration);
        }
        let span = count_from_start(&mut slices.all)?;
        // The sort is stable, so of two equal slices the first in the file becomes the parent.
        slices
            .all
            .sort_by_key(|slice| (slice.start, Reverse(slice.end)));

        let mut builder = Builder::new(&header, &slices);
        let is_on_gpu = |slice: &&Slice| header.is_kineto && slice.role.is_on_gpu();
        for slice in slices.all.iter().filter(|slice| !is_on_gpu(slice)) {
            builder.add_call(slice);
        }
        for slice in slices.all.iter().filter(is_on_gpu) {
            builder.add_operation(slice);
        }
        let Builder {
            paths,
            mut rows,
            steps,
            ..
        } = builder;
        for row in &mut rows {
            row.calls.shrink_to_fit();
            row.operations.shrink_to_fit();
        }
        Ok(Self {
            path: path.to_owned(),
            header,
            paths,
            rows,
            steps,
            counters: document.counters.finish(span.start, span.end - span.start),
            span,
            is_cut: document.is_cut,
            event_count: slices.event_count,
            untimed_count: slices.untimed_count,
            unclosed_count,
        })
    }
}

/// Makes the times count from the first, and returns the span that they had.
fn count_from_start(slices: &mut [Slice]) -> Result<Range<i64>> {
    let start = slices.iter().map(|slice| slice.start).min().unwrap_or(0);
    let end = slices.iter().map(|slice| slice.end).max().unwrap_or(0);
    check_length(i128::from(end) - i128::from(start))?;
    for slice in slices {
        slice.start -= start;
        slice.end -= start;
    }
    Ok(start..end)
}

pub fn check_length(nanoseconds: i128) -> Result<()> {
    if nanoseconds > i128::from(LONGEST_RUN) {
        return Err(beyond("its times span more than the limit of 73 years"));
    }
    Ok(())
}

/// What a name in the file stands for.
#[derive(Clone, Copy)]
struct Callee {
    function: u32,
    step: Option<u64>,
    kernel_class: GpuClass,
}

struct Builder<'a> {
    slices: &'a Slices,
    is_kineto: bool,
    is_merged: bool,
    paths: Paths,
    /// For each name, on a CPU and on a GPU.
    callees: Vec<[Option<Callee>; 2]>,
    /// For each row: its rank in a merged file, its thread, and whether it is a stream.
    row_keys: IndexSet<(Option<u32>, u32, bool), FxBuildHasher>,
    rows: Vec<Row>,
    /// For each row, the positions of the calls that later ones can still be part of.
    open_calls: Vec<Vec<usize>>,
    /// By rank and correlation id.
    launches: FxHashMap<(Option<u32>, i64), (Launch, ContextId)>,
    steps: Vec<ProfilerStep>,
}

impl<'a> Builder<'a> {
    fn new(header: &Header, slices: &'a Slices) -> Self {
        let has_rank = |slice: &Slice| slices.notes[slice.note as usize].rank.is_some();
        Self {
            slices,
            is_kineto: header.is_kineto,
            is_merged: header.is_kineto && header.rank.is_none() && slices.all.iter().all(has_rank),
            paths: Paths::default(),
            callees: vec![[None; 2]; slices.names.len()],
            row_keys: IndexSet::default(),
            rows: Vec::new(),
            open_calls: Vec::new(),
            launches: FxHashMap::default(),
            steps: Vec::new(),
        }
    }

    /// Slices must come by start, the longer first.
    fn add_call(&mut self, slice: &Slice) {
        let callee = self.callee(slice);
        let row = self.row(slice, false);
        let calls = &mut self.rows[row.index()].calls;
        let open = &mut self.open_calls[row.index()];
        let (parent, leave) = find_parent(calls, open, slice);
        let context = self.paths.child(parent, callee.function);
        open.push(calls.len());
        calls.push(Call {
            enter: slice.start,
            leave,
            context,
        });
        if let Some(key) = self.launch_key(slice) {
            let launch = Launch {
                row,
                start: slice.start,
                end: slice.end,
            };
            self.launches.entry(key).or_insert((launch, context));
        }
        if let Some(number) = callee.step {
            self.steps.push(ProfilerStep {
                number,
                row,
                span: slice.start..slice.end,
            });
        }
    }

    fn add_operation(&mut self, slice: &Slice) {
        let callee = self.callee(slice);
        let row = self.row(slice, true);
        let found = self
            .launch_key(slice)
            .and_then(|key| self.launches.get(&key).copied());
        let parent = found.map_or(ContextId::ROOT, |(_, context)| context);
        let note = &self.slices.notes[slice.note as usize];
        self.rows[row.index()].operations.push(GpuOperation {
            start: slice.start,
            end: slice.end,
            context: self.paths.child(parent, callee.function),
            class: match slice.role {
                Role::Memory => GpuClass::Memory,
                _ => callee.kernel_class,
            },
            recording: 0,
            launch: found.map(|(launch, _)| launch),
            occupancy: note.occupancy,
            bytes: note.bytes,
        });
    }

    fn callee(&mut self, slice: &Slice) -> Callee {
        // Other writers mean what they like by their categories.
        let role = if self.is_kineto {
            slice.role
        } else {
            Role::Plain
        };
        let known = &mut self.callees[slice.name as usize][usize::from(role.is_on_gpu())];
        *known.get_or_insert_with(|| {
            let name = Name::of(&self.slices.names[slice.name as usize], self.is_kineto);
            Callee {
                kernel_class: GpuClass::of_kernel(&name.text),
                step: name.step,
                function: self.paths.function(name.text, role),
            }
        })
    }

    fn rank(&self, slice: &Slice) -> Option<u32> {
        if self.is_merged {
            self.slices.notes[slice.note as usize].rank
        } else {
            None
        }
    }

    fn launch_key(&self, slice: &Slice) -> Option<(Option<u32>, i64)> {
        let correlation = self.slices.notes[slice.note as usize].correlation?;
        Some((self.rank(slice), correlation))
    }

    fn row(&mut self, slice: &Slice, is_stream: bool) -> TraceRowId {
        let rank = self.rank(slice);
        let (position, is_new) = self.row_keys.insert_full((rank, slice.thread, is_stream));
        if is_new {
            let thread = &self.slices.threads[slice.thread as usize];
            let owner = match rank {
                Some(rank) => Owner::Rank(rank),
                None if self.is_kineto => Owner::File,
                None => Owner::Pid(thread.pid.clone()),
            };
            self.open_calls.push(Vec::new());
            self.rows.push(Row {
                owner,
                thread: thread.clone(),
                is_stream,
                process_name: self.slices.process_names.get(&thread.pid).cloned(),
                thread_name: self.slices.thread_names.get(thread).cloned(),
                calls: Vec::new(),
                operations: Vec::new(),
            });
        }
        TraceRowId::new(position)
    }
}

/// The context that a slice is called from, and the end that it gets there.
///
/// Slices overlap through rounding, and where a user's range begins in one Python call and ends in another. One that
/// lies at least half in an open call is cut to fit. Otherwise that call ends early.
fn find_parent(calls: &mut [Call], open: &mut Vec<usize>, slice: &Slice) -> (ContextId, Ticks) {
    while let Some(&position) = open.last() {
        let call = &mut calls[position];
        let leave = call.leave;
        if leave > slice.start {
            if leave - slice.start >= slice.end - leave {
                return (call.context, slice.end.min(leave));
            }
            call.leave = slice.start;
        }
        open.pop();
    }
    (ContextId::ROOT, slice.end)
}
