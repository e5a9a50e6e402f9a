//! What happens to the session between two frames: the queued events, and the answers that have arrived.

use std::sync::Arc;

use super::event::{Event, Notice};
use super::shared::Session;
use super::tasks::LaterWarnings;
use crate::engine::jobs::Asked;
use crate::protocol::summary::WarningsOf;
use crate::view::{Action, Gesture};

impl Session {
    pub fn next_event(&mut self) -> Option<Event> {
        self.events.get_mut().pop_front()
    }

    /// The application has already passed commands and figures to the dialogs and panes that they concern.
    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Action(action, gesture) => self.apply(action, gesture),
            Event::Amendment(action) => self.viewer.apply(action),
            Event::Command(command) => self.run(command),
            Event::Open(opening) => self.open(opening),
            Event::ReadAgain(runs) => self.read_again(&runs),
            Event::Reconnect => self.reconnect(),
            Event::Refuse(error) => self.problem = Some(error),
            Event::ExportFigure(..) => {}
            Event::ChangeSettings(change) => change(&mut self.settings),
            Event::Remark(remark) => self.remark = Some(remark),
            Event::Dismiss(notice) => self.dismiss(notice),
            Event::Cancel => self.cancel(),
            Event::Resume => {
                self.jobs.retry();
                self.was_cancelled = false;
            }
        }
    }

    pub(super) fn apply(&mut self, action: Action, gesture: Option<Gesture>) {
        // Panes could not follow, and would show one row's numbers under another's name.
        let closes_all = matches!(&action, Action::Study(study) if study.runs.is_empty());
        if self.lost_link().is_some() && !closes_all {
            self.remark = Some("Reconnect to go on".into());
            return;
        }
        if !self.has_begun_step {
            self.has_begun_step = true;
            self.remark = None;
            self.viewer.begin_step(gesture);
        }
        self.keeping_preferences(|session| session.viewer.apply(action));
    }

    /// The columns and panes that the user chooses hold for the next run too, unlike those that a saved view brings.
    fn keeping_preferences<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let columns = self.state().columns.clone();
        let panes = self.state().panes;
        let result = change(self);
        if self.state().columns != columns {
            self.settings.columns.choices = self.state().columns.clone();
        }
        if self.state().panes != panes {
            self.settings.layout.panes = self.state().panes;
        }
        result
    }

    fn dismiss(&mut self, notice: Notice) {
        match notice {
            Notice::Problem => self.problem = None,
            Notice::SettingsProblem => self.settings.problem = None,
            Notice::ChangedOnDisk => self.disk_watcher.dismiss(),
            Notice::NotRestored => self.not_restored.clear(),
            Notice::Consent => self.awaiting_consent = None,
            Notice::Note => self.shows_note = false,
        }
    }

    /// Takes in the answers. True if anything changed.
    pub fn end_frame(&mut self) -> bool {
        self.has_begun_step = false;
        let hint = self.next_hint.take();
        let mut has_changed = std::mem::replace(&mut self.hint, hint) != hint;
        has_changed |= self.follow_opening();
        has_changed |= self.keeping_preferences(Self::follow_study_change);
        has_changed |= self.follow_pending_action();
        has_changed |= self.follow_command_line();
        has_changed |= self.follow_warnings();
        has_changed |= self
            .disk_watcher
            .follow(&self.viewer.study().runs, &self.jobs);
        if let Some(remark) = self.viewer.take_remark() {
            self.remark = Some(remark);
        }
        if self.is_empty() {
            self.not_restored.clear();
            self.use_connection(None);
        }
        let lasting_view = if self.is_empty() || self.shows_simulation() {
            None
        } else {
            Some(self.viewer.open_view())
        };
        self.last_view.follow(lasting_view, &self.jobs);
        self.close_unused_runs();
        self.jobs.end_frame();
        has_changed
    }

    pub fn take_clipboard(&mut self) -> Option<String> {
        self.viewer
            .take_clipboard()
            .or_else(|| self.clipboard.take())
    }

    fn follow_pending_action(&mut self) -> bool {
        let Some(pending) = self.pending().cloned() else {
            return false;
        };
        match self.jobs.ask("pending", pending) {
            Asked::Pending { .. } => return false,
            Asked::Ready(outcome) => self.viewer.finish(Ok((*outcome).clone())),
            Asked::Failed(error) => self.viewer.finish(Err(error)),
        }
        true
    }

    fn follow_command_line(&mut self) -> bool {
        let Some(task) = self.command_line.clone() else {
            return false;
        };
        match self.jobs.ask("command line", task) {
            Asked::Pending { .. } => return false,
            Asked::Ready(line) => {
                self.clipboard = Some(line.to_string());
                self.remark = Some("The command is copied".into());
            }
            Asked::Failed(error) => self.problem = Some(error),
        }
        self.command_line = None;
        true
    }

    fn follow_warnings(&mut self) -> bool {
        if self.is_empty() {
            return false;
        }
        let request = WarningsOf(self.study().clone());
        let Some(first) = self.jobs.ask("warnings", request.clone()).ready() else {
            return false;
        };
        let slot = ("warnings", self.warnings.rests);
        let later = self.jobs.ask(slot, LaterWarnings(request)).ready();
        let is_working = self.jobs.activity().is_some();
        let has_come_to_rest = self.warnings.was_working && !is_working;
        self.warnings.was_working = is_working;
        self.warnings.rests += u64::from(has_come_to_rest);

        let is_new_study = !Arc::ptr_eq(&first, &self.warnings.first);
        let by_run = match later {
            Some(later) => later,
            None if is_new_study => first.clone(),
            None => self.warnings.by_run.clone(),
        };
        let is_new = by_run != self.warnings.by_run;
        self.warnings.first = first;
        self.warnings.by_run = by_run;
        is_new || has_come_to_rest
    }
}
