//! Opening a view, and changing its study. Both are tried first, so a failure leaves everything as it was.

use std::path::PathBuf;
use std::sync::Arc;

use super::open_task::{Open, Opened, Opening};
use super::shared::Session;
use super::tasks::WriteDemo;
use crate::analysis::run::RunId;
use crate::engine::jobs::Asked;
use crate::error::Error;
use crate::protocol::{Source, Study};
use crate::remote::{Address, Connection};
use crate::view::saved::is_saved_view;
use crate::view::{Action, Restored};

impl Session {
    pub(super) fn open(&mut self, opening: Opening) {
        self.problem = None;
        self.awaiting_consent = None;
        self.opening = Some(opening);
    }

    pub(super) fn read_again(&mut self, ids: &[RunId]) {
        let mut runs = self.study().runs.clone();
        for source in runs.iter_mut().filter(|source| ids.contains(&source.id())) {
            source.reading = self.next_reading();
        }
        self.open(Opening::Again {
            view: Box::new(self.open_view().clone()),
            runs,
        });
    }

    /// The new server reads all files anew, so no answer of the old one may stand beside its answers.
    pub(super) fn reconnect(&mut self) {
        let all: Vec<RunId> = self.study().runs.iter().map(Source::id).collect();
        self.read_again(&all);
    }

    /// `None` for this machine.
    pub(super) fn use_connection(&mut self, connection: Option<Arc<Connection>>) {
        self.jobs.switch_backend(match &connection {
            Some(connection) => connection.clone(),
            None => self.hosts.local(),
        });
        self.connection = connection;
    }

    fn next_reading(&self) -> u32 {
        self.kept_runs
            .iter()
            .map(|source| source.reading + 1)
            .max()
            .unwrap_or(0)
    }

    /// True if the opening has ended.
    pub(super) fn follow_opening(&mut self) -> bool {
        let Some(mut opening) = self.opening.clone() else {
            return false;
        };
        if let Opening::Demo {
            description,
            folder,
        } = &mut opening
        {
            let Some(paths) = self.demo_paths(*folder) else {
                return self.opening.is_none();
            };
            description.study.runs = Study::of(paths).runs;
        }
        let task = Open {
            opening: opening.clone(),
            preferences: self.settings.preferences(),
            reading: self.next_reading(),
            hosts: self.hosts.clone(),
        };
        match self.jobs.ask("opening", task) {
            Asked::Pending { .. } => return false,
            Asked::Failed(error) => self.refuse(error),
            Asked::Ready(opened) => match (*opened).clone() {
                Opened::View(restored, connection) => {
                    self.show_restored(&opening, *restored, connection)
                }
                Opened::NeedsConsent(description) => self.awaiting_consent = Some(description),
            },
        }
        self.opening = None;
        true
    }

    /// `None` until the demo is written. If that fails, the opening ends.
    fn demo_paths(&mut self, folder: Option<&str>) -> Option<Vec<PathBuf>> {
        if self.demo.is_none() {
            match self.jobs.ask("demo", WriteDemo) {
                Asked::Pending { .. } => {}
                Asked::Ready(demo) => self.demo = Some(demo),
                Asked::Failed(error) => {
                    self.opening = None;
                    self.refuse(error);
                }
            }
        }
        let demo = self.demo.as_ref()?;
        Some(match folder {
            Some(name) => vec![demo.folder.path().join(name)],
            None => demo.pair.to_vec(),
        })
    }

    fn show_restored(
        &mut self,
        opening: &Opening,
        Restored { view, problems }: Restored,
        connection: Option<Arc<Connection>>,
    ) {
        let was_cut_off = self.lost_link().is_some();
        self.use_connection(connection);
        let is_again = matches!(opening, Opening::Again { .. });
        self.viewer.apply(Action::Open(Box::new(view)));
        // An answer about the runs as they were must not stand in while a new one is computed.
        self.jobs.forget_answers();
        self.openings += 1;
        self.was_cancelled = false;
        self.not_restored = problems;
        if is_again {
            let remark = if was_cut_off {
                "Connected again"
            } else {
                "Read again"
            };
            self.remark = Some(remark.into());
            return;
        }
        self.shows_note = true;
        match opening {
            Opening::Paths(paths) if is_saved_view(&paths[0]) => {
                if let Ok(view) = Address::parse(&paths[0]) {
                    self.settings.remember(view.host.as_ref(), &view.path);
                }
            }
            Opening::LastView(_) => {}
            _ => self.remember_runs_but(&[]),
        }
    }

    /// True if the change has been made or refused.
    pub(super) fn follow_study_change(&mut self) -> bool {
        let Some(change) = self.study_change().cloned() else {
            return false;
        };
        match self.jobs.ask("study", change) {
            Asked::Pending { .. } => return false,
            Asked::Failed(error) => {
                self.viewer.finish_study_change(None);
                self.refuse(error);
            }
            Asked::Ready(tried) => {
                let before = self.study().runs.clone();
                self.viewer.finish_study_change(Some((*tried).clone()));
                self.problem = None;
                self.was_cancelled = false;
                self.remember_runs_but(&before);
            }
        }
        true
    }

    /// Shows why, and closes whatever the attempt has opened.
    fn refuse(&mut self, error: Error) {
        // That the view's own link is down is said once, with the offer to reconnect.
        if !error.is_cancelled() && Some(&error) != self.lost_link().as_ref() {
            self.problem = Some(error);
        }
        self.jobs.close_all_but(&self.runs_in_use());
    }

    fn remember_runs_but(&mut self, known: &[Source]) {
        let folders = self.state().runs.as_ref().map(|runs| &runs.folders);
        for source in folders.unwrap_or(&self.study().runs).clone() {
            if !known.contains(&source) && !self.is_simulated(&source) {
                self.settings
                    .remember(self.viewer.state().host.as_ref(), &source.path);
            }
        }
    }

    pub(super) fn close_unused_runs(&mut self) {
        let in_use = self.runs_in_use();
        if self.kept_runs.iter().any(|source| !in_use.contains(source)) {
            self.jobs.close_all_but(&in_use);
        }
        self.kept_runs = in_use;
    }

    pub(super) fn cancel(&mut self) {
        if self.is_opening() {
            self.opening = None;
            self.viewer.finish_study_change(None);
        } else {
            self.jobs.cancel();
            self.was_cancelled = true;
        }
    }
}
