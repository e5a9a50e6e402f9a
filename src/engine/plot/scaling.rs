//! One row's cost against the number of workers.

use std::sync::Arc;

use super::Plot;
use crate::engine::Engine;
use crate::engine::compare::scaling;
use crate::error::Result;
use crate::figure::kinds::scaling::ScalingCurve;
use crate::figure::{Figure, Look};
use crate::progress::Progress;

pub(super) fn figure(
    plot: &Plot,
    _: &Look,
    engine: &Engine,
    progress: &Progress,
) -> Result<Arc<dyn Figure>> {
    Ok(Arc::new(curve(plot, engine, progress)?))
}

pub fn curve(plot: &Plot, engine: &Engine, progress: &Progress) -> Result<ScalingCurve> {
    let (table, row) = plot.locate(engine, progress)?;
    let (checked, scope) = (
        scaling::checked(&plot.study, &table, &plot.metric)?,
        plot.scope_of(row),
    );
    let values = scaling::per_worker(&table, checked, row, scope, progress)?;
    let mut subject = plot.subject(&table, row, scope)?;
    if let Some(bound) = table.bound_in_any_run(row, &plot.metric, scope) {
        subject.quantity += &format!(", {}", bound.title());
    }
    Ok(ScalingCurve {
        subject,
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
