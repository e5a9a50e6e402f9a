//! How a run's time divides into computation, MPI and the other activities.

use serde::{Deserialize, Serialize};

use super::activity::{Activity, activities, outermost};
use super::busy::{BusyCosts, stored_metric};
use super::conclusion::{Conclusion, Obstacle, Place, costliest, has_negative_parts};
use super::ranks::library_threads;
use super::totals::time_metric;
use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{ContextId, Measure, MetricId, RankId, RankRole, Scope};
use crate::progress::Progress;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Share {
    pub activity: Activity,
    pub value: f64,
    pub share: f64,
    /// MPI's most costly call, or the frame of another activity that has the most exclusive cost.
    pub largest: Option<Place>,
}

/// The activities that have any cost, computation first. Not applicable where all of it is computation.
pub fn shares(run: &Run, metric: MetricId, progress: &Progress) -> Result<Conclusion<Vec<Share>>> {
    if run.experiment.origin.lacks_time_between_calls {
        return Ok(Conclusion::LeftOut(Obstacle::TimeBetweenCallsIsMissing));
    }
    if run.experiment.origin.lacks_mpi_calls {
        return Ok(Conclusion::LeftOut(Obstacle::MpiIsNotMeasured));
    }
    let tree = &run.experiment.tree;
    let activities = activities(tree);
    let costs = BusyCosts::new(run, metric, progress);
    let frames: Vec<ContextId> = tree
        .ids()
        .filter(|&context| tree.kind(context).is_frame())
        .collect();
    let own = costs.busy(run, Scope::Exclusive, &frames)?;
    let mut sums = sum_by_activity(run, &frames, &own, &activities, &costs)?;
    if let Some(idle) = costs.idle {
        sums[Activity::Idle as usize].value += run.total(idle, progress)?;
    }

    let others = &sums[1..];
    if others.iter().all(|sum| sum.value == 0.0) {
        return Ok(Conclusion::NotApplicable);
    }
    let total = run.total(metric, progress)?;
    // Computation is the rest, so that it has the time in no function too.
    let computation = total - others.iter().map(|sum| sum.value).sum::<f64>();
    if computation.is_nan() {
        return Ok(Conclusion::LeftOut(Obstacle::UnknownValues));
    }
    if total <= 0.0 || has_negative_parts(&own) {
        return Ok(Conclusion::LeftOut(Obstacle::NegativeValues));
    }

    // The frames below an MPI call are the library's internals, and the user knows only the call.
    let calls = outermost(tree, |context| activities[context.index()] == Activity::Mpi);
    let call_costs = costs.busy(run, Scope::Inclusive, &calls)?;
    sums[Activity::Mpi as usize].largest = costliest(calls.into_iter().zip(call_costs));
    sums[Activity::Computation as usize] = Sum {
        value: computation.max(0.0),
        largest: None,
    };

    let mut shares = Vec::new();
    for activity in Activity::ALL {
        let Sum { value, largest } = sums[activity as usize];
        if value > 0.0 || activity == Activity::Computation {
            let largest = largest.map(|(context, _)| Place::of(run, context));
            shares.push(Share {
                activity,
                value,
                share: value / total,
                largest,
            });
        }
    }
    Ok(Conclusion::Made(shares))
}

#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    /// The frame with the most of it, and its cost.
    largest: Option<(ContextId, f64)>,
}

impl Sum {
    fn add(&mut self, frame: ContextId, cost: f64) {
        self.value += cost;
        if cost > self.largest.map_or(0.0, |(_, largest)| largest) {
            self.largest = Some((frame, cost));
        }
    }
}

/// `own` has the exclusive cost of each of the `frames`.
fn sum_by_activity(
    run: &Run,
    frames: &[ContextId],
    own: &[f64],
    activities: &[Activity],
    costs: &BusyCosts<'_>,
) -> Result<[Sum; Activity::ALL.len()]> {
    let mut sums = [Sum::default(); Activity::ALL.len()];
    let mut add_costs = |own: &[f64], counts_as: fn(Activity) -> Activity| {
        for (&frame, &cost) in frames.iter().zip(own) {
            sums[counts_as(activities[frame.index()]) as usize].add(frame, cost);
        }
    };
    let of_libraries = library_threads(run, costs.metric, costs.progress)?;
    let knows_streams = run.has_series(costs.metric) && run.experiment.ranks.has_streams();
    if knows_streams || !of_libraries.is_empty() {
        let streams = run.ranks_in_role(|role| role == RankRole::Stream);
        let mut others = run.ranks_in_role(|role| role != RankRole::Stream);
        others.retain(|rank| of_libraries.binary_search(rank).is_err());
        let mut add_ranks = |ranks: Vec<RankId>, counts_as: fn(Activity) -> Activity| {
            if !ranks.is_empty() {
                let part = Run {
                    chosen: Some(ranks),
                    ..run.clone()
                };
                add_costs(&costs.busy(&part, Scope::Exclusive, frames)?, counts_as);
            }
            Result::Ok(())
        };
        add_ranks(streams, Activity::on_stream)?;
        add_ranks(of_libraries, Activity::on_library_thread)?;
        add_ranks(others, Activity::on_thread)?;
    } else {
        add_costs(own, |activity| activity);
    }

    // Starting and ending a team is part of a parallel region's exclusive time.
    if let Some(management) = thread_management(run, costs.metric) {
        let values = run.context_values(Measure::exclusive(management), frames, costs.progress)?;
        for (&frame, cost) in frames.iter().zip(values) {
            if activities[frame.index()] == Activity::Computation {
                sums[Activity::OpenMp as usize].add(frame, cost);
            }
        }
    }
    Ok(sums)
}

fn thread_management(run: &Run, whole: MetricId) -> Option<MetricId> {
    if time_metric(&run.experiment) != Some(whole) {
        return None;
    }
    stored_metric(run, |part| part.is_thread_management)
}
