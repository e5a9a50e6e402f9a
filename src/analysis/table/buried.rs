//! Changes that cancel in the rows above them. Here `step` is unchanged, but leads to the two largest changes:
//!
//! ```text
//! step          0
//!   assemble  +40
//!   smooth    −40
//! ```

use rustc_hash::FxHashSet;

use super::column::{Column, Quantity};
use super::loss::Term;
use super::rows::RowId;
use super::view_table::Table;
use crate::error::Result;
use crate::model::Scope;
use crate::progress::Progress;

/// The rows below `top` that have a change or a scaling loss of at least `least` somewhere below them. There are
/// none where the column is no difference of costs. `is_open` is told a row and its depth.
pub fn rows_above_changes(
    table: &Table,
    top: RowId,
    column: &Column,
    least: f64,
    is_open: impl Fn(RowId, u32) -> bool,
    progress: &Progress,
) -> Result<FxHashSet<RowId>> {
    let mut found = FxHashSet::default();
    let Some(terms) = terms(table, column, progress)? else {
        return Ok(found);
    };

    // Level by level, so that every row comes after its parent.
    let mut rows: Vec<RowId> = Vec::new();
    let mut level = table.rows.children(top)?;
    for depth in 1.. {
        level.retain(|&row| is_open(row, depth) && table.rows.has_children(row));
        if level.is_empty() {
            break;
        }
        let start = rows.len();
        for (&row, bound) in
            level
                .iter()
                .zip(bounds(table, &level, &column.metric, terms, progress)?)
        {
            progress.check()?;
            if bound >= least {
                rows.extend(table.rows.children(row)?);
            }
        }
        level = rows[start..].to_vec();
    }
    let changes = table.numbers(&rows, column, progress)?;
    for (&row, change) in rows.iter().zip(changes).rev() {
        if change.abs() >= least || found.contains(&row) {
            found.extend(table.rows.parent(row));
        }
    }
    Ok(found)
}

/// No change below a row is larger than the row's cost in the run where that is larger.
fn bounds(
    table: &Table,
    rows: &[RowId],
    metric: &str,
    terms: [Term; 2],
    progress: &Progress,
) -> Result<Vec<f64>> {
    // A wrapper has no cost in the run that lacks it, though the rows in it have.
    let unbounded = |&row: &RowId| {
        if table.rows.is_wrapper(row) {
            f64::INFINITY
        } else {
            0.0
        }
    };
    let mut bounds: Vec<f64> = rows.iter().map(unbounded).collect();
    for Term { run, weight } in terms {
        let costs = table.values(rows, run, metric, Scope::Inclusive, progress)?;
        for (bound, cost) in bounds.iter_mut().zip(costs) {
            *bound = bound.max((cost * weight).abs());
        }
    }
    Ok(bounds)
}

/// The two runs whose costs the column subtracts.
fn terms(table: &Table, column: &Column, progress: &Progress) -> Result<Option<[Term; 2]>> {
    match column.quantity {
        Quantity::Change(later) => Ok(Some([0, later].map(|run| Term { run, weight: 1.0 }))),
        Quantity::Loss => {
            let [smallest, largest] = table.loss_terms(&column.metric)?;
            let whole = table.total(largest.run, &column.metric, progress)? * largest.weight;
            Ok(Some([smallest, largest].map(|term| Term {
                weight: term.weight / whole,
                ..term
            })))
        }
        _ => Ok(None),
    }
}
