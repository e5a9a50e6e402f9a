//! What is known of the spread of rows, for runs that store summaries in place of a value for each rank.

use std::sync::Arc;

use super::plotted::{MakeFigure, largest_rows, only_children, row_name};
use crate::analysis::statistics::Statistics;
use crate::analysis::table::RowId;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::figure::kinds::band::Band;
use crate::figure::{Figure, Look};
use crate::progress::Progress;
use crate::protocol::plot::{BandPlot, Plotted};

impl MakeFigure for BandPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        Ok(Arc::new(band(of, self.rows.get(), engine, progress)?))
    }
}

/// The row and the largest rows below it. A leaf is shown among its siblings, below its parent.
pub(super) fn band(
    of: &Plotted,
    most_rows: usize,
    engine: &Engine,
    progress: &Progress,
) -> Result<Band> {
    let (table, row) = of.locate(engine, progress)?;
    let (sides, scope) = (of.sides(&table), of.scope_of(row));
    let statistics = |rows: &[RowId]| -> Result<Vec<Vec<Statistics>>> {
        sides
            .iter()
            .map(|side| table.statistics(rows, side.run, &of.metric, scope, progress))
            .collect()
    };
    let size = |known: &Statistics| known.max.max(known.mean).max(known.min);
    let head = if table.rows.has_children(row) {
        row
    } else {
        table.rows.parent(row).unwrap_or(row)
    };
    let mut rows = only_children(&table, head)?;
    let children = table.rows.children(rows[rows.len() - 1])?;
    let sizes: Vec<Vec<f64>> = statistics(&children)?
        .iter()
        .map(|side| side.iter().map(size).collect())
        .collect();

    rows.extend(largest_rows(children, &sizes, most_rows));
    if !rows.contains(&row) {
        rows.push(row);
    }
    let found = statistics(&rows)?;
    let named = rows.iter().enumerate().map(|(index, &row)| {
        (
            row_name(&table, row),
            found.iter().map(|side| side[index]).collect(),
        )
    });
    let rows: Vec<(String, Vec<Statistics>)> = named
        .filter(|(_, sides): &(_, Vec<_>)| sides.iter().any(|known| !size(known).is_nan()))
        .collect();
    if rows.is_empty() {
        return Err(Error::new(format!(
            "nothing is known of how {} of this row is spread over ranks",
            of.metric
        ))
        .advise("The file holds neither a value for each rank nor a minimum or maximum."));
    }
    Ok(Band {
        subject: of.subject(&table, head, scope)?,
        is_comparison: table.runs().len() > 1,
        sides,
        rows,
    })
}
