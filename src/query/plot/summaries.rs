//! The figures of runs that store summaries in place of a value for each rank.

use super::{Plot, largest_rows, only_children, row_name};
use crate::analysis::statistics::Statistics;
use crate::analysis::table::{RowId, Table};
use crate::error::{Error, Result};
use crate::figure::kinds::band::Band;
use crate::figure::kinds::distribution::{Side, Subject};
use crate::figure::kinds::iterations::Iterations;
use crate::model::Scope;
use crate::progress::Progress;
use crate::query::Engine;

const BAND_ROWS: usize = 10;

/// The row and the largest rows below it. A leaf is shown among its siblings, below its parent.
pub(super) fn band(plot: &Plot, engine: &Engine, progress: &Progress) -> Result<Band> {
    let (table, row) = plot.locate(engine, progress)?;
    let (sides, scope) = (plot.sides(&table), plot.scope_of(row));
    let statistics = |rows: &[RowId]| -> Result<Vec<Vec<Statistics>>> {
        sides.iter().map(|side| table.statistics(rows, side.run, &plot.metric, scope, progress)).collect()
    };
    let size = |known: &Statistics| known.max.max(known.mean).max(known.min);
    let head = if table.rows.has_children(row) { row } else { table.rows.parent(row).unwrap_or(row) };
    let mut rows = only_children(&table, head)?;
    let children = table.rows.children(rows[rows.len() - 1])?;
    let sizes: Vec<Vec<f64>> = statistics(&children)?.iter().map(|side| side.iter().map(size).collect()).collect();

    rows.extend(largest_rows(children, &sizes, plot.top.unwrap_or(BAND_ROWS)));
    if !rows.contains(&row) {
        rows.push(row);
    }
    let found = statistics(&rows)?;
    let named = rows
        .iter()
        .enumerate()
        .map(|(index, &row)| (row_name(&table, row), found.iter().map(|side| side[index]).collect()));
    let rows: Vec<(String, Vec<Statistics>)> =
        named.filter(|(_, sides): &(_, Vec<_>)| sides.iter().any(|known| !size(known).is_nan())).collect();
    if rows.is_empty() {
        return Err(Error::new(format!("nothing is known of how {} of this row is spread over ranks", plot.metric))
            .advise("The file holds neither a value for each rank nor a minimum or maximum."));
    }
    Ok(Band { subject: plot.subject(&table, head, scope)?, is_comparison: table.runs().len() > 1, sides, rows })
}

pub(super) fn iterations(plot: &Plot, engine: &Engine, progress: &Progress) -> Result<Iterations> {
    let (table, row) = plot.locate(engine, progress)?;
    let mut series = Vec::new();
    for side in plot.sides(&table) {
        series.extend(iterations_of(&table, row, &side, &plot.metric)?.map(|values| (side, values)));
    }
    if series.is_empty() {
        return Err(Error::new(format!("this row has no iterations of {}", plot.metric))
            .advise("Choose a KaMPIng timer that was stopped with stop_and_append."));
    }
    let subject = plot.subject(&table, row, Scope::Inclusive)?;
    // The file keeps iterations only over all ranks.
    let remark = if plot.study.ranks.is_everything() && !plot.study.per_process { "" } else { ", all ranks" };
    Ok(Iterations { subject: Subject { quantity: subject.quantity + remark, ..subject }, series })
}

/// The iterations of different contexts are not aligned, so only a row of one context has any.
fn iterations_of(table: &Table, row: RowId, side: &Side, metric: &str) -> Result<Option<Vec<f64>>> {
    let (Some((measure, factor)), Some(own)) =
        (table.measure(side.run, metric, Scope::Inclusive)?, table.rows.side(row, side.run))
    else {
        return Ok(None);
    };
    let mut contexts = Vec::new();
    table.views[side.run].contexts(own, Scope::Inclusive, &mut contexts);
    let &[context] = &contexts[..] else { return Ok(None) };
    let values = table.runs()[side.run].experiment.values.iterations(measure.metric, context);
    Ok(values.map(|values| values.into_iter().map(|value| value * factor).collect()))
}
