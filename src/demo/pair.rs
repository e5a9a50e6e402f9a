//! Writes the pair of runs as files, without replacing any.

use std::fs;
use std::path::{Path, PathBuf};

use super::hpctoolkit_xml::{self, PerThread};
use super::sources::{self, Version};
use super::{otf2, plume};
use crate::error::{Error, Result};
use crate::query::export::sink::write_file;

const VERSIONS: [Version; 2] = [Version::Before, Version::After];

/// The folder of the OTF2 trace, beside the pair.
pub const TRACE: &str = "trace";

/// Makes `before`, `after` and `trace` in `folder`, and gives the paths of the first two.
/// Where they exist, they must be the demo already.
pub fn write(folder: &Path) -> Result<[PathBuf; 2]> {
    let failed = |cause| Error::in_file(folder, cause).advise("Choose a folder that is writable and has room.");
    fs::create_dir_all(folder).map_err(failed)?;
    let staging = tempfile::tempdir_in(folder).map_err(|cause| failed(cause.kind().into()))?;
    let [staged, paths] = [staging.path(), folder]
        .map(|parent| [VERSIONS[0].name(), VERSIONS[1].name(), TRACE].map(|name| parent.join(name)));
    let written = rayon::join(|| write_run(VERSIONS[0], &staged[0]), || write_run(VERSIONS[1], &staged[1]));
    written.0.and(written.1)?;
    otf2::simulation::write_demo(&staged[2])?;

    let is_taken = |path: &Path| path.symlink_metadata().is_ok();
    if let Some((_, path)) = staged.iter().zip(&paths).find(|(new, path)| is_taken(path) && !holds_copy(new, path)) {
        return Err(Error::in_file(path, "it exists already and is not the demo, so nothing was written")
            .advise("Choose another folder, or remove this one."));
    }
    for (new, path) in staged.iter().zip(&paths).filter(|(_, path)| !is_taken(path)) {
        fs::rename(new, path).map_err(failed)?;
    }
    let [before, after, _] = paths;
    Ok([before, after])
}

/// The traces stay loose, because only the names of loose files tell the nodes.
fn write_run(version: Version, folder: &Path) -> Result<()> {
    hpctoolkit_xml::write(&plume::simulate(version), folder, PerThread::Merged, PerThread::Loose)?;
    let source_folder = folder.join(sources::FOLDER);
    fs::create_dir_all(&source_folder).map_err(|cause| Error::in_file(&source_folder, cause))?;
    version.files().iter().try_for_each(|(name, text)| write_file(&source_folder.join(name), |out| out.put(text)))
}

/// Whether every file below `original` is in `copy` too, with the same content.
fn holds_copy(original: &Path, copy: &Path) -> bool {
    let is_same = |file: &Path, other: &Path| {
        let size = |path: &Path| path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
        size(file) == size(other) && fs::read(file).is_ok_and(|content| fs::read(other).is_ok_and(|it| it == content))
    };
    ["", sources::FOLDER, otf2::EVENT_FOLDER].into_iter().filter(|below| original.join(below).exists()).all(|below| {
        let Ok(entries) = original.join(below).read_dir() else { return false };
        let mut files = entries.flatten().filter(|entry| entry.path().is_file());
        files.all(|file| is_same(&file.path(), &copy.join(below).join(file.file_name())))
    })
}
