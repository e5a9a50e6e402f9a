//! Keeps the view in a file beside the settings, so that the next start can go on from it, even after a crash.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::Duration;

use super::tasks::saved_view_of;
use crate::engine::jobs::Jobs;
use crate::progress::Progress;
use crate::protocol::Backend;
use crate::view::OpenView;

/// A view is written once it has rested for this long.
const PAUSE: Duration = Duration::from_secs(1);

pub struct LastViewKeeper {
    sent: Option<OpenView>,
    /// `None` where the settings have no folder, or the system grants no thread.
    worker: Option<(mpsc::Sender<Option<OpenView>>, JoinHandle<()>)>,
}

impl LastViewKeeper {
    pub fn start(jobs: &Jobs, path: Option<PathBuf>) -> Self {
        let start_worker = |path: PathBuf| {
            let (sender, views) = mpsc::channel();
            let backend = jobs.backend();
            let thread = std::thread::Builder::new().name("last view".into());
            Some((
                sender,
                thread.spawn(move || keep(&*backend, &views, &path)).ok()?,
            ))
        };
        Self {
            sent: None,
            worker: path.and_then(start_worker),
        }
    }

    /// Call it in every frame, with `None` while nothing is open that a later start could open.
    pub fn follow(&mut self, view: Option<&OpenView>) {
        if let Some((sender, _)) = &self.worker
            && view != self.sent.as_ref()
        {
            self.sent = view.cloned();
            drop(sender.send(self.sent.clone()));
        }
    }
}

impl Drop for LastViewKeeper {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.worker.take() {
            drop(sender);
            drop(thread.join());
        }
    }
}

fn keep(backend: &dyn Backend, views: &mpsc::Receiver<Option<OpenView>>, path: &Path) {
    while let Ok(mut view) = views.recv() {
        while let Ok(newer) = views.recv_timeout(PAUSE) {
            view = newer;
        }
        // The file keeps the view before. Describing one whose runs are closed would open them again.
        let Some(view) = view else { continue };
        // Nobody asked for this file, and a folder that cannot be written is reported with the settings.
        drop(path.parent().map(std::fs::create_dir_all));
        drop(
            saved_view_of(&view, backend, &Progress::default())
                .and_then(|saved| saved.write_privately(path)),
        );
    }
}
