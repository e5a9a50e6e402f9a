//! Actions that need an answer before they can be finished. A new one replaces the one under way.

use std::sync::Arc;

use super::{Session, Tab};
use crate::analysis::filter::{Filter, Hide};
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::engine::jobs::Asked;
use crate::protocol::Question;
use crate::protocol::listing::{CopyRows, Direction, Expansion, Found, RowAt, RowsBetween, Search};
use crate::protocol::rows::{Counterpart, HotPath, Label, LabelOf};

#[derive(Clone)]
pub enum Errand {
    HotPath { query: HotPath, was_asked_for: bool },
    Carry(Counterpart),
    PickAt { query: RowAt, was_asked_for: bool },
    MarkRange(RowsBetween),
    MarkAll(RowsBetween),
    Find(Search),
    CopyRows(CopyRows),
    CopyName(LabelOf),
    Hide(LabelOf, Hide),
}

impl Session {
    /// True if the errand has ended.
    pub(super) fn follow_errand(&mut self) -> bool {
        let Some(errand) = self.errand.clone() else { return false };
        match errand {
            Errand::HotPath { query, was_asked_for } => {
                self.finish(query, |session, &end| session.end_hot_path(end, was_asked_for))
            }
            Errand::Carry(query) => self.finish(query, |session, &row| {
                session.place.settle(row);
                if session.view() == ViewKind::BottomUp && session.place.is_users_choice {
                    // One goes there for the callers.
                    session.place.tree_mut().expand(Expansion::Open(row));
                }
                session.reveal_selection();
            }),
            Errand::PickAt { query, was_asked_for } => self.finish(query, |session, &row| {
                session.place.pick(row, false);
                session.place.is_users_choice = was_asked_for;
                session.scrolls_to_selection = true;
            }),
            Errand::MarkRange(query) => self.finish(query, |session, rows| {
                session.mark(rows[rows.len() - 1], rows[0], rows.iter().copied().collect());
            }),
            Errand::MarkAll(query) => self.finish(query, |session, rows| {
                session.mark(session.selection().row, rows[0], rows.iter().copied().collect());
            }),
            Errand::Find(query) => {
                let direction = query.direction;
                self.finish(query, |session, &found| session.end_find(found, direction))
            }
            Errand::CopyRows(query) => self.finish(query, |session, text| session.copy(text)),
            Errand::CopyName(query) => self.finish(query, |session, label| session.copy(&label.full_name)),
            Errand::Hide(query, hide) => self.finish(query, |session, label| session.hide(label, hide)),
        }
    }

    fn finish<Q: Question>(&mut self, query: Q, then: impl FnOnce(&mut Self, &Q::Answer)) -> bool {
        let outcome: Result<Arc<Q::Answer>, _> = match self.jobs.ask("errand", query) {
            Asked::Pending { .. } => return false,
            Asked::Ready(answer) => Ok(answer),
            Asked::Failed(error) => Err(error),
        };
        self.errand = None;
        match outcome {
            Ok(answer) => then(self, &answer),
            Err(error) => self.remark = Some(error.to_string()).filter(|_| !error.is_cancelled()),
        }
        true
    }

    pub(super) fn start_hot_path(&mut self, from: RowKey, was_asked_for: bool) {
        let Some(column) = self.place.sorting_column() else { return };
        let query = HotPath { study: self.study().clone(), view: self.view(), from, column };
        self.errand = Some(Errand::HotPath { query, was_asked_for });
    }

    fn end_hot_path(&mut self, end: RowKey, was_asked_for: bool) {
        if was_asked_for && end == self.selection().row {
            self.remark = Some("The hot path ends here: no row below holds half of this one's cost".into());
        }
        self.place.pick(end, false);
        self.place.is_users_choice = was_asked_for;
        self.place.tree_mut().open_hot_path(end, was_asked_for);
        self.reveal_selection();
    }

    pub(super) fn find(&mut self, direction: Direction) {
        if self.search.trim().is_empty() {
            self.found = None;
            self.errand.take_if(|errand| matches!(errand, Errand::Find(_)));
            return;
        }
        if !self.tab().is_tree() && !matches!(self.tab(), Tab::Flame | Tab::Timeline) {
            self.place.tab = Tab::of(self.view());
        }
        // The best match of new text is the first in the order of cost, wherever the selection is.
        let from = if direction == Direction::Here { self.zoom(self.view()) } else { self.selection().row };
        self.errand =
            Some(Errand::Find(Search { listing: self.listing(), text: self.search.clone(), from, direction }));
    }

    fn end_find(&mut self, found: Option<Found>, direction: Direction) {
        match self.found.replace(found) {
            // What half a word happened to match is closed again.
            Some(Some(earlier)) if direction == Direction::Here => {
                self.place.tree_mut().expansion.pop_if(|step| *step == Expansion::Reveal(earlier.row));
            }
            Some(_) => {}
            None => self.record(),
        }
        if let Some(found) = found {
            self.place.pick(found.row, false);
            self.reveal_selection();
        }
    }

    pub(super) fn selected_label(&self) -> LabelOf {
        LabelOf { study: self.study().clone(), view: self.view(), row: self.selection().row }
    }

    fn copy(&mut self, text: &str) {
        self.clipboard = Some(text.to_owned());
        self.remark = Some("Copied".into());
    }

    fn hide(&mut self, label: &Label, hide: Hide) {
        let filter = Filter { pattern: label.stored_name.clone(), hide, literal: true };
        let mut study = self.study().clone();
        if !study.filters.contains(&filter) {
            study.filters.push(filter);
            self.propose(study, None);
        }
    }
}
