//! How the selection moves: by clicks, between trees, down the hot path and through the matches of a search.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::pending::{Outcome, PendingAction};
use super::tab::Tab;
use super::trees::{Marks, Selection};
use super::viewer::{ScrollToSelection, SearchResult, Viewer};
use crate::analysis::table::RowKey;
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::protocol::listing::{Direction, Expansion, Found, RowAt, RowsBetween, Search};
use crate::protocol::rows::{Counterpart, HotPath};

impl Viewer {
    pub(super) fn take_outcome(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::HotPath { end, was_asked_for } => self.end_hot_path(end, was_asked_for),
            Outcome::CaughtUp(row) => {
                let trees = &mut self.open.state.trees;
                trees.catch_up(row);
                if trees.view() == ViewKind::BottomUp && trees.is_users_choice {
                    // One goes there for the callers.
                    trees.current_mut().expand(Expansion::Open(row));
                }
                self.reveal_selection();
            }
            Outcome::Picked { row, was_asked_for } => {
                self.open.state.trees.pick(row, false);
                self.open.state.trees.is_users_choice = was_asked_for;
                self.scroll = Some(ScrollToSelection::IfListed);
            }
            Outcome::Marked { rows, selected } => {
                if let (Some(&first), Some(&last)) = (rows.first(), rows.last()) {
                    self.mark(selected.unwrap_or(last), first, rows.into_iter().collect());
                }
            }
            Outcome::Found(found, direction) => self.end_find(found, direction),
            Outcome::Copied(text) => {
                self.clipboard = Some(text);
                self.remark = Some("Copied".into());
            }
            Outcome::Region(name) => {
                let mut study = self.study().clone();
                study.region = Some(name);
                self.propose(study, None);
            }
            Outcome::Filter(filter) => {
                let mut study = self.study().clone();
                if !study.filters.contains(&filter) {
                    study.filters.push(filter);
                    self.propose(study, None);
                }
            }
        }
    }

    /// While another tree is shown, it is that tree's row for the same code that gets selected.
    pub(super) fn select(&mut self, view: ViewKind, row: RowKey) {
        self.pending = None;
        if self.tab().is_tree() && self.tab() != Tab::of(view) {
            self.open.state.trees.select_elsewhere(Selection {
                view,
                row,
                at_call: false,
            });
            self.catch_up();
            return;
        }
        self.open.state.trees.enter(view);
        self.open.state.trees.pick(row, false);
        self.reveal_selection();
    }

    pub(super) fn reveal_selection(&mut self) {
        let tree = self.open.state.trees.current_mut();
        tree.expand(Expansion::Reveal(tree.selected));
        self.scroll = Some(ScrollToSelection::EvenOutOfZoom);
    }

    pub(super) fn arrive_at_selection(&mut self, is_listed: bool) {
        let must_zoom_out = !is_listed && self.scroll == Some(ScrollToSelection::EvenOutOfZoom);
        let zooms = &mut self.open.state.trees.current_mut().zooms;
        if must_zoom_out && !zooms.is_empty() {
            zooms.pop();
        } else {
            self.scroll = None;
        }
    }

    pub(super) fn go_to(&mut self, tab: Tab) {
        self.open.state.tab = tab;
        let Some(view) = tab.view(self.state().trees.flat_level()) else {
            return;
        };
        if view == self.view() {
            return;
        }
        self.open.state.trees.enter(view);
        self.pending = None;
        self.search_result = None;
        if self.state().trees.current().is_behind {
            self.catch_up();
            self.follow_new_order();
        }
    }

    /// Starts to look for the current tree's counterpart of the row that was selected last.
    pub(super) fn catch_up(&mut self) {
        let origin = self.state().trees.origin;
        self.pending = Some(PendingAction::CatchUp(Counterpart {
            study: self.study().clone(),
            from: origin.view,
            row: origin.row,
            to: self.view(),
            metric: self.metric().to_owned(),
        }));
    }

    pub(super) fn flatten(&mut self, level: FlatLevel) {
        let state = &mut self.open.state;
        state.tab = Tab::Flat;
        state.trees.enter(ViewKind::Flat(level));
        state.trees.current_mut().zooms.clear();
        self.catch_up();
        self.follow_new_order();
    }

    pub(super) fn pick_at(&mut self, position: usize, was_asked_for: bool) {
        self.pending = Some(PendingAction::PickAt {
            request: RowAt(self.listing(), position),
            was_asked_for,
        });
    }

    /// A selection that the user did not make moves to where the cost now is.
    pub(super) fn follow_new_order(&mut self) {
        if self.state().trees.is_users_choice {
            return;
        }
        match self.view() {
            ViewKind::TopDown => self.start_hot_path(self.zoom(ViewKind::TopDown), false),
            _ => self.pick_at(1, false),
        }
    }

    pub(super) fn follow_hot_path(&mut self) {
        if self.tab() != Tab::Flame {
            self.open.state.tab = Tab::of(self.view());
        }
        let starts_at_selection =
            self.state().trees.is_users_choice || self.view() != ViewKind::TopDown;
        let from = if starts_at_selection {
            self.selection().row
        } else {
            self.zoom(self.view())
        };
        self.start_hot_path(from, true);
    }

    fn start_hot_path(&mut self, from: RowKey, was_asked_for: bool) {
        let Some(column) = self.open.sorting_column() else {
            return;
        };
        let request = HotPath {
            study: self.study().clone(),
            view: self.view(),
            from,
            column,
        };
        self.pending = Some(PendingAction::HotPath {
            request,
            was_asked_for,
        });
    }

    fn end_hot_path(&mut self, end: RowKey, was_asked_for: bool) {
        if was_asked_for && end == self.selection().row {
            self.remark =
                Some("The hot path ends here: no row below holds half of this one's cost".into());
        }
        let trees = &mut self.open.state.trees;
        trees.pick(end, false);
        trees.is_users_choice = was_asked_for;
        trees.current_mut().open_hot_path(end, was_asked_for);
        self.reveal_selection();
    }

    pub(super) fn find(&mut self, direction: Direction) {
        if self.search().trim().is_empty() {
            self.search_result = None;
            if matches!(self.pending, Some(PendingAction::Find(_))) {
                self.pending = None;
            }
            return;
        }
        if !self.tab().is_tree() && !matches!(self.tab(), Tab::Flame | Tab::Timeline) {
            self.open.state.tab = Tab::of(self.view());
        }
        // The best match of new text is the first in the order of cost, wherever the selection is.
        let from = if direction == Direction::Here {
            self.zoom(self.view())
        } else {
            self.selection().row
        };
        let request = Search {
            listing: self.listing(),
            text: self.search().to_owned(),
            from,
            direction,
        };
        self.pending = Some(PendingAction::Find(request));
    }

    fn end_find(&mut self, found: Option<Found>, direction: Direction) {
        if direction == Direction::Here
            && let Some(SearchResult::Match(earlier)) = self.search_result
        {
            // What half a word happened to match is closed again.
            let expansion = &mut self.open.state.trees.current_mut().expansion;
            expansion.pop_if(|step| *step == Expansion::Reveal(earlier.row));
        }
        self.search_result = Some(found.map_or(SearchResult::NoMatch, SearchResult::Match));
        if let Some(found) = found {
            self.open.state.trees.pick(found.row, false);
            self.reveal_selection();
        }
    }

    /// From the anchor to a position of the listing.
    pub(super) fn mark_up_to(&mut self, to: usize) {
        let tree = self.state().trees.current();
        let from = tree
            .marks
            .as_ref()
            .map_or(tree.selected, |marks| marks.anchor);
        let request = RowsBetween {
            listing: self.listing(),
            from,
            to,
        };
        self.pending = Some(PendingAction::Mark {
            request,
            selected: None,
        });
    }

    pub(super) fn mark_all(&mut self) {
        let request = RowsBetween {
            listing: self.listing(),
            from: self.zoom(self.view()),
            to: usize::MAX,
        };
        self.pending = Some(PendingAction::Mark {
            request,
            selected: Some(self.selection().row),
        });
    }

    pub(super) fn mark(&mut self, selected: RowKey, anchor: RowKey, rows: FxHashSet<RowKey>) {
        let trees = &mut self.open.state.trees;
        trees.pick(selected, false);
        if rows.len() > 1 {
            trees.current_mut().marks = Some(Marks {
                anchor,
                rows: Arc::new(rows),
            });
        }
    }

    /// The last selected row cannot be taken out.
    pub(super) fn toggle_mark(&mut self, row: RowKey, selected: RowKey) {
        let mut rows = self
            .marked_rows()
            .cloned()
            .unwrap_or_else(|| FxHashSet::from_iter([selected]));
        if rows.insert(row) {
            self.mark(row, row, rows);
            return;
        }
        rows.remove(&row);
        let remaining = rows
            .get(&selected)
            .or_else(|| rows.iter().min_by_key(|key| key.anchor.context));
        if let Some(&remaining) = remaining {
            self.mark(remaining, remaining, rows);
        }
    }
}
