//! How many ranks of each kind a run has, and which of them can be compared with each other.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::analysis::run::{PeerSet, RankClasses, Run};
use crate::analysis::view::{View, ViewRow};
use crate::error::Result;
use crate::model::{Measure, MetricId, RankId, RankKind, RankRole, SharedWork};
use crate::progress::Progress;

/// Of the chosen ranks. A count is 0 where the run does not record it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub nodes: usize,
    pub processes: usize,
    pub threads: usize,
    pub gpu_streams: usize,
    /// The run has further ranks.
    pub is_part: bool,
}

pub fn shape(run: &Run) -> Shape {
    let chosen: Vec<_> = run
        .chosen_ranks()
        .into_iter()
        .map(|rank| run.experiment.ranks.coordinates(rank))
        .collect();
    let count = |kind: RankKind| chosen.iter().filter(|rank| rank.kind == kind).count();
    Shape {
        nodes: chosen
            .iter()
            .filter_map(|rank| rank.node)
            .collect::<FxHashSet<_>>()
            .len(),
        processes: run.processes().unwrap_or(0),
        threads: count(RankKind::Cpu),
        gpu_streams: count(RankKind::Gpu),
        is_part: chosen.len() < run.experiment.ranks.len(),
    }
}

/// The ranks among which a function's cost is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Peers {
    /// The threads that started in the same function as one that runs it.
    Ranks,
    /// For what no worker thread runs: the workers' zeros are no imbalance between processes.
    MasterThreads,
    GpuStreams,
}

impl Peers {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Ranks => "rank",
            Self::MasterThreads => "master thread",
            Self::GpuStreams => "GPU stream",
        }
    }
}

/// The chosen master threads that did any work. `totals` has each rank's. Ascending.
pub fn master_threads(run: &Run, totals: &[f64]) -> Vec<RankId> {
    let mut masters = run.ranks_in_role(|role| role == RankRole::Master);
    masters.retain(|master| totals[master.index()] != 0.0);
    masters
}

/// The chosen threads that MPI, a GPU's runtime or the system started for work of its own. Ascending, and
/// empty where the metric has no value for each rank.
pub fn library_threads(run: &Run, metric: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
    if !run.has_series(metric) {
        return Ok(Vec::new());
    }
    let teams = run.whole.teams(progress)?;
    let serves_library = |rank: &RankId| {
        let mut of_libraries = teams.iter().filter(|team| team.serves_library);
        of_libraries.any(|team| team.threads.binary_search(rank).is_ok())
    };
    let mut threads = run.ranks_in_role(|role| role == RankRole::Worker);
    threads.retain(serves_library);
    Ok(threads)
}

/// Finds the ranks that a finding compares. It blames the slowest, so it keeps the kinds of rank apart even where
/// the user has asked for all ranks to count.
pub struct PeerGroups<'a> {
    run: &'a Run,
    pub classes: RankClasses,
    has_workers: bool,
}

impl<'a> PeerGroups<'a> {
    pub fn of(run: &'a Run, metric: MetricId, progress: &Progress) -> Result<Self> {
        let classes = run.classes_by_role(metric, run.counting, progress)?;
        let has_workers = classes.working_thread_count() > classes.ranks(PeerSet::MASTERS).len();
        Ok(Self {
            run,
            classes,
            has_workers,
        })
    }

    pub fn compares_only_streams(&self) -> bool {
        self.classes.working_thread_count() < 2 && self.classes.ranks(PeerSet::STREAMS).len() > 1
    }

    /// The peers of a row that has these values on the ranks.
    pub fn of_row(
        &self,
        view: &dyn View,
        row: ViewRow,
        measure: Measure,
        series: &[f64],
        progress: &Progress,
    ) -> Result<(Peers, Vec<RankId>)> {
        let classes = self
            .run
            .peers_of(&self.classes, view, row, measure, series, progress)?;
        if self.classes.serve_libraries(classes) {
            // The program does not wait for them, so an uneven load on them loses nothing.
            return Ok((Peers::Ranks, Vec::new()));
        }
        let mut ranks = self.classes.ranks(classes);
        if classes == PeerSet::STREAMS {
            // The streams of one process have different jobs, such as kernels and copies. The same job has the same
            // number in each process.
            let number = |stream: RankId| self.run.experiment.ranks.coordinates(stream).thread;
            let busy = ranks
                .iter()
                .copied()
                .filter(|stream| series[stream.index()] > 0.0);
            let numbers: FxHashSet<u32> = busy.map(number).collect();
            ranks.retain(|&stream| numbers.contains(&number(stream)));
            return Ok((Peers::GpuStreams, ranks));
        }
        match self.run.experiment.origin.shared_work {
            SharedWork::AllThreads => {}
            SharedWork::ThreadsOfOneNumber => {
                let number = |thread: RankId| self.run.experiment.ranks.coordinates(thread).thread;
                let by_cost =
                    |a: &RankId, b: &RankId| series[a.index()].total_cmp(&series[b.index()]);
                let busiest = ranks.iter().copied().max_by(by_cost).map(number);
                ranks.retain(|&thread| Some(number(thread)) == busiest);
            }
            SharedWork::Unknown => ranks.clear(),
        }
        let peers = if classes == PeerSet::MASTERS && self.has_workers {
            Peers::MasterThreads
        } else {
            Peers::Ranks
        };
        Ok((peers, ranks))
    }
}
