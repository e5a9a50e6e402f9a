//! The efficiencies of the POP centre of excellence, with their hybrid model. Each is the product of those below it:
//!
//! ```text
//! hybrid ┬ MPI ────┬ load balance
//!        │         └ communication ┬ serialisation
//!        │                         └ transfer
//!        └ OpenMP ─┬ load balance
//!                  └ communication
//! ```
//!
//! They cover the span between `MPI_Init` and `MPI_Finalize`, since starting and ending MPI is no communication.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::activity::{Activity, activities};
use super::conclusion::{Conclusion, Obstacle};
use super::mpi_span::mpi_spans;
use super::rank_times::RankTimes;
use crate::analysis::causes::pop_times;
use crate::analysis::run::Run;
use crate::analysis::statistics::Statistics;
use crate::analysis::time_range::ticks;
use crate::error::Result;
use crate::model::{Category, MetricId, RankId, RankRole, Ticks, unit};
use crate::progress::Progress;

/// Where the processes' pauses differ by more than this share of the run, it is not known how long they delayed it.
const MOST_UNEVEN_PAUSES: f64 = 0.05;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Efficiency {
    /// The mean of the processes' time outside MPI, over its maximum.
    pub load_balance: f64,
    /// That maximum over the run time.
    pub communication: f64,
    /// Their product, which is the MPI efficiency of the hybrid model.
    pub parallel: f64,
    /// The run time with an ideal network over the real one. Only a trace's replay gives it.
    pub transfer: Option<f64>,
    /// `None` where only the masters' times are known.
    pub threads: Option<ThreadEfficiency>,
    /// Without MPI's start and end and the measurement's pauses, in the metric's unit.
    pub run_time: f64,
    pub processes: usize,
    /// The label of the rank that spends the most time outside MPI.
    pub busiest: String,
    /// The processes have further threads, which `parallel` and its factors leave out.
    pub is_hybrid: bool,
    pub uses_mpi: bool,
    /// The run has time in `MPI_Init` or `MPI_Finalize`.
    pub omits_start_and_end: bool,
}

/// All but `hybrid` are quotients, which exceed 1 where teams differ in size or workers compute beside a master in MPI.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThreadEfficiency {
    /// The mean useful time of all threads over the run time.
    pub hybrid: f64,
    pub openmp: f64,
    pub load_balance: f64,
    pub communication: f64,
    pub count: usize,
}

impl ThreadEfficiency {
    /// `useful` is over `count` threads, and `outside_mpi` over their masters.
    fn new(useful: Statistics, count: usize, outside_mpi: Statistics, run_time: f64) -> Self {
        let openmp = useful.mean / outside_mpi.mean;
        let communication = useful.max / outside_mpi.max;
        Self {
            hybrid: useful.mean / run_time,
            openmp,
            load_balance: openmp / communication,
            communication,
            count,
        }
    }
}

impl Efficiency {
    pub fn serialisation(&self) -> Option<f64> {
        Some(self.communication / self.transfer?)
    }

    /// The figures for all threads, where those are more than the masters.
    pub fn with_workers(&self) -> Option<&ThreadEfficiency> {
        self.threads
            .as_ref()
            .filter(|threads| threads.count > self.processes)
    }

    /// By their keys in CSV and JSON. `None` where the run cannot give one.
    pub fn by_key(&self) -> [(&'static str, Option<f64>); 10] {
        let threads = self.threads.as_ref();
        [
            ("load_balance", Some(self.load_balance)),
            ("communication", Some(self.communication)),
            ("parallel", Some(self.parallel)),
            ("serialisation", self.serialisation()),
            ("transfer", self.transfer),
            ("mpi", Some(self.parallel)),
            ("openmp", threads.map(|threads| threads.openmp)),
            (
                "openmp_load_balance",
                threads.map(|threads| threads.load_balance),
            ),
            (
                "openmp_communication",
                threads.map(|threads| threads.communication),
            ),
            ("hybrid", threads.map(|threads| threads.hybrid)),
        ]
    }

    /// The share of all working threads' time that is useful.
    pub fn headline(&self) -> f64 {
        self.with_workers()
            .map_or(self.parallel, |threads| threads.hybrid)
    }
}

/// `range` is the time range, in seconds, to which the run is cut.
pub fn efficiency(
    run: &Run,
    time: MetricId,
    range: Option<Range<f64>>,
    progress: &Progress,
) -> Result<Conclusion<Efficiency>> {
    efficiency_from(run, &RankTimes::read(run, time, progress)?, range, progress)
}

/// The same from times that are already read.
pub fn efficiency_from(
    run: &Run,
    times: &Conclusion<RankTimes>,
    range: Option<Range<f64>>,
    progress: &Progress,
) -> Result<Conclusion<Efficiency>> {
    let tree = &run.experiment.tree;
    let activities = activities(tree);
    let uses_mpi = activities.contains(&Activity::Mpi);
    let has_workers = times.made().is_some_and(|times| !times.workers.is_empty());
    let uses_openmp = has_workers
        && tree
            .ids()
            .any(|context| tree.function(context).category == Category::OpenMp);
    if !uses_mpi && !uses_openmp {
        return Ok(Conclusion::NotApplicable);
    }
    let (masters, mut times) = match times {
        Conclusion::Made(times) => (&times.masters, times.clone()),
        Conclusion::NotApplicable => return Ok(Conclusion::NotApplicable),
        Conclusion::LeftOut(obstacle) => return Ok(Conclusion::LeftOut(*obstacle)),
    };
    let never_communicate = masters
        .iter()
        .all(|master| times.outside_mpi[master.index()] == times.total[master.index()]);
    // A region may well lie between the calls of MPI.
    if masters.is_empty() || uses_mpi && never_communicate && run.region.is_none() {
        return Ok(Conclusion::LeftOut(Obstacle::MastersDoNotCommunicate));
    }

    let between_calls: Vec<f64> = times
        .total
        .iter()
        .zip(&times.start_and_end)
        .map(|(all, ends)| all - ends)
        .collect();
    let mut span = Statistics::of(&between_calls, masters).max;
    if run.region.is_none()
        && let Some(trace) = run.whole.trace.as_deref()
        && let Some(spans) = mpi_spans(trace, &run.whole.tree, masters, progress)?
    {
        let shown = range.map_or(Ticks::MIN..Ticks::MAX, |seconds| ticks(trace, seconds));
        let seconds_per_unit =
            unit::conversion(&run.experiment.metric(times.metric).unit, "s").unwrap_or(1.0);
        let ticks_per_unit = trace.ticks_per_second() as f64 * seconds_per_unit;
        let start = spans
            .iter()
            .map(|own| own.ticks.start)
            .min()
            .unwrap_or(0)
            .max(shown.start);
        let end = spans
            .iter()
            .map(|own| own.ticks.end)
            .max()
            .unwrap_or(0)
            .min(shown.end);
        if start >= end {
            return Ok(Conclusion::LeftOut(Obstacle::NoUsefulTime));
        }
        span = end.saturating_sub(start) as f64 / ticks_per_unit;
        for own in &spans {
            times.cut_to(own, &shown, trace, ticks_per_unit, &activities)?;
        }
    }

    let pauses = Statistics::of(&times.paused, masters);
    if pauses.max - pauses.min > MOST_UNEVEN_PAUSES * span {
        return Ok(Conclusion::LeftOut(Obstacle::UnevenPauses));
    }
    let outside_mpi = Statistics::of(&times.outside_mpi, masters);
    let busiest = match outside_mpi.slowest {
        Some(busiest) if outside_mpi.max > 0.0 => busiest,
        _ => return Ok(Conclusion::LeftOut(Obstacle::NoUsefulTime)),
    };
    let run_time = (span - pauses.max).max(outside_mpi.max);
    Ok(Conclusion::Made(Efficiency {
        load_balance: outside_mpi.mean / outside_mpi.max,
        communication: outside_mpi.max / run_time,
        parallel: outside_mpi.mean / run_time,
        transfer: None,
        threads: thread_efficiency(&times, outside_mpi, run_time),
        run_time,
        processes: masters.len(),
        busiest: run.experiment.ranks.short_label(busiest),
        is_hybrid: run.ranks_in_role(RankRole::is_thread).len() > masters.len(),
        uses_mpi,
        omits_start_and_end: masters
            .iter()
            .any(|master| times.start_and_end[master.index()] > 0.0),
    }))
}

/// From a trace's replay, which knows every thread's span and what an ideal network would gain. `recorded` is what the
/// sums alone gave.
pub fn replayed_efficiency(
    run: &Run,
    time: MetricId,
    recorded: Option<&Efficiency>,
    progress: &Progress,
) -> Result<Option<Efficiency>> {
    let Some(times) = pop_times(&run.whole, run.contexts_in_region(), progress)? else {
        return Ok(None);
    };
    let statistics = |times: &[(RankId, f64)]| {
        let mut by_rank = vec![0.0; run.whole.ranks.len()];
        for &(rank, seconds) in times {
            by_rank[rank.index()] = seconds;
        }
        let ranks: Vec<RankId> = times.iter().map(|&(rank, _)| rank).collect();
        Statistics::of(&by_rank, &ranks)
    };
    let outside_mpi = statistics(&times.outside_mpi);
    let uses_mpi = activities(&run.whole.tree).contains(&Activity::Mpi);
    let Some(busiest) = outside_mpi.slowest else {
        return Ok(None);
    };
    if outside_mpi.max <= 0.0 || !uses_mpi && times.useful.len() < 2 {
        return Ok(None);
    }
    let threads = ThreadEfficiency::new(
        statistics(&times.useful),
        times.useful.len(),
        outside_mpi,
        times.run_time,
    );
    let units_per_second = unit::conversion("s", &run.experiment.metric(time).unit).unwrap_or(1.0);
    Ok(Some(Efficiency {
        load_balance: outside_mpi.mean / outside_mpi.max,
        communication: outside_mpi.max / times.run_time,
        parallel: outside_mpi.mean / times.run_time,
        transfer: Some(times.ideal_run_time / times.run_time),
        threads: Some(threads),
        run_time: times.run_time * units_per_second,
        processes: times.outside_mpi.len(),
        busiest: run.whole.ranks.short_label(busiest),
        is_hybrid: times.useful.len() > times.outside_mpi.len(),
        uses_mpi,
        omits_start_and_end: recorded.is_some_and(|recorded| recorded.omits_start_and_end),
    }))
}

fn thread_efficiency(
    times: &RankTimes,
    outside_mpi: Statistics,
    run_time: f64,
) -> Option<ThreadEfficiency> {
    // Clocks and samples differ a little from thread to thread.
    const TOLERANCE: f64 = 1.05;
    let threads = times.threads();
    let are_known = threads
        .iter()
        .all(|thread| times.useful[thread.index()].is_finite());
    if times.workers.is_empty() || !are_known {
        return None;
    }
    let useful = Statistics::of(&times.useful, &threads);
    // A master's time is then no run time: it slept, and only time on a CPU was measured.
    if useful.max > TOLERANCE * run_time || useful.max <= 0.0 {
        return None;
    }
    Some(ThreadEfficiency::new(
        useful,
        threads.len(),
        outside_mpi,
        run_time,
    ))
}
