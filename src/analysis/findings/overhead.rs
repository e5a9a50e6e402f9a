//! Time in libraries that no balancing of the totals would remove.

use super::finding::{Evidence, Finding};
use super::profile::Profile;
use crate::analysis::overview::{Activity, BusyCosts, Place, Share};
use crate::error::Result;
use crate::model::Scope;

/// Every parallel program spends some time there.
const LEAST_SHARE: f64 = 0.1;

pub fn find(profile: &Profile<'_>) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for part in profile.shares {
        findings.extend(of_activity(profile, part)?);
    }
    Ok(findings)
}

fn of_activity(profile: &Profile<'_>, part: &Share) -> Result<Option<Finding>> {
    let activity = part.activity;
    let of_busiest = match (activity, profile.efficiency) {
        (Activity::Mpi, Some(efficiency)) => Some(1.0 - efficiency.communication),
        (Activity::OpenMp, Some(efficiency)) => {
            let of_threads = efficiency
                .with_workers()
                .map_or(1.0, |threads| threads.communication);
            Some(efficiency.communication * (1.0 - of_threads))
        }
        (Activity::Mpi | Activity::Io, _) => None,
        _ => return Ok(None),
    };
    if of_busiest.unwrap_or(part.share) < LEAST_SHARE {
        return Ok(None);
    }

    // The user knows the call into a library, and not its insides. Starting and ending MPI is no communication.
    let run = profile.run;
    let tree = &run.experiment.tree;
    let mut calls = profile.frames(|own| own == activity);
    calls.retain(|&call| {
        let is_from_inside = tree
            .parent(call)
            .is_some_and(|caller| profile.activities[caller.index()] == activity);
        !is_from_inside && tree.function(call).mpi_phase.is_none()
    });
    let costs = BusyCosts::new(run, profile.time, profile.progress);
    let times = costs.busy(run, Scope::Inclusive, &calls)?;
    let mut finding = match (of_busiest, profile.run_time()) {
        (Some(share), Some(run_time)) => Finding {
            gain: profile.gain(share * run_time),
            ..profile.finding(Evidence::Overhead { activity, share })
        },
        _ => {
            let share = part.share * times.iter().sum::<f64>() / part.value;
            if share < LEAST_SHARE {
                return Ok(None);
            }
            profile.finding(Evidence::MeanOverhead { activity, share })
        }
    };
    finding.place = if activity == Activity::OpenMp {
        // Its calls hold the program's own parallel work.
        part.largest.clone()
    } else {
        profile
            .by_function(&calls, &times)
            .first()
            .map(|function| Place::of(run, function.largest))
    };
    Ok(Some(finding))
}
