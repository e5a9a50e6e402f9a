//! Where a series of runs changed: the runs' order, the steps in their costs, and what else differs there.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::groups::{all_keys, check_key, is_incidental, values_of, varying_keys};
use super::steps::{Step, median, steps};
use crate::error::{Error, Result};
use crate::model::{ParameterValue, Parameters, natural_order};
use crate::order::OrderBy;
use crate::parallel;

/// The chance that noise alone shows a change in any function, and that it shows one in a given row, such as the total.
const FALSE_ALARMS_OF_FUNCTIONS: f64 = 0.02;
pub const FALSE_ALARMS_OF_ONE_ROW: f64 = 0.005;

/// A function's change matters from this share of the total on.
const LEAST_SHARE: f64 = 0.001;

/// The total is noisier than its parts, so its step may be seen so many runs away from the one that causes it.
const NEARBY_RUNS: usize = 3;

/// A smaller change of the total is not listed beside the functions that explain it.
const NOTABLE_TOTAL: f64 = 0.1;

/// The keys under which a run's date is kept.
const DATE_KEYS: [&str; 4] = ["date", "datetime", "timestamp", "start_time"];

/// The key that orders the runs: the user's, or else a date that every run has. `None` leaves the order to the paths.
pub fn ordering_key(over: Option<&str>, runs: &[&Parameters]) -> Result<Option<String>> {
    if let Some(key) = over {
        check_key(key, runs)?;
        let lacking = runs.iter().filter(|run| run.get(key).is_none()).count();
        if lacking > 0 {
            let cause = format!("{lacking} of the {} runs have no {key}", runs.len());
            return Err(Error::new(cause).advise("Leave them out with --where."));
        }
        return Ok(Some(key.to_owned()));
    }
    // Only a date that starts with its year sorts as text.
    let sorts = |value: &ParameterValue| match value {
        ParameterValue::Number(_) => true,
        ParameterValue::Text(text) => text.bytes().take_while(u8::is_ascii_digit).count() >= 4,
    };
    let is_known = |key: &&str| runs.iter().all(|run| run.value(key).is_some_and(sorts));
    Ok(DATE_KEYS.into_iter().find(is_known).map(String::from))
}

/// With `v9` before `v10`.
pub fn value_order(one: Option<&ParameterValue>, other: Option<&ParameterValue>) -> Ordering {
    match (one, other) {
        (Some(ParameterValue::Text(one)), Some(ParameterValue::Text(other))) => {
            natural_order(one, other)
        }
        _ => one.cmp(&other),
    }
}

/// The steps of the total, for which the function is `None`, and of each function. In the order of the runs, and
/// then the largest first. `adds_up` says whether the functions' values are parts of the total.
pub fn changes(
    totals: &[f64],
    functions: &[Vec<f64>],
    adds_up: bool,
) -> Vec<(Option<usize>, Step)> {
    let size = |values: &[f64]| -> f64 {
        let known = values.iter().filter(|value| value.is_finite());
        known.map(|value| value.abs()).sum()
    };
    let whole: f64 = functions.iter().map(|values| size(values)).sum();
    let known_totals: Vec<f64> = totals
        .iter()
        .copied()
        .filter(|total| total.is_finite())
        .collect();
    let least = if adds_up && !known_totals.is_empty() {
        LEAST_SHARE * median(&known_totals).abs()
    } else {
        0.0
    };
    let of_function = |(function, values): (usize, &Vec<f64>)| {
        if values.iter().all(|value| value.abs() < least) {
            return Vec::new();
        }
        // Half of the false alarms are shared equally and half by cost, so what matters most is found soonest.
        let share = 0.5 / functions.len() as f64 + 0.5 * size(values) / whole;
        let found = steps(values, FALSE_ALARMS_OF_FUNCTIONS * share).into_iter();
        let large = found.filter(|step| step.size().abs() >= least);
        large.map(|step| (Some(function), step)).collect()
    };
    let by_function = parallel::map(functions.iter().enumerate(), of_function);
    let mut changes: Vec<(Option<usize>, Step)> = by_function.into_iter().flatten().collect();

    let mut of_total = Vec::new();
    for mut step in steps(totals, FALSE_ALARMS_OF_ONE_ROW) {
        let causes = changes.iter().map(|(_, own)| own).filter(|own| {
            own.at.abs_diff(step.at) <= NEARBY_RUNS && own.size() * step.size() > 0.0
        });
        let explained: f64 = causes.clone().map(|own| own.size().abs()).sum();
        let largest = causes.max_by(|a, b| a.size().abs().total_cmp(&b.size().abs()));
        if let Some(largest) = largest
            && explained >= step.size().abs() / 2.0
        {
            if step.size().abs() < NOTABLE_TOTAL * step.before.abs() {
                continue;
            }
            step.at = largest.at;
        }
        of_total.push((None, step));
    }
    changes.append(&mut of_total);
    changes.order_by(|(one_row, one), (other_row, other)| {
        let by_size = other.size().abs().total_cmp(&one.size().abs());
        let by_row = one_row.is_some().cmp(&other_row.is_some());
        one.at.cmp(&other.at).then(by_row).then(by_size)
    });
    changes
}

/// A parameter that a run does not share with the one before it. `None` where one of the two lacks it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub key: String,
    pub before: Option<ParameterValue>,
    pub after: Option<ParameterValue>,
}

/// The keys whose change may explain one of the costs. An incidental one that changes with most runs cannot.
pub fn telling_keys<'a>(runs: &[&'a Parameters]) -> Vec<&'a str> {
    let is_telling = |key: &&str| {
        let count = change_count(key, runs);
        count > 0 && (2 * count < runs.len() || !is_incidental(key, runs))
    };
    all_keys(runs).into_iter().filter(is_telling).collect()
}

fn change_count(key: &str, runs: &[&Parameters]) -> usize {
    let differ = |two: &&[&Parameters]| two[0].value(key) != two[1].value(key);
    runs.windows(2).filter(differ).count()
}

pub fn differences(keys: &[&str], before: &Parameters, after: &Parameters) -> Vec<Difference> {
    let difference = |key: &&str| Difference {
        key: (*key).to_owned(),
        before: before.value(key).cloned(),
        after: after.value(key).cloned(),
    };
    let all = keys.iter().map(difference);
    all.filter(|own| own.before != own.after).collect()
}

/// The keys that keep returning to earlier values, as where each night measures several sizes.
pub fn alternating_keys(runs: &[&Parameters]) -> Vec<String> {
    const MOST_RETURNS: usize = 3;
    let alternates = |key: &String| {
        let value_count = values_of(key, runs).len();
        change_count(key, runs) + 1 > value_count + MOST_RETURNS
    };
    varying_keys(runs).into_iter().filter(alternates).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 200 functions over 60 runs. Each varies by 5 %, and each run as a whole by 2 %. The costliest function but five
    /// is slower by a fifth in the runs of `slow`.
    fn series(seed: u64, slow: std::ops::Range<usize>) -> (Vec<f64>, Vec<Vec<f64>>) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut factor = |spread: f64| {
            let normal = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
            (spread * normal).exp()
        };
        let mut costs: Vec<f64> = (0..200).map(|_| factor(1.5)).collect();
        costs.sort_by(|a, b| b.total_cmp(a));
        let mut functions = vec![Vec::new(); costs.len()];
        let mut totals = Vec::new();
        for run in 0..60 {
            let machine = factor(0.02);
            for (function, cost) in costs.iter().enumerate() {
                let is_slow = function == 5 && slow.contains(&run);
                let slowdown = if is_slow { 1.2 } else { 1.0 };
                functions[function].push(cost * machine * factor(0.05) * slowdown);
            }
            totals.push(functions.iter().map(|values| values[run]).sum());
        }
        (totals, functions)
    }

    /// Of 40 series, in how many exactly these changes are found, each within one run.
    fn successes(slow: std::ops::Range<usize>, expected: &[usize]) -> usize {
        let is_right = |seed: &u64| {
            let (totals, functions) = series(*seed, slow.clone());
            let found = changes(&totals, &functions, true);
            let is_near = |((row, step), &at): (&(Option<usize>, Step), &usize)| {
                *row == Some(5) && step.at.abs_diff(at) <= 1
            };
            found.len() == expected.len() && found.iter().zip(expected).all(is_near)
        };
        (0..40).filter(is_right).count()
    }

    #[test]
    fn a_step_is_found_nine_times_in_ten_and_noise_is_not() {
        assert!(successes(37..60, &[37]) >= 36);
        assert!(successes(20..30, &[20, 30]) >= 36);
        assert!(successes(0..0, &[]) >= 38);
    }

    #[test]
    fn one_disturbed_run_is_no_change() {
        let (mut totals, mut functions) = series(1, 0..0);
        for run in [0, 30] {
            totals[run] *= 3.0;
            functions.iter_mut().for_each(|values| values[run] *= 3.0);
        }
        assert_eq!(changes(&totals, &functions, true), []);
    }
}
