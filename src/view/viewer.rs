//! The view with its history and with what is under way, and all that panes read of it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::history::History;
use super::order::SortBy;
use super::pending::PendingAction;
use super::state::{OpenView, ViewState};
use super::study_change::StudyChange;
use super::tab::Tab;
use super::trees::Selection;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::ranks::groups::Grouping;
use crate::analysis::run::Counting;
use crate::analysis::table::RowKey;
use crate::analysis::table::outline::Sort;
use crate::analysis::timeline::subject::{Subject, Visit};
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::analysis::waits::Wait;
use crate::model::Scope;
use crate::protocol::listing::{Found, Listing};
use crate::protocol::plot::PlotKind;
use crate::protocol::rows::LabelOf;
use crate::protocol::summary::{RunSummary, Summary};
use crate::protocol::timeline::{TimelineTarget, Viewpoint};
use crate::protocol::{Source, Study};

#[derive(Default)]
pub struct Viewer {
    pub(super) open: OpenView,
    pub(super) history: History,
    pub(super) pending: Option<PendingAction>,
    pub(super) study_change: Option<StudyChange>,
    /// `None` until a search has been answered.
    pub(super) search_result: Option<SearchResult>,
    pub(super) scroll: Option<ScrollToSelection>,
    /// What the last action has to say in the status bar.
    pub(super) remark: Option<String>,
    pub(super) clipboard: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SearchResult {
    NoMatch,
    Match(Found),
}

/// How hard the tree is to try to bring the selection into sight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ScrollToSelection {
    IfListed,
    /// The way to it is open, so a tree that does not list it has to zoom out.
    EvenOutOfZoom,
}

impl Viewer {
    pub(super) fn of(open: OpenView) -> Self {
        Self {
            open,
            ..Self::default()
        }
    }

    pub fn open_view(&self) -> &OpenView {
        &self.open
    }

    pub fn state(&self) -> &ViewState {
        &self.open.state
    }

    /// It has at least one run whenever a pane is shown.
    pub fn study(&self) -> &Study {
        &self.state().study
    }

    /// The runs and metrics of `study`.
    pub fn summary(&self) -> &Arc<Summary> {
        &self.open.summary
    }

    pub fn is_empty(&self) -> bool {
        self.study().runs.is_empty()
    }

    pub fn is_comparison(&self) -> bool {
        self.study().runs.len() > 1
    }

    pub fn metric(&self) -> &str {
        &self.state().metric
    }

    pub fn leading_metric(&self) -> &str {
        &self.state().leading_metric
    }

    pub fn shared_metric(&self, name: &str) -> Option<&SharedMetric> {
        self.open.shared_metric(name)
    }

    pub fn scope(&self) -> Scope {
        self.open.scope()
    }

    pub fn tab(&self) -> Tab {
        self.state().tab
    }

    /// The view that the selection is a row of: the tree that is shown, or was last.
    pub fn view(&self) -> ViewKind {
        self.state().trees.view()
    }

    pub fn selection(&self) -> Selection {
        self.state().trees.selection()
    }

    /// `None` where only one row is selected.
    pub fn marked_rows(&self) -> Option<&FxHashSet<RowKey>> {
        self.state()
            .trees
            .current()
            .marks
            .as_ref()
            .map(|marks| &*marks.rows)
    }

    pub fn selected_label(&self) -> LabelOf {
        LabelOf {
            study: self.study().clone(),
            view: self.view(),
            row: self.selection().row,
        }
    }

    /// The top row of a view. The default key is the root.
    pub fn zoom(&self, view: ViewKind) -> RowKey {
        self.state().trees.of(view).top()
    }

    pub fn sort(&self) -> Sort {
        let order = self.state().order;
        let column = if order.by == SortBy::Name {
            None
        } else {
            self.open.sorting_column()
        };
        Sort {
            column,
            reversed: order.reversed,
        }
    }

    /// The rows of the current tree as the user has sorted, zoomed and opened them.
    pub fn listing(&self) -> Listing {
        let tree = self.state().trees.current();
        Listing {
            study: self.study().clone(),
            view: self.view(),
            sort: self.sort(),
            zoom: tree.top(),
            expansion: tree.expansion.clone(),
        }
    }

    pub fn search(&self) -> &str {
        &self.state().search
    }

    pub fn search_result(&self) -> Option<SearchResult> {
        self.search_result
    }

    pub fn names_source_files(&self) -> bool {
        self.summary().runs.iter().any(|run| run.names_source_files)
    }

    pub fn shows_source(&self) -> bool {
        self.state().panes.shows_source && self.names_source_files()
    }

    /// Whether the rank pane could show more than a single dot.
    pub fn has_rank_plot(&self) -> bool {
        let has_plot = |run: &RunSummary| {
            let stored = &run.stored_statistics;
            let has_range = run.ranks == 0
                && [stored.min, stored.mean, stored.max]
                    .into_iter()
                    .any(f64::is_finite);
            has_range || run.has_iterations || self.most_counted(run) > 1
        };
        self.study().scaling.is_some() || self.summary().runs.iter().any(has_plot)
    }

    pub fn shows_ranks(&self) -> bool {
        self.state().panes.shows_ranks && self.has_rank_plot()
    }

    /// How many of the run's ranks can count in statistics of the metric that sorts.
    pub(super) fn most_counted(&self, run: &RunSummary) -> usize {
        let is_on_gpu = self
            .shared_metric(self.metric())
            .is_some_and(|shared| shared.metric.on_gpu);
        match self.study().counting {
            Counting::All => run.ranks,
            // GPU work is charged either to the threads that launch it or to the streams.
            _ if is_on_gpu => run.cpu_ranks.max(run.streams),
            _ => run.cpu_ranks,
        }
    }

    /// Whether some run records what the flat view would list at this level.
    pub fn has_level(&self, level: FlatLevel) -> bool {
        self.summary().runs.iter().any(|run| match level {
            FlatLevel::Module => run.names_modules,
            FlatLevel::File => run.names_source_files,
            FlatLevel::Function | FlatLevel::Name => true,
            FlatLevel::Loop => run.has_loops,
        })
    }

    pub fn can_stand_side_by_side(&self) -> bool {
        self.study().runs.len() == 2 && self.study().scaling.is_none()
    }

    pub fn is_side_by_side(&self) -> bool {
        self.state().panes.side_by_side && self.can_stand_side_by_side()
    }

    /// The kind that the rank pane shows.
    pub fn rank_plot_kind(&self) -> PlotKind {
        let plot = &self.state().rank_plot;
        if self.study().scaling.is_some() && !plot.hides_scaling {
            PlotKind::Scaling
        } else {
            plot.kind
        }
    }

    /// The chosen grouping, as far as the runs allow it.
    pub fn grouping(&self) -> Grouping {
        let knows_nodes = self
            .summary()
            .runs
            .iter()
            .all(|run| run.knows_nodes || run.ranks == 0);
        match self.state().rank_plot.grouping {
            Grouping::Node if !knows_nodes => Grouping::Rank,
            grouping => grouping,
        }
    }

    /// The position of the run whose trace is shown, and what of it. `None` where no run has a trace.
    pub fn timeline(&self) -> Option<(usize, Viewpoint)> {
        let run = self.open.traced_run()?;
        let timeline = &self.state().timeline;
        let is_of_this_run = timeline.run == Some(self.summary().runs[run].id);
        Some((
            run,
            if is_of_this_run {
                timeline.viewpoint.clone()
            } else {
                Viewpoint::default()
            },
        ))
    }

    pub fn communicating_run(&self) -> Option<usize> {
        self.open.communicating_run()
    }

    pub fn chosen_wait(&self) -> Option<Wait> {
        match self.state().timeline.viewpoint.selected {
            Some(TimelineTarget::Subject(Subject::Wait(wait)) | TimelineTarget::Chain(wait)) => {
                Some(wait)
            }
            _ => None,
        }
    }

    /// Whether the timeline's selection is the call that the stretch belongs to.
    pub fn is_at_moment(&self, stretch: &Visit) -> bool {
        self.state().timeline.viewpoint.selected == Some(TimelineTarget::within(stretch))
    }

    pub fn shows_critical_path(&self) -> bool {
        let chosen = self.state().timeline.marks.shows_critical_path;
        chosen.unwrap_or(self.tab() == Tab::Causes)
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    /// The runs that are shown, or that undo and redo lead to. Their rows' keys hold only while they stay open.
    pub fn runs_in_use(&self) -> Vec<Source> {
        let mut runs = self.study().runs.clone();
        for source in self.history.views().flat_map(|view| &view.state.study.runs) {
            if !runs.contains(source) {
                runs.push(source.clone());
            }
        }
        runs
    }

    pub fn pending(&self) -> Option<&PendingAction> {
        self.pending.as_ref()
    }

    pub fn study_change(&self) -> Option<&StudyChange> {
        self.study_change.as_ref()
    }

    pub fn scrolls_to_selection(&self) -> bool {
        self.scroll.is_some()
    }

    pub fn take_remark(&mut self) -> Option<String> {
        self.remark.take()
    }

    pub fn take_clipboard(&mut self) -> Option<String> {
        self.clipboard.take()
    }
}
