//! Makes a call tree of one thread's call paths, which may have only their last frames.
//!
//! ```text
//! main => a     a => c          main          `c => d` is divided between the two contexts of `c`
//! main => b     b => c            a > c > d   in proportion to the inclusive costs of `a => c` and `b => c`.
//! c => d                          b > c > d
//! ```

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::names::Names;
use super::profile::Line;
use crate::formats::common::path_tree::{PathId, PathTree};
use crate::model::FunctionId;

const MOST_ESTIMATED_CONTEXTS: usize = 1_000_000;

type Frames<'a> = &'a [FunctionId];

/// What a thread measured in one path.
#[derive(Clone)]
pub struct Entry {
    pub calls: f64,
    /// By metric.
    pub exclusive: Vec<f64>,
    pub inclusive: Vec<f64>,
}

pub struct Entries<'a> {
    pub by_frames: IndexMap<Frames<'a>, Entry, FxBuildHasher>,
    main_metric: usize,
}

/// The contexts of each entry, each with its share of the entry.
pub struct Placement {
    pub by_entry: Vec<Vec<(PathId, f64)>>,
    /// Some path did not start at the top.
    pub is_estimate: bool,
}

/// A context that is still to be made, or the moment at which its subtree is done.
enum Task {
    Enter {
        entry: usize,
        parent: PathId,
        depth: usize,
        weight: f64,
    },
    Leave(usize),
}

impl<'a> Entries<'a> {
    /// Of the timers' lines with at most `depth` frames. Each call counts in one entry.
    pub fn new(
        lines: &[Line],
        names: &'a Names,
        depth: usize,
        main_metric: usize,
        metrics: usize,
    ) -> Self {
        let mut by_frames = IndexMap::<Frames<'a>, Entry, FxBuildHasher>::default();
        let mut add = |frames: Frames<'a>, line: &Line, sign: f64| {
            let entry = by_frames.entry(frames).or_insert_with(|| Entry {
                calls: 0.0,
                exclusive: vec![0.0; metrics],
                inclusive: vec![0.0; metrics],
            });
            let metric = usize::from(line.metric);
            entry.exclusive[metric] += sign * line.exclusive;
            entry.inclusive[metric] += sign * line.inclusive;
            if metric == main_metric {
                entry.calls += sign * line.calls;
            }
        };
        for line in lines {
            let path = names.path(line.name);
            let frames = &path.timers[..];
            if !path.sampled.is_empty() || frames.len() > depth {
                continue;
            }
            add(frames, line, 1.0);
            // The function's own line has these calls too. What is left of it was called by no timer.
            if frames.len() > 1 {
                add(last(frames, 1), line, -1.0);
            }
        }
        by_frames.retain(|frames, entry| frames.len() > 1 || entry.calls > 0.0);
        Self {
            by_frames,
            main_metric,
        }
    }

    fn frames(&self, entry: usize) -> Frames<'a> {
        self.by_frames
            .get_index(entry)
            .map_or(&[], |(frames, _)| frames)
    }

    fn size(&self, entry: usize) -> f64 {
        self.by_frames[entry].inclusive[self.main_metric].max(1.0)
    }

    /// `depth` is the most frames that TAU kept. `None` where the tree grows too large.
    pub fn place(
        &self,
        depth: usize,
        tree: &mut PathTree,
        steps_left: &mut usize,
    ) -> Option<Placement> {
        let count = self.by_frames.len();
        let end_of = |entry: usize| last(self.frames(entry), depth - 1);
        let mut callees: FxHashMap<Frames<'a>, Vec<usize>> = FxHashMap::default();
        let mut sizes: FxHashMap<Frames<'a>, f64> = FxHashMap::default();
        let mut tasks = Vec::new();
        for entry in (0..count).rev() {
            *sizes.entry(end_of(entry)).or_default() += self.size(entry);
            match self.frames(entry).split_last()? {
                (_, []) => tasks.push(Task::Enter {
                    entry,
                    parent: PathId::ROOT,
                    depth: 1,
                    weight: 1.0,
                }),
                (_, callers) => callees.entry(callers).or_default().push(entry),
            }
        }
        // For each entry, its callees and its share of all calls that could have made those.
        let below: Vec<(&[usize], f64)> = (0..count)
            .map(|entry| {
                let callees = callees.get(end_of(entry)).map_or(&[][..], Vec::as_slice);
                (callees, self.size(entry) / sizes[end_of(entry)])
            })
            .collect();

        let mut placement = Placement {
            by_entry: vec![Vec::new(); count],
            is_estimate: false,
        };
        let mut is_open = vec![false; count];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Leave(entry) => is_open[entry] = false,
                Task::Enter { entry, .. } if is_open[entry] => placement.is_estimate = true,
                Task::Enter {
                    entry,
                    parent,
                    depth: own_depth,
                    weight,
                } => {
                    let (callees, share) = below[entry];
                    *steps_left = steps_left.checked_sub(1 + callees.len())?;
                    let path = tree.child(parent, *self.frames(entry).last()?);
                    if own_depth > depth {
                        placement.is_estimate = true;
                        if tree.count() > MOST_ESTIMATED_CONTEXTS {
                            return None;
                        }
                    }
                    placement.by_entry[entry].push((path, weight));
                    is_open[entry] = true;
                    tasks.push(Task::Leave(entry));
                    tasks.extend(callees.iter().map(|&callee| Task::Enter {
                        entry: callee,
                        parent: path,
                        depth: own_depth + 1,
                        // A weight must not become 0, or its entry's cost could be lost.
                        weight: (weight * share).max(f64::MIN_POSITIVE),
                    }));
                }
            }
        }

        for (entry, contexts) in placement.by_entry.iter_mut().enumerate() {
            if contexts.is_empty() {
                placement.is_estimate = true;
                contexts.push((tree.descendant(PathId::ROOT, self.frames(entry)), 1.0));
            }
            let whole: f64 = contexts.iter().map(|(_, weight)| weight).sum();
            contexts.iter_mut().for_each(|(_, weight)| *weight /= whole);
        }
        Some(placement)
    }
}

/// All of them, where there are fewer.
pub fn last(frames: Frames<'_>, count: usize) -> Frames<'_> {
    &frames[frames.len().saturating_sub(count)..]
}
