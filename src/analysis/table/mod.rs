//! One view of one or more runs: its rows, and any column of numbers for them.

mod buried;
mod cells;
mod column;
pub mod hot_path;
mod loss;
#[cfg(test)]
mod naive;
mod numbers;
pub mod outline;
mod rows;
pub mod search;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::metrics::linear::adds_up;
use super::metrics::over_workers::OverWorkers;
use super::metrics::{SharedMetric, SharedMetrics};
use super::run::{Run, RunId};
use super::view::{Anchor, Role, RowSite, View, ViewKind, ViewRow};
use crate::error::Result;
use crate::model::{ContextId, StoredId, Symbols};

pub use column::*;
pub use rows::*;

/// The runs under study, with what they share.
pub struct Runs {
    /// The first is the baseline.
    pub runs: Vec<Run>,
    pub metrics: SharedMetrics,
    pub scaling: Option<Scaling>,
}

impl Runs {
    /// The numbers of processes of the baseline and a later run, where they differ and values are sums over them.
    pub fn unequal_processes(&self, later: usize) -> Option<[usize; 2]> {
        let before = self.runs[0].processes()?;
        let after = self.runs[later].processes()?;
        if before == after || self.runs[0].per_process {
            return None;
        }
        Some([before, after])
    }

    pub fn over_workers(&self, shared: &SharedMetric) -> OverWorkers {
        OverWorkers::in_runs(self.runs.iter().map(|run| &run.experiment), shared)
    }

    /// Whether a row's value is the sum of those of its parts, in every run that has the metric.
    pub fn adds_up(&self, shared: &SharedMetric) -> bool {
        self.runs
            .iter()
            .zip(&shared.runs)
            .all(|(run, own)| own.is_none_or(|own| adds_up(&run.experiment.metrics, own.id)))
    }
}

/// Names a row by a run and one of its unfiltered contexts, and so survives sorting, filtering and
/// comparing. Several keys can name one row: ask the table, rather than comparing keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RowKey {
    pub run: RunId,
    pub anchor: Anchor,
}

impl RowKey {
    /// The context's row in the top-down view, and that of its code in the others.
    pub fn of_context(run: &Run, shown: ContextId) -> Self {
        Self::of_unfiltered(run.id, run.unfiltered(shown))
    }

    /// The same for a context of the whole run, such as a trace names.
    pub fn of_unfiltered(run: RunId, context: ContextId) -> Self {
        Self { run, anchor: Anchor { context, ..Anchor::default() } }
    }

    /// The default key names the root of any table.
    pub fn is_root(&self) -> bool {
        self.anchor.context == ContextId::ROOT
    }
}

pub struct Table {
    pub prepared: Arc<Runs>,
    pub kind: ViewKind,
    /// Each run's own view.
    pub views: Vec<Arc<dyn View>>,
    pub rows: Arc<dyn Rows>,
    cache: numbers::StatisticsCache,
}

impl Table {
    pub fn new(prepared: Arc<Runs>, kind: ViewKind, views: Vec<Arc<dyn View>>, rows: Arc<dyn Rows>) -> Self {
        Self { prepared, kind, views, rows, cache: numbers::StatisticsCache::default() }
    }

    pub fn runs(&self) -> &[Run] {
        &self.prepared.runs
    }

    /// The first run that has the row, and its row there.
    pub fn first_side(&self, row: RowId) -> (usize, ViewRow) {
        (0..self.views.len()).find_map(|run| Some((run, self.rows.side(row, run)?))).unwrap_or((0, ViewRow::ROOT))
    }

    /// The row's site in the first run that has it, and the symbols that it refers to.
    pub fn site(&self, row: RowId) -> (RowSite, &Symbols) {
        let (run, side) = self.first_side(row);
        (self.views[run].site(side), self.runs()[run].experiment.tree.symbols())
    }

    /// As stored in the first run that has the row.
    pub fn name(&self, row: RowId) -> Cow<'_, str> {
        let (site, symbols) = self.site(row);
        site.name(symbols)
    }

    /// Shortened, and with its file where several functions have the name.
    pub fn name_in_list(&self, row: RowId) -> String {
        let names = &self.runs()[0].names;
        let (found, symbols) = self.site(row);
        if found.site.kind.is_procedure() && !found.is_named_by_place() {
            return names.in_list(symbols.function(found.site.function), symbols);
        }
        names.of(&self.name(row))
    }

    /// The text that tells the row from siblings of the same name.
    pub fn detail(&self, row: RowId) -> Option<&str> {
        let (run, side) = self.first_side(row);
        let view = &self.views[run];
        let is_context = self.kind == ViewKind::TopDown && view.site(side).role == Role::Code;
        if !is_context {
            return None;
        }
        self.runs()[run].experiment.tree.detail(view.anchor(side).context)
    }

    /// The file's own id, which only rows of the top-down view have.
    pub fn stored_id(&self, row: RowId, run: usize) -> Option<StoredId> {
        if self.kind != ViewKind::TopDown {
            return None;
        }
        let side = self.rows.side(row, run)?;
        self.runs()[run].experiment.tree.stored_id(ContextId(side.0))
    }

    /// From the parent up to the root.
    pub fn ancestors(&self, row: RowId) -> impl Iterator<Item = RowId> {
        std::iter::successors(self.rows.parent(row), |&above| self.rows.parent(above))
    }

    pub fn key(&self, row: RowId) -> RowKey {
        if row == RowId::ROOT {
            return RowKey::default();
        }
        let (position, side) = self.first_side(row);
        let run = &self.runs()[position];
        let anchor = self.views[position].anchor(side);
        RowKey { run: run.id, anchor: Anchor { context: run.unfiltered(anchor.context), ..anchor } }
    }

    /// `None` where the key's run is closed, or this view has no row for it. A key to a context that
    /// a filter hides leads to the row that took its cost.
    pub fn locate(&self, key: RowKey) -> Result<Option<RowId>> {
        if key.is_root() {
            return Ok(Some(RowId::ROOT));
        }
        let has_context = |run: &Run| run.id == key.run && key.anchor.context.index() < run.whole.tree.count();
        let Some(position) = self.runs().iter().position(has_context) else { return Ok(None) };
        let anchor = Anchor { context: self.runs()[position].shown(key.anchor.context), ..key.anchor };
        match self.views[position].locate(anchor)? {
            Some(side) => self.rows.row_of(position, side),
            None => Ok(None),
        }
    }
}
