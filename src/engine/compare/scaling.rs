//! A scaling study in brief: each run's efficiency, and the functions that lose most.

use crate::analysis::compare::changes::count_explaining;
use crate::analysis::metrics::over_workers::OverWorkers;
use crate::analysis::table::{Column, Quantity, RowId, Scaling, Table};
use crate::engine::study::TableOf;
use crate::engine::{Engine, Query};
use crate::error::{Error, Result};
use crate::model::{Metric, Scope};
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::compare::{BY_FUNCTION, RunPair};
use crate::protocol::rows::Label;
use crate::protocol::scaling::{Losses, LossesOf};

/// The study's scaling and its metric, provided that every run has values of that.
pub fn checked<'a>(
    study: &Study,
    table: &'a Table,
    metric: &str,
) -> Result<(&'a Scaling, &'a Metric)> {
    let scaling = match &table.prepared.scaling {
        Some(scaling) if study.runs.len() > 1 => scaling,
        _ => {
            return Err(Error::new("this needs a scaling study")
                .advise("Give two or more runs, and choose --strong or --weak."));
        }
    };
    let mut pair = RunPair::last_run(study, metric);
    for run in 1..study.runs.len() {
        pair.run = run;
        pair.common_metric(&table.prepared)?;
    }
    Ok((scaling, &table.prepared.metrics.named(metric)?.metric))
}

pub fn is_ratio(table: &Table, metric: &Metric) -> Result<bool> {
    Ok(table
        .prepared
        .over_workers(table.prepared.metrics.named(&metric.name)?)
        == OverWorkers::Ratio)
}

/// For each run, what turns its values into those of one worker.
pub fn divisors(table: &Table, scaling: &Scaling, metric: &Metric) -> Result<Vec<f64>> {
    let shared = table.prepared.metrics.named(&metric.name)?;
    let over_workers = table.prepared.over_workers(shared);
    let runs = 0..scaling.workers.len();
    Ok(runs.map(|run| scaling.divisor(over_workers, run)).collect())
}

/// Each function's exclusive cost per worker along the axis, from the flat view. There are none unless they add up to
/// the total.
pub fn function_points(
    table: &Table,
    metric: &str,
    progress: &Progress,
) -> Result<Vec<Vec<(f64, f64)>>> {
    let shared = table.prepared.metrics.named(metric)?;
    let Some(scaling) = &table.prepared.scaling else {
        return Ok(Vec::new());
    };
    if !table.prepared.adds_up(shared) {
        return Ok(Vec::new());
    }
    let rows = table.rows.children(RowId::ROOT)?;
    let divisors = divisors(table, scaling, &shared.metric)?;
    let mut points = vec![Vec::new(); rows.len()];
    for (run, place) in scaling.places().into_iter().flatten().enumerate() {
        let values = table.values(&rows, run, metric, Scope::Exclusive, progress)?;
        for (own, value) in points.iter_mut().zip(values) {
            own.push((place, value / divisors[run]));
        }
    }
    Ok(points)
}

/// A row's value per worker in each run; `None` where the run lacks the row.
pub fn per_worker(
    table: &Table,
    (scaling, metric): (&Scaling, &Metric),
    row: RowId,
    scope: Scope,
    progress: &Progress,
) -> Result<Vec<Option<f64>>> {
    let divisors = divisors(table, scaling, metric)?;
    let of_run = |run: usize| {
        let value = table.values(&[row], run, &metric.name, scope, progress)?[0];
        Ok(table.rows.side(row, run).map(|_| value / divisors[run]))
    };
    (0..scaling.workers.len()).map(of_run).collect()
}

impl Query for LossesOf {
    type Answer = Losses;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Losses> {
        let table = engine.get(&TableOf(self.study.clone(), BY_FUNCTION), progress)?;
        let (scaling, metric) = checked(&self.study, &table, &self.metric)?;
        let losses = |rows: &[RowId], scope| {
            table.numbers(
                rows,
                &Column::new(&self.metric, scope, Quantity::Loss),
                progress,
            )
        };
        let rows = table.rows.children(RowId::ROOT)?;
        let mut scope = Scope::Exclusive;
        let mut numbers = losses(&rows, Scope::Exclusive)?;
        if numbers.iter().all(|loss| loss.is_nan()) {
            scope = Scope::Inclusive;
            numbers = losses(&rows, scope)?;
        }
        let mut functions: Vec<(RowId, f64)> = rows
            .into_iter()
            .zip(numbers)
            .filter(|(_, loss)| loss.is_finite())
            .collect();
        functions.order_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        functions
            .truncate(count_explaining(functions.iter().map(|function| function.1)).min(self.most));

        let totals = per_worker(
            &table,
            (scaling, metric),
            RowId::ROOT,
            Scope::Inclusive,
            progress,
        )?;
        Ok(Losses {
            has_bounds: table
                .bound_in_any_run(RowId::ROOT, &self.metric, Scope::Inclusive)
                .is_some(),
            metric: metric.clone(),
            scaling: scaling.clone(),
            is_ratio: is_ratio(&table, metric)?,
            per_worker: totals.into_iter().flatten().collect(),
            loss: losses(&[RowId::ROOT], Scope::Inclusive)?[0],
            scope,
            functions: functions
                .into_iter()
                .map(|(row, loss)| (Label::in_list(&table, row), loss))
                .collect(),
        })
    }
}
