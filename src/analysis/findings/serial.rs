//! Code that master threads run alone while their workers idle.

use rustc_hash::FxHashSet;

use super::finding::{Evidence, Finding};
use super::profile::Profile;
use crate::analysis::overview::{Activity, Place, idle_part};
use crate::analysis::statistics::Statistics;
use crate::error::Result;
use crate::model::ContextId;

pub fn find(profile: &Profile<'_>) -> Result<Option<Finding>> {
    let knows_threads = profile
        .efficiency
        .is_some_and(|efficiency| efficiency.with_workers().is_some());
    let (Some(times), true) = (profile.times, knows_threads) else {
        return Ok(None);
    };
    // Shared by a whole team, a stretch of work would take this much less.
    let saving = times.workers.len() as f64 / (times.workers.len() + times.masters.len()) as f64;
    // Workers that have a job of their own are not idle meanwhile.
    let surplus = Statistics::of(&times.useful, &times.masters).mean
        - Statistics::of(&times.useful, &times.workers).mean;
    if profile.gain(surplus * saving).is_none() {
        return Ok(None);
    }

    let tree = &profile.run.experiment.tree;
    // Where the workers' idle time is known, what is left of the top frame is code that was not recorded.
    let mut frames = if idle_part(profile.run, profile.time).is_some() {
        profile.frames(Activity::is_work)
    } else {
        profile.work_frames()
    };
    let on_workers = profile.mean_on(&times.workers, &frames)?;
    let mut shared = FxHashSet::default();
    for (&frame, time) in frames.iter().zip(on_workers) {
        // Taking idle time out of a sum leaves its rounding.
        if time > 1e-6 * surplus {
            shared.insert(&tree.function(frame).name);
        }
    }
    frames.retain(|&frame| !shared.contains(&tree.function(frame).name));
    let functions = profile.by_function(&frames, &profile.mean_on(&times.masters, &frames)?);
    let serial: f64 = functions.iter().map(|function| function.sum).sum();
    let (Some(largest), Some(gain)) = (
        functions.first(),
        profile.gain(serial.min(surplus) * saving),
    ) else {
        return Ok(None);
    };
    // The user can change only the code that calls into the system.
    let mut caller = None;
    if tree.function(largest.largest).is_system {
        let is_own =
            |&above: &ContextId| tree.kind(above).is_frame() && !tree.function(above).is_system;
        let own = tree.ancestors(largest.largest).find(is_own);
        caller = own.map(|own| Place::of(profile.run, own).short_name);
    }
    let evidence = Evidence::SerialCode {
        caller,
        seconds: profile.seconds(serial),
        in_function: profile.seconds(largest.sum),
    };
    Ok(Some(Finding {
        gain: Some(gain),
        place: Some(Place::of(profile.run, largest.largest)),
        ..profile.finding(evidence)
    }))
}
