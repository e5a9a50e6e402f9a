//! Logs that hold many measurements: which of them repeat each other.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::model::{ContextId, Experiment, counts_repetitions};
use crate::order::OrderBy;

/// Stands among the settings for what was measured, since a program may print one timer for each of its phases.
const FIRST_TIMER: &str = "first timer";

/// Measurements of one configuration.
#[derive(Debug, Default)]
pub struct Measurements {
    /// The settings that tell it from the others, as in `n=1000 sorter=radix`. Empty where it is the only one.
    pub configuration: String,
    /// Their numbers at the baseline's path and at the later one. One of the two may have none.
    pub runs: [Vec<usize>; 2],
}

/// Sorts the measurements at two paths by their configuration.
///
/// A setting makes a configuration if it varies at a path and some value of it is at both. One that differs
/// everywhere, such as a date, is incidental.
pub fn by_configuration(measurements: [&[Arc<Experiment>]; 2]) -> Vec<Measurements> {
    let settings =
        measurements.map(|runs| runs.iter().map(|run| settings(run)).collect::<Vec<_>>());
    let mut values: BTreeMap<&str, [BTreeSet<&str>; 2]> = BTreeMap::new();
    for (side, runs) in settings.iter().enumerate() {
        for (key, value) in runs.iter().flatten() {
            values.entry(key).or_default()[side].insert(value);
        }
    }
    values.retain(|_, [before, after]| {
        before.len().max(after.len()) > 1 && !before.is_disjoint(after)
    });

    let mut groups: BTreeMap<String, [Vec<usize>; 2]> = BTreeMap::new();
    for (side, runs) in settings.iter().enumerate() {
        for (number, own) in runs.iter().enumerate() {
            let telling = own.iter().filter(|(key, _)| values.contains_key(*key));
            let words: Vec<String> = telling
                .map(|(key, value)| format!("{key}={value}"))
                .collect();
            groups.entry(words.join(" ")).or_default()[side].push(number);
        }
    }
    let mut groups: Vec<Measurements> = groups
        .into_iter()
        .map(|(configuration, runs)| Measurements {
            configuration,
            runs,
        })
        .collect();
    groups.order_by_key(|group| group.runs[0].first().copied().unwrap_or(usize::MAX));
    groups
}

fn settings(run: &Experiment) -> BTreeMap<&str, String> {
    let facts = run
        .origin
        .facts
        .iter()
        .filter(|(key, _)| !counts_repetitions(key));
    let mut settings: BTreeMap<&str, String> =
        facts.map(|(key, value)| (&**key, value.clone())).collect();
    if let Some(first) = run.tree.children(ContextId::ROOT).next() {
        settings.insert(FIRST_TIMER, run.tree.function(first).name.to_string());
    }
    if !run.ranks.is_empty() {
        settings.insert("ranks", run.ranks.len().to_string());
    }
    settings
}
