//! Every way in which the shared state changes.

use std::path::PathBuf;

use super::errand::Errand;
use super::place::{Order, SortBy};
use super::{Selection, Session, Tab, Zoomable};
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::run::RunId;
use crate::analysis::table::{Column, RowKey};
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::analysis::waits::Wait;
use crate::app::command::Command;
use crate::engine::plot::Plot;
use crate::engine::timeline::Viewpoint;
use crate::figure::Zoom;
use crate::protocol::Study;
use crate::protocol::listing::{Direction, Expansion, RowAt};
use crate::protocol::rows::Counterpart;

#[derive(Clone, Debug)]
pub enum Action {
    Run(Command),
    /// In place of the open runs.
    Open(Vec<PathBuf>),
    /// `Session::change_study` makes this.
    Study(Study),
    /// Adds it, or replaces the one of its name, and sorts by it.
    Formula(Formula),
    /// Selects a row of that view, and opens the way to it. The tab stays.
    Select(ViewKind, RowKey),
    /// The same, and goes to that view's tab.
    Show(ViewKind, RowKey),
    /// Selects a row that the tree shows already.
    Pick {
        row: RowKey,
        at_call: bool,
    },
    /// The same by its position in the listing.
    PickAt(usize),
    /// Selects all rows from the last one that was clicked to this position in the listing.
    PickUpTo(usize),
    /// Makes one of the selected rows the one that commands and the other panes are about.
    PickAmongMarked(RowKey),
    /// Adds a row to the selected ones, or takes it out. Both keys are the listing's own.
    Toggle {
        row: RowKey,
        selected: RowKey,
    },
    Expand(Expansion),
    /// Makes the row the top of that view.
    Zoom(ViewKind, RowKey),
    Metric(String),
    /// By a column, whose metric and scope become the current ones, or else by name.
    Sort {
        column: Option<Column>,
        reversed: bool,
    },
    Search(String),
    /// Opens the export dialog.
    ExportFigure(Box<Plot>, Zoom),
    /// Moves the timeline. Undo returns to before a step.
    Timeline {
        run: RunId,
        viewpoint: Viewpoint,
        is_step: bool,
    },
    /// The same for any other plot.
    ZoomPlot {
        plot: Box<Zoomable>,
        zoom: Zoom,
        is_step: bool,
    },
    /// Zooms the timeline to a wait of that run.
    ChooseWait {
        run: RunId,
        wait: Wait,
        is_step: bool,
    },
}

impl Session {
    pub(super) fn apply(&mut self, action: Action) {
        self.remark = None;
        match action {
            Action::Run(command) => self.run(command),
            Action::ExportFigure(plot, zoom) => self.figure_to_export = Some((*plot, zoom)),
            Action::Open(paths) => self.open(paths),
            Action::Study(study) => self.propose(study, None),
            Action::Formula(formula) => self.use_formula(formula),
            Action::Select(view, row) => self.select(view, row),
            Action::Show(view, row) => {
                self.record();
                self.place.tab = Tab::of(view);
                self.select(view, row);
            }
            Action::Pick { row, at_call } => {
                self.errand = None;
                self.place.pick(row, at_call);
            }
            Action::PickAt(position) => self.pick_at(position, true),
            Action::PickUpTo(position) => self.start_range(position),
            Action::PickAmongMarked(row) => self.mark(row, row, self.marked_rows().cloned().unwrap_or_default()),
            Action::Toggle { row, selected } => self.toggle_mark(row, selected),
            Action::Expand(step) => self.place.tree_mut().expand(step),
            Action::Zoom(view, row) => {
                self.record();
                self.place.tree_of_mut(view).zoom_to(row);
                self.scrolls_to_selection = true;
            }
            Action::Timeline { run, viewpoint, is_step } => self.look_at(run, viewpoint, is_step),
            Action::ZoomPlot { plot, zoom, is_step } => self.zoom_plot(*plot, zoom, is_step),
            Action::ChooseWait { run, wait, is_step } => self.choose_wait(run, wait, is_step),
            Action::Metric(name) => {
                self.record();
                self.choose_metric(name);
            }
            Action::Sort { column, reversed } => self.sort_by(column, reversed),
            Action::Search(text) => {
                self.search = text;
                self.find(Direction::Here);
            }
        }
    }

    /// Makes the present state one that undo returns to.
    pub(super) fn record(&mut self) {
        self.history.record(self.place.clone());
    }

    /// While another tree is shown, it is that tree's row for the same code that gets selected.
    pub(super) fn select(&mut self, view: ViewKind, row: RowKey) {
        self.errand = None;
        if self.tab().is_tree() && self.tab() != Tab::of(view) {
            return self.carry(Selection { view, row, at_call: false });
        }
        self.place.enter(view);
        self.place.pick(row, false);
        self.reveal_selection();
    }

    pub(super) fn reveal_selection(&mut self) {
        let tree = self.place.tree_mut();
        tree.expand(Expansion::Reveal(tree.selected));
        (self.scrolls_to_selection, self.was_revealed) = (true, true);
    }

    /// The tree tells where the selection is listed. A revealed row that is not must lie outside the zoom.
    pub(in crate::app) fn arrive_at_selection(&mut self, is_listed: bool) {
        let leaves_zoom = self.was_revealed && !is_listed && self.place.tree_mut().zooms.pop().is_some();
        (self.scrolls_to_selection, self.was_revealed) = (leaves_zoom, leaves_zoom);
    }

    pub(super) fn go_to(&mut self, tab: Tab) {
        self.place.tab = tab;
        let Some(view) = tab.view(self.place.flat_level).filter(|&view| view != self.view()) else { return };
        let from = match &self.errand {
            Some(Errand::Carry(under_way)) => Selection { view: under_way.from, row: under_way.row, at_call: false },
            _ => self.selection(),
        };
        self.place.enter(view);
        (self.errand, self.found) = (None, None);
        if self.place.tree().lags {
            self.carry(from);
            self.follow_new_order();
        }
    }

    fn carry(&mut self, from: Selection) {
        let (study, metric) = (self.study().clone(), self.metric().to_owned());
        self.errand =
            Some(Errand::Carry(Counterpart { study, from: from.view, row: from.row, to: self.view(), metric }));
    }

    pub(super) fn flatten(&mut self, level: FlatLevel) {
        self.record();
        let from = self.selection();
        self.place.enter(ViewKind::Flat(level));
        self.place.tree_mut().zooms.clear();
        self.carry(from);
        self.follow_new_order();
    }

    fn pick_at(&mut self, position: usize, was_asked_for: bool) {
        self.errand = Some(Errand::PickAt { query: RowAt(self.listing(), position), was_asked_for });
    }

    pub(super) fn choose_metric(&mut self, name: String) {
        if !self.has_own_columns(&name) {
            self.place.leading_metric.clone_from(&name);
        }
        self.place.metric = name;
        if !self.place.order.is_by_statistic() {
            self.place.order = Order::default();
        }
        self.follow_new_order();
    }

    pub(super) fn sort_by(&mut self, column: Option<Column>, reversed: bool) {
        self.record();
        let by = column.map_or(SortBy::Name, |Column { metric, scope, quantity }| {
            self.place.metric = metric;
            self.place.tree_mut().scope = scope;
            SortBy::Quantity(quantity)
        });
        self.place.order = Order { by, reversed };
        // In the top-down view that would open another path, and sorting leaves the open rows alone.
        if self.view() != ViewKind::TopDown && !reversed && !matches!(by, SortBy::Name) {
            self.follow_new_order();
        }
    }

    /// A selection that the user did not make moves to where the cost now is.
    pub(super) fn follow_new_order(&mut self) {
        match self.view() {
            _ if self.place.is_users_choice => {}
            ViewKind::TopDown => self.start_hot_path(self.zoom(ViewKind::TopDown), false),
            _ => self.pick_at(1, false),
        }
    }
}
