//! Stores a recording as a sparse HPCToolkit database. A context's id in the files is its position in the tree.

mod ids;
mod meta;
mod output;
mod presentation;
mod stored_tree;

mod trace;
mod values;

use std::fs;
use std::io;
use std::path::Path;

use rankscope::internal::demo::recording::Recording;
use stored_tree::StoredTree;

/// Creates the folder, and replaces a database in it.
pub fn write(recording: &Recording, folder: &Path) -> io::Result<()> {
    let stored = StoredTree::of(&recording.tree);
    fs::create_dir_all(folder.join("metrics"))?;
    meta::write(recording, &stored, &folder.join("meta.db"))?;
    values::write(recording, &stored, folder)?;
    if !recording.samples.is_empty() {
        trace::write(recording, &folder.join("trace.db"))?;
    }
    fs::write(
        folder.join("metrics/default.yaml"),
        presentation::yaml(recording),
    )
}
