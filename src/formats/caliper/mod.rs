//! Caliper's profiles, as `.cali` records or as json-split. One file is one run.
//!
//! `cali` and `json` each give a `document` of records. `regions` finds their call paths and ranks, `metrics` the
//! attributes that add up, and `run` makes the experiment of both.

mod cali;
mod document;
mod files;
mod json;
mod metadata;
mod metrics;
mod regions;
mod run;
mod values;

use std::path::Path;

use self::files::{LARGEST_FILE, only_profile};
use super::common::limits::beyond;
use super::common::text::text_of;
use super::format::{Format, Request};
use crate::error::{Error, Result};
use crate::model::Experiment;

pub(super) const FORMAT: Format = Format {
    what: "a Caliper profile",
    standard_stems: &[],
    recognises,
    open,
};

fn recognises(path: &Path) -> bool {
    only_profile(path).is_some()
}

fn open(request: &Request<'_>) -> Result<Experiment> {
    let path = only_profile(request.path).ok_or_else(|| Error::new("no Caliper profile found"))?;
    read(&path, request).map_err(|error| error.about(&path))
}

fn read(path: &Path, request: &Request<'_>) -> Result<Experiment> {
    request.progress.begin("Reading records", 0);
    let file = request.files.open_unmapped(path)?;
    if file.size() > LARGEST_FILE {
        return Err(beyond(format!(
            "it is larger than the limit of {LARGEST_FILE} bytes"
        )));
    }
    let bytes = file.all()?;
    let text = text_of(&bytes)?;
    let document = if text.trim_start().starts_with('{') {
        json::parse(&text)?
    } else {
        cali::parse(&text, request.progress)?
    };
    run::build(&document, path, request.progress)
}
