//! Functions that take longer on some ranks than on others.

use super::culprits::Culprits;
use super::finding::{Evidence, Finding, LEAST_GAIN};
use super::profile::Profile;
use crate::analysis::overview::{Imbalance, Peers, RankTimes};
use crate::analysis::statistics::{Statistic, Statistics};
use crate::error::Result;
use crate::model::{ContextId, Kind, Measure, RankId};

/// Among thousands of ranks, chance puts the highest count of samples this many standard deviations above the mean.
const CHANCE_DEVIATIONS: f64 = 4.0;

pub fn find(profile: &Profile<'_>) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for family in families(profile)? {
        findings.extend(explain(profile, &family)?);
    }
    Ok(findings)
}

/// An uneven function, and those below it that are slow on the same ranks: one cause, to be reported once.
struct Family<'a> {
    head: &'a Imbalance,
    callees: Vec<&'a Imbalance>,
}

fn families<'a>(profile: &Profile<'a>) -> Result<Vec<Family<'a>>> {
    let mut families: Vec<Family<'a>> = Vec::new();
    let origin = &profile.run.experiment.origin;
    // Without MPI's calls, a function that seems slow may be the one that waits.
    if origin.lacks_mpi_calls {
        return Ok(families);
    }
    let tree = &profile.run.experiment.tree;
    for uneven in profile.functions.most_uneven() {
        let statistics = uneven.statistics;
        let lost = statistics.get(Statistic::Lost);
        let is_known = lost.is_finite() && statistics.bound(Statistic::Lost).is_none();
        let may_be_waiting = uneven.peers == Peers::Ranks && origin.lacks_barriers_of_workers;
        if !is_known || may_be_waiting || uneven.peers == Peers::GpuStreams {
            continue;
        }
        let is_below = |family: &&mut Family<'a>| {
            let head = family.head;
            let below = tree.subtree(head.place.key.anchor.context);
            let shares_slowest = head
                .slow_ranks
                .iter()
                .any(|slow| Some(slow.rank) == statistics.slowest);
            below.contains(&uneven.place.key.anchor.context.index())
                && head.peers == uneven.peers
                && shares_slowest
        };
        if let Some(family) = families.iter_mut().find(is_below) {
            family.callees.push(uneven);
        } else if lost >= CHANCE_DEVIATIONS * (statistics.mean * sample_time(profile)?).sqrt() {
            families.push(Family {
                head: uneven,
                callees: Vec::new(),
            });
        }
    }
    Ok(families)
}

fn explain(profile: &Profile<'_>, family: &Family<'_>) -> Result<Option<Finding>> {
    let Family { head, callees } = family;
    let members = || [head].into_iter().chain(callees);
    let mean: f64 = members().map(|member| member.statistics.mean).sum();
    let mut max: f64 = members().map(|member| member.statistics.max).sum();
    if longest_time(profile).is_none_or(|longest| max - mean < LEAST_GAIN * longest) {
        return Ok(None);
    }
    let slow: Vec<RankId> = head.slow_ranks.iter().map(|slow| slow.rank).collect();
    let mut own = Vec::new();
    if !slow.is_empty() {
        let names: Vec<&str> = members().map(|member| &*member.place.name).collect();
        own = profile.series_of(&names)?;
        max = Statistics::of(&own, &slow).max;
    }

    let mut gain = None;
    if let (Some(times), Some(efficiency), false) =
        (profile.times, profile.efficiency, own.is_empty())
    {
        let room = efficiency.run_time - busiest_when_balanced(times, &own);
        gain = profile.gain((max - mean).min(room));
        if gain.is_none() {
            return Ok(None);
        }
    } else if 2 * slow.len() >= head.peer_count.max(3) {
        // Work cannot be told from waiting, and what most ranks spend long in is likelier the waiting.
        return Ok(None);
    }
    let on_others = mean * head.peer_count as f64 - max;
    let evidence = Evidence::Imbalance {
        max: profile.seconds(max),
        mean: profile.seconds(mean),
        is_alone: slow.len() == 1 && on_others < 0.05 * max,
        callees: callees
            .iter()
            .map(|callee| callee.place.short_name.clone())
            .collect(),
    };
    Ok(Some(Finding {
        gain,
        place: Some(head.place.clone()),
        culprits: Culprits::of(&profile.run.experiment.ranks, &slow),
        ..profile.finding(evidence)
    }))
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
fn busiest_when_balanced(times: &RankTimes, own: &[f64]) -> f64 {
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
    threads.iter().map(balanced).fold(0.0, f64::max)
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
