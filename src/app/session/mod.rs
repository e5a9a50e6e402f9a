//! What all panes share. A pane reads it, asks `jobs` for its data, and changes it only through `act`.

mod action;
mod columns;
mod commands;
mod demo;
mod errand;
mod marks;
mod opening;
mod place;
mod tab;
mod timeline;
mod zoom;

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use demo::Demo;
use errand::Errand;
use opening::Proposal;
use place::{History, Place};

use super::command::Command;
use super::dialogs::LastFigure;
use super::ranks::RankOptions;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::RowKey;
use crate::analysis::table::outline::Sort;
use crate::analysis::view::ViewKind;
use crate::engine::jobs::Jobs;
use crate::engine::plot::Plot;
use crate::error::Error;
use crate::figure::Zoom;
use crate::model::Scope;
use crate::protocol::Study;
use crate::protocol::listing::{Found, Listing};
use crate::protocol::summary::{Summary, WarningsOf};
use crate::settings::Settings;

pub use action::Action;
pub use columns::{ShownColumn, quantity};
pub use place::Selection;
pub use tab::Tab;
pub use zoom::Zoomable;

const NOTICEABLE: Duration = Duration::from_millis(250);

pub struct Session {
    pub jobs: Jobs,
    pub settings: Settings,
    /// Why the last opening or change was refused. It stays until it is dismissed.
    pub problem: Option<Error>,
    /// A remark for the status bar, until the next action.
    pub remark: Option<String>,
    pub rank_options: RankOptions,
    pub is_flame_inverted: bool,
    pub has_log_matrix: bool,
    /// The export dialog opens on it.
    pub figure_to_export: Option<(Plot, Zoom)>,
    pub last_figure: LastFigure,
    /// Set by the frame while it draws a pane for one run.
    pub(super) side: Option<usize>,
    /// The tree is to scroll to the selection.
    pub(super) scrolls_to_selection: bool,
    pub(super) clipboard: Option<String>,
    was_revealed: bool,
    /// For each run.
    warnings: Arc<Vec<Vec<String>>>,
    /// Counts the times that all jobs have ended, after each of which there can be more warnings.
    rests: u64,
    was_working: bool,
    place: Place,
    history: History,
    search: String,
    /// `Some(None)` where the search found nothing.
    found: Option<Option<Found>>,
    proposal: Option<Proposal>,
    errand: Option<Errand>,
    was_cancelled: bool,
    demo: Demo,
    actions: RefCell<Vec<Action>>,
    just_run: Vec<Command>,
    hint: &'static str,
    next_hint: Cell<&'static str>,
}

impl Session {
    pub fn new(jobs: Jobs, settings: Settings) -> Self {
        Self {
            jobs,
            settings,
            problem: None,
            remark: None,
            rank_options: RankOptions::default(),
            is_flame_inverted: false,
            has_log_matrix: false,
            figure_to_export: None,
            last_figure: LastFigure::default(),
            side: None,
            scrolls_to_selection: false,
            clipboard: None,
            was_revealed: false,
            warnings: Arc::default(),
            rests: 0,
            was_working: false,
            place: Place::default(),
            history: History::default(),
            search: String::new(),
            found: None,
            proposal: None,
            errand: None,
            was_cancelled: false,
            demo: Demo::default(),
            actions: RefCell::default(),
            just_run: Vec::new(),
            hint: "",
            next_hint: Cell::default(),
        }
    }

    /// It takes effect after this frame, so all panes of one frame see one state.
    pub fn act(&self, action: Action) {
        self.actions.borrow_mut().push(action);
    }

    /// Tries the changed study and then adopts it, undoably. If it fails, the user is told and nothing changes.
    pub fn change_study(&self, change: impl FnOnce(&mut Study)) {
        let mut study = self.proposal.as_ref().map_or(self.study(), |proposal| &proposal.study).clone();
        change(&mut study);
        self.act(Action::Study(study));
    }

    /// Tells the status bar what the pointer can do where it is. Call it in every frame in which that holds.
    pub fn give_hint(&self, hint: &'static str) {
        self.next_hint.set(hint);
    }

    pub fn hint(&self) -> &'static str {
        self.hint
    }

    /// True for one frame, for the commands that a pane carries out itself.
    pub fn was_run(&self, command: Command) -> bool {
        self.just_run.contains(&command)
    }

    /// The same for the run that panes of one run are to show.
    pub fn run_asked_for(&self) -> Option<usize> {
        self.just_run.iter().find_map(|command| if let Command::ShowRun(run) = command { Some(*run) } else { None })
    }

    pub(super) fn just_run(&self) -> &[Command] {
        &self.just_run
    }

    /// It has at least one run whenever a pane is shown.
    pub fn study(&self) -> &Study {
        &self.place.study
    }

    /// The runs and metrics of `study`.
    pub fn summary(&self) -> &Arc<Summary> {
        &self.place.summary
    }

    pub fn is_empty(&self) -> bool {
        self.study().runs.is_empty()
    }

    pub fn is_comparison(&self) -> bool {
        self.study().runs.len() > 1
    }

    /// The name of the metric that sorts the trees and that plots show.
    pub fn metric(&self) -> &str {
        &self.place.metric
    }

    /// The metric that was chosen last. It differs from `metric` while a column of another sorts.
    pub fn leading_metric(&self) -> &str {
        &self.place.leading_metric
    }

    pub fn shared_metric(&self, name: &str) -> Option<&SharedMetric> {
        self.place.shared_metric(name)
    }

    pub fn scope(&self) -> Scope {
        self.place.scope()
    }

    pub fn tab(&self) -> Tab {
        self.place.tab
    }

    /// The view that the selection is a row of: the tree that is shown, or was last.
    pub fn view(&self) -> ViewKind {
        self.place.view()
    }

    pub fn selection(&self) -> Selection {
        Selection { view: self.view(), row: self.place.tree().selected, at_call: self.place.at_call }
    }

    /// The top row of a view. The default key is the root.
    pub fn zoom(&self, view: ViewKind) -> RowKey {
        self.place.tree_of(view).top()
    }

    /// The rows of `view` as the user has sorted, zoomed and opened them.
    pub fn listing(&self) -> Listing {
        self.place.listing()
    }

    pub fn sort(&self) -> Sort {
        self.place.sort()
    }

    /// Whether work has gone on for so long that showing its progress is no mere flicker.
    pub fn has_waited(&self) -> bool {
        self.jobs.activity().is_some_and(|(_, elapsed)| elapsed > NOTICEABLE)
    }

    /// Empty where nothing is searched.
    pub fn search(&self) -> &str {
        &self.search
    }

    pub fn found(&self) -> Option<Option<Found>> {
        self.found
    }

    pub fn shows_source(&self) -> bool {
        self.settings.layout.shows_source && self.allows(Command::ToggleSource)
    }

    pub fn is_side_by_side(&self) -> bool {
        self.settings.layout.side_by_side && self.study().runs.len() == 2 && self.study().scaling.is_none()
    }

    /// Side by side, the position of the one run that the pane being drawn is for.
    pub fn side(&self) -> Option<usize> {
        self.side
    }

    /// Carries out the frame's actions and takes in answers. True if anything changed.
    pub(super) fn end_frame(&mut self) -> bool {
        self.just_run.clear();
        let hint = self.next_hint.take();
        let mut changed = std::mem::replace(&mut self.hint, hint) != hint;
        while !self.actions.get_mut().is_empty() {
            changed = true;
            self.actions.take().into_iter().for_each(|action| self.apply(action));
        }
        changed |= self.follow_demo() | self.follow_proposal() | self.follow_errand() | self.follow_warnings();
        self.jobs.end_frame();
        changed
    }

    pub fn warnings(&self, run: usize) -> &[String] {
        self.warnings.get(run).map_or(&[], Vec::as_slice)
    }

    fn follow_warnings(&mut self) -> bool {
        let asked = self.jobs.ask(self.rests, WarningsOf(self.study().clone()));
        let Some(warnings) = asked.ready() else { return false };
        let is_working = self.jobs.activity().is_some();
        let has_rested = std::mem::replace(&mut self.was_working, is_working) && !is_working;
        self.rests += u64::from(has_rested);
        let is_new = warnings != self.warnings;
        self.warnings = warnings;
        is_new || has_rested
    }

    pub(super) fn is_busy(&self) -> bool {
        self.proposal.is_some() || self.errand.is_some() || self.is_opening() || self.jobs.activity().is_some()
    }
}
