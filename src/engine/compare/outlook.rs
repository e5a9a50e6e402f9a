//! What explains a scaling study, and what it predicts.

use super::scaling::{checked, divisors, function_points};
use crate::analysis::studies::per_call::VISITS;
use crate::analysis::studies::predict::{Fit, LEAST_POINTS};
use crate::analysis::studies::step_count::{Calls, step_function};
use crate::analysis::table::{RowId, Table};
use crate::engine::study::TableOf;
use crate::engine::{Engine, Query};
use crate::error::{Error, Result};
use crate::model::{Category, Scope};
use crate::order::OrderBy;
use crate::parallel;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::compare::BY_FUNCTION;
use crate::protocol::outlook::{Forecast, Outlook, OutlookOf};
use crate::protocol::overview::TimeFindings;
use crate::protocol::rows::Label;
use crate::protocol::scaling::{Explanation, ExplanationOf, MoreSteps};

impl Query for ExplanationOf {
    type Answer = Explanation;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Explanation> {
        let study = &self.0;
        let table = engine.get(&TableOf(study.clone(), BY_FUNCTION), progress)?;
        let options = Study {
            runs: Vec::new(),
            formulas: Vec::new(),
            metric_pairs: Vec::new(),
            scaling: None,
            ..study.clone()
        };
        let mut efficiencies = Vec::new();
        for source in &study.runs {
            let alone = Study {
                runs: vec![source.clone()],
                ..options.clone()
            };
            // A choice of ranks may suit the larger runs alone, and the others then have no efficiency.
            let times = engine.get(&TimeFindings(alone), progress).ok();
            progress.check()?;
            efficiencies.push(times.and_then(|times| times.efficiency.made().cloned()));
        }
        Ok(Explanation {
            efficiencies,
            more_steps: match study.per_call {
                Some(_) => None,
                None => more_steps(&table, progress)?,
            },
        })
    }
}

fn more_steps(table: &Table, progress: &Progress) -> Result<Option<MoreSteps>> {
    let Some(scaling) = &table.prepared.scaling else {
        return Ok(None);
    };
    if table.prepared.metrics.named(VISITS).is_err() {
        return Ok(None);
    }
    let rows = table.rows.children(RowId::ROOT)?;
    let per_process = |run: usize| -> Result<Vec<f64>> {
        let processes = table.runs()[run]
            .processes()
            .map_or(f64::NAN, |count| count as f64);
        let calls = table.values(&rows, run, VISITS, Scope::Exclusive, progress)?;
        Ok(calls.into_iter().map(|calls| calls / processes).collect())
    };
    let (smallest, largest) = scaling.extremes();
    let few = per_process(smallest)?;
    let many = per_process(largest)?;
    let names: Vec<_> = rows.iter().map(|&row| table.name(row)).collect();
    let calls = |at: usize| {
        let (found, symbols) = table.site(rows[at]);
        Calls {
            name: &names[at],
            is_mpi: symbols.function(found.site.function).category == Category::Mpi,
            counts: [few[at], many[at]],
        }
    };
    let functions: Vec<Calls<'_>> = (0..rows.len()).map(calls).collect();
    Ok(step_function(&functions).map(|at| MoreSteps {
        function: Label::in_list(table, rows[at]),
        growth: functions[at].growth(),
    }))
}

impl Query for OutlookOf {
    type Answer = Outlook;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Outlook> {
        let table = engine.get(&TableOf(self.study.clone(), BY_FUNCTION), progress)?;
        let (scaling, metric) = checked(&self.study, &table, &self.metric)?;
        let places = scaling.places().ok_or_else(|| {
            Error::new(format!(
                "{} is no number, so nothing can be predicted",
                scaling.key()
            ))
            .advise("Choose another axis with --over.")
        })?;
        let at: Vec<f64> = self.at.iter().map(|&size| size.into()).collect();
        let mut distinct = places.clone();
        distinct.sort_by(f64::total_cmp);
        distinct.dedup();
        let mut outlook = Outlook {
            metric: metric.clone(),
            key: scaling.key().to_owned(),
            divisors: divisors(&table, scaling, metric)?,
            places,
            distinct_places: distinct,
            at,
            total: None,
            total_points: Vec::new(),
            scope: Scope::Exclusive,
            functions: Vec::new(),
        };
        if outlook.distinct_places.len() < LEAST_POINTS {
            return Ok(outlook);
        }

        progress.begin("Fitting models", 0);
        let forecasts = |rows: &[RowId], scope| -> Result<Vec<Option<Forecast>>> {
            let of_run = |run| table.values(rows, run, &self.metric, scope, progress);
            let by_run = (0..outlook.places.len())
                .map(of_run)
                .collect::<Result<Vec<_>>>()?;
            let of_row = |row: usize| {
                progress.check().ok()?;
                outlook.forecast(by_run.iter().map(|values| values[row]))
            };
            let found = parallel::map(0..rows.len(), of_row);
            progress.check().map(|()| found)
        };
        let totals = (0..outlook.places.len()).map(|run| table.total(run, &self.metric, progress));
        let total_points = outlook.points(totals.collect::<Result<Vec<_>>>()?.into_iter());
        let parts = function_points(&table, &self.metric, progress)?;
        let total = Fit::of(&total_points).map(|fit| fit.with_parts(parts.into_iter()));
        let total = total.and_then(|fit| outlook.forecast_of(&fit));
        let rows = table.rows.children(RowId::ROOT)?;
        let mut scope = Scope::Exclusive;
        let mut found = forecasts(&rows, scope)?;
        if found.iter().all(Option::is_none) {
            scope = Scope::Inclusive;
            found = forecasts(&rows, scope)?;
        }
        let mut functions: Vec<(RowId, Forecast)> = rows
            .into_iter()
            .zip(found)
            .filter_map(|(row, forecast)| Some((row, forecast?)))
            .filter(|(_, forecast)| forecast.farthest() > 0.0)
            .collect();
        functions.order_by(|a, b| b.1.farthest().total_cmp(&a.1.farthest()));
        functions.truncate(self.most);
        let labelled = |(row, forecast)| (Label::in_list(&table, row), forecast);
        outlook.functions = functions.into_iter().map(labelled).collect();
        outlook.total = total;
        outlook.total_points = total_points;
        outlook.scope = scope;
        Ok(outlook)
    }
}
