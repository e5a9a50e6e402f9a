//! What differs between runs, and which of them repeat each other.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::choice::Condition;
use super::steps::median;
use crate::error::{Error, Result};
use crate::model::{PROCESSES, ParameterValue, Parameters, WORKERS};
use crate::order::OrderBy;

const MOST_LISTED: usize = 8;

/// Runs with equal parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// Those that tell it from the other groups.
    pub parameters: Vec<(String, ParameterValue)>,
    /// Positions, ascending.
    pub runs: Vec<usize>,
}

/// The values of a key, ascending. `None` stands for the runs that lack it.
pub fn values_of<'a>(key: &str, runs: &[&'a Parameters]) -> BTreeSet<Option<&'a ParameterValue>> {
    runs.iter().map(|run| run.value(key)).collect()
}

/// Every key of any run, in alphabetical order.
pub fn all_keys<'a>(runs: &[&'a Parameters]) -> BTreeSet<&'a str> {
    let keys = runs.iter().flat_map(|run| run.iter().map(|(key, _)| key));
    keys.collect()
}

pub fn varies(key: &str, runs: &[&Parameters]) -> bool {
    runs.iter().any(|run| run.value(key) != runs[0].value(key))
}

/// Whether a reader said so, or the values look like measurements.
pub fn is_incidental(key: &str, runs: &[&Parameters]) -> bool {
    /// Nobody chooses a fraction with so many digits anew for every run.
    const DIGITS_OF_A_RESULT: usize = 5;
    let is_marked = |run: &&Parameters| run.get(key).is_some_and(|own| own.is_incidental);
    if runs.iter().any(is_marked) {
        return true;
    }
    let looks_measured = |run: &&&Parameters| {
        let Some(number) = run.value(key).and_then(ParameterValue::number) else {
            return false;
        };
        // Halvings, as of a mesh width, have many digits too.
        let is_round = (number * 65536.0).fract() == 0.0;
        let digits = number.abs().to_string().replace('.', "");
        !is_round && digits.trim_start_matches('0').len() >= DIGITS_OF_A_RESULT
    };
    2 * runs.iter().filter(looks_measured).count() > runs.len()
        && values_of(key, runs).len() == runs.len()
}

/// The keys that vary and are not incidental. The sizes come last, and not at all where another key says the same.
pub fn varying_keys(runs: &[&Parameters]) -> Vec<String> {
    let mut keys = all_keys(runs);
    keys.retain(|key| varies(key, runs) && !is_incidental(key, runs));
    let (sizes, own): (Vec<&str>, Vec<&str>) = keys
        .into_iter()
        .partition(|key| [PROCESSES, WORKERS].contains(key));
    let is_repeated = |size: &str| {
        own.iter()
            .any(|key| runs.iter().all(|run| run.value(key) == run.value(size)))
    };
    let sizes = sizes.into_iter().filter(|size| !is_repeated(size));
    own.iter().copied().chain(sizes).map(String::from).collect()
}

/// The parameter to lay the runs out by, where the user names none: the size, or else the first number that varies.
pub fn default_axis(runs: &[&Parameters]) -> String {
    if varies(WORKERS, runs) {
        return WORKERS.to_owned();
    }
    let keys = varying_keys(runs);
    let is_numeric = |key: &&String| {
        let mut values = runs.iter().filter_map(|run| run.value(key));
        values.all(|value| value.number().is_some())
    };
    let key = keys.iter().find(is_numeric).or(keys.first());
    key.map_or(WORKERS, String::as_str).to_owned()
}

/// The keys that tell groups apart: the user's, or else all that vary.
pub fn grouping_keys(runs: &[&Parameters], group_by: &[String]) -> Result<Vec<String>> {
    if group_by.is_empty() {
        return Ok(varying_keys(runs));
    }
    for key in group_by {
        check_key(key, runs)?;
    }
    Ok(group_by.to_vec())
}

/// In the order of their values.
pub fn groups(runs: &[&Parameters], keys: &[String]) -> Vec<Group> {
    let mut by_values: BTreeMap<Vec<Option<&ParameterValue>>, Vec<usize>> = BTreeMap::new();
    for (position, run) in runs.iter().enumerate() {
        let values = keys.iter().map(|key| run.value(key)).collect();
        by_values.entry(values).or_default().push(position);
    }
    let group = |(values, runs): (Vec<Option<&ParameterValue>>, Vec<usize>)| {
        let known = keys
            .iter()
            .zip(values)
            .filter_map(|(key, value)| Some((key.clone(), value?.clone())));
        Group {
            parameters: known.collect(),
            runs,
        }
    };
    by_values.into_iter().map(group).collect()
}

/// For each repetition, whether its total lies so far from the others' that it would spoil their mean. Most never do.
pub fn disturbed(totals: &[f64]) -> Vec<bool> {
    /// In median distances from the median, and as a share of the median.
    const FAR: f64 = 8.0;
    const LEAST_SHARE: f64 = 0.25;
    if totals.len() < 3 || totals.iter().any(|total| !total.is_finite()) {
        return vec![false; totals.len()];
    }
    let middle = median(totals);
    let distances: Vec<f64> = totals.iter().map(|total| (total - middle).abs()).collect();
    let limit = (FAR * median(&distances)).max(LEAST_SHARE * middle.abs());
    distances.iter().map(|&distance| distance > limit).collect()
}

/// Fails unless some run has the key.
pub fn check_key(key: &str, runs: &[&Parameters]) -> Result<()> {
    if runs.iter().any(|run| run.get(key).is_some()) {
        return Ok(());
    }
    let mut known: Vec<&str> = all_keys(runs).into_iter().collect();
    let is_near = |own: &str| {
        let likeness = strsim::normalized_damerau_levenshtein(own, key);
        own.to_lowercase().contains(&key.to_lowercase()) || likeness >= 0.6
    };
    known.order_by_cached_key(|own| (!is_near(own), !varies(own, runs), is_incidental(own, runs)));
    Err(Error::new(format!("no run has a parameter {key}"))
        .advise(format!("The parameters are {}.", listed(known))))
}

/// Why none of these runs meets all the conditions.
pub fn explain_empty_choice(conditions: &[Condition], runs: &[&Parameters]) -> Error {
    for condition in conditions {
        if let Err(unknown) = check_key(&condition.key, runs) {
            return unknown;
        }
    }
    let is_unmet = |condition: &&Condition| !runs.iter().any(|run| condition.is_met_by(run));
    let blamed: Vec<&Condition> = match conditions.iter().find(is_unmet) {
        Some(unmet) => vec![unmet],
        None => conditions.iter().collect(),
    };
    let asked: Vec<String> = blamed.iter().map(ToString::to_string).collect();
    let found: Vec<String> = blamed
        .iter()
        .map(|condition| describe_values(&condition.key, runs))
        .collect();
    Error::new(format!("no run has {}", asked.join(" and ")))
        .advise(format!("The runs have {}.", found.join(" and ")))
}

/// The conditions under which the runs with one value of `axis` are one group, or all runs if there is no axis.
/// They keep as many runs as they can, and are none where that holds already.
pub fn conditions_for_one_group(
    runs: &[&Parameters],
    keys: &[String],
    axis: Option<&str>,
) -> Vec<Condition> {
    let mut left = runs.to_vec();
    let mut conditions = Vec::new();
    for key in keys {
        if follows_axis(key, &left, axis) {
            continue;
        }
        let mut counts: BTreeMap<&ParameterValue, usize> = BTreeMap::new();
        for value in left.iter().filter_map(|run| run.value(key)) {
            *counts.entry(value).or_default() += 1;
        }
        let Some((&commonest, _)) = counts.iter().rev().max_by_key(|(_, count)| **count) else {
            continue;
        };
        left.retain(|run| run.value(key) == Some(commonest));
        conditions.push(Condition::equal(key, commonest));
    }
    conditions
}

/// Whether runs with one value of the axis agree in the key.
fn follows_axis(key: &str, runs: &[&Parameters], axis: Option<&str>) -> bool {
    let mut first_values = BTreeMap::new();
    runs.iter().all(|run| {
        let place = axis.and_then(|axis| run.value(axis));
        *first_values.entry(place).or_insert(run.value(key)) == run.value(key)
    })
}

/// Fails unless the runs differ in nothing but the axis and what changes with it.
pub fn check_one_group(runs: &[&Parameters], keys: &[String], axis: Option<&str>) -> Result<()> {
    let conditions = conditions_for_one_group(runs, keys, axis);
    if conditions.is_empty() {
        return Ok(());
    }
    let differences: Vec<String> = conditions
        .iter()
        .map(|condition| describe_values(&condition.key, runs))
        .collect();
    let options: Vec<String> = conditions.iter().map(Condition::as_option).collect();
    let differences = enumerated(&differences);
    let cause = match axis {
        Some(axis) => format!("the runs differ in more than {axis}: in {differences}"),
        None => format!("the runs are not repetitions of one: they differ in {differences}"),
    };
    Err(Error::new(cause).advise(format!(
        "Choose some, as with {}, or name the parameters that matter with --group-by.",
        options.join(" ")
    )))
}

/// `size (25, 30, 35)`
pub fn describe_values(key: &str, runs: &[&Parameters]) -> String {
    let values = values_of(key, runs)
        .into_iter()
        .map(|value| value.map_or("none".to_owned(), brief));
    format!("{key} ({})", listed(values.collect()))
}

/// A value can be a list of kilobytes.
pub fn brief(value: &ParameterValue) -> String {
    const MOST_LETTERS: usize = 40;
    let text = value.to_string();
    match text.char_indices().nth(MOST_LETTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn listed(items: Vec<impl ToString>) -> String {
    let first: Vec<String> = items
        .iter()
        .take(MOST_LISTED)
        .map(ToString::to_string)
        .collect();
    match items.len() - first.len() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// `a, b and c`
pub fn enumerated(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
