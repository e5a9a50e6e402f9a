//! Writes the demo's pair of runs, its trace and its folders of runs, without replacing any file.

use std::fs;
use std::path::{Path, PathBuf};

use super::folders::holds_copy;
use super::hpctoolkit_xml::PerThread;
use super::plume::sources;
use super::plume::sources::Version;
use super::{hpctoolkit_xml, plume, study};
use crate::bytes::Postponed;
use crate::bytes::sink::write_file;
use crate::error::{Error, Result};
use crate::parallel;

/// The folder of the OTF2 trace, beside the pair.
pub const TRACE: &str = "trace";

/// The folders of many runs: at several sizes, and night after night.
pub const STUDY: &str = "study";
pub const NIGHTLY: &str = "nightly";

/// Makes `before`, `after`, `trace`, `study` and `nightly` in `folder`, and gives the paths of the first two.
/// Where they exist, they must be the demo already.
pub fn write(folder: &Path) -> Result<[PathBuf; 2]> {
    let failed = |cause| {
        Error::in_file(folder, cause).advise("Choose a folder that is writable and has room.")
    };
    fs::create_dir_all(folder).map_err(failed)?;
    // Ctrl+C waits until the staging folder is gone.
    let _postponed = Postponed::new();
    let staging = tempfile::tempdir_in(folder).map_err(|cause| failed(cause.kind().into()))?;
    let names = [
        Version::Before.name(),
        Version::After.name(),
        TRACE,
        STUDY,
        NIGHTLY,
    ];
    let staged = names.map(|name| staging.path().join(name));
    let paths = names.map(|name| folder.join(name));
    let (before, after) = parallel::join(
        || write_run(Version::Before, &staged[0]),
        || write_run(Version::After, &staged[1]),
    );
    before?;
    after?;
    plume::trace::write(&staged[2])?;
    study::write_study(&staged[3])?;
    study::write_nights(&staged[4])?;

    let is_taken = |path: &Path| path.symlink_metadata().is_ok();
    if let Some((_, path)) = staged
        .iter()
        .zip(&paths)
        .find(|(new, path)| is_taken(path) && !holds_copy(new, path))
    {
        return Err(Error::in_file(
            path,
            "it exists already and is not the demo, so nothing was written",
        )
        .advise("Choose another folder, or remove this one."));
    }
    for (new, path) in staged
        .iter()
        .zip(&paths)
        .filter(|(_, path)| !is_taken(path))
    {
        fs::rename(new, path).map_err(failed)?;
    }
    let [before, after, ..] = paths;
    Ok([before, after])
}

/// The traces stay loose, because only the names of loose files tell the nodes.
fn write_run(version: Version, folder: &Path) -> Result<()> {
    hpctoolkit_xml::write(
        &plume::simulate(version),
        folder,
        PerThread::Merged,
        PerThread::Loose,
    )?;
    let source_folder = folder.join(sources::FOLDER);
    fs::create_dir_all(&source_folder).map_err(|cause| Error::in_file(&source_folder, cause))?;
    version
        .files()
        .iter()
        .try_for_each(|(name, text)| write_file(&source_folder.join(name), |out| out.put(text)))
}
