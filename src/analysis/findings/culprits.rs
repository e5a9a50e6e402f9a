//! The ranks that a finding blames.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::model::{RankAxis, RankId, RankRole, RankTable};
use crate::order::OrderBy;

const MOST_NAMED: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Culprits {
    /// Those that the ranks belong to. Ascending.
    pub processes: Vec<u32>,
    /// Some threads of those processes are to blame, and others not.
    pub are_threads: bool,
    /// Of processes, or else of threads.
    pub count: usize,
    /// The labels of the worst few, in the ranks' order.
    pub named: Vec<String>,
}

impl Culprits {
    /// `ranks` has the worst first. `None` if there are none.
    pub fn of(table: &RankTable, ranks: &[RankId]) -> Option<Self> {
        if ranks.is_empty() {
            return None;
        }
        let process_of = |rank: &RankId| table.coordinates(*rank).process;
        let mut seen = FxHashSet::default();
        let mut processes: Vec<u32> = ranks
            .iter()
            .map(process_of)
            .filter(|&process| seen.insert(process))
            .collect();
        let is_their_thread =
            |rank: &RankId| table.role(*rank).is_thread() && seen.contains(&process_of(rank));
        let are_masters = ranks
            .iter()
            .all(|&rank| table.role(rank) == RankRole::Master);
        let are_most_threads = 4 * ranks.len() >= 3 * table.ids().filter(is_their_thread).count();
        let are_threads = table.axis() == RankAxis::Thread || !(are_masters || are_most_threads);
        let named = if are_threads {
            let mut worst = ranks[..ranks.len().min(MOST_NAMED)].to_vec();
            worst.order();
            worst.iter().map(|&rank| table.short_label(rank)).collect()
        } else {
            let mut worst = processes[..processes.len().min(MOST_NAMED)].to_vec();
            worst.order();
            worst.iter().map(u32::to_string).collect()
        };
        processes.order();
        Some(Self {
            count: if are_threads {
                ranks.len()
            } else {
                processes.len()
            },
            processes,
            are_threads,
            named,
        })
    }

    /// Those among `ranks` whose value is nearer to the largest than to the mean, the largest first.
    pub fn highest(values: &[f64], ranks: &[RankId]) -> Vec<RankId> {
        let value = |rank: &RankId| values[rank.index()];
        let mean = ranks.iter().map(value).sum::<f64>() / ranks.len() as f64;
        let max = ranks.iter().map(value).fold(f64::NAN, f64::max);
        let mut high: Vec<RankId> = ranks
            .iter()
            .copied()
            .filter(|rank| value(rank) > mean.midpoint(max))
            .collect();
        high.order_by(|a, b| value(b).total_cmp(&value(a)));
        high
    }
}
