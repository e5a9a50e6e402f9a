//! Keeps the view in a file beside the settings, so that the next start can go on from it, even after a crash.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::tasks::saved_view_of;
use crate::engine::jobs::Jobs;
use crate::progress::Progress;
use crate::protocol::Backend;
use crate::view::OpenView;

/// A view is written once it has rested for this long.
const PAUSE: Duration = Duration::from_secs(1);

/// How long a closing window waits for the file. Naming the view's rows takes a request, which a dead link holds up.
const PATIENCE_AT_END: Duration = Duration::from_secs(3);

/// A view, and the backend that has its runs.
type Shown = (OpenView, Arc<dyn Backend>);

pub struct LastViewKeeper {
    sent: Option<OpenView>,
    /// `None` where the settings have no folder, or the system grants no thread.
    worker: Option<(mpsc::Sender<Option<Shown>>, JoinHandle<()>)>,
}

impl LastViewKeeper {
    pub fn start(path: Option<PathBuf>) -> Self {
        let start_worker = |path: PathBuf| {
            let (sender, views) = mpsc::channel();

            let thread = std::thread::Builder::new().name("last view".into());
            Some((sender, thread.spawn(move || keep(&views, &path)).ok()?))
        };
        Self {
            sent: None,
            worker: path.and_then(start_worker),
        }
    }

    /// Call it in every frame, with `None` while nothing is open that a later start could open.
    pub fn follow(&mut self, view: Option<&OpenView>, jobs: &Jobs) {
        if let Some((sender, _)) = &self.worker
            && view != self.sent.as_ref()
        {
            self.sent = view.cloned();
            drop(sender.send(view.map(|view| (view.clone(), jobs.backend()))));
        }
    }

    /// Writes the view without the usual pause.
    pub fn finish(&mut self) {
        let Some((sender, thread)) = self.worker.take() else {
            return;
        };
        drop(sender);
        let started = Instant::now();
        while !thread.is_finished() && started.elapsed() < PATIENCE_AT_END {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

fn keep(views: &mpsc::Receiver<Option<Shown>>, path: &Path) {
    while let Ok(mut view) = views.recv() {
        while let Ok(newer) = views.recv_timeout(PAUSE) {
            view = newer;
        }
        // The file keeps the view before. Describing one whose runs are closed would open them again.
        let Some((view, backend)) = view else {
            continue;
        };
        // Nobody asked for this file, and a folder that cannot be written is reported with the settings.
        drop(path.parent().map(std::fs::create_dir_all));
        drop(
            saved_view_of(&view, &*backend, &Progress::default())
                .and_then(|saved| saved.write_privately(path)),
        );
    }
}
