//! Where the selection goes: down the hot path, to a place in the listing, or into another view.

use super::label::Label;
use super::listing::Listing;
use super::run::TableOf;
use super::{Engine, Query, Study};
use crate::analysis::outline::hot_path;
use crate::analysis::table::{Column, RowId, RowKey, Table};
use crate::analysis::view::{Aspect, ViewKind};
use crate::error::Result;
use crate::model::{ContextId, Scope};
use crate::progress::Progress;

/// The last row of the hot path. `Expansion::Reveal` opens the way to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HotPath {
    pub study: Study,
    pub view: ViewKind,
    pub from: RowKey,
    pub column: Column,
}

impl Query for HotPath {
    type Answer = RowKey;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RowKey> {
        let table = engine.get(&TableOf(self.study.clone(), self.view), progress)?;
        // From a leaf there is no way down, so the path from the top is the only one that can be meant.
        let leads_on = |&row: &RowId| self.view != ViewKind::TopDown || table.rows.has_children(row);
        let from = table.locate(self.from)?.filter(leads_on).unwrap_or(RowId::ROOT);
        Ok(table.key(hot_path(&table, from, &self.column, progress)?))
    }
}

/// The row at a position of the listing, or the last one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RowAt(pub Listing, pub usize);

impl Query for RowAt {
    type Answer = RowKey;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RowKey> {
        let listed = engine.get(&self.0, progress)?;
        Ok(listed.table.key(listed.lines[self.1.min(listed.lines.len() - 1)].row))
    }
}

/// The label of a key's row, or of the root where the view has none for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LabelOf {
    pub study: Study,
    pub view: ViewKind,
    pub row: RowKey,
}

impl Query for LabelOf {
    type Answer = Label;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Label> {
        let table = engine.get(&TableOf(self.study.clone(), self.view), progress)?;
        Ok(Label::of(&table, table.locate(self.row)?.unwrap_or(RowId::ROOT)))
    }
}

/// The row of another view that stands for the same code: of several contexts, the most costly.
/// It is the root where that view has none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Counterpart {
    pub study: Study,
    pub from: ViewKind,
    pub row: RowKey,
    pub to: ViewKind,
    pub metric: String,
}

impl Query for Counterpart {
    type Answer = RowKey;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RowKey> {
        let from = engine.get(&TableOf(self.study.clone(), self.from), progress)?;
        let Some(row) = from.locate(self.row)? else { return Ok(RowKey::default()) };
        let key = hottest_context(&from, row, &self.metric, progress)?;
        let to = engine.get(&TableOf(self.study.clone(), self.to), progress)?;
        Ok(to.key(to.locate(key)?.unwrap_or(RowId::ROOT)))
    }
}

/// For a row of callers, it is the caller's context.
pub fn hottest_context(table: &Table, row: RowId, metric: &str, progress: &Progress) -> Result<RowKey> {
    let (position, side) = table.first_side(row);
    let (run, view) = (&table.runs()[position], &table.views[position]);
    let mut contexts = Vec::new();
    view.contexts(side, Scope::Inclusive, &mut contexts);
    let costs = match table.measure(position, metric, Scope::Inclusive)? {
        Some((measure, _)) => run.context_values(measure, &contexts, progress)?,
        None => vec![0.0; contexts.len()],
    };
    let hottest = contexts.iter().zip(costs).reduce(|best, next| if next.1 > best.1 { next } else { best });
    let mut context = hottest.map_or(ContextId::ROOT, |(&context, _)| context);
    if let Aspect::Caller(level) = view.anchor(side).aspect {
        let tree = &run.experiment.tree;
        let mut callers = tree.ancestors(context).filter(|&above| tree.kind(above).is_caller());
        context = callers.nth(level as usize - 1).unwrap_or(context);
    }
    Ok(RowKey::of_context(run, context))
}
