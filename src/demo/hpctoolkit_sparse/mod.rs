//! Stores a recording as a sparse HPCToolkit database. A context's id in the files is its position in the tree.

mod meta;
mod output;
mod presentation;
mod stored_tree;
#[cfg(test)]
mod tests;
mod trace;
mod values;

use std::fs;
use std::path::Path;

use super::recording::Recording;
use crate::error::{Error, Result};
use stored_tree::StoredTree;

/// Creates the folder, and replaces a database in it.
pub fn write(recording: &Recording, folder: &Path) -> Result<()> {
    let stored = StoredTree::of(&recording.tree);
    let write_files = || {
        fs::create_dir_all(folder.join("metrics"))?;
        meta::write(recording, &stored, &folder.join("meta.db"))?;
        values::write(recording, &stored, folder)?;
        if !recording.samples.is_empty() {
            trace::write(recording, &folder.join("trace.db"))?;
        }
        fs::write(folder.join("metrics/default.yaml"), presentation::yaml(recording))
    };
    write_files().map_err(|cause| Error::in_file(folder, cause))
}

#[derive(Clone, Copy)]
enum ValueScope {
    Function,
    Lexical,
    Execution,
}

impl ValueScope {
    const ALL: [Self; 3] = [Self::Function, Self::Lexical, Self::Execution];

    /// The two number spaces differ, as they do when hpcprof adds statistics.
    fn id(self, metric: usize, in_summary: bool) -> u16 {
        3 * metric as u16 + self as u16 + u16::from(in_summary)
    }
}

/// Real files hold their threads in any order; these hold them last to first, after the summary.
fn profile_of(recording: &Recording, thread: usize) -> u32 {
    (recording.threads.len() - thread) as u32
}
