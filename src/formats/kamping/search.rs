//! Finds the documents of every printer in one file.

use std::path::Path;

use super::budget::Search;
use super::document::Found;
use super::files::LARGEST_FILE;
use super::{flat, json, launcher, lines};
use crate::error::Result;
use crate::formats::format::Request;
use crate::order::OrderBy;

pub fn read(path: &Path, request: &Request<'_>) -> Result<Found> {
    let file = request.files.open_log(path)?;
    if file.size() > LARGEST_FILE {
        let cause = format!(
            "it is larger than the limit of {} GiB for a log",
            LARGEST_FILE >> 30
        );
        return Err(file
            .error(cause)
            .advise("Copy the timers into a file of their own."));
    }
    let search = Search::new(file.size(), request.progress);
    find_in_log(&String::from_utf8_lossy(&file.all_so_far()?), &search)
        .map_err(|error| error.about(path))
}

fn find_in_log(log: &str, search: &Search<'_>) -> Result<Found> {
    let log = log.trim_start_matches('\u{feff}');
    if log.contains('\r') && !log.contains('\n') {
        return find_in_log(&log.replace('\r', "\n"), search);
    }
    let Some(streams) = launcher::split(log) else {
        return find(log, search);
    };
    let mut found = Found::default();
    for stream in streams.iter().filter(|stream| stream.text.contains("root")) {
        let mut own = find(&stream.text, search)?;
        for document in &mut own.documents {
            document.line = stream.line_in_log(document.line);
        }
        for damage in &mut own.damage {
            damage.line = stream.line_in_log(damage.line);
        }
        found.documents.extend(own.documents);
        found.damage.extend(own.damage);
    }
    if found.documents.is_empty() {
        // The program's own text before a document can look like a label.
        let unlabelled = find(log, search)?;
        if !unlabelled.documents.is_empty() {
            return Ok(unlabelled);
        }
    }
    found.documents.order_by_key(|document| document.line);
    found.damage.order_by_key(|damage| damage.line);
    Ok(found)
}

/// The printers' own layouts come first, since only they survive unescaped names.
fn find(text: &str, search: &Search<'_>) -> Result<Found> {
    let mut found = lines::find(text, search)?;
    if found.documents.is_empty() || !found.damage.is_empty() {
        let as_json = json::find(text, search)?;
        let is_whole = as_json.damage.is_empty() && as_json.documents.len() > found.documents.len();
        if is_whole || found.documents.is_empty() && found.damage.is_empty() {
            found = as_json;
        }
    }
    let flat = flat::find(text, search)?;
    found.documents.extend(flat.documents);
    found.damage.extend(flat.damage);
    found.documents.order_by_key(|document| document.line);
    Ok(found)
}
