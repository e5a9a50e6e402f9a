//! Functions that are so short, and called so often, that measuring them distorts the run.

use super::finding::{Evidence, Finding};
use super::profile::Profile;
use crate::analysis::overview::{Activity, Place};
use crate::error::Result;
use crate::model::Measure;

/// In seconds for a call.
const LONGEST_TINY: f64 = 1e-6;
/// About what recording an entry and an exit costs Score-P or TAU, in seconds.
const RECORDING: f64 = 1e-7;

pub fn find(profile: &Profile<'_>) -> Result<Option<Finding>> {
    let (Some(metric), Some(times)) = (profile.calls_metric(), profile.times) else {
        return Ok(None);
    };
    let run = profile.run;
    let mut frames = profile.frames(|activity| activity == Activity::Computation);
    // No filter removes OpenMP's constructs from a measurement.
    frames.retain(|&frame| {
        !run.experiment
            .tree
            .function(frame)
            .name
            .starts_with("!$omp")
    });
    let calls = run.context_values(Measure::exclusive(metric), &frames, profile.progress)?;
    let threads = times.threads().len() as f64;
    if profile
        .gain(calls.iter().sum::<f64>() * RECORDING / threads / profile.seconds(1.0))
        .is_none()
    {
        return Ok(None);
    }

    let mut functions = profile.by_function(&frames, &calls);
    functions.retain(|function| function.sum > 0.0);
    let groups: Vec<_> = functions
        .iter()
        .map(|function| &function.contexts[..])
        .collect();
    let own_times =
        run.group_values(Measure::exclusive(profile.time), &groups, profile.progress)?;
    let mut tiny = Vec::new();
    for (function, time) in functions.iter().zip(own_times) {
        let per_call = profile.seconds(time) / function.sum;
        if per_call > 0.0 && per_call < LONGEST_TINY {
            // About half of the recording falls within the call, so that bounds it.
            tiny.push((
                function,
                per_call,
                function.sum * RECORDING.min(2.0 * per_call),
            ));
        }
    }
    let recording: f64 = tiny.iter().map(|(.., cost)| cost).sum();
    let gain = profile.gain(recording / threads / profile.seconds(1.0));
    let (Some(&(most_called, per_call, _)), Some(gain)) = (tiny.first(), gain) else {
        return Ok(None);
    };
    let evidence = Evidence::TinyFunction {
        calls: most_called.sum,
        per_call,
        others: tiny.len() - 1,
    };
    Ok(Some(Finding {
        gain: Some(gain),
        place: Some(Place::of(run, most_called.largest)),
        ..Finding::new(evidence, &run.experiment.metric(metric).name)
    }))
}
