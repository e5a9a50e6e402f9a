//! Whether a later run lacks most of the baseline's work, as one does that stopped early or is of another program.

use serde::{Deserialize, Serialize};

use super::changes::by_function;
use super::comparison::Comparison;
use crate::analysis::table::{RowId, Table};
use crate::error::Result;
use crate::model::{ContextId, Scope};
use crate::order::OrderBy;
use crate::progress::Progress;

const MOST: f64 = 0.5;
const NAMED: usize = 3;

/// Most of the baseline's cost is in functions that the later run lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MissingWork {
    pub share: f64,
    /// Their short names, the largest first.
    pub largest: Vec<String>,
}

impl MissingWork {
    /// `table` is the flat view by function, and `later` the position of the later run.
    pub fn find(
        table: &Table,
        comparison: &Comparison,
        later: usize,
        metric: &str,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        let mut gone = by_function(
            table,
            comparison,
            later,
            (metric, Scope::Exclusive),
            progress,
        )?;
        gone.retain(|(_, change)| change.0[1].is_none());
        if gone.is_empty() {
            return Ok(None);
        }
        let rows: Vec<RowId> = gone.iter().map(|&(row, _)| row).collect();
        let mut cost: f64 = gone.iter().map(|(_, change)| change.before()).sum();
        if cost.is_nan() {
            cost = outermost_cost(table, &rows, metric, progress)?;
        }
        let share = cost / table.total(0, metric, progress)?;
        let sizes = table.values(&rows, 0, metric, Scope::Inclusive, progress)?;
        Ok(Self::of_share(
            share,
            rows.into_iter().zip(sizes).collect(),
            table,
        ))
    }

    /// `None` unless the share is most of the cost. `sizes` are those of the missing functions in the baseline.
    pub fn of_share(share: f64, mut sizes: Vec<(RowId, f64)>, table: &Table) -> Option<Self> {
        if !share.is_finite() || share <= MOST {
            return None;
        }
        sizes.order_by(|a, b| b.1.total_cmp(&a.1));
        let largest = sizes.iter().take(NAMED);
        Some(Self {
            share: share.min(1.0),
            largest: largest.map(|&(row, _)| table.name_in_list(row)).collect(),
        })
    }
}

/// The inclusive cost of the rows in the baseline, with those that lie in another counted once.
fn outermost_cost(table: &Table, rows: &[RowId], metric: &str, progress: &Progress) -> Result<f64> {
    let Some((measure, factor)) = table.measure(0, metric, Scope::Inclusive)? else {
        return Ok(f64::NAN);
    };
    let baseline = &table.runs()[0];
    let mut contexts: Vec<ContextId> = Vec::new();
    for side in rows.iter().filter_map(|&row| table.rows.side(row, 0)) {
        table.views[0].contexts(side, Scope::Inclusive, &mut contexts);
    }
    contexts.sort_unstable();
    contexts.dedup_by(|inner, outer| {
        baseline
            .experiment
            .tree
            .subtree(*outer)
            .contains(&inner.index())
    });
    Ok(baseline
        .context_values(measure, &contexts, progress)?
        .iter()
        .sum::<f64>()
        * factor)
}
