//! Processes that work longer than others: those of a slow node, a group, or just some.

use std::collections::BTreeSet;

use super::culprits::Culprits;
use super::finding::{Evidence, Finding};
use super::profile::{FunctionSum, Profile};
use crate::analysis::clusters::{Clusters, are_apart};
use crate::analysis::overview::{Activity, Place, RankTimes};
use crate::analysis::statistics::Statistics;
use crate::error::Result;
use crate::model::{Measure, RankId};
use crate::order::OrderBy;

/// Fewer processes, or a smaller share of all, are outliers and no group.
const SMALLEST_GROUP: usize = 3;
const SMALLEST_GROUP_SHARE: f64 = 0.15;
/// Processes whose numbers of calls differ by more than this factor do not have the same work.
const SAME_CALLS: f64 = 1.05;

pub fn find(profile: &Profile<'_>) -> Result<Option<Finding>> {
    let (Some(times), Some(_)) = (profile.times, profile.efficiency) else {
        return Ok(None);
    };
    let work = &times.outside_mpi;
    let all = Statistics::of(work, &times.masters);
    if profile.gain(all.max - all.min).is_none() {
        return Ok(None);
    }
    let clusters = Clusters::find(profile.run, profile.time, Some(times), profile.progress)?;
    if let Some(split) = Split::between(&clusters, times)
        && let Some(finding) = of_split(profile, &split, all)?
    {
        return Ok(Some(finding));
    }
    let Some(gain) = profile.gain(all.max - all.mean) else {
        return Ok(None);
    };
    let slow = Culprits::highest(work, &times.masters);
    let evidence = Evidence::UnevenWork {
        max: profile.seconds(all.max),
        mean: profile.seconds(all.mean),
    };
    let largest = largest_excess(profile, &slow, &times.masters)?;
    Ok(Some(Finding {
        gain: Some(gain),
        place: largest.map(|function| Place::of(profile.run, function.largest)),
        culprits: Culprits::of(&profile.run.experiment.ranks, &slow),
        ..profile.finding(evidence)
    }))
}

/// The masters of the kinds on either side of a clear gap in their times outside MPI.
struct Split {
    /// The slowest first.
    slow: Vec<RankId>,
    fast: Vec<RankId>,
    slow_work: Statistics,
    fast_work: Statistics,
}

impl Split {
    fn between(clusters: &Clusters, times: &RankTimes) -> Option<Self> {
        let work = |master: &RankId| times.outside_mpi[master.index()];
        let mean_work = |masters: &[RankId]| Statistics::of(&times.outside_mpi, masters).mean;
        let mut kinds = Vec::new();
        for cluster in &clusters.clusters {
            let mut masters = cluster.members.clone();
            masters.retain(|rank| times.masters.binary_search(rank).is_ok());
            if !masters.is_empty() {
                kinds.push((mean_work(&masters), masters));
            }
        }
        kinds.order_by(|a, b| a.0.total_cmp(&b.0));
        let gap_before = |position: usize| kinds[position].0 - kinds[position - 1].0;
        let position = (1..kinds.len()).max_by(|&a, &b| gap_before(a).total_cmp(&gap_before(b)))?;
        let [fast, mut slow] = [&kinds[..position], &kinds[position..]].map(|side| {
            let mut masters: Vec<RankId> = side.iter().flat_map(|kind| kind.1.clone()).collect();
            masters.order_by(|a, b| work(a).total_cmp(&work(b)).then(b.cmp(a)));
            masters
        });
        // Kinds can differ in what they do, and work equally long.
        let [lower, upper] = [&fast, &slow].map(|side| side.iter().map(work).collect::<Vec<_>>());
        if !are_apart(&lower, &upper) {
            return None;
        }
        slow.reverse();
        Some(Self {
            slow_work: Statistics::of(&times.outside_mpi, &slow),
            fast_work: Statistics::of(&times.outside_mpi, &fast),
            slow,
            fast,
        })
    }

    fn has_two_groups(&self) -> bool {
        let smaller = self.slow.len().min(self.fast.len());
        let count = self.slow.len() + self.fast.len();
        smaller >= SMALLEST_GROUP && smaller as f64 >= SMALLEST_GROUP_SHARE * count as f64
    }
}

fn of_split(profile: &Profile<'_>, split: &Split, all: Statistics) -> Result<Option<Finding>> {
    let Some(up_to_speed) = profile.gain(all.max - split.fast_work.max) else {
        return Ok(None);
    };
    let nodes = whole_nodes(profile, split);
    if nodes.is_empty() && !split.has_two_groups() {
        return Ok(None);
    }
    let Some(largest) = largest_excess(profile, &split.slow, &split.fast)? else {
        return Ok(None);
    };
    let slow = profile.seconds(split.slow_work.mean);
    let fast = profile.seconds(split.fast_work.mean);
    let mut finding = if !nodes.is_empty() && have_same_calls(profile, split, &largest)? {
        Finding {
            gain: Some(up_to_speed),
            ..profile.finding(Evidence::SlowNodes { nodes, slow, fast })
        }
    } else if split.has_two_groups()
        && let Some(gain) = profile.gain(all.max - all.mean)
    {
        let others = split.fast.len();
        Finding {
            gain: Some(gain),
            ..profile.finding(Evidence::Groups { slow, fast, others })
        }
    } else {
        return Ok(None);
    };
    finding.place = Some(Place::of(profile.run, largest.largest));
    finding.culprits = Culprits::of(&profile.run.experiment.ranks, &split.slow);
    Ok(Some(finding))
}

/// The nodes of the slow processes, if no fast one is there. One process to a node, or most nodes, would be no sign
/// that the node matters.
fn whole_nodes(profile: &Profile<'_>, split: &Split) -> Vec<String> {
    let table = &profile.run.experiment.ranks;
    let nodes_of = |masters: &[RankId]| -> Option<BTreeSet<&str>> {
        masters
            .iter()
            .map(|&master| table.node_name(master))
            .collect()
    };
    match (nodes_of(&split.slow), nodes_of(&split.fast)) {
        (Some(slow), Some(fast))
            if slow.is_disjoint(&fast)
                && slow.len() <= fast.len()
                && split.slow.len() >= 2 * slow.len() =>
        {
            slow.into_iter().map(str::to_owned).collect()
        }
        _ => Vec::new(),
    }
}

/// The function in which `slow` spend the most time beyond what `others` do.
fn largest_excess(
    profile: &Profile<'_>,
    slow: &[RankId],
    others: &[RankId],
) -> Result<Option<FunctionSum>> {
    let frames = profile.frames(Activity::is_work);
    let mean_on = |masters: &[RankId]| {
        let mut ascending = masters.to_vec();
        ascending.order();
        profile.mean_on(&ascending, &frames)
    };
    let mut excess = mean_on(slow)?;
    for (own, usual) in excess.iter_mut().zip(mean_on(others)?) {
        *own -= usual;
    }
    Ok(profile
        .by_function(&frames, &excess)
        .into_iter()
        .find(|function| function.sum > 0.0))
}

/// It is true where calls were not counted.
fn have_same_calls(profile: &Profile<'_>, split: &Split, function: &FunctionSum) -> Result<bool> {
    let Some(metric) = profile.calls_metric() else {
        return Ok(true);
    };
    let values = &profile.run.experiment.values;
    let calls = values.series(
        Measure::exclusive(metric),
        &function.contexts,
        profile.progress,
    )?;
    Ok(Statistics::of(&calls, &split.slow).mean
        <= SAME_CALLS * Statistics::of(&calls, &split.fast).mean)
}
