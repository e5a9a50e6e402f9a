//! All findings that a profile can support.

use super::finding::{Evidence, Finding, Findings};
use super::profile::Profile;
use super::{delays, imbalance, overhead, processes, serial, tiny};
use crate::error::Result;

/// The same loss is reported once, by the finding that says the most about its cause.
pub fn of_profile(profile: &Profile<'_>) -> Result<Findings> {
    if profile.functions.has_negative_costs {
        return Ok(Findings::default());
    }
    let mut list = delays::find(profile)?;
    for finding in imbalance::find(profile)? {
        match list
            .iter_mut()
            .find(|known| known.function() == finding.function())
        {
            Some(delay) => delay.gain = delay.gain.or(finding.gain),
            None => list.push(finding),
        }
    }
    if let Some(spread) = processes::find(profile)? {
        add_spread(spread, &mut list);
    }
    list.extend(serial::find(profile)?);
    list.extend(overhead::find(profile)?);
    list.extend(tiny::find(profile)?);
    Ok(Findings {
        list,
        explains_waiting: false,
    })
}

/// Adds a finding about whole processes to those about single functions.
fn add_spread(spread: Finding, list: &mut Vec<Finding>) {
    if let Evidence::UnevenWork { .. } = spread.evidence {
        let explained: f64 = list.iter().map(Finding::saved).sum();
        if explained < spread.saved() / 2.0 {
            list.push(spread);
        }
        return;
    }
    let slow = spread
        .culprits
        .as_ref()
        .map_or(&[][..], |culprits| &culprits.processes);
    let is_part_of_it = |finding: &Finding| {
        let blames_the_same = finding.culprits.as_ref().is_some_and(|culprits| {
            culprits
                .processes
                .iter()
                .all(|process| slow.binary_search(process).is_ok())
        });
        matches!(finding.evidence, Evidence::Imbalance { .. })
            && blames_the_same
            && finding.saved() <= 1.5 * spread.saved()
    };
    list.retain(|finding| !is_part_of_it(finding));
    list.push(spread);
}
