//! How each thread's time divides into work and waiting: what the efficiencies and most findings are made from.

use std::ops::Range;

use super::activity::{Activity, activities, outermost};
use super::busy::BusyCosts;
use super::conclusion::{Conclusion, Obstacle};
use super::mpi_span::MpiSpan;
use super::ranks::master_threads;
use crate::analysis::run::{Counting, Run};
use crate::analysis::time_range::durations;
use crate::error::Result;
use crate::model::{ContextId, Measure, MetricId, RankId, RankRole, Scope, Ticks, Trace};
use crate::order::OrderBy;
use crate::progress::Progress;

/// The ranks' own times must add up to this share of the run's total. They can be estimates from a trace.
const LEAST_COVERED: f64 = 0.95;

/// Each list of times is by rank, in the metric's unit.
#[derive(Clone)]
pub struct RankTimes {
    pub metric: MetricId,
    /// The chosen ones that did any work. Ascending.
    pub masters: Vec<RankId>,
    /// The other threads that take part in the program's work. Ascending, and empty where their times are not known.
    pub workers: Vec<RankId>,
    pub total: Vec<f64>,
    pub outside_mpi: Vec<f64>,
    /// Also outside the runtimes of threads, in which they wait for each other.
    pub useful: Vec<f64>,
    /// In `MPI_Init` and `MPI_Finalize`.
    pub start_and_end: Vec<f64>,
    /// By the measuring tool, outside those two calls.
    pub paused: Vec<f64>,
}

fn is_outside_mpi(activity: Activity) -> bool {
    !matches!(
        activity,
        Activity::Mpi | Activity::Pgas | Activity::Measurement
    )
}

impl RankTimes {
    pub fn read(run: &Run, time: MetricId, progress: &Progress) -> Result<Conclusion<Self>> {
        if run.experiment.origin.lacks_time_between_calls {
            return Ok(Conclusion::LeftOut(Obstacle::TimeBetweenCallsIsMissing));
        }
        if !run.has_series(time) {
            return Ok(Conclusion::LeftOut(Obstacle::NoRankValues));
        }
        let tree = &run.experiment.tree;
        let activities = activities(tree);
        let values = &run.experiment.values;
        let total = values.series(Measure::inclusive(time), &[ContextId::ROOT], progress)?;
        let covered: f64 = run
            .ranks_in_role(|_| true)
            .iter()
            .map(|rank| total[rank.index()])
            .sum();
        if covered < LEAST_COVERED * run.total(time, progress)? {
            return Ok(Conclusion::LeftOut(Obstacle::SomeRanksAreMissing));
        }

        let costs = BusyCosts::new(run, time, progress);
        let series = |contexts: &[ContextId]| costs.series(run, Scope::Inclusive, contexts);
        let is_start_or_end = |context: ContextId| tree.function(context).mpi_phase.is_some();
        let is_pause = |context: ContextId| activities[context.index()] == Activity::Measurement;
        let mut pauses = outermost(tree, |context| {
            is_start_or_end(context) || is_pause(context)
        });
        pauses.retain(|&context| is_pause(context));
        let in_mpi = outermost(tree, |context| !is_outside_mpi(activities[context.index()]));
        let outside_mpi = difference(&series(&[ContextId::ROOT])?, &series(&in_mpi)?);

        // A thread runtime calls back into the program, so its time is what enters it less what leaves it.
        let is_runtime = |context: ContextId| {
            matches!(
                activities[context.index()],
                Activity::OpenMp | Activity::Threads | Activity::Idle
            )
        };
        let mut entries = Vec::new();
        let mut exits = Vec::new();
        for context in tree.ids() {
            match (
                tree.parent(context).is_some_and(is_runtime),
                is_runtime(context),
            ) {
                (false, true) => entries.push(context),
                (true, false) => exits.push(context),
                _ => {}
            }
        }
        let in_runtime = difference(&series(&entries)?, &series(&exits)?);

        let times = Self {
            metric: time,
            masters: master_threads(run, &total),
            workers: workers(run, time, progress)?,
            total,
            useful: difference(&outside_mpi, &in_runtime),
            outside_mpi,
            start_and_end: series(&outermost(tree, is_start_or_end))?,
            paused: series(&pauses)?,
        };
        Ok(match times.obstacle() {
            Some(obstacle) => Conclusion::LeftOut(obstacle),
            None => Conclusion::Made(times),
        })
    }

    /// Masters and workers. Ascending.
    pub fn threads(&self) -> Vec<RankId> {
        let mut threads = [&self.masters[..], &self.workers].concat();
        threads.order();
        threads
    }

    pub fn heap_bytes(&self) -> usize {
        6 * size_of_val(&self.total[..])
    }

    fn obstacle(&self) -> Option<Obstacle> {
        let total = |master: &RankId| self.total[master.index()];
        let outside = |master: &RankId| self.outside_mpi[master.index()];
        // A sum of parts can exceed the stored whole by rounding.
        let is_part = |master: &RankId| {
            let rounding = 1e-6 * total(master);
            outside(master) >= -rounding && outside(master) <= total(master) + rounding
        };
        if self
            .masters
            .iter()
            .any(|master| !outside(master).is_finite())
        {
            Some(Obstacle::UnknownValues)
        } else if !self.masters.iter().all(is_part) {
            Some(Obstacle::NegativeValues)
        } else {
            None
        }
    }

    /// Keeps of a master's work and pauses what lies in its own span. `shown` is the time range of the run.
    pub(super) fn cut_to(
        &mut self,
        own: &MpiSpan,
        shown: &Range<Ticks>,
        trace: &dyn Trace,
        ticks_per_unit: f64,
        activities: &[Activity],
    ) -> Result<()> {
        let rank = own.rank.index();
        let in_thread_runtime = self.outside_mpi[rank] - self.useful[rank];
        let start = own.ticks.start.max(shown.start).min(shown.end);
        let end = own.ticks.end.min(shown.end).max(start);
        let mut in_mpi = self.total[rank] - self.outside_mpi[rank];
        for outside in [shown.start..start, end..shown.end] {
            if outside.is_empty() {
                continue;
            }
            for (context, duration) in durations(trace, own.row, &outside)? {
                let activity = activities[context.index()];
                if !is_outside_mpi(activity) {
                    in_mpi -= duration / ticks_per_unit;
                }
                if activity == Activity::Measurement {
                    self.paused[rank] = (self.paused[rank] - duration / ticks_per_unit).max(0.0);
                }
            }
        }
        // The time in no region is work too, even where there is too little of it to be in the run's total.
        self.outside_mpi[rank] =
            (end.saturating_sub(start) as f64 / ticks_per_unit - in_mpi).max(0.0);
        self.useful[rank] = (self.outside_mpi[rank] - in_thread_runtime).max(0.0);
        Ok(())
    }
}

fn workers(run: &Run, time: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
    if run.experiment.origin.lacks_barriers_of_workers {
        return Ok(Vec::new());
    }
    // Where workers start in a function of their own, nothing tells which of their time belongs to a region.
    if run.region.is_some()
        && run
            .whole
            .teams(progress)?
            .iter()
            .any(|team| !team.is_helper)
    {
        return Ok(Vec::new());
    }
    let mut threads = run
        .classes_by_role(time, Counting::Working, progress)?
        .working_threads();
    threads.retain(|&rank| run.experiment.ranks.role(rank) == RankRole::Worker);
    Ok(threads)
}

fn difference(wholes: &[f64], parts: &[f64]) -> Vec<f64> {
    wholes
        .iter()
        .zip(parts)
        .map(|(whole, part)| whole - part)
        .collect()
}
