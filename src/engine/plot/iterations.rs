//! One row's value in each iteration that the program recorded.

use std::sync::Arc;

use super::plotted::MakeFigure;
use crate::analysis::table::{RowId, Table};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::figure::kinds::distribution::{Side, Subject};
use crate::figure::kinds::iterations::Iterations;
use crate::figure::{Figure, Look};
use crate::model::Scope;
use crate::progress::Progress;
use crate::protocol::plot::{IterationsPlot, Plotted};

impl MakeFigure for IterationsPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        Ok(Arc::new(iterations(of, engine, progress)?))
    }
}

pub(super) fn iterations(of: &Plotted, engine: &Engine, progress: &Progress) -> Result<Iterations> {
    let (table, row) = of.locate(engine, progress)?;
    let mut series = Vec::new();
    for side in of.sides(&table) {
        series.extend(iterations_of(&table, row, &side, &of.metric)?.map(|values| (side, values)));
    }
    if series.is_empty() {
        return Err(
            Error::new(format!("this row has no iterations of {}", of.metric))
                .advise("Choose a KaMPIng timer that was stopped with stop_and_append."),
        );
    }
    let subject = of.subject(&table, row, Scope::Inclusive)?;
    // The file keeps iterations only over all ranks.
    let remark = if of.study.ranks.is_everything() && !of.study.per_process {
        ""
    } else {
        ", all ranks"
    };
    Ok(Iterations {
        subject: Subject {
            quantity: subject.quantity + remark,
            ..subject
        },
        series,
    })
}

/// The iterations of different contexts are not aligned, so only a row of one context has any.
fn iterations_of(table: &Table, row: RowId, side: &Side, metric: &str) -> Result<Option<Vec<f64>>> {
    let (Some((measure, factor)), Some(own)) = (
        table.measure(side.run, metric, Scope::Inclusive)?,
        table.rows.side(row, side.run),
    ) else {
        return Ok(None);
    };
    let mut contexts = Vec::new();
    table.views[side.run].contexts(own, Scope::Inclusive, &mut contexts);
    let &[context] = &contexts[..] else {
        return Ok(None);
    };
    let values = table.runs()[side.run]
        .experiment
        .values
        .iterations(measure.metric, context);
    Ok(values.map(|values| values.into_iter().map(|value| value * factor).collect()))
}
