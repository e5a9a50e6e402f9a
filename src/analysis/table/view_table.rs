//! The table itself, and what its rows are called. Its numbers are in `numbers` and `cells`.

use std::borrow::Cow;
use std::sync::Arc;

use super::cache::StatisticsCache;
use super::row_key::RowKey;
use super::rows::{RowId, Rows};
use super::runs::Runs;
use crate::analysis::run::Run;
use crate::analysis::view::{Anchor, Role, RowSite, View, ViewKind, ViewRow};
use crate::error::Result;
use crate::model::{ContextId, StoredId, Symbols};

pub struct Table {
    pub prepared: Arc<Runs>,
    pub kind: ViewKind,
    /// Each run's own view.
    pub views: Vec<Arc<dyn View>>,
    pub rows: Arc<dyn Rows>,
    pub(super) cache: StatisticsCache,
    /// Of any run. Finding out takes a look at every metric, which each column must not repeat.
    pub(super) may_have_bounds: bool,
}

impl Table {
    pub fn new(
        prepared: Arc<Runs>,
        kind: ViewKind,
        views: Vec<Arc<dyn View>>,
        rows: Arc<dyn Rows>,
    ) -> Self {
        Self {
            may_have_bounds: prepared.runs.iter().any(Run::may_have_bounds),
            prepared,
            kind,
            views,
            rows,
            cache: StatisticsCache::default(),
        }
    }

    /// It grows as rows are merged and statistics are read. The runs and their views are not part of it.
    pub fn heap_bytes(&self) -> usize {
        self.rows.heap_bytes() + self.cache.heap_bytes()
    }

    pub fn runs(&self) -> &[Run] {
        &self.prepared.runs
    }

    /// The first run that has the row, and its row there.
    pub fn first_side(&self, row: RowId) -> (usize, ViewRow) {
        (0..self.views.len())
            .find_map(|run| Some((run, self.rows.side(row, run)?)))
            .unwrap_or((0, ViewRow::ROOT))
    }

    /// The row's site in the first run that has it, and the symbols that it refers to.
    pub fn site(&self, row: RowId) -> (RowSite, &Symbols) {
        let (run, side) = self.first_side(row);
        (
            self.views[run].site(side),
            self.runs()[run].experiment.tree.symbols(),
        )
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
        self.runs()[run]
            .experiment
            .tree
            .detail(view.anchor(side).context)
    }

    /// The file's own id, which only rows of the top-down view have.
    pub fn stored_id(&self, row: RowId, run: usize) -> Option<StoredId> {
        if self.kind != ViewKind::TopDown {
            return None;
        }
        let side = self.rows.side(row, run)?;
        self.runs()[run]
            .experiment
            .tree
            .stored_id(ContextId(side.0))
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
        RowKey {
            run: run.id,
            anchor: Anchor {
                context: run.unfiltered(anchor.context),
                ..anchor
            },
        }
    }

    /// `None` where the key's run is closed, or this view has no row for it. A key to a context that
    /// a filter hides leads to the row that took its cost.
    pub fn locate(&self, key: RowKey) -> Result<Option<RowId>> {
        if key.is_root() {
            return Ok(Some(RowId::ROOT));
        }
        let has_context =
            |run: &Run| run.id == key.run && key.anchor.context.index() < run.whole.tree.count();
        let Some(position) = self.runs().iter().position(has_context) else {
            return Ok(None);
        };
        let anchor = Anchor {
            context: self.runs()[position].shown(key.anchor.context),
            ..key.anchor
        };
        match self.views[position].locate(anchor)? {
            Some(side) => self.rows.row_of(position, side),
            None => Ok(None),
        }
    }
}
