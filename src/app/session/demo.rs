//! The demo, which is written to a temporary folder when it is first opened.

use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempDir;

use super::Session;
use crate::engine::jobs::Asked;
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::Source;

#[derive(Default)]
pub struct Demo {
    pub is_wanted: bool,
    wants_trace: bool,
    written: Option<Arc<(TempDir, Vec<PathBuf>)>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct WriteDemo;

impl Query for WriteDemo {
    type Answer = (TempDir, Vec<PathBuf>);

    const KEEP: Keep = Keep::Never;

    fn run(&self, _: &Engine, progress: &Progress) -> Result<Self::Answer> {
        progress.begin("Simulating the demo", 0);
        let folder = tempfile::Builder::new().prefix("rankscope-demo-").tempdir().map_err(|cause| {
            Error::new(format!("cannot make a folder for the demo: {cause}")).advise("Set TMPDIR to one with room.")
        })?;
        let paths = crate::demo::write(folder.path())?.into();
        Ok((folder, paths))
    }
}

impl Session {
    pub fn is_simulated(&self, source: &Source) -> bool {
        self.demo.written.as_ref().is_some_and(|demo| source.path.starts_with(&demo.0))
    }

    pub(super) fn open_demo(&mut self, wants_trace: bool) {
        (self.demo.is_wanted, self.demo.wants_trace) = (true, wants_trace);
    }

    pub(super) fn follow_demo(&mut self) -> bool {
        if !self.demo.is_wanted {
            return false;
        }
        match self.demo.written.clone().map_or_else(|| self.jobs.ask_directly("demo", WriteDemo), Asked::Ready) {
            Asked::Pending { .. } => return false,
            Asked::Failed(error) => self.problem = Some(error),
            Asked::Ready(demo) => {
                self.open(if self.demo.wants_trace {
                    vec![demo.0.path().join(crate::demo::TRACE)]
                } else {
                    demo.1.clone()
                });
                self.demo.written = Some(demo);
            }
        }
        self.demo.is_wanted = false;
        true
    }
}
