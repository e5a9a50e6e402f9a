//! One row's value in each of many runs.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::costs::Costs;
use super::each::{factor_to, metric_of, read_each};
use crate::engine::study::TableOf;
use crate::engine::{Engine, Query};
use crate::error::{Error, Result};
use crate::model::{Metric, Scope};
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::history::{CostliestOf, FunctionName};
use crate::protocol::rows::{FindRow, Label, Target};
use crate::protocol::{Source, Study};

pub struct RowAcross {
    pub costs: Arc<Costs>,
    /// The positions in `costs` of the runs that the study chooses.
    pub chosen: Vec<usize>,
    pub name: String,
    /// Its position in `costs`, if the row is a function.
    pub function: Option<usize>,
    pub scope: Scope,
    /// For each run of `costs`.
    pub values: Vec<f64>,
}

impl RowAcross {
    pub fn of(
        study: &Study,
        metric: Option<&str>,
        (target, scope): (&Target, Scope),
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Self> {
        let (costs, chosen) = Costs::of(study, metric, engine, progress)?;
        let mut row = Self {
            name: "Whole program".into(),
            function: None,
            scope: Scope::Inclusive,
            values: costs.runs.iter().map(|run| run.total).collect(),
            costs: costs.clone(),
            chosen,
        };
        if *target == Target::Root {
            return Ok(row);
        }
        row.scope = scope;
        if let Target::Function(typed) = target
            && let Some(function) = costs.function_named(typed)
        {
            row.name.clone_from(&costs.functions[function].short);
            row.function = Some(function);
            row.values = costs.values(function, scope).to_vec();
            return Ok(row);
        }
        let query = LookedUp {
            study: study.clone(),
            metric: metric.map(String::from),
            target: target.clone(),
            scope,
        };
        let found = engine.get(&query, progress)?;
        row.name.clone_from(&found.label.short_name);
        if matches!(target, Target::Function(_)) {
            row.function = costs.function_named(&found.label.stored_name);
        }
        let absent = if costs.adds_up { 0.0 } else { f64::NAN };
        for (value, run) in row.values.iter_mut().zip(&costs.runs) {
            *value = match found.values.get(&run.found.source) {
                Some((metric, own)) => own.unwrap_or(absent) * factor_to(&costs.metric, metric),
                None => f64::NAN,
            };
        }
        Ok(row)
    }
}

/// Any row of any view. It takes a pass over the runs of its own, since only functions are kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct LookedUp {
    study: Study,
    metric: Option<String>,
    target: Target,
    scope: Scope,
}

struct FoundValues {
    /// In the first run that has the row.
    label: Label,
    /// Each run's own metric, and its value where it has the row.
    values: FxHashMap<Source, (Result<Metric>, Option<f64>)>,
}

impl Query for LookedUp {
    type Answer = FoundValues;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<FoundValues> {
        let read = |alone: &Study, engine: &Engine, progress: &Progress| {
            let found = engine.get(&FindRow(alone.clone(), self.target.clone()), progress);
            let view = found.as_ref().map(|found| found.0).unwrap_or_default();
            let table = engine.get(&TableOf(alone.clone(), view), progress)?;
            let shared = metric_of(&table.prepared.metrics, self.metric.as_deref());
            let metric = shared.map(|shared| shared.metric.clone());
            let row = match found {
                Ok(found) => table
                    .locate(found.1)?
                    .ok_or_else(|| Error::new("the row is gone")),
                Err(lacking) => Err(lacking),
            };
            let value = match (&row, &metric) {
                (Ok(row), Ok(metric)) => {
                    Some(table.values(&[*row], 0, &metric.name, self.scope, progress)?[0])
                }
                _ => None,
            };
            Ok((row.map(|row| Label::of(&table, row)), metric, value))
        };
        let conditions = self.study.choice().conditions;
        let runs = read_each(&self.study, &conditions, engine, progress, read)?.runs;
        let labels = runs.iter().map(|(_, (label, ..))| label);
        let label = labels
            .clone()
            .find(|label| label.is_ok())
            .unwrap_or(&runs[0].1.0)
            .clone()?;
        let values = runs
            .into_iter()
            .map(|(run, (_, metric, value))| (run.source, (metric, value)));
        Ok(FoundValues {
            label,
            values: values.collect(),
        })
    }

    fn weight(found: &FoundValues) -> usize {
        const BYTES_OF_A_RUN: usize = 600;
        found.values.len() * BYTES_OF_A_RUN
    }
}

impl Query for CostliestOf {
    type Answer = Vec<FunctionName>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Vec<FunctionName>> {
        let (costs, chosen) = Costs::of(&self.study, self.metric.as_deref(), engine, progress)?;
        let words = self.search.to_lowercase();
        let matches = |function: &usize| {
            let name = costs.functions[*function].short.to_lowercase();
            words.split_whitespace().all(|word| name.contains(word))
        };
        let with_cost = |function: usize| {
            let values = costs.values(function, self.scope);
            let known = chosen
                .iter()
                .map(|&run| values[run].abs())
                .filter(|value| !value.is_nan());
            (function, known.sum::<f64>())
        };
        let mut functions: Vec<_> = (0..costs.functions.len())
            .filter(matches)
            .map(with_cost)
            .collect();
        functions.order_by(|a, b| b.1.total_cmp(&a.1));
        let first = functions.iter().take(self.most);
        Ok(first
            .map(|&(function, _)| costs.functions[function].clone())
            .collect())
    }
}
