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
mod run;
mod search;
#[cfg(test)]
mod tests;
mod values;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use self::document::Document;
use self::files::{candidates, mentions_timers};
use super::common::paths::file_name;
use super::format::{Format, Request};
use crate::error::{Error, Result};
use crate::model::Experiment;

const LISTED_ERRORS: usize = 10;
const RUN_AGAIN: &str = "The output is cut or damaged; copy it again, or run the program again.";

pub(super) const FORMAT: Format =
    Format { what: "the output of KaMPIng's timer", standard_stems: &[], recognises, open };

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
            documents.extend(found.documents.into_iter().map(|document| (path, document)));
            errors.extend(
                found
                    .damage
                    .iter()
                    .map(|damage| Error::in_file(path, format!("line {}: {}", damage.line, damage.cause))),
            );
        }
    }
    let (mut counters, timers): (Vec<_>, Vec<_>) =
        documents.into_iter().partition(|(_, document)| document.is_counter());
    if timers.is_empty()
        && let Some(error) = errors.first()
    {
        return Err(error.clone().advise(RUN_AGAIN));
    }
    let left_out = errors.iter().take(LISTED_ERRORS).map(|error| format!("{error}; that document is left out."));
    let mut warnings: Vec<String> = left_out.collect();
    if errors.len() > LISTED_ERRORS {
        warnings.push(format!("{} more damaged documents are left out.", errors.len() - LISTED_ERRORS));
    }
    let is_empty_json = |file: &&PathBuf| {
        file.extension().is_some_and(|extension| extension == "json")
            && file.metadata().is_ok_and(|found| found.len() == 0)
    };
    warnings.extend(
        files.iter().filter(is_empty_json).map(|file| format!("{} is empty, and is left out.", file.display())),
    );
    if !errors.is_empty() && !counters.is_empty() && counters.len() != timers.len() {
        warnings.push("The counters are left out too, since it is no longer clear which run each belongs to.".into());
        counters.clear();
    }

    let runs = if timers.is_empty() { &counters } else { &timers };
    let position = request.run_among(runs.len());
    let (path, _) = runs.get(position).ok_or_else(|| {
        Error::new("no KaMPIng timers or counters found")
            .advise("Give a file that holds what aggregate_and_print wrote.")
    })?;
    let chosen = |documents: &[(&PathBuf, Document)]| documents.get(position).map(|(_, document)| document.clone());
    let mut experiment = run::build(chosen(&timers), chosen(&counters));
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_path_buf());
    experiment.origin.folder = path.parent().unwrap_or(&path).to_owned();
    experiment.origin.title = file_name(if request.path.is_dir() { &experiment.origin.folder } else { &path });
    experiment.origin.runs = if runs.len() > 1 { labels(runs) } else { Vec::new() };
    experiment.origin.run = position;
    experiment.origin.runs_are_repetitions = true;
    // What is left out may be the very run that was asked for, and another then stands in its place.
    experiment.origin.losses.of_sums.clone_from(&warnings);
    experiment.warnings.splice(..0, warnings);
    Ok(experiment)
}

/// Each run's file, and the settings in which the runs differ, or else its number in that file.
fn labels(runs: &[(&PathBuf, Document)]) -> Vec<String> {
    let mut common: FxHashSet<&(String, String)> = runs[0].1.config.iter().collect();
    for (_, other) in runs {
        common = other.config.iter().filter(|setting| common.contains(setting)).collect();
    }
    let mut labels = Vec::new();
    for in_file in runs.chunk_by(|a, b| a.0 == b.0) {
        for ((path, document), number) in in_file.iter().zip(1..) {
            let own = document.config.iter().filter(|setting| !common.contains(setting));
            let mut own: Vec<String> = own.map(|(key, value)| format!("{key}={value}")).collect();
            own.sort();
            own.truncate(3);
            labels.push(match in_file.len() {
                1 => file_name(path),
                _ if own.is_empty() => format!("{}, repetition {number}", file_name(path)),
                _ => format!("{}, {}", file_name(path), own.join(" ")),
            });
        }
    }
    labels
}
