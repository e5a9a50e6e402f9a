//! Paths that hold many measurements: which of them repeat each other, and their typical costs.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::costs::{Costs, FunctionCost};
use crate::analysis::compare::changes::Change;
use crate::model::{ContextId, Experiment, counts_repetitions};

/// Stands among the settings for what was measured, since a program may print one timer for each of its phases.
const FIRST_TIMER: &str = "first timer";

/// Measurements of one configuration.
#[derive(Debug, Default)]
pub struct Repetitions {
    /// The settings that tell it from the others, as in `n=1000 sorter=radix`. Empty where it is the only one.
    pub configuration: String,
    /// Their numbers at the baseline's path and at the later one. One of the two may have none.
    pub runs: [Vec<usize>; 2],
}

/// Sorts the measurements at two paths by their configuration.
///
/// A setting makes a configuration if it varies at a path and some value of it is at both. One that differs
/// everywhere, such as a date, is incidental.
pub fn by_configuration(measurements: [&[&Experiment]; 2]) -> Vec<Repetitions> {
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
    let mut groups: Vec<Repetitions> = groups
        .into_iter()
        .map(|(configuration, runs)| Repetitions {
            configuration,
            runs,
        })
        .collect();
    groups.sort_by_key(|group| group.runs[0].first().copied().unwrap_or(usize::MAX));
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

impl Repetitions {
    /// Pairs of runs in which each run occurs. Those of the path that has fewer are used again.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let [before, after] = &self.runs;
        let pairs = before.iter().cycle().zip(after.iter().cycle());
        pairs
            .take(before.len().max(after.len()))
            .map(|(&before, &after)| [before, after])
    }

    /// The median of every cost at each path, which one disturbed repetition does not move. `costs` are those of
    /// `pairs`.
    pub fn medians(&self, mut costs: Vec<Costs>) -> Option<Costs> {
        if costs.len() <= 1 {
            return costs.pop();
        }
        let mut totals = Samples::default();
        let mut positions = FxHashMap::default();
        let mut functions: Vec<(&FunctionCost, Samples)> = Vec::new();
        for (pair, own) in costs.iter().enumerate() {
            totals.add(own.total, self.is_first_use(pair));
            for function in &own.functions {
                let position = *positions
                    .entry(function.identity())
                    .or_insert(functions.len());
                if position == functions.len() {
                    functions.push((function, Samples::default()));
                }
                functions[position]
                    .1
                    .add(function.change, self.is_first_use(pair));
            }
        }
        let is_ratio = costs[0].is_ratio;
        let typical = |(function, mut samples): (&FunctionCost, Samples)| {
            if !is_ratio {
                samples.fill_with_zeros(self.runs.each_ref().map(Vec::len));
            }
            FunctionCost {
                change: samples.medians(),
                ..function.clone()
            }
        };
        Some(Costs {
            is_ratio,
            total: totals.medians(),
            functions: functions.into_iter().map(typical).collect(),
            missing_work: costs.iter().find_map(|own| own.missing_work.clone()),
        })
    }

    /// For each path, whether its run in that one of the `pairs` is in no earlier one.
    fn is_first_use(&self, pair: usize) -> [bool; 2] {
        self.runs.each_ref().map(|runs| pair < runs.len())
    }

    /// The same for one cost. `changes` are those of `pairs`.
    pub fn median(&self, changes: &[Change]) -> Change {
        let mut samples = Samples::default();
        for (pair, &change) in changes.iter().enumerate() {
            samples.add(change, self.is_first_use(pair));
        }
        samples.medians()
    }
}

/// One cost in the repetitions of each path that have it.
#[derive(Default)]
struct Samples([Vec<f64>; 2]);

impl Samples {
    fn add(&mut self, change: Change, counts: [bool; 2]) {
        for (side, values) in self.0.iter_mut().enumerate() {
            if counts[side] {
                values.extend(change.0[side].filter(|value| !value.is_nan()));
            }
        }
    }

    /// A function that ran in some repetitions of a path cost nothing in the others.
    fn fill_with_zeros(&mut self, repetitions: [usize; 2]) {
        for (values, count) in self.0.iter_mut().zip(repetitions) {
            if !values.is_empty() {
                values.resize(count.max(values.len()), 0.0);
            }
        }
    }

    fn medians(self) -> Change {
        Change(self.0.map(|mut values| {
            values.sort_by(f64::total_cmp);
            let upper = values.get(values.len() / 2)?;
            Some(upper.midpoint(values[(values.len() - 1) / 2]))
        }))
    }
}
