//! Every thread's costs, placed in one tree.

use super::names::Names;
use super::profile::{Line, Profile};
use super::unfold::{Entries, Placement, last};
use crate::error::Result;
use crate::formats::common::path_tree::{PathId, PathTree};
use crate::progress::Progress;

/// Beyond what the lines themselves take. An estimated tree can be exponentially larger than its file.
const MOST_EXTRA_COSTS: usize = 1 << 26;

/// One quantity: for each thread, its costs in any order.
pub type Column = Vec<Vec<(PathId, f64)>>;

#[derive(Default)]
pub struct Costs {
    pub tree: PathTree,
    pub is_estimate: bool,
    /// The lists of columns are by metric.
    pub exclusive: Vec<Column>,
    /// Only where the profile is flat.
    pub inclusive: Vec<Column>,
    pub sampled: Vec<Column>,
    pub calls: Column,
    pub samples: Column,
}

impl Costs {
    /// Uses the paths of up to `depth` frames. `None` where they give too large a tree.
    pub fn place(
        profile: &Profile,
        depth: usize,
        main_metric: usize,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        let metrics = profile.metrics.len();
        let column: Column = vec![Vec::new(); profile.threads.len()];
        let mut costs = Self {
            exclusive: vec![column.clone(); metrics],
            inclusive: vec![column.clone(); if depth == 1 { metrics } else { 0 }],
            sampled: vec![column.clone(); metrics],
            calls: column.clone(),
            samples: column,
            ..Self::default()
        };
        let lines: usize = profile.threads.values().map(|it| it.lines.len()).sum();
        let mut steps_left = MOST_EXTRA_COSTS / (metrics + 1) + 2 * lines;
        progress.begin("Building the call tree", profile.threads.len() as u64);
        for (rank, thread) in profile.threads.values().enumerate() {
            progress.advance(1)?;
            if thread.is_damaged {
                continue;
            }
            let entries = Entries::new(&thread.lines, &profile.names, depth, main_metric, metrics);
            let Some(placement) = entries.place(depth, &mut costs.tree, &mut steps_left) else {
                return Ok(None);
            };
            costs.is_estimate |= placement.is_estimate;
            costs.add_timers(rank, &entries, &placement);
            let contexts = Contexts {
                entries: &entries,
                placement: &placement,
                depth,
            };
            for line in &thread.lines {
                let steps = costs.add_sample(rank, line, &profile.names, &contexts, main_metric);
                match steps_left.checked_sub(steps) {
                    Some(left) => steps_left = left,
                    None => return Ok(None),
                }
            }
        }
        Ok(Some(costs))
    }

    fn add_timers(&mut self, rank: usize, entries: &Entries<'_>, placement: &Placement) {
        for (entry, contexts) in entries.by_frames.values().zip(&placement.by_entry) {
            for &(path, share) in contexts {
                self.calls[rank].push((path, share * entry.calls));
                for (column, value) in self.exclusive.iter_mut().zip(&entry.exclusive) {
                    column[rank].push((path, share * value));
                }
                for (column, value) in self.inclusive.iter_mut().zip(&entry.inclusive) {
                    column[rank].push((path, share * value));
                }
            }
        }
    }

    /// Hangs a sample below the contexts of its timer. Gives the steps that this took beyond one context's.
    fn add_sample(
        &mut self,
        rank: usize,
        line: &Line,
        names: &Names,
        contexts: &Contexts<'_>,
        main_metric: usize,
    ) -> usize {
        let path = names.path(line.name);
        if path.sampled.is_empty() {
            return 0;
        }
        let timer = last(&path.timers, contexts.depth);
        let as_written;
        let tops = match contexts.entries.by_frames.get_index_of(timer) {
            Some(entry) => &contexts.placement.by_entry[entry][..],
            None => {
                as_written = [(self.tree.descendant(PathId::ROOT, &path.timers), 1.0)];
                &as_written
            }
        };
        let metric = usize::from(line.metric);
        for &(top, share) in tops {
            let leaf = self.tree.descendant(top, &path.sampled);
            self.sampled[metric][rank].push((leaf, share * line.exclusive));
            if metric == main_metric {
                self.samples[rank].push((leaf, share * line.calls));
            }
        }
        (tops.len() - 1) * path.sampled.len()
    }
}

/// Where one thread's timers are in the tree.
struct Contexts<'a> {
    entries: &'a Entries<'a>,
    placement: &'a Placement,
    depth: usize,
}
