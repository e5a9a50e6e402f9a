//! The way down to where most of the cost is.

use super::column::{Column, Quantity};
use super::rows::RowId;
use super::view_table::Table;
use crate::analysis::view::ViewKind;
use crate::error::Result;
use crate::model::Scope;
use crate::progress::Progress;

/// Each level of callers costs as much as the one above, so one action opens no more than this.
pub const MOST_CALLER_LEVELS: u32 = 100;

/// Descends from `from` while the largest child holds at least half of its parent's inclusive number,
/// and gives the row where that ends.
pub fn hot_path(table: &Table, from: RowId, column: &Column, progress: &Progress) -> Result<RowId> {
    let quantity = match column.quantity {
        Quantity::Ratio(run) | Quantity::Margin(run) => Quantity::Change(run),
        Quantity::Scatter(run) | Quantity::Slowest(run) | Quantity::Spread(run) => {
            Quantity::Value(run)
        }
        other => other,
    };
    let column = Column::new(&column.metric, Scope::Inclusive, quantity);
    let size = |number: f64| {
        if matches!(quantity, Quantity::Change(_)) {
            number.abs()
        } else {
            number
        }
    };
    let most_steps = if table.kind == ViewKind::BottomUp {
        MOST_CALLER_LEVELS
    } else {
        u32::MAX
    };
    let mut row = from;
    let mut held = size(table.numbers(&[from], &column, progress)?[0]);
    for _ in 0..most_steps {
        let mut children = table.rows.children(row)?;
        // A wrapper hides the cost of a run that lacks it, and its own cost reads as a change though it only moved.
        let misleads = |child| {
            table.rows.is_wrapper(child)
                && quantity
                    .run()
                    .is_none_or(|run| table.rows.side(child, run).is_none())
        };
        while let Some(wrapper) = children.iter().position(|&child| misleads(child)) {
            let wrapper = children.remove(wrapper);
            children.extend(table.rows.children(wrapper)?);
        }
        let sizes = table
            .numbers(&children, &column, progress)?
            .into_iter()
            .map(size);
        let candidates = children
            .iter()
            .zip(sizes)
            .filter(|&(_, size)| size > 0.0 && (held.is_nan() || size >= held / 2.0));
        match candidates.reduce(|largest, next| if next.1 > largest.1 { next } else { largest }) {
            Some((&child, size)) => (row, held) = (child, size),
            None => break,
        }
    }
    Ok(row)
}
