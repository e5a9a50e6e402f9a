//! The sparse databases that HPCToolkit writes since release 2022.10.
//!
//! `meta.db` has the tree, `profile.db` the values by thread with their sum first, `cct.db` the same values by
//! context, and `trace.db` the samples. Only the tree and the sum are needed; a fault in the rest is a warning.

mod block;
mod by_context;
mod contexts;
mod deductions;
mod file;
mod ids;
mod line_costs;
mod meta;
mod metrics;
mod presentation;
mod symbols;
#[cfg(test)]
mod tests;
mod threads;
mod trace;
mod values;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::common::masters::with_costliest_masters;
use super::common::paths::folder_of;
use super::format::{Format, Request};
use crate::bytes::RunFiles;
use crate::bytes::glance;
use crate::error::{Error, Result};
use crate::model::{
    ContextId, Experiment, Losses, Measure, MetricId, Origin, RankId, Trace, Tree, Values,
};
use crate::progress::Progress;
use block::{Block, BlockPlace};
use by_context::ByContext;
use file::{CONTEXTS, DbFile, META, PROFILES, Record, TRACES};
use meta::{Meta, StoredMetric};
use threads::Threads;
use trace::TraceFile;
use values::SparseValues;

/// Sums of the same values in another order agree to this share.
const AGREEMENT: f64 = 1e-6;
const MISMATCHED: &str =
    "The files are damaged or from different databases; copy the whole folder again.";

pub(super) const FORMAT: Format = Format {
    what: "an HPCToolkit database with meta.db",
    standard_stems: &["meta", "profile", "cct", "trace"],
    recognises,
    open,
};

fn recognises(path: &Path) -> bool {
    let is_member = |name: &std::ffi::OsStr| {
        [META, PROFILES, CONTEXTS, TRACES]
            .iter()
            .any(|kind| name == kind.name)
    };
    if !glance::is_dir(path) {
        return path.file_name().is_some_and(is_member) && recognises(&database_folder(path));
    }
    // Releases of 2021 put value files of another layout beside an experiment.xml.
    let has = |name| glance::exists(&path.join(name));
    has(META.name) || !has("experiment.xml") && (has(PROFILES.name) || has(CONTEXTS.name))
}

fn database_folder(path: &Path) -> PathBuf {
    if glance::is_dir(path) {
        path
    } else {
        folder_of(path)
    }
    .to_owned()
}

fn open(request: &Request<'_>) -> Result<Experiment> {
    let folder = database_folder(request.path);
    let files = request.files;
    let mut warnings = Vec::new();
    let meta_file = DbFile::open(&folder.join(META.name), META, files)?.whole()?;
    let meta = Meta::new(&meta_file)?;
    let stored_metrics = meta.metrics()?;

    let profiles = DbFile::open(&folder.join(PROFILES.name), PROFILES, files)?;
    let profile_table = profiles.first_table(48, "the table of profiles")?;
    if profile_table.count == 0 {
        return Err(profiles.damaged("it has no profile"));
    }
    let summary_place = BlockPlace::of(Record(&profiles.bytes.range(
        profile_table.start,
        48,
        "the summary",
    )?));
    let summary = summary_place.load_verified(&profiles)?;
    request.progress.check()?;
    let shown = contexts::read(&meta, &stored_metrics, &summary, request.progress)?;
    let columns = columns(&folder, files, &mut warnings);
    let (metrics, metric_ids) = metrics::arrange(&stored_metrics, &columns, &summary);
    if !metric_ids
        .first()
        .is_none_or(|main| summary_fits(&shown.tree, main, &summary))
    {
        let error = profiles
            .bytes
            .error("its values do not fit the tree in meta.db");
        return Err(error.advise(MISMATCHED));
    }
    let main_total = metric_ids
        .first()
        .and_then(|main| main.in_summary.execution)
        .map(|id| summary.context(0).get(id));
    drop(summary);

    let threads = Threads::read(
        &profiles,
        profile_table,
        meta.identifier_names()?,
        request.progress,
    );
    request.progress.check()?;
    let mut losses = Losses::default();
    if threads.is_ok() && !profiles.is_whole {
        losses.of_ranks.push(profiles.cut().to_string());
    }
    let threads = or_warn(
        threads,
        "Values by thread are left out",
        &mut losses.of_ranks,
    )
    .unwrap_or_default();
    warnings.extend_from_slice(&losses.of_ranks);
    let mut values = SparseValues {
        tree: Arc::new(shown.tree),
        ids: Arc::new(shown.ids),
        calls: shown.calls,
        inner_loops: OnceLock::new(),
        metrics: metric_ids,
        profiles,
        summary: summary_place,
        threads,
        by_context: None,
    };
    let mut trace = None;
    if values.threads.count() > 0 {
        let attached = attach_by_context(&mut values, &folder, files, main_total);
        or_warn(
            attached,
            "Rank plots are read from profile.db, which is slower",
            &mut warnings,
        );
        let opened = open_trace(&values, &folder, files, &mut losses.of_trace);
        trace = or_warn(opened, "The trace is left out", &mut losses.of_trace).flatten();
        warnings.extend_from_slice(&losses.of_trace);
    }
    let facts = vec![(
        "Format version".to_owned(),
        format!("4.{}", meta_file.minor_version),
    )];
    let experiment = Experiment {
        origin: Origin {
            format: "hpctoolkit-sparse",
            tool: "HPCToolkit",
            title: meta.title()?,
            folder,
            facts,
            losses,
            ..Origin::default()
        },
        tree: values.tree.clone(),
        metrics,
        ranks: Arc::new(
            values
                .threads
                .table((0..values.threads.count()).map(RankId::new)),
        ),
        values: Arc::new(values),
        trace,
        warnings,
    };
    with_costliest_masters(experiment, request.progress)
}

fn or_warn<T>(result: Result<T>, consequence: &str, warnings: &mut Vec<String>) -> Option<T> {
    result
        .map_err(|error| warnings.push(format!("{consequence}. {error}")))
        .ok()
}

fn columns(
    folder: &Path,
    files: &RunFiles,
    warnings: &mut Vec<String>,
) -> Vec<presentation::Column> {
    let path = folder.join("metrics/default.yaml");
    let read = if glance::exists(&path) {
        presentation::read(&path, files)
    } else {
        Ok(Vec::new())
    };
    or_warn(
        read,
        "Metrics are shown without their order, descriptions and formulas",
        warnings,
    )
    .unwrap_or_default()
}

/// Nothing in the files ties them to each other, but another run's values do not add up along this tree.
fn summary_fits(tree: &Tree, main: &StoredMetric, summary: &Block<'_>) -> bool {
    const CHECKED: usize = 512;
    let Some(id) = main.in_summary.execution else {
        return true;
    };
    let inclusive = |context| {
        tree.stored_id(context)
            .map_or(0.0, |stored| summary.context(stored.0).get(id))
    };
    let entries: f64 = tree.children(ContextId::ROOT).map(inclusive).sum();
    let exceeds_parent = |context: ContextId| {
        let own = inclusive(context);
        let above = tree.parent(context).map_or(0.0, inclusive);
        above >= 0.0 && own > above * (1.0 + AGREEMENT)
    };
    !differ(entries, inclusive(ContextId::ROOT))
        && !tree.ids().skip(1).take(CHECKED).any(exceeds_parent)
}

fn differ(a: f64, b: f64) -> bool {
    (a - b).abs() > AGREEMENT * a.abs().max(b.abs())
}

fn attach_by_context(
    values: &mut SparseValues,
    folder: &Path,
    files: &RunFiles,
    main_total: Option<f64>,
) -> Result<()> {
    let path = folder.join(CONTEXTS.name);
    values.by_context = Some(ByContext::new(
        DbFile::open(&path, CONTEXTS, files)?.whole()?,
    )?);
    let checked = main_total.map_or(Ok(()), |total| check_total(values, total, &path));
    checked.inspect_err(|_| values.by_context = None)
}

fn check_total(values: &SparseValues, total: f64, path: &Path) -> Result<()> {
    let series = values.series(
        Measure::inclusive(MetricId::MAIN),
        &[ContextId::ROOT],
        &Progress::default(),
    )?;
    if differ(series.iter().sum(), total) {
        let error = Error::in_file(path, "its threads do not add up to the total in profile.db");
        return Err(error.advise(MISMATCHED));
    }
    Ok(())
}

fn open_trace(
    values: &SparseValues,
    folder: &Path,
    files: &RunFiles,
    warnings: &mut Vec<String>,
) -> Result<Option<Arc<dyn Trace>>> {
    let path = folder.join(TRACES.name);
    if !glance::exists(&path) {
        return Ok(None);
    }
    let trace = TraceFile::read(
        DbFile::open(&path, TRACES, files)?,
        &values.threads,
        values.ids.clone(),
        warnings,
    )?;
    Ok(trace.map(|trace| Arc::new(trace) as _))
}
