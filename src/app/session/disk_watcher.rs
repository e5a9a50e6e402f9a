//! Notices that an open run has changed on disk. It polls, since cluster file systems send no events.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::engine::jobs::Jobs;
use crate::progress::Progress;
use crate::protocol::summary::ChangedFiles;
use crate::protocol::{Backend, Source};

const SHORTEST_PAUSE: Duration = Duration::from_secs(2);

/// A pause is at least so many times as long as the look before it, so that a slow file server is asked seldom.
const PAUSE_FACTOR: u32 = 50;

/// Runs, and the backend that has them open.
type Watched = (Vec<Source>, Arc<dyn Backend>);

/// Without a thread it finds nothing, and a change shows only as the error of the next answer that it affects.
pub struct DiskWatcher {
    watched: Vec<Source>,
    to_watch: mpsc::Sender<Watched>,
    findings: mpsc::Receiver<(Source, PathBuf)>,
    changed: Vec<(Source, PathBuf)>,
}

impl DiskWatcher {
    pub fn start(jobs: &Jobs) -> Self {
        let (to_watch, runs) = mpsc::channel();
        let (report, findings) = mpsc::channel();

        let wake = jobs.waker();
        let found = move |source, file| {
            if report.send((source, file)).is_ok() {
                wake();
            }
        };
        drop(
            std::thread::Builder::new()
                .name("disk".into())
                .spawn(move || watch(&runs, found)),
        );
        Self {
            watched: Vec::new(),
            to_watch,
            findings,
            changed: Vec::new(),
        }
    }

    /// Call it in every frame. True if a change was found.
    pub fn follow(&mut self, runs: &[Source], jobs: &Jobs) -> bool {
        if runs != self.watched {
            self.watched = runs.to_vec();
            self.changed.retain(|(source, _)| runs.contains(source));
            drop(self.to_watch.send((runs.to_vec(), jobs.backend())));
        }
        let known = self.changed.len();
        self.changed.extend(self.findings.try_iter());
        self.changed.len() > known
    }

    pub fn changed_file(&self, run: &Source) -> Option<&Path> {
        self.changed
            .iter()
            .find(|(source, _)| source == run)
            .map(|(_, file)| file.as_path())
    }

    pub fn dismiss(&mut self) {
        self.changed.clear();
    }
}

/// It reports a run once, and ends when the window does.
fn watch(new_runs: &mpsc::Receiver<Watched>, found: impl Fn(Source, PathBuf)) {
    let Ok((mut runs, mut backend)) = new_runs.recv() else {
        return;
    };
    let mut pause = SHORTEST_PAUSE;
    loop {
        match new_runs.recv_timeout(if runs.is_empty() {
            Duration::MAX
        } else {
            pause
        }) {
            Ok(new) => (runs, backend) = new,
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                let started = Instant::now();
                let Ok(files) = backend.ask(ChangedFiles(runs.clone()), &Progress::default())
                else {
                    continue;
                };
                pause = SHORTEST_PAUSE.max(started.elapsed() * PAUSE_FACTOR);
                for (source, file) in std::mem::take(&mut runs).into_iter().zip(files.iter()) {
                    match file {
                        Some(file) => found(source, file.clone()),
                        None => runs.push(source),
                    }
                }
            }
        }
    }
}
