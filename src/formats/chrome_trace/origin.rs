//! What a run's files say about the run itself.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use super::files::worker_name;
use super::merge::spans;
use super::recording::Recording;
use crate::bytes::glance;
use crate::formats::common::paths::{file_name, folder_of};
use crate::model::{Origin, Parameters, SharedWork};

/// There is at least one recording.
pub fn origin(path: &Path, recordings: &[Recording]) -> Origin {
    let is_kineto = recordings
        .iter()
        .all(|recording| recording.header.is_kineto);
    let folder = if glance::is_dir(path) {
        path
    } else {
        folder_of(path)
    };
    let name = file_name(&path.canonicalize().unwrap_or_else(|_| path.to_owned()));
    let event_counts = recordings.iter().map(|recording| recording.event_count);
    Origin {
        format: "chrome-trace",
        tool: if is_kineto {
            "PyTorch profiler"
        } else {
            "Chrome trace"
        },
        title: title(&name).to_owned(),
        folder: folder.to_owned(),
        shared_work: if is_kineto {
            SharedWork::ThreadsOfOneNumber
        } else {
            SharedWork::Unknown
        },
        facts: facts(recordings),
        parameters: parameters(recordings),
        events: Some(event_counts.sum()),
        ..Origin::default()
    }
}

fn title(name: &str) -> &str {
    let mut title = worker_name(name);
    for ending in [".gz", ".json", ".trace", ".pt"] {
        title = title.strip_suffix(ending).unwrap_or(title);
    }
    title
}

fn facts(recordings: &[Recording]) -> Vec<(String, String)> {
    let steps: BTreeSet<u64> = recordings
        .iter()
        .flat_map(|recording| &recording.steps)
        .map(|step| step.number)
        .collect();
    let mut facts = vec![
        ("GPU", gpu_models(recordings)),
        ("Backend", backends(recordings)),
    ];
    facts.extend(recordings[0].header.versions.iter().cloned());
    if !steps.is_empty() {
        facts.push(("Steps", steps.len().to_string()));
    }
    if recordings.len() > 1 {
        facts.push(("Files", recordings.len().to_string()));
    }
    facts.retain(|(_, text)| !text.is_empty());
    facts
        .into_iter()
        .map(|(label, text)| (label.to_owned(), text))
        .collect()
}

fn parameters(recordings: &[Recording]) -> Parameters {
    /// The years 2001 to 2096. Other times count from a machine's or a program's start.
    const DATES: Range<i128> = 1_000_000_000..4_000_000_000;
    let mut parameters = Parameters::default();
    for (key, value) in [
        ("gpu", gpu_models(recordings)),
        ("backend", backends(recordings)),
    ] {
        if !value.is_empty() {
            parameters.set(key, &value);
        }
    }
    let header = &recordings[0].header;
    if let Some(world_size) = header.world_size {
        parameters.set("world_size", &world_size.to_string());
    }
    if let Some(host) = &header.host {
        parameters.set_incidental("host", host);
    }
    let seconds = spans(recordings)[0].start / 1_000_000_000;
    if DATES.contains(&seconds) {
        parameters.date = Some(seconds as i64);
    }
    parameters
}

fn backends(recordings: &[Recording]) -> String {
    let headers = recordings.iter().map(|recording| &recording.header);
    distinct(headers.filter_map(|header| header.backend.as_deref()))
}

/// Of the GPUs that did any work.
fn gpu_models(recordings: &[Recording]) -> String {
    distinct(recordings.iter().flat_map(|recording| {
        let streams = recording.rows.iter().filter(|row| row.is_stream);
        streams.filter_map(|row| recording.header.model_of(row.thread.pid.number()))
    }))
}

fn distinct<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let sorted: BTreeSet<&str> = texts.collect();
    Vec::from_iter(sorted).join(", ")
}
