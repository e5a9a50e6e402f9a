//! Functions that take longer on some ranks than on others.

use super::culprits::Culprits;
use super::finding::{Evidence, Finding, LEAST_GAIN};
use super::profile::Profile;
use crate::analysis::overview::{Imbalance, Peers, RankTimes};
use crate::analysis::statistics::Statistic;
use crate::error::Result;
use crate::model::{ContextId, Kind, Measure, RankId};

/// Among thousands of ranks, chance puts the highest count of samples this many standard deviations above the mean.
const CHANCE_DEVIATIONS: f64 = 4.0;

pub fn find(profile: &Profile<'_>) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    // A function that seems slow may then be the one that waits.
    if profile.run.experiment.origin.lacks_mpi_calls {
        return Ok(findings);
    }
    let Some(longest) = longest_time(profile) else {
        return Ok(findings);
    };
    for uneven in profile.functions.most_uneven() {
        let statistics = uneven.statistics;
        let lost = statistics.get(Statistic::Lost);
        let is_known = lost.is_finite() && statistics.bound(Statistic::Lost).is_none();
        if !is_known || uneven.peers == Peers::GpuStreams || lost < LEAST_GAIN * longest {
            continue;
        }
        if lost < CHANCE_DEVIATIONS * (statistics.mean * sample_time(profile)?).sqrt() {
            continue;
        }
        let slow: Vec<RankId> = uneven.slow_ranks.iter().map(|slow| slow.rank).collect();
        let on_others = statistics.mean * uneven.peer_count as f64 - statistics.max;
        let mut finding = profile.finding(Evidence::Imbalance {
            max: profile.seconds(statistics.max),
            mean: profile.seconds(statistics.mean),
            is_alone: slow.len() == 1 && on_others < 0.02 * statistics.max,
        });
        if let (Some(times), Some(efficiency)) = (profile.times, profile.efficiency) {
            let room = efficiency.run_time - busiest_when_balanced(profile, times, uneven)?;
            finding.gain = profile.gain(lost.min(room));
            if finding.gain.is_none() {
                continue;
            }
        }
        // Where work cannot be told from waiting, what most ranks spend long in is likelier the waiting.
        if profile.efficiency.is_none() && 2 * slow.len() >= uneven.peer_count.max(3) {
            continue;
        }
        finding.place = Some(uneven.place.clone());
        finding.culprits = Culprits::of(&profile.run.experiment.ranks, &slow);
        findings.push(finding);
    }
    Ok(findings)
}

/// The run time, or else the longest rank's total as the file stores it.
fn longest_time(profile: &Profile<'_>) -> Option<f64> {
    let values = &profile.run.experiment.values;
    let stored = || {
        Some(
            values
                .stored_statistics(Measure::inclusive(profile.time), ContextId::ROOT)?
                .max,
        )
    };
    profile
        .run_time()
        .or_else(stored)
        .filter(|time| *time > 0.0)
}

/// No run is shorter than its busiest thread's work. That is why nothing is gained where the ranks that have little
/// of this function do something else meanwhile.
fn busiest_when_balanced(
    profile: &Profile<'_>,
    times: &RankTimes,
    uneven: &Imbalance,
) -> Result<f64> {
    let own = profile.series_of(&uneven.place)?;
    let workers_run_it = times.workers.iter().any(|worker| own[worker.index()] > 0.0);
    let (threads, work) = if workers_run_it {
        (times.threads(), &times.useful)
    } else {
        (times.masters.clone(), &times.outside_mpi)
    };
    let mean = threads
        .iter()
        .map(|thread| own[thread.index()])
        .sum::<f64>()
        / threads.len() as f64;
    let balanced = |thread: &RankId| work[thread.index()] - own[thread.index()] + mean;
    Ok(threads.iter().map(balanced).fold(0.0, f64::max))
}

/// What one sample stands for: the least time that any line has. It is 0 for a run that was not sampled.
fn sample_time(profile: &Profile<'_>) -> Result<f64> {
    let tree = &profile.run.experiment.tree;
    let lines: Vec<ContextId> = tree
        .ids()
        .filter(|&context| tree.kind(context) == Kind::Line)
        .collect();
    let times =
        profile
            .run
            .context_values(Measure::exclusive(profile.time), &lines, profile.progress)?;
    Ok(times
        .into_iter()
        .filter(|&time| time > 0.0)
        .reduce(f64::min)
        .unwrap_or(0.0))
}
