//! One row's cost across many runs: against a parameter, and as a series.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::plotted::MakeFigure;
use crate::analysis::studies::groups::{
    brief, check_key, conditions_for_one_group, default_axis, disturbed, enumerated, grouping_keys,
    groups, values_of,
};
use crate::analysis::studies::history::{FALSE_ALARMS_OF_ONE_ROW, value_order};
use crate::analysis::studies::predict::LEAST_POINTS;
use crate::analysis::studies::steps::{Step, median, steps};
use crate::engine::Engine;
use crate::engine::runs::history::put_in_order;
use crate::engine::runs::row::RowAcross;
use crate::error::Result;
use crate::figure::kinds::distribution::Subject;
use crate::figure::kinds::forecast::ModelCurve;
use crate::figure::kinds::history::{HistoryCurve, RunInHistory};
use crate::figure::kinds::sweep::{Sweep, SweepLine, SweepPoint, SweptRun};
use crate::figure::{Figure, Look};
use crate::model::{ParameterValue, Parameters, Scope, unit};
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::history::HistoryOf;
use crate::protocol::outlook::variable;
use crate::protocol::plot::{HistoryPlot, Plotted, RunsPlot};
use crate::protocol::rows::Target;

/// More cannot be told apart by their colours.
const MOST_LINES: usize = 8;

fn typed_metric(of: &Plotted) -> Option<&str> {
    Some(of.metric.as_str()).filter(|name| !name.is_empty())
}

fn row_across(
    of: &Plotted,
    study: &Study,
    engine: &Engine,
    progress: &Progress,
) -> Result<RowAcross> {
    let target = of.named_row.as_ref().unwrap_or(&Target::Root);
    RowAcross::of(
        study,
        typed_metric(of),
        (target, of.scope),
        engine,
        progress,
    )
}

fn subject(row: &RowAcross, per: &str) -> Subject {
    let metric = &row.costs.metric;
    let title = unit::split_suffix(metric.title()).0;
    Subject {
        row: row.name.clone(),
        quantity: format!("{title}{per}, {}", row.scope.name()),
        unit: metric.unit.clone(),
    }
}

impl MakeFigure for RunsPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let study = Study {
            per_process: false,
            ..of.study.clone()
        };
        let row = row_across(of, &study, engine, progress)?;
        let measured: Vec<_> = row.chosen.iter().map(|&run| &row.costs.runs[run]).collect();
        let parameters: Vec<&Parameters> =
            measured.iter().map(|run| &run.found.parameters).collect();
        let key = study
            .over
            .clone()
            .unwrap_or_else(|| default_axis(&parameters));
        check_key(&key, &parameters)?;
        let mut places: Vec<&ParameterValue> =
            values_of(&key, &parameters).into_iter().flatten().collect();
        places.order_by(|a, b| value_order(Some(a), Some(b)));
        let positions: BTreeMap<&ParameterValue, usize> = places.iter().copied().zip(0..).collect();

        let is_per_worker = measured.iter().any(|run| run.workers.is_some());
        let divisor = |run: usize| match measured[run].workers {
            Some(workers) => workers as f64,
            None if is_per_worker => f64::NAN,
            None => 1.0,
        };
        let swept = |run: usize| SweptRun {
            label: measured[run].label.clone(),
            place: parameters[run].value(&key).map(|value| positions[value]),
            line: None,
            value: row.values[row.chosen[run]] / divisor(run),
        };
        let mut sweep = Sweep {
            subject: subject(&row, if is_per_worker { " per worker" } else { "" }),
            runs: (0..measured.len()).map(swept).collect(),
            places: places.into_iter().cloned().collect(),
            key,
            lines: Vec::new(),
            remark: None,
        };
        let totals: Vec<f64> = measured.iter().map(|run| run.total).collect();
        let keys = grouping_keys(&parameters, &study.choice().group_by)?;
        add_lines(&mut sweep, &parameters, &keys, &totals);
        let is_whole = of.named_row.as_ref().is_none_or(|own| *own == Target::Root);
        let part_count = if is_whole && row.costs.adds_up {
            row.costs.functions.len()
        } else {
            0
        };
        let part = |function: usize, run: usize| {
            row.costs.values(function, Scope::Exclusive)[row.chosen[run]] / divisor(run)
        };
        add_models(&mut sweep, &self.predict.sizes(), part_count, &part);
        Ok(Arc::new(sweep))
    }
}

/// A line for each set of runs that differ in nothing but the axis.
fn add_lines(sweep: &mut Sweep, parameters: &[&Parameters], keys: &[String], totals: &[f64]) {
    let conditions = conditions_for_one_group(parameters, keys, Some(&sweep.key));
    let others: Vec<String> = conditions.into_iter().map(|own| own.key).collect();
    let groups = groups(parameters, &others);
    if groups.len() > MOST_LINES {
        sweep.remark = Some(format!("The runs also differ in {}", enumerated(&others)));
        return;
    }
    for (number, group) in groups.iter().enumerate() {
        let mut by_place: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &run in &group.runs {
            sweep.runs[run].line = Some(number);
            if let Some(place) = sweep.runs[run].place {
                by_place.entry(place).or_default().push(run);
            }
        }
        let point = |(place, runs): (usize, Vec<usize>)| {
            let own_totals: Vec<f64> = runs.iter().map(|&run| totals[run]).collect();
            let calm = runs
                .iter()
                .zip(disturbed(&own_totals))
                .filter(|(_, is_far)| !is_far);
            let values = calm.map(|(&run, _)| sweep.runs[run].value);
            let values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
            SweepPoint {
                place,
                mean: values.iter().sum::<f64>() / values.len() as f64,
                range: [f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick)),
            }
        };
        let named = group.parameters.iter();
        let named: Vec<String> = named
            .map(|(key, value)| format!("{key} {}", brief(value)))
            .collect();
        let line = SweepLine {
            label: named.join(", "),
            points: by_place.into_iter().map(point).collect(),
            model: None,
        };
        sweep.lines.push(line);
    }
}

/// `part` gives the value of one of the row's `part_count` parts in a run.
fn add_models(
    sweep: &mut Sweep,
    at: &[f64],
    part_count: usize,
    part: &dyn Fn(usize, usize) -> f64,
) {
    if at.is_empty() || sweep.lines.is_empty() {
        return;
    }
    let numbers: Option<Vec<f64>> = sweep.places.iter().map(ParameterValue::number).collect();
    let Some(numbers) = numbers else {
        sweep.remark = Some(format!("No prediction: {} is no number", sweep.key));
        return;
    };
    for (number, line) in sweep.lines.iter_mut().enumerate() {
        let part_points = |function: usize| -> Vec<(f64, f64)> {
            let runs = sweep.runs.iter().enumerate();
            let own = runs.filter(|(_, run)| run.line == Some(number));
            own.filter_map(|(at, run)| Some((numbers[run.place?], part(function, at))))
                .collect()
        };
        let points: Vec<(f64, f64)> = line
            .points
            .iter()
            .map(|own| (numbers[own.place], own.mean))
            .collect();
        line.model = ModelCurve::fit(
            &points,
            (0..part_count).map(part_points),
            variable(&sweep.key),
            at,
        );
    }
    if sweep.lines.iter().any(|line| line.model.is_none()) {
        sweep.remark = Some(format!(
            "A prediction takes {LEAST_POINTS} values of {}",
            sweep.key
        ));
    }
}

impl MakeFigure for HistoryPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let mut row = row_across(of, &of.study, engine, progress)?;
        put_in_order(&row.costs, &mut row.chosen, of.study.over.as_deref())?;
        let history = HistoryOf {
            study: of.study.clone(),
            metric: typed_metric(of).map(String::from),
        };
        let history = engine.get(&history, progress)?;
        let values: Vec<f64> = row.chosen.iter().map(|&run| row.values[run]).collect();

        // A row that the history searches has the steps that it reports, and no others.
        let function = row.function.map(|function| &row.costs.functions[function]);
        let steps = if function.is_some() && row.scope == Scope::Exclusive {
            let own = history
                .changes
                .iter()
                .filter(|change| change.function.as_ref() == function);
            own.map(|change| Step {
                at: change.run,
                before: change.before,
                after: change.after,
            })
            .collect()
        } else {
            steps(&values, FALSE_ALARMS_OF_ONE_ROW)
        };
        // Runs of a few days would share their labels.
        let days = history.runs.chunk_by(|a, b| a.tick(false) == b.tick(false));
        let with_time = 2 * days.count() <= history.runs.len();
        let runs = history
            .runs
            .iter()
            .zip(&values)
            .map(|(run, &value)| RunInHistory {
                label: run.label.clone(),
                tick: run.tick(with_time),
                value,
                differences: run.describe_differences(),
            });
        let known: Vec<f64> = values
            .iter()
            .copied()
            .filter(|value| value.is_finite())
            .collect();
        Ok(Arc::new(HistoryCurve {
            subject: subject(
                &row,
                if of.study.per_process {
                    " per process"
                } else {
                    ""
                },
            ),
            key: history.over.clone().unwrap_or_else(|| "Run".into()),
            runs: runs.collect(),
            steps,
            median: median(&known),
        }))
    }
}
