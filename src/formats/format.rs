//! What a reader is given, and what it must provide.

use std::path::Path;
use std::sync::{Arc, OnceLock, Weak};

use crate::bytes::RunFiles;
use crate::cache::Cache;
use crate::error::Result;
use crate::model::{Experiment, TracePreview};
use crate::progress::Progress;

/// What to open, and how.
pub struct Request<'a> {
    /// An experiment's folder or one of its files.
    pub path: &'a Path,
    /// Which run, counting from 0, where the path holds several. `None` leaves the choice to the reader.
    pub run: Option<usize>,
    /// Opens every file that the run is read from. Each run gets a new one.
    pub files: &'a RunFiles,
    /// Keeps what the reader computes later. With an empty one, the run keeps that itself.
    pub cache: Weak<Cache>,
    /// Where the reader of a trace may put a preview, which it then fills in as it reads.
    pub preview: Option<&'a OnceLock<Arc<TracePreview>>>,
    pub progress: &'a Progress,
}

impl Request<'_> {
    /// The run to read among so many. `open` refuses one that does not exist, once it knows how many do.
    pub(super) fn run_among(&self, count: usize) -> usize {
        match self.run {
            Some(run) if run < count => run,
            _ => 0,
        }
    }
}

/// A reader, as `FORMATS` lists it.
pub(super) struct Format {
    /// What a user can give, for the advice where nothing is recognised.
    pub what: &'static str,
    /// The names, without extension, that the profiler always gives its main files.
    pub standard_stems: &'static [&'static str],
    /// A quick look at the content, which also claims damaged files so that `open` can explain them.
    pub recognises: fn(&Path) -> bool,
    pub open: fn(&Request<'_>) -> Result<Experiment>,
}
