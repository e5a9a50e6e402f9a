//! From a row of any view to the contexts that a trace knows.

use crate::analysis::table::{RowKey, Table};
use crate::error::Result;
use crate::model::{ContextId, Scope};

/// The contexts of the run's unfiltered tree whose subtrees the row stands for. None if the run lacks the row.
pub fn traced_contexts(table: &Table, run: usize, row: RowKey) -> Result<Vec<ContextId>> {
    let mut contexts = Vec::new();
    if let Some(row) = table.locate(row)?
        && let Some(side) = table.rows.side(row, run)
    {
        table.views[run].contexts(side, Scope::Inclusive, &mut contexts);
    }
    let Some(map) = &table.runs()[run].filtered else {
        return Ok(contexts);
    };
    Ok(contexts
        .into_iter()
        .flat_map(|shown| map.sources(shown))
        .copied()
        .collect())
}
