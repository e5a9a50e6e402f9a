//! Where a series of runs changed.

use super::costs::Costs;
use crate::analysis::studies::groups::conditions_for_one_group;
use crate::analysis::studies::history::{
    alternating_keys, changes, differences, ordering_key, telling_keys, value_order,
};
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::{Parameters, Scope, natural_order};
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::history::{History, HistoryOf, LevelChange, RunInSeries};

/// Sorts the positions of runs into their series, and gives the key that decided.
pub fn put_in_order(
    costs: &Costs,
    runs: &mut [usize],
    over: Option<&str>,
) -> Result<Option<String>> {
    let found = |run: usize| &costs.runs[run].found;
    let parameters: Vec<&Parameters> = runs.iter().map(|&run| &found(run).parameters).collect();
    let key = ordering_key(over, &parameters)?;
    let place = |run: usize| found(run).parameters.value(key.as_deref()?);
    let path = |run: usize| found(run).path.to_string_lossy();
    runs.order_by(|&a, &b| {
        value_order(place(a), place(b)).then_with(|| natural_order(&path(a), &path(b)))
    });
    Ok(key)
}

impl Query for HistoryOf {
    type Answer = History;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<History> {
        let (costs, mut order) = Costs::of(&self.study, self.metric.as_deref(), engine, progress)?;
        let over = put_in_order(&costs, &mut order, self.study.over.as_deref())?;
        progress.begin("Looking for changes", 0);
        let in_order =
            |values: &[f64]| -> Vec<f64> { order.iter().map(|&run| values[run]).collect() };
        let series = |function: usize| {
            let exclusive = in_order(costs.values(function, Scope::Exclusive));
            // A maximum over ranks has no exclusive value where the function calls others.
            if exclusive.iter().all(|value| value.is_nan()) {
                return in_order(costs.values(function, Scope::Inclusive));
            }
            exclusive
        };
        let functions: Vec<Vec<f64>> = (0..costs.functions.len()).map(series).collect();
        let totals: Vec<f64> = order.iter().map(|&run| costs.runs[run].total).collect();
        let found = changes(&totals, &functions, costs.adds_up);
        progress.check()?;

        let parameters: Vec<&Parameters> = order
            .iter()
            .map(|&run| &costs.runs[run].found.parameters)
            .collect();
        let in_series = |&run: &usize| {
            let own = &costs.runs[run];
            let place = over
                .as_ref()
                .and_then(|key| own.found.parameters.value(key));
            RunInSeries {
                source: own.found.source.clone(),
                path: own.found.path.clone(),
                label: own.label.clone(),
                place: place.cloned(),
                differences: Vec::new(),
            }
        };
        let mut runs: Vec<RunInSeries> = order.iter().map(in_series).collect();
        let keys = telling_keys(&parameters);
        for same_run in found.chunk_by(|a, b| a.1.at == b.1.at) {
            let at = same_run[0].1.at;
            runs[at].differences = differences(&keys, parameters[at - 1], parameters[at]);
        }
        let changes = found.into_iter().map(|(function, step)| LevelChange {
            run: step.at,
            function: function.map(|function| costs.functions[function].clone()),
            before: step.before,
            after: step.after,
        });
        Ok(History {
            metric: costs.metric.clone(),
            over,
            runs,
            changes: changes.collect(),
            doubt: mixture_warning(&parameters),
            warnings: costs.warnings.clone(),
        })
    }

    fn weight(history: &History) -> usize {
        const BYTES_OF_AN_ENTRY: usize = 400;
        (history.runs.len() + history.changes.len()) * BYTES_OF_AN_ENTRY
    }
}

fn mixture_warning(runs: &[&Parameters]) -> Option<String> {
    let conditions = conditions_for_one_group(runs, &alternating_keys(runs), None);
    let key = &conditions.first()?.key;
    let options: Vec<String> = conditions.iter().map(|own| own.as_option()).collect();
    Some(format!(
        "The series goes back and forth in {key}, which hides changes. Follow one configuration, as with {}.",
        options.join(" ")
    ))
}
