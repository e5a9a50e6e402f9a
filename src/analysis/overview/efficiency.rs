//! The standard efficiencies of an MPI run, from each process's time outside MPI.

use super::activity::{Activity, activities, entries};
use super::ranks::master_threads;
use crate::analysis::run::Run;
use crate::analysis::statistics::Statistics;
use crate::error::Result;
use crate::model::{ContextId, Measure, MetricId, RankKind};
use crate::progress::Progress;

#[derive(Clone, Debug, PartialEq)]
pub struct Efficiency {
    /// The mean of the processes' time outside MPI, over its maximum.
    pub load_balance: f64,
    /// That maximum over the run time.
    pub communication: f64,
    /// Their product.
    pub parallel: f64,
    /// The longest time of any process, in the metric's unit.
    pub run_time: f64,
    pub processes: usize,
    /// The label of the rank that spends the most time outside MPI.
    pub busiest: String,
    /// The processes have further threads, which are left out.
    pub is_hybrid: bool,
}

/// `None` without per-rank values, or without any time in MPI.
pub fn efficiency(run: &Run, time: MetricId, progress: &Progress) -> Result<Option<Efficiency>> {
    let (tree, ranks, values) = (&run.experiment.tree, &run.experiment.ranks, &run.experiment.values);
    let calls: Vec<ContextId> = entries(tree, &activities(tree), Activity::Mpi).collect();
    if calls.is_empty() || !run.has_series(time) {
        return Ok(None);
    }
    let totals = values.series(Measure::inclusive(time), &[ContextId::ROOT], progress)?;
    let in_mpi = values.series(Measure::inclusive(time), &calls, progress)?;
    let masters = master_threads(run, &totals);
    let outside: Vec<f64> = totals.iter().zip(&in_mpi).map(|(total, in_mpi)| total - in_mpi).collect();
    let (useful, run_time) = (Statistics::of(&outside, &masters), Statistics::of(&totals, &masters).max);
    let is_defined = useful.max > 0.0
        && masters.iter().any(|rank| in_mpi[rank.index()] > 0.0)
        && masters.iter().all(|rank| outside[rank.index()].is_finite());
    let threads = run.chosen_ranks().into_iter().filter(|&rank| ranks.coordinates(rank).kind == RankKind::Cpu).count();
    Ok(useful.slowest.filter(|_| is_defined).map(|busiest| Efficiency {
        load_balance: useful.mean / useful.max,
        communication: useful.max / run_time,
        parallel: useful.mean / run_time,
        run_time,
        processes: masters.len(),
        busiest: ranks.short_label(busiest),
        is_hybrid: threads > masters.len(),
    }))
}
