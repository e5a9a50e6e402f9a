//! The timers and counters that the KaMPIng library prints: alone, in a wrapper, or inside a program's log.

mod document;
mod flat;
mod json;
mod json_value;
mod known;
mod lines;
mod run;
#[cfg(test)]
mod tests;
mod values;

use std::path::{Path, PathBuf};

use memchr::memmem;

use self::document::{Document, Found};
use super::Request;
use crate::bytes::{Access, Bytes};
use crate::error::{Error, Result};
use crate::model::Experiment;

const RUN_AGAIN: &str = "The output is cut or damaged; copy it again, or run the program again.";

pub fn recognises(path: &Path) -> bool {
    files(path).iter().any(|file| mentions_timers(file))
}

pub fn open(request: &Request<'_>) -> Result<Experiment> {
    let files = files(request.path);
    request.progress.begin("Reading timers", files.len() as u64);
    let (mut documents, mut errors) = (Vec::new(), Vec::new());
    for path in &files {
        request.progress.advance(1)?;
        if mentions_timers(path) {
            let found = find(&String::from_utf8_lossy(&Bytes::open(path, request.access)?.all()?));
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
    let mut warnings: Vec<String> = errors.iter().map(|error| format!("{error}; that document is left out.")).collect();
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
    // A run that does not exist is refused by the caller, which then knows how many there are.
    let position = request.run.filter(|&run| run < runs.len()).unwrap_or(0);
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
    experiment.warnings.splice(..0, warnings);
    Ok(experiment)
}

/// The printers' own layouts come first, since only they survive unescaped names.
fn find(text: &str) -> Found {
    let text = text.trim_start_matches('\u{feff}');
    let mut found = lines::find(text);
    if found.documents.is_empty() || !found.damage.is_empty() {
        let as_json = json::find(text);
        let is_whole = as_json.damage.is_empty() && as_json.documents.len() > found.documents.len();
        if is_whole || found.documents.is_empty() && found.damage.is_empty() {
            found = as_json;
        }
    }
    let flat = flat::find(text);
    found.documents.extend(flat.documents);
    found.damage.extend(flat.damage);
    found.documents.sort_by_key(|document| document.line);
    found
}

/// Each run's file, and the settings in which the runs differ, or else its number in that file.
fn labels(runs: &[(&PathBuf, Document)]) -> Vec<String> {
    let mut common = runs[0].1.config.clone();
    common.retain(|setting| runs.iter().all(|(_, other)| other.config.contains(setting)));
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

/// The file itself, or those of a folder by name.
fn files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else { return vec![path.to_owned()] };
    let mut files: Vec<PathBuf> =
        entries.flatten().map(|entry| entry.path()).filter(|file| !file_name(file).starts_with('.')).collect();
    files.sort();
    files
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether the file is text with something like a document in it. A log is searched piece by piece, since it can be huge.
fn mentions_timers(path: &Path) -> bool {
    const PIECE: u64 = 1 << 20;
    const LOOKAHEAD: usize = 256;
    let Ok(file) = Bytes::open(path, Access::Read) else { return false };
    let piece =
        |start: u64, length: u64| file.range(start, length.min(file.size() - start), "the text").unwrap_or_default();
    let has_document = |start| {
        let text = piece(start, PIECE + LOOKAHEAD as u64);
        let from = |at: usize| String::from_utf8_lossy(&text[at..text.len().min(at + LOOKAHEAD)]);
        memmem::find_iter(&text, b"\"root\"").any(|at| json::is_root_key(&from(at)))
            || memmem::find_iter(&text, b"root.").any(|at| flat::has_item(&from(at)))
    };
    !piece(0, 1024).contains(&0) && (0..file.size()).step_by(PIECE as usize).any(has_document)
}
