//! The session as a pane sees it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::disk_watcher::DiskWatcher;
use super::event::Event;
use super::last_view::LastViewKeeper;
use super::open_task::Opening;
use super::tasks::{CommandLineOf, Demo};
use crate::engine::jobs::Jobs;
use crate::error::{Error, Result};
use crate::protocol::{Source, Study};
use crate::remote::{Address, Connection, Hosts, LinkState};
use crate::settings::Settings;
use crate::view::{Action, Gesture, ViewDescription, Viewer};

/// Progress that is shown sooner is a mere flicker.
const NOTICEABLE: Duration = Duration::from_millis(250);

pub struct Session {
    pub jobs: Jobs,
    pub hosts: Hosts,
    /// What `jobs` asks, if the view is on another host.
    pub connection: Option<Arc<Connection>>,
    /// A saved view whose host the user has yet to agree to.
    pub awaiting_consent: Option<Box<ViewDescription>>,
    pub settings: Settings,
    /// Why the last opening or change was refused.
    pub problem: Option<Error>,
    /// What the last opening could not restore.
    pub not_restored: Vec<String>,
    pub shows_note: bool,
    pub remark: Option<String>,
    pub(super) viewer: Viewer,
    pub(super) events: RefCell<VecDeque<Event>>,
    /// All that the user did in one frame is one step of undo.
    pub(super) has_begun_step: bool,
    pub(super) opening: Option<Opening>,
    /// Counts the views that were opened.
    pub(super) openings: u64,
    pub(super) demo: Option<Arc<Demo>>,
    /// What the backend has been told to keep open.
    pub(super) kept_runs: Vec<Source>,
    pub(super) command_line: Option<CommandLineOf>,
    pub(super) clipboard: Option<String>,
    pub(super) was_cancelled: bool,
    pub(super) warnings: Warnings,
    pub(super) disk_watcher: DiskWatcher,
    pub(super) last_view: LastViewKeeper,
    pub(super) hint: &'static str,
    pub(super) next_hint: Cell<&'static str>,
}

#[derive(Default)]
pub(super) struct Warnings {
    pub by_run: Arc<Vec<Vec<String>>>,
    /// The first answer for the open study, by which a new study is recognised.
    pub first: Arc<Vec<Vec<String>>>,
    /// Counts the times that all jobs have ended, after each of which there can be more warnings.
    pub rests: u64,
    pub was_working: bool,
}

/// Reading the view is most of what a pane does with the session. Changing it takes `act`.
impl Deref for Session {
    type Target = Viewer;

    fn deref(&self) -> &Viewer {
        &self.viewer
    }
}

impl Session {
    pub fn new(jobs: Jobs, hosts: Hosts, settings: Settings) -> Self {
        Self {
            disk_watcher: DiskWatcher::start(&jobs),
            last_view: LastViewKeeper::start(settings.last_view_path()),
            jobs,
            hosts,
            connection: None,
            awaiting_consent: None,
            settings,
            problem: None,
            not_restored: Vec::new(),
            shows_note: false,
            remark: None,
            viewer: Viewer::default(),
            events: RefCell::default(),
            has_begun_step: false,
            opening: None,
            openings: 0,
            demo: None,
            kept_runs: Vec::new(),
            command_line: None,
            clipboard: None,
            was_cancelled: false,
            warnings: Warnings::default(),
            hint: "",
            next_hint: Cell::default(),
        }
    }

    /// It takes effect after this frame.
    pub fn act(&self, event: impl Into<Event>) {
        self.events.borrow_mut().push_back(event.into());
    }

    /// Undo takes back all actions of a gesture at once. Without one, this is `act`.
    pub fn act_within(&self, gesture: Option<Gesture>, action: Action) {
        self.act(Event::Action(action, gesture));
    }

    /// For what follows from an earlier action, rather than from anything that the user does now.
    pub fn amend(&self, action: Action) {
        self.act(Event::Amendment(action));
    }

    /// Tries the changed study and then adopts it. If it fails, the user is told and nothing changes.
    pub fn change_study(&self, change: impl FnOnce(&mut Study)) {
        self.act(self.study_action(change));
    }

    /// It builds on a change that is still being tried.
    pub(super) fn study_action(&self, change: impl FnOnce(&mut Study)) -> Action {
        let mut study = self
            .study_change()
            .map_or(self.study(), |tried| &tried.study)
            .clone();
        change(&mut study);
        Action::Study(study)
    }

    pub fn change_settings(&self, change: impl FnOnce(&mut Settings) + 'static) {
        self.act(Event::ChangeSettings(Box::new(change)));
    }

    pub fn say(&self, remark: impl Into<String>) {
        self.act(Event::Remark(remark.into()));
    }

    /// Tells the status bar what the pointer can do where it is. Call it in every frame in which that holds.
    pub fn give_hint(&self, hint: &'static str) {
        self.next_hint.set(hint);
    }

    pub fn hint(&self) -> &'static str {
        self.hint
    }

    pub fn warnings(&self, run: usize) -> &[String] {
        self.warnings.by_run.get(run).map_or(&[], Vec::as_slice)
    }

    /// The positions of the runs whose files are no longer as they were read, each with one such file.
    pub fn changed_runs(&self) -> Vec<(usize, PathBuf)> {
        let changed = |(position, source)| {
            Some((position, self.disk_watcher.changed_file(source)?.to_owned()))
        };
        self.study()
            .runs
            .iter()
            .enumerate()
            .filter_map(changed)
            .collect()
    }

    /// It changes whenever panes must let go of all that they hold.
    pub fn openings(&self) -> u64 {
        self.openings
    }

    pub fn is_simulated(&self, source: &Source) -> bool {
        self.demo
            .as_ref()
            .is_some_and(|demo| source.path.starts_with(&demo.folder))
    }

    pub fn shows_simulation(&self) -> bool {
        self.study()
            .runs
            .iter()
            .any(|source| self.is_simulated(source))
    }

    /// Whether files are being read for runs that are not open yet.
    pub fn is_opening(&self) -> bool {
        let is_new = |source| !self.study().runs.contains(source);
        self.opening.is_some()
            || self
                .study_change()
                .is_some_and(|change| change.study.runs.iter().any(is_new))
    }

    /// Why the view's host no longer answers.
    pub fn lost_link(&self) -> Option<Error> {
        match self.connection.as_ref()?.state() {
            LinkState::Down(error) => Some(error),
            LinkState::LoggingIn | LinkState::Up => None,
        }
    }

    /// The path as the user would type it.
    pub fn address_of(&self, path: &Path) -> PathBuf {
        match &self.state().host {
            Some(host) => host.spell(path),
            None => path.to_owned(),
        }
    }

    /// The path that an address has on the view's machine. One on any other is an error.
    pub fn path_of(&self, address: &Path) -> Result<PathBuf> {
        let Address { host, path } = Address::parse(address)?;
        if host != self.state().host {
            let advice = match &self.state().host {
                Some(host) => format!("Choose a path that begins with {host}:"),
                None => "Choose a path on this machine.".into(),
            };
            return Err(
                Error::in_file(address, "it is not on the machine that has the open runs")
                    .advise(advice),
            );
        }
        Ok(match &self.connection {
            Some(connection) => connection.expand_home(&path),
            None => path,
        })
    }

    pub fn was_cancelled(&self) -> bool {
        self.was_cancelled
    }

    /// Whether work has gone on for long enough to show its progress.
    pub fn has_waited(&self) -> bool {
        self.jobs
            .activity()
            .is_some_and(|(_, elapsed)| elapsed > NOTICEABLE)
    }

    pub fn is_busy(&self) -> bool {
        let is_waiting =
            self.opening.is_some() || self.study_change().is_some() || self.pending().is_some();
        is_waiting || self.command_line.is_some() || self.jobs.activity().is_some()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.last_view.finish();
        self.hosts.log_out_everywhere();
    }
}
