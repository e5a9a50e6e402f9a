//! Reads the files of all threads and metrics.

use std::path::Path;

use super::files::ThreadFiles;
use super::profile::{COPY_AGAIN, LARGEST_FILE, Line, Profile, ThreadId};
use super::text::{self, Table};
use crate::error::{Error, Result};
use crate::formats::common::limits::beyond;
use crate::formats::common::paths::folder_of;
use crate::formats::common::text::text_of;
use crate::formats::format::Request;
use crate::parallel;

/// So many files are read at once, and are in memory together.
const BATCH: usize = 32;
const LISTED_ERRORS: usize = 5;

/// A damaged file costs only its thread.
pub fn read(files: &[ThreadFiles], request: &Request<'_>) -> Result<Profile> {
    let count: usize = files.iter().map(Vec::len).sum();
    request.progress.begin("Reading threads", count as u64);
    let mut profile = Profile::default();
    let mut errors = Vec::new();
    for batch in files.iter().flat_map(|files| files.chunks(BATCH)) {
        request.progress.advance(batch.len() as u64)?;
        let texts: Vec<Result<String>> = parallel::map(batch, |(_, path)| load(path, request));
        let tables: Vec<Result<Table<'_>>> = parallel::map(&texts, |text| {
            text::parse(text.as_ref().map_err(Error::clone)?).map_err(Error::new)
        });
        for ((thread, path), table) in batch.iter().zip(tables) {
            match table {
                Ok(table) => add(&mut profile, *thread, table)?,
                Err(error) if error.is_changed_on_disk() => return Err(error),
                Err(error) => {
                    profile.threads.entry(*thread).or_default().is_damaged = true;
                    errors.push(error.about(path));
                }
            }
        }
    }
    mark_missing(&mut profile, files, &mut errors);

    if profile.threads.values().all(|thread| thread.is_damaged)
        && let Some(error) = errors.first()
    {
        return Err(error.clone().advise(COPY_AGAIN));
    }
    for error in errors.iter().take(LISTED_ERRORS) {
        let file = error.path().unwrap_or(request.path).display();
        let cause = error.cause();
        profile
            .losses
            .push(format!("{file}: {cause}; that thread is left out."));
    }
    if errors.len() > LISTED_ERRORS {
        let more = errors.len() - LISTED_ERRORS;
        profile
            .losses
            .push(format!("{more} more files are damaged or missing."));
    }
    Ok(profile)
}

fn load(path: &Path, request: &Request<'_>) -> Result<String> {
    let file = request.files.open_unmapped(path)?;
    if file.size() > LARGEST_FILE {
        return Err(beyond(format!(
            "it is larger than the limit of {LARGEST_FILE} bytes"
        )));
    }
    Ok(text_of(&file.all()?)?.into_owned())
}

fn add(profile: &mut Profile, thread: ThreadId, table: Table<'_>) -> Result<()> {
    let metric = profile.add_metric(table.metric)?;
    profile.add_metadata(thread, table.metadata);
    let lines = &mut profile.threads.entry(thread).or_default().lines;
    // Two folders can hold the same metric, as after a copy.
    if lines.iter().any(|line| line.metric == metric) {
        return Ok(());
    }
    lines.reserve_exact(table.timers.len());
    for timer in table.timers.iter().filter(|timer| timer.calls != 0.0) {
        if let Some(name) = profile.names.add(timer.name, timer.groups) {
            lines.push(Line {
                name,
                metric,
                calls: timer.calls,
                exclusive: timer.exclusive,
                inclusive: timer.inclusive,
            });
        }
    }
    Ok(())
}

/// A thread needs a file in the folder of every metric.
fn mark_missing(profile: &mut Profile, files: &[ThreadFiles], errors: &mut Vec<Error>) {
    for (id, thread) in &mut profile.threads {
        let lacks_it = |files: &&ThreadFiles| files.binary_search_by_key(id, |it| it.0).is_err();
        if let Some((_, other)) = files.iter().find(lacks_it).and_then(|files| files.first()) {
            thread.is_damaged = true;
            let name = format!("profile.{}.{}.{}", id.node, id.context, id.thread);
            errors.push(Error::in_file(
                &folder_of(other).join(name),
                "the file is missing",
            ));
        }
    }
}
