//! One row's cost against the number of workers.

use std::sync::Arc;

use super::plotted::MakeFigure;
use crate::engine::Engine;
use crate::engine::compare::scaling;
use crate::error::Result;
use crate::figure::kinds::scaling::ScalingCurve;
use crate::figure::{Figure, Look};
use crate::progress::Progress;
use crate::protocol::plot::{Plotted, ScalingPlot};

impl MakeFigure for ScalingPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        Ok(Arc::new(curve(of, engine, progress)?))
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
