//! The standard efficiencies of an MPI run, from each process's time outside MPI.
//!
//! They cover the span between `MPI_Init` and `MPI_Finalize`, since starting and ending MPI is no communication.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::activity::{Activity, activities, outermost};
use super::finding::{Finding, Obstacle};
use super::mpi_span::{MpiSpan, mpi_spans};
use super::ranks::master_threads;
use crate::analysis::run::Run;
use crate::analysis::statistics::Statistics;
use crate::analysis::time_range::{durations, ticks};
use crate::error::Result;
use crate::model::{ContextId, Measure, MetricId, RankId, RankRole, Ticks, Trace, unit};
use crate::progress::Progress;

/// Where the processes' pauses differ by more than this share of the run, it is not known how long they delayed it.
const MOST_UNEVEN_PAUSES: f64 = 0.05;

/// The ranks' own times must add up to this share of the run's total. They can be estimates from a trace.
const LEAST_COVERED: f64 = 0.95;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Efficiency {
    /// The mean of the processes' time outside MPI, over its maximum.
    pub load_balance: f64,
    /// That maximum over the run time.
    pub communication: f64,
    /// Their product.
    pub parallel: f64,
    /// Without MPI's start and end and the measurement's pauses, in the metric's unit.
    pub run_time: f64,
    pub processes: usize,
    /// The label of the rank that spends the most time outside MPI.
    pub busiest: String,
    /// The processes have further threads, which are left out.
    pub is_hybrid: bool,
    /// The run has time in `MPI_Init` or `MPI_Finalize`.
    pub omits_start_and_end: bool,
}

/// `range` is the time range, in seconds, to which the run is cut.
pub fn efficiency(
    run: &Run,
    time: MetricId,
    range: Option<Range<f64>>,
    progress: &Progress,
) -> Result<Finding<Efficiency>> {
    let activities = activities(&run.experiment.tree);
    if !activities.contains(&Activity::Mpi) {
        return Ok(Finding::NotApplicable);
    }
    if run.experiment.origin.lacks_time_between_calls {
        return Ok(Finding::LeftOut(Obstacle::TimeBetweenCallsIsMissing));
    }
    if !run.has_series(time) {
        return Ok(Finding::LeftOut(Obstacle::NoRankValues));
    }
    let mut times = RankTimes::read(run, time, &activities, progress)?;
    let covered: f64 = run
        .ranks_in_role(|_| true)
        .iter()
        .map(|rank| times.total[rank.index()])
        .sum();
    if covered < LEAST_COVERED * run.total(time, progress)? {
        return Ok(Finding::LeftOut(Obstacle::SomeRanksAreMissing));
    }
    let masters = master_threads(run, &times.total);
    if let Some(obstacle) = times.obstacle(&masters) {
        return Ok(Finding::LeftOut(obstacle));
    }

    let between_calls: Vec<f64> = times
        .total
        .iter()
        .zip(&times.start_and_end)
        .map(|(all, ends)| all - ends)
        .collect();
    let mut span = Statistics::of(&between_calls, &masters).max;
    if let Some(trace) = run.whole.trace.as_deref()
        && let Some(spans) = mpi_spans(trace, &run.whole.tree, &masters, progress)?
    {
        let shown = range.map_or(Ticks::MIN..Ticks::MAX, |seconds| ticks(trace, seconds));
        let seconds_per_unit =
            unit::conversion(&run.experiment.metric(time).unit, "s").unwrap_or(1.0);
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
            return Ok(Finding::LeftOut(Obstacle::NoUsefulTime));
        }
        span = end.saturating_sub(start) as f64 / ticks_per_unit;
        for own in &spans {
            times.cut_to(own, &shown, trace, ticks_per_unit, &activities)?;
        }
    }

    let pauses = Statistics::of(&times.paused, &masters);
    if pauses.max - pauses.min > MOST_UNEVEN_PAUSES * span {
        return Ok(Finding::LeftOut(Obstacle::UnevenPauses));
    }
    let useful = Statistics::of(&times.useful, &masters);
    let busiest = match useful.slowest {
        Some(busiest) if useful.max > 0.0 => busiest,
        _ => return Ok(Finding::LeftOut(Obstacle::NoUsefulTime)),
    };
    let run_time = (span - pauses.max).max(useful.max);
    Ok(Finding::Made(Efficiency {
        load_balance: useful.mean / useful.max,
        communication: useful.max / run_time,
        parallel: useful.mean / run_time,
        run_time,
        processes: masters.len(),
        busiest: run.experiment.ranks.short_label(busiest),
        is_hybrid: run.ranks_in_role(RankRole::is_thread).len() > masters.len(),
        omits_start_and_end: masters
            .iter()
            .any(|master| times.start_and_end[master.index()] > 0.0),
    }))
}

fn is_useful(activity: Activity) -> bool {
    !matches!(
        activity,
        Activity::Mpi | Activity::Pgas | Activity::Measurement
    )
}

/// Each list is by rank.
struct RankTimes {
    total: Vec<f64>,
    useful: Vec<f64>,
    /// In `MPI_Init` and `MPI_Finalize`.
    start_and_end: Vec<f64>,
    /// By the measuring tool, outside those two calls.
    paused: Vec<f64>,
}

impl RankTimes {
    fn read(
        run: &Run,
        time: MetricId,
        activities: &[Activity],
        progress: &Progress,
    ) -> Result<Self> {
        let tree = &run.experiment.tree;
        let series = |contexts: &[ContextId]| {
            if contexts.is_empty() {
                return Ok(vec![0.0; run.experiment.ranks.len()]);
            }
            run.experiment
                .values
                .series(Measure::inclusive(time), contexts, progress)
        };
        let is_start_or_end = |context: ContextId| tree.function(context).mpi_phase.is_some();
        let is_pause = |context: ContextId| activities[context.index()] == Activity::Measurement;
        let mut pauses = outermost(tree, |context| {
            is_start_or_end(context) || is_pause(context)
        });
        pauses.retain(|&context| is_pause(context));

        let total = series(&[ContextId::ROOT])?;
        let not_useful = series(&outermost(tree, |context| {
            !is_useful(activities[context.index()])
        }))?;
        Ok(Self {
            useful: total
                .iter()
                .zip(not_useful)
                .map(|(total, not_useful)| total - not_useful)
                .collect(),
            total,
            start_and_end: series(&outermost(tree, is_start_or_end))?,
            paused: series(&pauses)?,
        })
    }

    fn obstacle(&self, masters: &[RankId]) -> Option<Obstacle> {
        let total = |master: &RankId| self.total[master.index()];
        let useful = |master: &RankId| self.useful[master.index()];
        // A sum of parts can exceed the stored whole by rounding.
        let is_part = |master: &RankId| {
            let rounding = 1e-6 * total(master);
            useful(master) >= -rounding && useful(master) <= total(master) + rounding
        };
        if masters.iter().any(|master| !useful(master).is_finite()) {
            Some(Obstacle::UnknownValues)
        } else if !masters.iter().all(is_part) {
            Some(Obstacle::NegativeValues)
        } else if masters.iter().all(|master| useful(master) == total(master)) {
            Some(Obstacle::MastersDoNotCommunicate)
        } else {
            None
        }
    }

    /// Keeps of a master's work and pauses what lies in its own span. `shown` is the time range of the run.
    fn cut_to(
        &mut self,
        own: &MpiSpan,
        shown: &Range<Ticks>,
        trace: &dyn Trace,
        ticks_per_unit: f64,
        activities: &[Activity],
    ) -> Result<()> {
        let rank = own.rank.index();
        let start = own.ticks.start.max(shown.start).min(shown.end);
        let end = own.ticks.end.min(shown.end).max(start);
        let mut not_useful = self.total[rank] - self.useful[rank];
        for outside in [shown.start..start, end..shown.end] {
            if outside.is_empty() {
                continue;
            }
            for (context, duration) in durations(trace, own.row, &outside)? {
                let activity = activities[context.index()];
                if !is_useful(activity) {
                    not_useful -= duration / ticks_per_unit;
                }
                if activity == Activity::Measurement {
                    self.paused[rank] = (self.paused[rank] - duration / ticks_per_unit).max(0.0);
                }
            }
        }
        // The time in no region is work too, even where there is too little of it to be in the run's total.
        self.useful[rank] =
            (end.saturating_sub(start) as f64 / ticks_per_unit - not_useful).max(0.0);
        Ok(())
    }
}
