//! Chrome's Trace Event JSON, as PyTorch's profiler, TensorFlow, clang and many others write it.
//!
//! The files of a folder are one run, and are read in parallel. `document` streams a file into its `slices`,
//! `recording` nests those into calls, and `merge` joins all recordings into one `trace`, which gives the values.

mod counters;
mod document;
mod event;
mod files;
mod header;
mod input;
mod json;
mod merge;
mod names;
mod number;
mod origin;
mod paths;
mod ranks;
mod recording;
mod slices;
mod trace;
mod warnings;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::document::{Document, is_trace};
use self::files::candidates;
use self::ranks::Ranks;
use self::recording::Recording;
use self::slices::MOST_SLICES;
use super::common::limits::Allowance;
use super::common::paths::is_named_as_chrome_trace;
use super::format::{Format, Request};
use crate::bytes::Bytes;
use crate::error::{Error, Result};
use crate::model::{Experiment, Ticks};
use crate::parallel;

pub(super) const FORMAT: Format = Format {
    what: "a PyTorch or other Chrome trace",
    standard_stems: &[],
    recognises,
    open,
};

fn recognises(path: &Path) -> bool {
    candidates(path)
        .iter()
        .any(|file| Bytes::open(file).is_ok_and(|file| is_trace(&file)))
}

fn open(request: &Request<'_>) -> Result<Experiment> {
    let (recordings, unread) = read_all(request)?;
    let ranks = Ranks::of(&recordings)?;
    let mut origin = origin::origin(request.path, &recordings);
    origin.losses.of_sums = warnings::losses(&recordings, &ranks, &unread);
    let mut warnings = origin.losses.of_sums.clone();
    warnings.extend(warnings::remarks(&recordings, &ranks));

    let trace = merge::merge(recordings, ranks)?;
    Ok(Experiment {
        origin,
        tree: trace.tree.clone(),
        metrics: trace::metrics(trace.ranks.has_streams()),
        ranks: trace.ranks.clone(),
        values: trace.values(&(Ticks::MIN..Ticks::MAX), request.progress)?,
        trace: Some(Arc::new(trace)),
        warnings,
    })
}

/// The files that hold slices, of which there is at least one, and those that should hold some and do not.
fn read_all(request: &Request<'_>) -> Result<(Vec<Recording>, Vec<PathBuf>)> {
    let files = candidates(request.path);
    let size_of = |file: &PathBuf| file.metadata().map_or(0, |metadata| metadata.len());
    let sizes = parallel::map(files.iter(), size_of);
    request.progress.begin("Reading events", sizes.iter().sum());
    let slices = Allowance::new(MOST_SLICES as u64, "slices");
    // All are collected, so that the error is that of the first file however the threads ran.
    let outcomes: Vec<Result<Option<Recording>>> = parallel::map(files.iter(), |file| {
        read(file, request, &slices).map_err(|error| error.about(file))
    });

    let mut recordings = Vec::new();
    let mut unread = Vec::new();
    let mut why_none = None;
    for (file, outcome) in files.iter().zip(outcomes) {
        match outcome? {
            Some(recording) if !recording.rows.is_empty() => recordings.push(recording),
            Some(empty) => {
                why_none.get_or_insert_with(|| without_slices(&empty));
                if empty.is_cut || empty.untimed_count > 0 {
                    unread.push(file.clone());
                }
            }
            None if is_named_as_chrome_trace(file) || size_of(file) == 0 => {
                unread.push(file.clone())
            }
            None => {}
        }
    }
    if recordings.is_empty() {
        return Err(why_none.unwrap_or_else(|| Error::new("the trace is gone")));
    }
    Ok((recordings, unread))
}

/// `None` for JSON of another kind.
fn read(path: &Path, request: &Request<'_>, slices: &Allowance) -> Result<Option<Recording>> {
    // Other files are not the run's, and may change while it is open.
    let is_named = is_named_as_chrome_trace(path);
    if !is_named && !is_trace(&Bytes::open(path)?) {
        return Ok(None);
    }
    slices.check()?;
    let file = request.files.open_unmapped(path)?;
    if is_named && !is_trace(&file) {
        return Ok(None);
    }
    let document = Document::read(&file, request.progress)?;
    slices.spend(document.slices.all.len())?;
    Recording::new(path, document).map(Some)
}

fn without_slices(recording: &Recording) -> Error {
    let error = |cause: &str, advice: &str| Error::in_file(&recording.path, cause).advise(advice);
    if recording.is_cut {
        error(
            "the trace is cut before its first slice",
            "Copy it again, or wait until the profiler has written it.",
        )
    } else if recording.untimed_count > 0 {
        error(
            "no slice of the trace has a usable time",
            "Each needs its `ts` and `dur` as numbers of microseconds.",
        )
    } else {
        error(
            "the trace holds no slices, which are its events of the kinds X, B and E",
            "Check that the profiler was active while the program worked.",
        )
    }
}
