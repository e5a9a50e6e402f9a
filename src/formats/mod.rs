//! A folder per format, and `common` for what they share. Each format is a leaf that fills the model; `FORMATS` is
//! the only list of them.

mod archives;
mod caliper;
mod chrome_trace;
mod common;
mod cubex;
mod format;
mod hpctoolkit_sparse;
pub mod hpctoolkit_xml;
mod kamping;
mod otf2;
mod tau;

use std::path::Path;
use std::sync::Arc;

use self::archives::Unpacked;
use self::common::limits::{MOST_METRICS, at_most};
use self::format::Format;
use crate::bytes::Reads;
use crate::bytes::glance::{self, Glance};
use crate::error::{Error, Result, aliases};
use crate::model::Experiment;
use crate::threads;

pub use self::archives::{is_archive, on_disk, unpack};
pub use self::format::Request;

/// The first that recognises a path opens it, so a trace comes before the reports beside it.
const FORMATS: &[Format] = &[
    hpctoolkit_sparse::FORMAT,
    hpctoolkit_xml::FORMAT,
    otf2::FORMAT,
    cubex::FORMAT,
    tau::FORMAT,
    caliper::FORMAT,
    chrome_trace::FORMAT,
    kamping::FORMAT,
];

/// Reads the run. Its values stay in the files, so ask for them inside `Reads::verified`.
pub fn open(request: &Request<'_>) -> Result<Experiment> {
    let glance = Glance::at(request.path);
    let open = || {
        let _entered = glance.enter();
        match unpack(request.path, request.progress)? {
            Some(unpacked) => open_packed(request, unpacked),
            None => open_unverified(request),
        }
    };
    let mut experiment = Reads::of(request.files).verified(|| {
        request.files.use_glance(Some(glance.clone()));
        let are_calls_slow = || request.files.has_slow_calls(request.path);
        let opened = threads::with_calls_in_flight(are_calls_slow, open);
        request.files.use_glance(None);
        request.files.check_main_files()?;
        opened
    })?;
    experiment.origin.files = request.files.clone();
    experiment.origin.cache = request.cache.clone();
    Ok(experiment)
}

fn open_packed(request: &Request<'_>, unpacked: Arc<Unpacked>) -> Result<Experiment> {
    // As one of the run's files, the archive is watched for changes, and is never overwritten.
    request.files.open_unmapped(&unpacked.archive)?;
    request.files.keep(unpacked.clone());
    let mut experiment = open_unverified(&Request {
        path: &unpacked.locate(request.path),
        cache: request.cache.clone(),
        ..*request
    })?;
    experiment.warnings.extend(unpacked.warning.clone());
    let origin = &mut experiment.origin;
    let losses = &mut origin.losses;
    let lists = [
        &mut experiment.warnings,
        &mut losses.of_sums,
        &mut losses.of_ranks,
        &mut losses.of_trace,
    ];
    let facts = origin.facts.iter_mut().map(|(_, text)| text);
    lists
        .into_iter()
        .flatten()
        .chain(facts)
        .for_each(aliases::show_in);
    Ok(experiment)
}

fn open_unverified(request: &Request<'_>) -> Result<Experiment> {
    let path = request.path;
    let readable = if glance::is_dir(path) {
        glance::list(path).map(drop)
    } else if glance::exists(path) {
        Ok(())
    } else {
        path.metadata().map(drop)
    };
    readable.map_err(|cause| {
        Error::in_file(path, cause).advise("Check the path and its permissions.")
    })?;
    if !glance::is_dir(path) && !glance::is_file(path) {
        return Err(Error::in_file(path, "not a regular file or a folder")
            .advise("Save a pipe's output to a file first."));
    }
    let format = format_of(path).ok_or_else(|| explain_unrecognised(path))?;
    let experiment = (format.open)(request).map_err(|error| error.about(path))?;
    at_most(MOST_METRICS, experiment.metrics.len(), "metrics")
        .map_err(|error| error.about(path))?;
    let run_count = experiment.origin.runs.len().max(1);
    match request.run {
        Some(run) if run >= run_count => {
            Err(
                Error::in_file(path, format!("there is no run {run}")).advise(format!(
                    "Choose a run from 0 to {}; `rankscope info` lists them.",
                    run_count - 1
                )),
            )
        }
        _ => Ok(experiment),
    }
}

/// Whether `open` would take the path for an experiment.
pub fn recognises(path: &Path) -> bool {
    format_of(path).is_some()
}

fn format_of(path: &Path) -> Option<&'static Format> {
    let path = on_disk(path);
    let _entered = Glance::at(&path).enter();
    FORMATS.iter().find(|format| (format.recognises)(&path))
}

/// The error for a path that no format recognises.
pub fn explain_unrecognised(path: &Path) -> Error {
    let path = &*on_disk(path);
    if let Some(unsupported) = archives::explain_unsupported(path) {
        return unsupported;
    }
    if let Some(unfinished) = otf2::explain_unfinished(path) {
        return unfinished;
    }
    let cause = match path.metadata() {
        Ok(found) if found.is_dir() => "no experiment found",
        Ok(found) if found.len() == 0 => "the file is empty",
        _ => "no experiment and no KaMPIng timers found",
    };
    let known: Vec<&str> = FORMATS.iter().map(|format| format.what).collect();
    Error::in_file(path, cause).advise(format!("Give {}.", known.join(", or ")))
}

fn is_timers(format: &Format) -> bool {
    format.what == kamping::FORMAT.what
}

/// Whether the path is a file of KaMPIng's timers, each of which is a run.
pub fn holds_timers(path: &Path) -> bool {
    glance::is_file(&on_disk(path)) && format_of(path).is_some_and(is_timers)
}

/// Whether the folder is one run, and not a collection of timers or of reports that their user has named.
pub fn is_one_run(folder: &Path) -> bool {
    let folder = &*on_disk(folder);
    let _entered = Glance::at(folder).enter();
    let mut formats = FORMATS.iter().filter(|format| !is_timers(format));
    if !formats.any(|format| (format.recognises)(folder)) {
        return false;
    }
    let reports = cubex::reports(folder);
    reports.len() < 2 || reports.iter().any(|report| is_standard_name(report))
}

/// Whether every experiment of some format has a file of this name, which therefore says nothing about the run.
pub fn is_standard_name(file: &Path) -> bool {
    FORMATS
        .iter()
        .flat_map(|format| format.standard_stems)
        .any(|stem| file.file_stem() == Some(stem.as_ref()))
}
