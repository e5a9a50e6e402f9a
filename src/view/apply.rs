//! The one function that changes the view, and the two that finish what it leaves pending.

use super::action::{Action, Gesture};
use super::column_choices::ColumnPart;
use super::order::{Order, SortBy};
use super::pending::{Outcome, PendingAction};
use super::plots::PlotPane;
use super::state::{OpenView, ViewState};
use super::study_change::TriedStudy;
use super::tab::Tab;
use super::viewer::{ScrollToSelection, Viewer};
use crate::analysis::run::RunId;
use crate::analysis::table::{Column, RowKey};
use crate::analysis::timeline::subject::{Subject, Visit, with_room};
use crate::analysis::view::ViewKind;
use crate::analysis::waits::Wait;
use crate::analysis::waits::totals::Focus;
use crate::error::Result;
use crate::figure::{Stretch, Zoom};
use crate::protocol::listing::{CopyRows, Direction};
use crate::protocol::plot::{PlotKind, Use};
use crate::protocol::timeline::{TimelineTarget, Viewpoint};

impl Viewer {
    /// The user has done something: the next change is one that undo takes back.
    pub fn begin_step(&mut self, gesture: Option<Gesture>) {
        self.history.begin_step(gesture);
    }

    pub fn apply(&mut self, action: Action) {
        match action {
            Action::Undo => {
                self.history.undo(&mut self.open);
                self.drop_work_under_way();
            }
            Action::Redo => {
                self.history.redo(&mut self.open);
                self.drop_work_under_way();
            }
            Action::Open(view) => self.open(*view),
            Action::Study(study) if study.runs.is_empty() => self.close_all(),
            action => self.record(|viewer| viewer.change(action)),
        }
    }

    /// Takes the outcome of `pending`.
    pub fn finish(&mut self, outcome: Result<Outcome>) {
        self.pending = None;
        match outcome {
            Ok(outcome) => self.record(|viewer| viewer.take_outcome(outcome)),
            Err(error) if error.is_cancelled() => {}
            Err(error) => self.remark = Some(error.to_string()),
        }
    }

    /// Takes the outcome of `study_change`, which is `None` if that failed or was given up.
    pub fn finish_study_change(&mut self, tried: Option<TriedStudy>) {
        if let Some(change) = self.study_change.take()
            && let Some(tried) = tried
        {
            self.record(|viewer| {
                if let Some(tab) = change.tab {
                    viewer.go_to(tab);
                }
                viewer.adopt(tried, change.new_metric);
            });
        }
    }

    fn record(&mut self, change: impl FnOnce(&mut Self)) {
        let before = self.open.clone();
        change(self);
        if self.open.state != before.state {
            self.drop_what_lost_its_meaning(&before);
            self.history.note_change(before);
        }
    }

    fn change(&mut self, action: Action) {
        let state = &mut self.open.state;
        match action {
            // `apply` takes these, since they are no steps themselves.
            Action::Undo | Action::Redo | Action::Open(_) => {}
            Action::Study(study) => self.propose(study, None),
            Action::Formula(formula) => self.use_formula(formula),
            Action::HideSelected(hide) => {
                self.pending = Some(PendingAction::Hide(self.selected_label(), hide))
            }
            Action::RegionOfSelected => {
                self.pending = Some(PendingAction::Region(self.selected_label()))
            }

            Action::OpenRuns(study) => self.open_runs(study),
            Action::RunsChoices(choices) => {
                if let Some(runs) = &mut state.runs {
                    if !runs.choices.plot_the_same(&choices) {
                        state.runs_zoom = Default::default();
                    }
                    runs.choices = choices;
                }
            }
            Action::MarkRuns(marked) => {
                if let Some(runs) = &mut state.runs {
                    runs.marked = marked;
                }
            }

            Action::GoTo(tab) => self.go_to(tab),
            Action::ShowIn(tab) => {
                state.trees.is_users_choice = true;
                self.go_to(tab);
                self.reveal_selection();
            }
            Action::Flatten(level) => self.flatten(level),
            Action::Panes(panes) => {
                state.panes = panes;
                self.scroll = Some(ScrollToSelection::IfListed);
            }
            Action::ShowRun(run) => self.show_run(run),
            Action::SourceRun(run) => {
                state.source_run = run;
                state.hides_source_diff = true;
            }
            Action::SourceDiff => state.hides_source_diff = false,
            Action::Note(note) => state.note = note,

            Action::Select(view, row) => self.select(view, row),
            Action::Show(view, row) => {
                state.tab = Tab::of(view);
                self.select(view, row);
            }
            Action::Pick { row, at_call } => {
                state.trees.pick(row, at_call);
                self.pending = None;
            }
            Action::PickAt(position) => self.pick_at(position, true),
            Action::PickUpTo(position) => self.mark_up_to(position),
            Action::PickAmongMarked(row) => {
                self.mark(row, row, self.marked_rows().cloned().unwrap_or_default())
            }
            Action::Toggle { row, selected } => self.toggle_mark(row, selected),
            Action::SelectAll => self.mark_all(),
            Action::ArriveAtSelection { is_listed } => self.arrive_at_selection(is_listed),
            Action::HotPath => self.follow_hot_path(),
            Action::Search(text) => {
                state.search = text;
                self.find(Direction::Here);
            }
            Action::Find(direction) => self.find(direction),
            Action::CopyName => self.pending = Some(PendingAction::CopyName(self.selected_label())),
            Action::CopyRows => self.copy_rows(),

            Action::Expand(step) => state.trees.current_mut().expand(step),
            Action::CollapseAll => {
                state.trees.current_mut().expansion.clear();
                state.trees.pick(state.trees.current().top(), false);
                self.scroll = Some(ScrollToSelection::IfListed);
            }
            Action::Zoom(view, row) => {
                state.trees.of_mut(view).zoom_to(row);
                self.scroll = Some(ScrollToSelection::IfListed);
            }
            Action::ZoomOut => {
                state.trees.current_mut().zooms.pop();
                self.reveal_selection();
            }

            Action::Metric(name) => self.choose_metric(name),
            Action::ToggleHigherIsBetter => {
                if !state.higher_is_better.remove(&state.metric) {
                    state.higher_is_better.insert(state.metric.clone());
                }
            }
            Action::Scope(scope) => state.trees.current_mut().scope = scope,
            Action::Sort { column, reversed } => self.sort_by(column, reversed),
            Action::SortByLostTime => self.sort_by_lost_time(),
            Action::Columns(change) => self.change_columns(change),

            Action::RankPlot(plot) => state.rank_plot = plot,
            Action::Flame(flame) => state.flame = flame,
            Action::Machine(outline) => state.machine = outline,
            Action::Matrix(matrix) => state.matrix = matrix,
            Action::ZoomPlot(PlotPane::Ranks, zoom) => state.rank_plot.zoom = zoom,
            Action::ZoomPlot(PlotPane::Flame, zoom) => state.flame.zoom = zoom,
            Action::ZoomPlot(PlotPane::Matrix, zoom) => state.matrix.zoom = zoom,
            Action::ZoomPlot(PlotPane::Runs, zoom) => state.runs_zoom = zoom,
            Action::Timeline { run, viewpoint } => self.look_at(run, viewpoint),
            Action::TimelineMarks(marks) => state.timeline.marks = marks,
            Action::FocusWaits(focus) => state.wait_focus = focus,
            Action::ChooseWait { run, wait } => self.choose_wait(run, wait),
            Action::ChooseMoment { run, visit } => self.choose_moment(run, &visit),
            Action::WhatIf(what_if) => state.what_if = what_if,
        }
    }

    pub(super) fn drop_work_under_way(&mut self) {
        self.pending = None;
        self.study_change = None;
        self.search_result = None;
        self.scroll = Some(ScrollToSelection::IfListed);
        if self.tab().is_tree()
            && self.state().trees.current().is_behind
            && self.state().trees.is_users_choice
        {
            self.catch_up();
        }
    }

    /// A zoom is in fractions of a plot's axes, and a focus names the ranks and calls of one trace.
    fn drop_what_lost_its_meaning(&mut self, before: &OpenView) {
        let communicating = |view: &OpenView| {
            view.communicating_run()
                .map(|run| view.summary.runs[run].id)
        };
        let has_other_trace = communicating(&self.open) != communicating(before);
        let has_other_scope = self.open.scope() != before.scope();
        let old = &before.state;
        let new = &mut self.open.state;

        if has_other_trace {
            new.wait_focus = Focus::default();
        }
        if has_other_trace
            || new.study != old.study
            || new.matrix.traffic != old.matrix.traffic
            || new.matrix.shows_sizes != old.matrix.shows_sizes
        {
            new.matrix.zoom = Zoom::default();
        }

        let flame = |state: &ViewState| {
            (
                state.flame.view(),
                state.trees.of(state.flame.view()).top(),
                state.flame.only_run,
            )
        };
        if new.study != old.study || new.metric != old.metric || flame(new) != flame(old) {
            new.flame.zoom = Zoom::default();
        }

        let ranks = |state: &ViewState| {
            let plot = state.rank_plot;
            (plot.kind, plot.hides_scaling, plot.grouping, plot.map)
        };
        let has_other_row = (new.trees.view(), new.trees.current().selected)
            != (old.trees.view(), old.trees.current().selected);
        let has_other_axis = new.rank_plot.log != old.rank_plot.log
            && new.rank_plot.kind.uses(Use::LogAxis)
            || new.rank_plot.y_axis != old.rank_plot.y_axis;
        if new.study != old.study || ranks(new) != ranks(old) {
            new.rank_plot.zoom = Zoom::default();
        } else if has_other_row || has_other_scope || has_other_axis || new.metric != old.metric {
            // A stretch of ranks stays while the selection moves, but a stretch of values would mean nothing.
            new.rank_plot.zoom[1] = Stretch::default();
            if !matches!(
                new.rank_plot.kind,
                PlotKind::Ranks | PlotKind::Sorted | PlotKind::Map | PlotKind::Kinds
            ) {
                new.rank_plot.zoom[0] = Stretch::default();
            }
        }
    }

    pub(super) fn choose_metric(&mut self, name: String) {
        if !self.has_own_columns(&name) {
            self.open.state.leading_metric.clone_from(&name);
        }
        let state = &mut self.open.state;
        state.metric = name;
        if !state.order.is_by_statistic() {
            state.order = Order::default();
        }
        self.follow_new_order();
    }

    fn sort_by(&mut self, column: Option<Column>, reversed: bool) {
        let state = &mut self.open.state;
        let Some(Column {
            metric,
            scope,
            quantity,
        }) = column
        else {
            state.order = Order {
                by: SortBy::Name,
                reversed,
            };
            return;
        };
        state.metric = metric;
        state.trees.current_mut().scope = scope;
        state.order = Order {
            by: SortBy::Quantity(quantity),
            reversed,
        };
        // In the top-down view that would open another path, and sorting leaves the open rows alone.
        if self.view() != ViewKind::TopDown && !reversed {
            self.follow_new_order();
        }
    }

    fn sort_by_lost_time(&mut self) {
        self.show_statistic(ColumnPart::Lost, true);
        let quantity = ColumnPart::Lost.quantity(self.study().runs.len() - 1);
        self.sort_by(
            Some(Column::new(self.metric(), self.scope(), quantity)),
            false,
        );
        self.open.state.tab = Tab::of(self.view());
    }

    fn copy_rows(&mut self) {
        let columns = self
            .columns()
            .into_iter()
            .map(|shown| shown.column)
            .collect();
        let rows = match self.marked_rows() {
            Some(rows) => rows.iter().copied().collect(),
            None => vec![self.selection().row],
        };
        self.pending = Some(PendingAction::CopyRows(CopyRows {
            listing: self.listing(),
            columns,
            rows,
        }));
    }

    fn show_run(&mut self, position: usize) {
        let Some(run) = self.open.summary.runs.get(position) else {
            return;
        };
        let id = run.id;
        let has_other_trace = run.trace.is_some() && self.open.traced_run() != Some(position);
        self.open.state.flame.only_run = Some(position);
        self.open.state.source_run = position;
        if has_other_trace {
            self.look_at(id, Viewpoint::default());
        }
    }

    fn look_at(&mut self, run: RunId, viewpoint: Viewpoint) {
        let shown = self
            .open
            .traced_run()
            .map(|position| self.summary().runs[position].id);
        let timeline = &mut self.open.state.timeline;
        if shown != Some(run) && timeline.marks.shows_one_run {
            timeline.marks.counters = None;
        }
        timeline.run = Some(run);
        timeline.viewpoint = viewpoint;
    }

    /// It leaves room for the waits that follow, and unfolds the rank, since the work can lie below the depth.
    fn choose_moment(&mut self, run: RunId, visit: &Visit) {
        let viewpoint = Viewpoint {
            window: Some(with_room(with_room(visit.span.clone()))),
            unfolded: Some(visit.row),
            selected: Some(TimelineTarget::within(visit)),
            ..Viewpoint::default()
        };
        self.look_at(run, viewpoint);
        self.select(ViewKind::TopDown, RowKey::of_unfiltered(run, visit.frame));
    }

    /// Zooms to the wait and unfolds the rank that was late, which shows what that was running.
    fn choose_wait(&mut self, run: RunId, wait: Wait) {
        let subject = Subject::Wait(wait);
        let viewpoint = Viewpoint {
            window: Some(subject.surroundings()),
            unfolded: wait.cause().or(Some(wait.row)),
            selected: Some(TimelineTarget::Subject(subject)),
            ..Viewpoint::default()
        };
        self.look_at(run, viewpoint);
        self.select(ViewKind::TopDown, RowKey::of_unfiltered(run, wait.context));
    }
}
