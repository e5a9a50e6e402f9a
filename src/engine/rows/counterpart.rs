//! The same code in another view.

use crate::analysis::table::{RowId, RowKey, Table};
use crate::analysis::view::{Aspect, ViewRow};
use crate::engine::study::TableOf;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::{ContextId, Scope};
use crate::progress::Progress;
use crate::protocol::rows::Counterpart;

impl Query for Counterpart {
    type Answer = RowKey;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RowKey> {
        let from = engine.get(&TableOf(self.study.clone(), self.from), progress)?;
        let Some(row) = from.locate(self.row)? else {
            return Ok(RowKey::default());
        };
        let key = hottest_context(&from, row, &self.metric, progress)?;
        let to = engine.get(&TableOf(self.study.clone(), self.to), progress)?;
        Ok(to.key(to.locate(key)?.unwrap_or(RowId::ROOT)))
    }
}

/// For a row of callers, it is the caller's context.
pub fn hottest_context(
    table: &Table,
    row: RowId,
    metric: &str,
    progress: &Progress,
) -> Result<RowKey> {
    let (position, side) = table.first_side(row);
    let run = &table.runs()[position];
    let view = &table.views[position];
    let mut context = hottest_in_run(table, position, side, metric, progress)?;
    if let Aspect::Caller(level) = view.anchor(side).aspect {
        let tree = &run.experiment.tree;
        let mut callers = tree
            .ancestors(context)
            .filter(|&above| tree.kind(above).is_caller());
        context = callers.nth(level as usize - 1).unwrap_or(context);
    }
    Ok(RowKey::of_context(run, context))
}

/// Of the contexts that a row has in the run at `position`.
pub fn hottest_in_run(
    table: &Table,
    position: usize,
    side: ViewRow,
    metric: &str,
    progress: &Progress,
) -> Result<ContextId> {
    let mut contexts = Vec::new();
    table.views[position].contexts(side, Scope::Inclusive, &mut contexts);
    let costs = match table.measure(position, metric, Scope::Inclusive)? {
        Some((measure, _)) => {
            table.runs()[position].context_values(measure, &contexts, progress)?
        }
        None => vec![0.0; contexts.len()],
    };
    let hottest = contexts
        .iter()
        .zip(costs)
        .reduce(|best, next| if next.1 > best.1 { next } else { best });
    Ok(hottest.map_or(ContextId::ROOT, |(&context, _)| context))
}
