//! How many ranks of each kind a run has, and which of them can be compared with each other.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::run::Run;
use crate::model::{RankId, RankKind};

/// Of the chosen ranks. A count is 0 where the run does not record it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub nodes: usize,
    pub processes: usize,
    pub threads: usize,
    pub gpu_streams: usize,
}

pub fn shape(run: &Run) -> Shape {
    let chosen: Vec<_> = run.chosen_ranks().into_iter().map(|rank| run.experiment.ranks.coordinates(rank)).collect();
    let gpu_streams = chosen.iter().filter(|rank| rank.kind == RankKind::Gpu).count();
    Shape {
        nodes: chosen.iter().filter_map(|rank| rank.node).collect::<FxHashSet<_>>().len(),
        processes: run.processes().unwrap_or(0),
        threads: chosen.len() - gpu_streams,
        gpu_streams,
    }
}

/// The ranks among which a function's cost is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peers {
    /// All that count in the metric's statistics.
    Ranks,
    /// For what no worker thread runs: the workers' zeros are no imbalance between processes.
    MasterThreads,
    GpuStreams,
}

impl Peers {
    pub fn noun(self) -> &'static str {
        ["rank", "master thread", "GPU stream"][self as usize]
    }
}

/// Each process's first thread that did any work, if it is chosen. Ascending.
pub fn master_threads(run: &Run, totals: &[f64]) -> Vec<RankId> {
    let ranks = &run.experiment.ranks;
    let mut by_process: FxHashMap<u32, RankId> = FxHashMap::default();
    for rank in ranks.ids().filter(|&rank| ranks.coordinates(rank).kind == RankKind::Cpu && totals[rank.index()] != 0.0)
    {
        let master = by_process.entry(ranks.coordinates(rank).process).or_insert(rank);
        // Of two threads with one number, the shorter one is a helper that the process started.
        let order = |rank: RankId| (ranks.coordinates(rank).thread, -totals[rank.index()]);
        if order(rank) < order(*master) {
            *master = rank;
        }
    }
    let is_master = |rank: &RankId| by_process.get(&ranks.coordinates(*rank).process) == Some(rank);
    run.chosen_ranks().into_iter().filter(is_master).collect()
}
