//! Selecting several rows of a tree, for copying. The other panes follow the one that was chosen last.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Session;
use super::errand::Errand;
use crate::analysis::table::RowKey;
use crate::protocol::listing::RowsBetween;

#[derive(Clone)]
pub struct Marks {
    /// Where a range begins.
    anchor: RowKey,
    rows: Arc<FxHashSet<RowKey>>,
}

impl Session {
    /// `None` where only one row is selected.
    pub fn marked_rows(&self) -> Option<&FxHashSet<RowKey>> {
        self.place.tree().marks.as_ref().map(|marks| &*marks.rows)
    }

    /// From the anchor to a position of the listing.
    pub(super) fn start_range(&mut self, to: usize) {
        let tree = self.place.tree();
        let from = tree.marks.as_ref().map_or(tree.selected, |marks| marks.anchor);
        self.errand = Some(Errand::MarkRange(RowsBetween { listing: self.listing(), from, to }));
    }

    pub(super) fn start_marking_all(&mut self) {
        let query = RowsBetween { listing: self.listing(), from: self.zoom(self.view()), to: usize::MAX };
        self.errand = Some(Errand::MarkAll(query));
    }

    pub(super) fn mark(&mut self, selected: RowKey, anchor: RowKey, rows: FxHashSet<RowKey>) {
        self.place.pick(selected, false);
        self.place.tree_mut().marks = (rows.len() > 1).then(|| Marks { anchor, rows: Arc::new(rows) });
    }

    /// The last selected row stays.
    pub(super) fn toggle_mark(&mut self, row: RowKey, selected: RowKey) {
        let mut rows = self.marked_rows().cloned().unwrap_or_else(|| FxHashSet::from_iter([selected]));
        if rows.insert(row) {
            return self.mark(row, row, rows);
        }
        rows.remove(&row);
        let left = rows.get(&selected).or_else(|| rows.iter().min_by_key(|key| key.anchor.context));
        if let Some(&left) = left {
            self.mark(left, left, rows);
        }
    }
}
