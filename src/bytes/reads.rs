//! The runs that a computation reads, so that its answer can be withheld if their files changed under it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::run_files::RunFiles;
use crate::error::{Error, Result};

/// A handle that the parts of one computation share. Add a run before reading it.
#[derive(Clone, Default)]
pub struct Reads(Arc<Mutex<Readers>>);

/// By the address of the run's versions, in the order in which they were added.
type Readers = IndexMap<usize, Reader, FxBuildHasher>;

/// Counts among the run's readers for as long as it lives.
struct Reader(RunFiles);

impl Drop for Reader {
    fn drop(&mut self) {
        self.0.versions.remove_reader();
    }
}

impl Reads {
    pub fn of(run: &RunFiles) -> Self {
        let reads = Self::default();
        reads.add(run);
        reads
    }

    pub fn add(&self, run: &RunFiles) {
        let address = Arc::as_ptr(&run.versions).addr();
        self.0.lock().entry(address).or_insert_with(|| {
            run.versions.add_reader();
            Reader(run.clone())
        });
    }

    pub fn runs(&self) -> Vec<RunFiles> {
        self.0
            .lock()
            .values()
            .map(|reader| reader.0.clone())
            .collect()
    }

    /// Fails unless all that was read so far is of the versions that were opened. No part of the computation may be
    /// reading meanwhile. It asks the system only about the files that were read since the last call.
    pub fn verify(&self) -> Result<()> {
        self.runs().iter().try_for_each(|run| run.versions.verify())
    }

    /// Fails if writing to `path` would change a file of these runs.
    pub fn check_not_input(&self, path: &Path) -> Result<()> {
        if self.runs().iter().any(|run| run.contains(path)) {
            return Err(
                Error::in_file(path, "this is the data that the export is made from")
                    .advise("Choose another name."),
            );
        }
        Ok(())
    }

    /// The result of `compute`, unless a file changed under it. The change then also explains any error or panic.
    pub fn verified<T>(&self, compute: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = catch_unwind(AssertUnwindSafe(compute));
        self.verify()?;
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }
}
