//! Saves the settings whenever they change, on a thread of its own, since a home folder on a network can stall.

use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use eframe::egui::Context;

use crate::error::Error;
use crate::settings::Settings;

/// Resizing changes the settings in every frame, so they are saved once they have rested for this long.
const PAUSE: Duration = Duration::from_millis(300);

pub struct Saver {
    last: Settings,
    /// `None` where the system granted no thread.
    worker: Option<Worker>,
    /// A failure that repeats itself is shown only once.
    last_failure: Option<Error>,
}

struct Worker {
    changes: mpsc::Sender<Settings>,
    failures: mpsc::Receiver<Error>,
    thread: JoinHandle<()>,
}

impl Saver {
    pub fn new(context: &Context, settings: Settings) -> Self {
        Self {
            last_failure: settings.problem.clone(),
            last: settings,
            worker: Worker::start(context.clone()),
        }
    }

    /// Call it after every frame. A failure to save becomes the settings' `problem`.
    pub fn update(&mut self, settings: &mut Settings) {
        let mut failure = self
            .worker
            .as_ref()
            .and_then(|worker| worker.failures.try_recv().ok());
        if *settings != self.last {
            self.last = settings.clone();
            match &self.worker {
                // The worker lives as long as the sender.
                Some(worker) => drop(worker.changes.send(settings.clone())),
                None => failure = settings.save().err(),
            }
        }
        if failure.is_some() && failure != self.last_failure {
            self.last_failure = failure.clone();
            settings.problem = failure;
        }
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        if let Some(worker) = self.worker.take() {
            drop(worker.changes);
            let _ = worker.thread.join();
        }
        // What could not be saved earlier gets a last try.
        if let Err(error) = self.last.save() {
            eprintln!("warning: {error}");
        }
    }
}

impl Worker {
    fn start(context: Context) -> Option<Self> {
        let (changes, received) = mpsc::channel::<Settings>();
        let (report, failures) = mpsc::channel();
        let save_changes = move || {
            while let Ok(mut settings) = received.recv() {
                while let Ok(newer) = received.recv_timeout(PAUSE) {
                    settings = newer;
                }
                if let Err(error) = settings.save()
                    && report.send(error).is_ok()
                {
                    context.request_repaint();
                }
            }
        };
        let thread = thread::Builder::new()
            .name("settings".into())
            .spawn(save_changes)
            .ok()?;
        Some(Self {
            changes,
            failures,
            thread,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_change_is_saved_before_the_window_ends() {
        let folder = tempfile::tempdir().unwrap();
        let mut settings = Settings::load_from(folder.path());
        let mut saver = Saver::new(&Context::default(), settings.clone());
        for zoom in [1.1, 1.5] {
            settings.text_zoom = zoom;
            saver.update(&mut settings);
        }
        drop(saver);
        assert_eq!(Settings::load_from(folder.path()).text_zoom, 1.5);
    }

    #[test]
    fn a_failure_to_save_is_shown_once() {
        let not_a_folder = tempfile::NamedTempFile::new().unwrap();
        let mut settings = Settings::load_from(not_a_folder.path());
        let mut saver = Saver {
            last: settings.clone(),
            worker: None,
            last_failure: None,
        };
        for (zoom, is_shown) in [(1.1, true), (1.5, false)] {
            settings.text_zoom = zoom;
            saver.update(&mut settings);
            assert_eq!(settings.problem.take().is_some(), is_shown);
        }
    }
}
