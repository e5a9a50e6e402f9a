//! How many ranks of each kind a run has, and which of them can be compared with each other.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::run::Run;
use crate::analysis::view::{View, ViewRow};
use crate::error::Result;
use crate::model::{Measure, MetricId, RankId, RankKind};
use crate::progress::Progress;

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

/// Stricter than `Counted`, which joins CPU threads and GPU streams for a GPU metric or where all ranks count.
/// A finding blames the slowest rank, so it never compares a thread with a stream.
pub struct PeerGroups {
    counted: Vec<RankId>,
    masters: Vec<RankId>,
    /// The counted CPU threads that are no masters.
    workers: Vec<RankId>,
    streams: Vec<RankId>,
}

impl PeerGroups {
    pub fn of(run: &Run, flat: &dyn View, metric: MetricId, progress: &Progress) -> Result<Self> {
        let totals = run.series(flat, ViewRow::ROOT, Measure::inclusive(metric), progress)?;
        let main = if run.has_series(MetricId::MAIN) { MetricId::MAIN } else { metric };
        let masters = master_threads(run, &run.series(flat, ViewRow::ROOT, Measure::inclusive(main), progress)?);
        let is_stream = |rank: &RankId| run.experiment.ranks.coordinates(*rank).kind == RankKind::Gpu;
        let counted: Vec<RankId> =
            run.counted_ranks(metric, progress)?.into_iter().filter(|rank| !is_stream(rank)).collect();
        let workers = counted.iter().copied().filter(|rank| masters.binary_search(rank).is_err()).collect();
        let streams =
            run.chosen_ranks().into_iter().filter(|rank| is_stream(rank) && totals[rank.index()] != 0.0).collect();
        Ok(Self { counted, masters, workers, streams })
    }

    pub fn compares_only_streams(&self) -> bool {
        self.counted.len() < 2 && self.streams.len() > 1
    }

    pub fn that_run(&self, series: &[f64]) -> (Peers, &[RankId]) {
        let runs_on = |ranks: &[RankId]| ranks.iter().any(|rank| series[rank.index()] > 0.0);
        if !runs_on(&self.counted) && runs_on(&self.streams) {
            (Peers::GpuStreams, &self.streams)
        } else if !self.workers.is_empty() && !runs_on(&self.workers) {
            (Peers::MasterThreads, &self.masters)
        } else {
            (Peers::Ranks, &self.counted)
        }
    }
}
