//! Traces that are still being written, or whose run was killed. A tracer writes the definitions and the anchor last.

use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::formats::common::paths::folder_of;

/// Score-P gives its folder this name until the run ends.
const SCORE_P_WORKING_FOLDER: &str = "scorep-measurement-tmp";
/// The path may be any folder of the user's, however large, so only its first entries are looked at.
const MOST_ENTRIES: usize = 256;

const ADVICE: &str = "Wait for the run to end. If it has, it stopped before the tracer wrote them and must be recorded \
                      again. If this is a copy, copy the .otf2 file, the .def file and the folder of event files.";

pub fn without_definitions(definitions: &Path) -> Error {
    Error::in_file(
        definitions,
        "the trace is unfinished: its definitions are missing",
    )
    .advise(ADVICE)
}

/// The error for a path that no reader recognises, if it holds the beginnings of a measurement.
pub fn explain(path: &Path) -> Option<Error> {
    let is_working_folder = |path: &Path| path.ends_with(SCORE_P_WORKING_FOLDER) && path.is_dir();
    if is_working_folder(path) || is_working_folder(&path.join(SCORE_P_WORKING_FOLDER)) {
        let error = Error::in_file(
            path,
            "the measurement is unfinished: Score-P has not written its results",
        );
        return Some(error.advise(
            "Wait for the run to end. If it has, it stopped early and must be recorded again.",
        ));
    }
    let lacks_anchor = |event_folder: &Path| {
        let mut anchor = event_folder
            .canonicalize()
            .unwrap_or_else(|_| event_folder.to_owned())
            .into_os_string();
        anchor.push(".otf2");
        is_event_folder(event_folder) && !Path::new(&anchor).exists()
    };
    let is_unfinished = match path.extension() {
        _ if path.is_dir() => lacks_anchor(path) || entries(path).any(|entry| lacks_anchor(&entry)),
        Some(extension) if extension == "evt" => lacks_anchor(folder_of(path)),
        Some(extension) if extension == "def" => lacks_anchor(&path.with_extension("")),
        _ => false,
    };
    if !is_unfinished {
        return None;
    }
    Some(
        Error::in_file(
            path,
            "the trace is unfinished: its anchor and definitions are not both there",
        )
        .advise(ADVICE),
    )
}

fn is_event_folder(folder: &Path) -> bool {
    let has_events =
        entries(folder).any(|file| file.extension().is_some_and(|extension| extension == "evt"));
    // Score-P's stays empty until the first buffer is written.
    has_events
        || folder.ends_with("traces")
            && folder.is_dir()
            && folder.with_file_name("scorep.cfg").exists()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .take(MOST_ENTRIES)
        .map(|entry| entry.path())
}
