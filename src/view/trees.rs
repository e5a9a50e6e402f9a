//! The three trees: which rows are open, zoomed to and selected in each.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::analysis::table::RowKey;
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::model::Scope;
use crate::protocol::listing::Expansion;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    pub view: ViewKind,
    /// The root where nothing else is selected.
    pub row: RowKey,
    /// The user asked for the place of the call rather than the code that is called.
    pub at_call: bool,
}

/// Several selected rows, for copying. The other panes follow the one that was chosen last.
#[derive(Clone, Debug)]
pub struct Marks {
    /// Where a range begins.
    pub anchor: RowKey,
    pub rows: Arc<FxHashSet<RowKey>>,
}

/// States are compared after every action, and a set can have a million rows.
impl PartialEq for Marks {
    fn eq(&self, other: &Self) -> bool {
        self.anchor == other.anchor && Arc::ptr_eq(&self.rows, &other.rows)
    }
}

/// What each of the three trees has of its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TreeState {
    pub scope: Scope,
    /// The rows that were made the top one, the present one last.
    pub zooms: Vec<RowKey>,
    pub expansion: Vec<Expansion>,
    pub selected: RowKey,
    pub marks: Option<Marks>,
    /// The end of the hot path that was opened without being asked for.
    pub automatic_path: Option<RowKey>,
    /// It has yet to take over what was selected in another tree.
    pub is_behind: bool,
}

impl TreeState {
    fn new(scope: Scope) -> Self {
        Self {
            scope,
            is_behind: true,
            ..Self::default()
        }
    }

    pub fn top(&self) -> RowKey {
        self.zooms.last().copied().unwrap_or_default()
    }

    pub fn zoom_to(&mut self, row: RowKey) {
        if row.is_root() {
            self.zooms.clear();
        } else if let Some(position) = self.zooms.iter().position(|&earlier| earlier == row) {
            self.zooms.truncate(position + 1);
        } else {
            self.zooms.push(row);
        }
        self.expand(Expansion::Open(row));
    }

    /// An automatic path closes again when the next one opens.
    pub fn open_hot_path(&mut self, end: RowKey, was_asked_for: bool) {
        if was_asked_for {
            self.automatic_path = None;
        } else if let Some(earlier) = self.automatic_path.replace(end) {
            self.expansion.retain(|&step| {
                step != Expansion::Open(earlier) && step != Expansion::Reveal(earlier)
            });
        }
        self.expand(Expansion::Open(end));
    }

    pub fn expand(&mut self, step: Expansion) {
        self.expansion.retain(|&earlier| earlier != step);
        self.expansion.push(step);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trees {
    /// The tree that is shown, or was last.
    view: ViewKind,
    flat_level: FlatLevel,
    top_down: TreeState,
    bottom_up: TreeState,
    flat: TreeState,
    /// The row that was selected last, in the tree where that happened. The others select its counterpart.
    pub origin: Selection,
    /// The selection is more than the hot path that opening followed.
    pub is_users_choice: bool,
}

impl Default for Trees {
    fn default() -> Self {
        Self {
            view: ViewKind::TopDown,
            flat_level: FlatLevel::default(),
            top_down: TreeState::new(Scope::Inclusive),
            // Callers and functions are read for their own cost; inclusively, `main` and its like would lead.
            bottom_up: TreeState::new(Scope::Exclusive),
            flat: TreeState::new(Scope::Exclusive),
            origin: Selection::default(),
            is_users_choice: false,
        }
    }
}

impl Trees {
    pub fn view(&self) -> ViewKind {
        self.view
    }

    pub fn flat_level(&self) -> FlatLevel {
        self.flat_level
    }

    pub fn views(&self) -> [ViewKind; 3] {
        [
            ViewKind::TopDown,
            ViewKind::BottomUp,
            ViewKind::Flat(self.flat_level),
        ]
    }

    pub fn enter(&mut self, view: ViewKind) {
        self.view = view;
        if let ViewKind::Flat(level) = view {
            self.flat_level = level;
        }
    }

    pub fn current(&self) -> &TreeState {
        self.of(self.view)
    }

    pub fn current_mut(&mut self) -> &mut TreeState {
        self.of_mut(self.view)
    }

    pub fn of(&self, view: ViewKind) -> &TreeState {
        match view {
            ViewKind::TopDown => &self.top_down,
            ViewKind::BottomUp => &self.bottom_up,
            ViewKind::Flat(_) => &self.flat,
        }
    }

    pub fn of_mut(&mut self, view: ViewKind) -> &mut TreeState {
        match view {
            ViewKind::TopDown => &mut self.top_down,
            ViewKind::BottomUp => &mut self.bottom_up,
            ViewKind::Flat(_) => &mut self.flat,
        }
    }

    pub fn selection(&self) -> Selection {
        Selection {
            view: self.view,
            row: self.current().selected,
            at_call: self.origin.at_call,
        }
    }

    /// Selects a row of the current tree.
    pub fn pick(&mut self, row: RowKey, at_call: bool) {
        self.select_elsewhere(Selection {
            view: self.view,
            row,
            at_call,
        });
        self.catch_up(row);
    }

    /// Leaves every tree to find its row for the selection.
    pub fn select_elsewhere(&mut self, origin: Selection) {
        for view in self.views() {
            self.of_mut(view).is_behind = true;
        }
        self.origin = origin;
        self.is_users_choice = true;
    }

    /// Selects the current tree's counterpart of the origin.
    pub fn catch_up(&mut self, row: RowKey) {
        let tree = self.current_mut();
        tree.selected = row;
        tree.marks = None;
        tree.is_behind = false;
    }

    /// For when the run that they belong to is closed.
    pub fn forget_rows(&mut self) {
        for view in self.views() {
            let tree = self.of_mut(view);
            *tree = TreeState::new(tree.scope);
        }
        self.origin = Selection::default();
        self.is_users_choice = false;
    }
}
