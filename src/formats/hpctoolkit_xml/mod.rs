//! The databases that HPCToolkit wrote until 2022: `experiment.xml`, and perhaps values and a trace for each thread.

mod chunk;
#[warn(missing_docs)]
mod file_db2;
mod functions;
mod header;
mod matrix;
mod members;
mod metric_db;
mod metrics;
mod ranks;
mod summary;
mod tags;
#[cfg(test)]
mod tests;
mod trace;
mod traced_values;
mod tree;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::header::Header;
use self::members::Folder;
use self::metric_db::ThreadValues;
use self::metrics::Metrics;
use self::trace::TraceFiles;
use self::values::DatabaseValues;
use super::common::hpctoolkit_trace::SampledTrace;
use super::common::masters::with_costliest_masters;
use super::common::paths::folder_of;
use super::format::{Format, Request};
use crate::bytes::Bytes;
use crate::bytes::glance;
use crate::error::{Error, Result};
use crate::model::{Experiment, Losses, Origin, Ticks, Trace, TraceRowId};

pub use file_db2::{END_MARKER, FileDb2, MULTI_PROCESS, MULTI_THREADING};
pub use matrix::MAGIC as METRIC_DB_MAGIC;
pub use trace::MAGIC as TRACE_MAGIC;

const MAIN_FILE: &str = "experiment.xml";

pub(super) const FORMAT: Format = Format {
    what: "an HPCToolkit database with experiment.xml",
    standard_stems: &["experiment"],
    recognises,
    open,
};

fn recognises(path: &Path) -> bool {
    main_file(path).is_some()
}

/// Where the XML is, or where it should be beside the per-thread files.
fn main_file(path: &Path) -> Option<PathBuf> {
    if glance::is_dir(path) {
        let is_database = [MAIN_FILE, "experiment-1.mdb", "experiment.mt"]
            .iter()
            .any(|name| glance::exists(&path.join(name)));
        return if is_database {
            Some(path.join(MAIN_FILE))
        } else {
            None
        };
    }
    if path.extension().is_some_and(|end| {
        ["mdb", "mt", "metric-db", "hpctrace"]
            .iter()
            .any(|known| end == *known)
    }) {
        return Some(path.with_file_name(MAIN_FILE));
    }
    let has_doctype = || {
        let file = Bytes::open(path).ok()?;
        let start = file.range(0, file.size().min(1024), "the start").ok()?;
        [
            &b"<!DOCTYPE HPCToolkitExperiment"[..],
            b"<!DOCTYPE hpc-experiment",
            b"<HPCToolkitExperiment",
        ]
        .into_iter()
        .find_map(|mark| memchr::memmem::find(&start, mark))
    };
    if path.ends_with(MAIN_FILE) || has_doctype().is_some() {
        Some(path.to_owned())
    } else {
        None
    }
}

fn open(request: &Request<'_>) -> Result<Experiment> {
    let path = main_file(request.path)
        .filter(|path| glance::exists(path))
        .ok_or_else(|| {
            Error::new("experiment.xml is missing, and per-thread files mean nothing without it")
                .advise("Give the whole database folder that hpcprof wrote.")
        })?;
    let file = request.files.open(&path)?;
    let header = Header::read(&file)?;
    let profile = tree::read(&file, &header, request.progress)?;
    let tree = Arc::new(profile.tree);
    let columns = profile.columns;
    let mut warnings = profile.warnings;

    let folder_path = folder_of(&path);
    let mut losses = Losses::default();
    let file_names = file_names(folder_path, &mut losses.of_ranks);
    let folder = Folder {
        path: folder_path,
        file_names,
        files: request.files,
        progress: request.progress,
    };
    let mut threads = ThreadValues::open(
        &folder,
        &header.thread_columns,
        &tree,
        profile.last_id,
        &mut losses.of_ranks,
    )?;
    let table = header.trace.unwrap_or_default();
    let trace = TraceFiles::open(
        &folder,
        &table,
        profile.trace_ids,
        &mut threads.threads,
        &mut losses.of_trace,
    )?;

    let Metrics {
        metrics,
        sources,
        warnings: mismatch,
        ..
    } = Metrics::new(&header.metrics, &columns, &threads);
    losses.of_ranks.extend(mismatch);
    warnings.extend(losses.of_ranks.iter().chain(&losses.of_trace).cloned());
    // Without a summary, the per-thread files are all there is.
    if sources.iter().any(|source| source.sums_threads) {
        losses.of_sums = std::mem::take(&mut losses.of_ranks);
    }
    if !metrics.iter().any(|metric| metric.has_values()) {
        warnings.push(
            "The database holds no values: no samples were taken. Measure a longer run.".into(),
        );
    }
    let thread_count = sources
        .iter()
        .find_map(|source| source.summary[0].thread_count(&columns));
    let version = (
        "Database".to_owned(),
        format!("experiment.xml {}", header.version)
            .trim()
            .to_owned(),
    );
    let origin = Origin {
        format: "hpctoolkit-xml",
        tool: "HPCToolkit",
        title: header.title,
        folder: folder_path.to_owned(),
        declared_workers: thread_count
            .map(|count| count as u32)
            .filter(|&count| count as usize > threads.threads.len()),
        facts: header.facts.into_iter().chain([version]).collect(),
        stored_statistics_mix_threads: true,
        losses,
        ..Origin::default()
    };
    let sources = sources
        .into_iter()
        .zip(metrics.iter().map(|metric| metric.over_contexts))
        .collect();
    let mut experiment = Experiment {
        origin,
        metrics,
        ranks: Arc::new(ranks::rank_table(&threads.threads)),
        values: Arc::new(DatabaseValues {
            tree: tree.clone(),
            columns,
            sources,
            threads,
        }),
        tree,
        trace: None,
        warnings,
    };
    if let Some(trace) = trace {
        attach_trace(&mut experiment, trace, request)?;
    }
    with_costliest_masters(experiment, request.progress)
}

fn attach_trace(
    experiment: &mut Experiment,
    mut trace: SampledTrace<TraceFiles>,
    request: &Request<'_>,
) -> Result<()> {
    let threads = trace
        .rows
        .ids()
        .filter(|&row| trace.rows.role(row).is_thread());
    let spans: Vec<Ticks> = threads
        .map(|row| trace.store.span_of(TraceRowId(row.0)))
        .collect();
    let total = traced_values::total_to_divide(experiment, &trace, &spans, request.progress)?;
    if total.is_some() {
        trace.ranks = trace.rows.ids().map(Some).collect();
    }
    let trace: Arc<dyn Trace> = Arc::new(trace);
    experiment.trace = Some(trace.clone());
    if let Some(total) = total {
        traced_values::attach(experiment, trace, total, &request.cache);
    }
    Ok(())
}

fn file_names(folder: &Path, warnings: &mut Vec<String>) -> Vec<String> {
    match glance::list(folder) {
        Ok(listing) => {
            let names = listing.entries().iter().map(|entry| &entry.name);
            names
                .map(|name| name.to_string_lossy().into_owned())
                .collect()
        }
        Err(cause) => {
            warnings.push(format!(
                "Per-thread data is left out, since {} cannot be listed: {cause}.",
                folder.display()
            ));
            Vec::new()
        }
    }
}
