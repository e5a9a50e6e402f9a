//! The session's work that takes more than one request, or a file of the user's own.

use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempDir;

use crate::cli::view_options;
use crate::engine::jobs::Task;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::Backend;
use crate::protocol::summary::WarningsOf;
use crate::view::saved::{SavedView, is_saved_view};
use crate::view::{OpenView, Outcome, PendingAction, StudyChange, TriedStudy, describe};

impl Task for PendingAction {
    type Output = Outcome;

    fn run(&self, backend: &dyn Backend, progress: &Progress) -> Result<Arc<Outcome>> {
        self.complete(backend, progress).map(Arc::new)
    }
}

impl Task for StudyChange {
    type Output = TriedStudy;

    fn run(&self, backend: &dyn Backend, progress: &Progress) -> Result<Arc<TriedStudy>> {
        self.try_out(backend, progress).map(Arc::new)
    }
}

/// The warnings again, after work that may have found more. On another host this takes a round trip after every action.
#[derive(Clone, PartialEq)]
pub struct LaterWarnings(pub WarningsOf);

impl Task for LaterWarnings {
    type Output = Vec<Vec<String>>;

    const IS_BACKGROUND: bool = true;

    fn run(&self, backend: &dyn Backend, progress: &Progress) -> Result<Arc<Self::Output>> {
        backend.ask(self.0.clone(), progress)
    }
}

/// The simulated runs, in a folder that lasts as long as this does.
pub struct Demo {
    pub folder: TempDir,
    pub pair: [PathBuf; 2],
}

#[derive(Clone, PartialEq)]
pub struct WriteDemo;

impl Task for WriteDemo {
    type Output = Demo;

    fn run(&self, _: &dyn Backend, progress: &Progress) -> Result<Arc<Demo>> {
        progress.begin("Simulating the demo", 0);
        let folder = tempfile::Builder::new()
            .prefix("rankscope-demo-")
            .tempdir()
            .map_err(|cause| {
                Error::new(format!("cannot make a folder for the demo: {cause}"))
                    .advise("Set TMPDIR to one with room.")
            })?;
        let pair = crate::demo::write(folder.path())?;
        Ok(Arc::new(Demo { folder, pair }))
    }
}

#[derive(Clone, PartialEq)]
pub struct SaveView {
    pub view: OpenView,
    pub path: PathBuf,
}

impl Task for SaveView {
    type Output = ();

    fn run(&self, backend: &dyn Backend, progress: &Progress) -> Result<Arc<()>> {
        saved_view_of(&self.view, backend, progress)?
            .write(&self.path)
            .map(Arc::new)
    }
}

pub fn saved_view_of(
    view: &OpenView,
    backend: &dyn Backend,
    progress: &Progress,
) -> Result<SavedView> {
    Ok(view_options::saved_view(
        describe(view, backend, progress)?,
        &view.summary,
    ))
}

/// A saved view as its file has it, or `None` if there is no such file.
#[derive(Clone, PartialEq)]
pub struct ReadView(pub PathBuf);

impl Task for ReadView {
    type Output = Option<SavedView>;

    fn run(&self, _: &dyn Backend, _: &Progress) -> Result<Arc<Option<SavedView>>> {
        if !is_saved_view(&self.0) || !self.0.exists() {
            return Ok(Arc::new(None));
        }
        Ok(Arc::new(Some(SavedView::read(&self.0)?)))
    }
}

/// The command that shows the view in a window, or that prints it.
#[derive(Clone, PartialEq)]
pub struct CommandLineOf {
    pub view: OpenView,
    pub prints: bool,
}

impl Task for CommandLineOf {
    type Output = String;

    fn run(&self, backend: &dyn Backend, progress: &Progress) -> Result<Arc<String>> {
        let saved = saved_view_of(&self.view, backend, progress)?;
        let command = if self.prints {
            Some(view_options::printing_command(&self.view.state))
        } else {
            None
        };
        view_options::command_line(saved, command).map(Arc::new)
    }
}
