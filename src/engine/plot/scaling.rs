//! One row's cost against the number of workers.

use std::sync::Arc;

use super::plotted::MakeFigure;
use crate::analysis::studies::predict::LEAST_POINTS;
use crate::engine::Engine;
use crate::engine::compare::scaling;
use crate::engine::study::TableOf;
use crate::error::{Error, Result};
use crate::figure::kinds::forecast::ModelCurve;
use crate::figure::kinds::scaling::ScalingCurve;
use crate::figure::{Figure, Look};
use crate::progress::Progress;
use crate::protocol::compare::BY_FUNCTION;
use crate::protocol::outlook::variable;
use crate::protocol::plot::{Plotted, ScalingPlot};

impl MakeFigure for ScalingPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let mut curve = curve(of, engine, progress)?;
        let at = self.predict.sizes();
        if !at.is_empty() {
            let places = curve.scaling.places().unwrap_or_default();
            let absent = if curve.is_ratio { f64::NAN } else { 0.0 };
            let values = curve.runs.iter().map(|(_, value)| value.unwrap_or(absent));
            let points: Vec<(f64, f64)> = places.into_iter().zip(values).collect();
            let mut parts = Vec::new();
            if of.row.is_root() {
                let functions = engine.get(&TableOf(of.study.clone(), BY_FUNCTION), progress)?;
                parts = scaling::function_points(&functions, &of.metric, progress)?;
            }
            let key = curve.scaling.key();
            let too_few = || {
                Error::new(format!(
                    "a prediction takes {LEAST_POINTS} different numbers for {key}"
                ))
                .advise("Add runs, or drop --predict.")
            };
            curve.model = Some(
                ModelCurve::fit(&points, parts.into_iter(), variable(key), &at)
                    .ok_or_else(too_few)?,
            );
        }
        Ok(Arc::new(curve))
    }
}

fn curve(of: &Plotted, engine: &Engine, progress: &Progress) -> Result<ScalingCurve> {
    let (table, row) = of.locate(engine, progress)?;
    let (checked, scope) = (
        scaling::checked(&of.study, &table, &of.metric)?,
        of.scope_of(row),
    );
    let values = scaling::per_worker(&table, checked, row, scope, progress)?;
    let mut subject = of.subject(&table, row, scope)?;
    if let Some(bound) = table.bound_in_any_run(row, &of.metric, scope) {
        subject.quantity += &format!(", {}", bound.title());
    }
    Ok(ScalingCurve {
        subject,
        model: None,
        scaling: checked.0.clone(),
        is_ratio: scaling::is_ratio(&table, checked.1)?,
        runs: table
            .runs()
            .iter()
            .map(|run| run.label.clone())
            .zip(values)
            .collect(),
    })
}
