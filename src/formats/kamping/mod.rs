//! The timers and counters that the KaMPIng library prints: alone, in a wrapper, or inside a program's log.
//!
//! `files` picks the files, `search` finds the documents in each with one module per printer (`lines`, `flat`,
//! `json`), and `run` makes an experiment of one timer document and its counters.

mod budget;
mod document;
mod files;
mod flat;
mod json;
mod json_value;
mod known;
mod launcher;
mod lines;
mod measurements;
mod run;
mod search;
#[cfg(test)]
mod tests;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::files::{candidates, mentions_timers};
use self::measurements::Documents;
use super::format::{Format, Request};
use crate::error::{Error, Result};
use crate::model::{Experiment, Measurements};

const LISTED_ERRORS: usize = 10;
const RUN_AGAIN: &str = "The output is cut or damaged; copy it again, or run the program again.";

pub(super) const FORMAT: Format = Format {
    what: "the output of KaMPIng's timer",
    standard_stems: &[],
    recognises,
    open,
};

fn recognises(path: &Path) -> bool {
    candidates(path).iter().any(|file| mentions_timers(file))
}

fn open(request: &Request<'_>) -> Result<Experiment> {
    let files = candidates(request.path);
    request.progress.begin("Reading timers", files.len() as u64);
    let mut documents = Vec::new();
    let mut errors = Vec::new();
    for path in &files {
        request.progress.advance(1)?;
        if mentions_timers(path) {
            let found = search::read(path, request)?;
            documents.extend(
                found
                    .documents
                    .into_iter()
                    .map(|document| (path.clone(), document)),
            );
            errors.extend(found.damage.iter().map(|damage| {
                Error::in_file(path, format!("line {}: {}", damage.line, damage.cause))
            }));
        }
    }
    let (mut counters, timers): (Vec<_>, Vec<_>) = documents
        .into_iter()
        .partition(|(_, document)| document.is_counter());
    if timers.is_empty()
        && let Some(error) = errors.first()
    {
        return Err(error.clone().advise(RUN_AGAIN));
    }
    let left_out = errors
        .iter()
        .take(LISTED_ERRORS)
        .map(|error| format!("{error}; that document is left out."));
    let mut warnings: Vec<String> = left_out.collect();
    if errors.len() > LISTED_ERRORS {
        warnings.push(format!(
            "{} more damaged documents are left out.",
            errors.len() - LISTED_ERRORS
        ));
    }
    let is_empty_json = |file: &&PathBuf| {
        file.extension()
            .is_some_and(|extension| extension == "json")
            && file.metadata().is_ok_and(|found| found.len() == 0)
    };
    warnings.extend(
        files
            .iter()
            .filter(is_empty_json)
            .map(|file| format!("{} is empty, and is left out.", file.display())),
    );
    if !errors.is_empty() && !counters.is_empty() && counters.len() != timers.len() {
        warnings.push(
            "The counters are left out too, since it is no longer clear which run each belongs to."
                .into(),
        );
        counters.clear();
    }

    if timers.is_empty() && counters.is_empty() {
        return Err(Error::new("no KaMPIng timers or counters found")
            .advise("Give a file that holds what aggregate_and_print wrote."));
    }
    let documents = Documents::new(timers, counters, warnings, request.path.is_dir());
    let position = request.run_among(documents.run_count());
    Ok(Arc::new(documents).experiment(position))
}
