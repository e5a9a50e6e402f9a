//! TAU's profiles: a folder with a file per thread, such a folder per metric, or one merged XML file.
//!
//! `text` and `merged` each fill a `profile` with the lines of every thread, whose `names` become call paths.
//! TAU keeps only the last frames of a path, so `unfold` makes a tree of them, and `run` the experiment.

mod costs;
mod files;
mod folder;
mod implicit_tasks;
mod merged;
mod metadata;
mod names;
mod profile;
mod run;
mod text;
mod unfold;
mod values;
mod xml;

use std::path::Path;

use self::files::Layout;
use super::format::{Format, Request};
use crate::error::{Error, Result};
use crate::model::Experiment;

pub(super) const FORMAT: Format = Format {
    what: "a TAU folder or tauprofile.xml",
    standard_stems: &["tauprofile", "tauprofile.xml", "profile.0.0"],
    recognises,
    open,
};

fn recognises(path: &Path) -> bool {
    Layout::of(path).is_some()
}

fn open(request: &Request<'_>) -> Result<Experiment> {
    match Layout::of(request.path) {
        Some(Layout::Folders { top, files }) => {
            run::build(folder::read(&files, request)?, &top, request.progress)
        }
        Some(Layout::Merged(file)) => merged::read(&file, request)
            .and_then(|profile| run::build(profile, &file, request.progress))
            .map_err(|error| error.about(&file)),
        None => Err(Error::new("no TAU profile found")),
    }
}
