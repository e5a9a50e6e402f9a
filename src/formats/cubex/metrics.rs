//! The report's metrics: what each means, and whether it has values.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashSet;

use super::anchor::{Anchor, MetricDefinition};
use super::archive::COPY_AGAIN;
use super::contexts::RowOrder;
use super::cubepl;
use super::hierarchy::add_hierarchy;
use super::kernels;
use super::kernels::add_per_launch;
use super::opened::OpenedReport;
use super::rows::{Rows, Shape};
use super::tasks::Tasks;
use super::value_type::ValueType;
use super::values::{CubeValues, Source};
use crate::cache::Cache;
use crate::error::{Error, Result};
use crate::formats::common::limits::beyond;
use crate::model::{Combine, Content, Metric, MetricId, RankTable, Scope, Tree, unit};
use crate::parallel;
use crate::progress::Progress;

/// Up to this size, inflating a report takes a moment, and finds its damaged metrics before they are asked for.
/// Unit tests pass it with small files.
const VERIFIED_BYTES: u64 = if cfg!(test) { 32 << 10 } else { 32 << 20 };

enum Stored {
    Rows(Rows, ValueType),
    Nothing,
    Derived,
    Unsupported(String),
    Damaged(String),
}

/// The main metric first, then the others in document order, and last those that the report does not list.
pub fn read(
    report: &OpenedReport,
    tree: &Arc<Tree>,
    ranks: &RankTable,
    cache: &Weak<Cache>,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> Result<(Vec<Metric>, CubeValues)> {
    let anchor = &report.anchor;
    let mut found = locate_all(report, progress)?;
    verify_if_small(&mut found, report.size_on_disk)?;
    if let Some(main) = main_position(anchor, &found) {
        found[..=main].rotate_right(1);
    }

    let mut ids = vec![None; anchor.metrics.len()];
    for (id, (at, _)) in found.iter().enumerate() {
        ids[*at] = Some(MetricId::new(id));
    }
    let inclusive = Arc::new(RowOrder::new(tree, Scope::Inclusive));
    let exclusive = Arc::new(RowOrder::new(tree, Scope::Exclusive));
    let tasks = Arc::new(Tasks::find(anchor, tree));
    let mut metrics = Vec::new();
    let mut sources = Vec::new();
    let mut names = FxHashSet::default();
    let definitions: Vec<_> = found.iter().map(|(at, _)| &anchor.metrics[*at]).collect();
    for (at, stored) in found {
        let definition = &anchor.metrics[at];
        let mut metric = describe(definition, definition.parent.and_then(|parent| ids[parent]));
        if metric.name.is_empty() || !names.insert(&definition.name) {
            metric.name = format!("{}#{at}", metric.name);
        }
        if let Stored::Damaged(cause) = &stored {
            warnings.push(format!(
                "The metric {} cannot be read: {cause}.",
                metric.name
            ));
        }
        metric.hidden |= matches!(&stored, Stored::Rows(rows, _) if rows.count() == 0);
        let order = if definition.storage == "INCLUSIVE" {
            &inclusive
        } else {
            &exclusive
        };
        let (content, source) = match stored {
            Stored::Rows(rows, value_type) => (
                Content::Stored,
                Source::new(tree, &tasks, rows, order, value_type.meaning, cache),
            ),
            Stored::Nothing => (Content::Empty, Source::Constant(0.0)),
            Stored::Derived => (Content::Stored, Source::Constant(f64::NAN)),
            Stored::Unsupported(reason) | Stored::Damaged(reason) => {
                (Content::Unavailable(reason), Source::Constant(f64::NAN))
            }
        };
        metrics.push(Metric { content, ..metric });
        sources.push(source);
    }
    cubepl::derive(
        report,
        tree,
        &definitions,
        &mut metrics,
        &mut sources,
        cache,
        progress,
    )?;
    add_per_launch(&mut metrics, &mut sources, tree);
    add_hierarchy(anchor, tree, ranks, &mut metrics, &mut sources);
    let visits = metrics
        .iter()
        .position(|metric| metric.name == "visits")
        .map(MetricId::new);
    Ok((
        metrics,
        CubeValues {
            tree: tree.clone(),
            locations: anchor.locations.len(),
            sources,
            visits,
        },
    ))
}

/// Each with its position in the document. Ghosts only feed CubePL, so they are left out where there is none.
fn locate_all(report: &OpenedReport, progress: &Progress) -> Result<Vec<(usize, Stored)>> {
    let mut found = Vec::new();
    let mut ids = FxHashSet::default();
    for (at, definition) in report
        .anchor
        .metrics
        .iter()
        .enumerate()
        .filter(|(_, definition)| !definition.is_ghost)
    {
        progress.check()?;
        if !ids.insert(definition.id) {
            return Err(Error::new(format!(
                "anchor.xml: two metrics have the id {}",
                definition.id
            ))
            .advise(COPY_AGAIN));
        }
        found.push((at, locate(report, definition)));
    }
    let definitions = &report.anchor.metrics;
    if definitions.iter().any(MetricDefinition::is_derived) {
        let mut ids_of_ghosts = FxHashSet::default();
        for (at, definition) in definitions.iter().enumerate() {
            progress.check()?;
            // Ghosts have ids of their own.
            if definition.is_ghost && ids_of_ghosts.insert(definition.id) {
                found.push((at, locate(report, definition)));
            }
        }
    }
    Ok(found)
}

fn locate(report: &OpenedReport, definition: &MetricDefinition) -> Stored {
    let anchor = &report.anchor;
    if definition.is_void {
        return Stored::Nothing;
    }
    if definition.is_derived() {
        return Stored::Derived;
    }
    let Some(value_type) = ValueType::named(&definition.value_type) else {
        return Stored::Unsupported(format!(
            "its values are of type {}, which is not a single number",
            definition.value_type
        ));
    };
    let shape = Shape {
        call_paths: anchor.call_paths.len(),
        locations: anchor.locations.len(),
        cell_size: value_type.size,
    };
    match Rows::open(report, definition, shape) {
        Ok(rows) if rows.count() == 0 && value_type.combine() == Combine::Sum => Stored::Nothing,
        Ok(rows) => Stored::Rows(rows, value_type),
        Err(error) => Stored::Damaged(error.cause().into()),
    }
}

fn verify_if_small(found: &mut [(usize, Stored)], size_on_disk: u64) -> Result<()> {
    let size_of = |stored: &Stored| {
        if let Stored::Rows(rows, _) = stored {
            rows.inflated_size()
        } else {
            0
        }
    };
    let size = found.iter().fold(0, |size: u64, (_, stored)| {
        size.saturating_add(size_of(stored))
    });
    // zlib packs 1032 to 1 at best, so only compression within compression passes this.
    let limit = size_on_disk.saturating_mul(1100).max(1 << 30);
    if size > limit {
        return Err(beyond(format!(
            "its rows inflate from {size_on_disk} bytes to more than the limit of {limit}"
        )));
    }
    if (1..=VERIFIED_BYTES).contains(&size) {
        parallel::for_each(found, |(_, stored)| {
            if let Stored::Rows(rows, _) = stored
                && let Err(error) = rows.verify()
            {
                *stored = Stored::Damaged(error.cause().into());
            }
        });
    }
    Ok(())
}

/// Of the metrics that have values: `time`, or else the first whose unit is a time, or else the first.
fn main_position(anchor: &Anchor, found: &[(usize, Stored)]) -> Option<usize> {
    let first = |is_wanted: &dyn Fn(&MetricDefinition, ValueType) -> bool| {
        found.iter().position(|(at, stored)| match stored {
            Stored::Rows(_, value_type) if !anchor.metrics[*at].is_ghost => {
                is_wanted(&anchor.metrics[*at], *value_type)
            }
            _ => false,
        })
    };
    // The shortest and the longest visit are times too, but no cost.
    let is_summed_time = |metric: &MetricDefinition, value_type: ValueType| {
        unit::conversion(&metric.unit, "s").is_some() && value_type.combine() == Combine::Sum
    };
    first(&|metric, _| metric.name == "time")
        .or_else(|| first(&is_summed_time))
        .or_else(|| first(&|_, _| true))
}

fn describe(definition: &MetricDefinition, parent: Option<MetricId>) -> Metric {
    let name = &definition.name;
    let combine =
        ValueType::named(&definition.value_type).map_or(Combine::Never, ValueType::combine);
    let is_time = unit::conversion(&definition.unit, "s").is_some();
    let on_gpu = kernels::is_resource(name);
    let is_wait = is_time && is_wait(name);
    let title = if on_gpu {
        Some(format!("{name}, summed over launches"))
    } else if definition.title.is_empty() || definition.title == *name {
        None
    } else {
        Some(definition.title.clone())
    };
    let group = if parent.is_some() {
        None
    } else if on_gpu {
        Some("GPU kernels")
    } else {
        heading(name, is_wait)
    };
    Metric {
        name: name.clone(),
        title,
        unit: definition.unit.clone(),
        description: definition.description.clone(),
        over_contexts: combine,
        over_ranks: combine,
        parent,
        group: group.map(Into::into),
        hidden: definition.is_void || definition.is_ghost,
        only_scope: if matches!(combine, Combine::Min | Combine::Max) {
            Some(Scope::Inclusive)
        } else {
            None
        },
        on_gpu,
        is_wait,
        is_idle: name == "omp_idle_threads",
        is_thread_management: is_time && name == "omp_management",
        ..Metric::default()
    }
}

/// Scalasca's wait states. Its `mpi_wait_direct` and their like only divide the same waits by cause.
fn is_wait(name: &str) -> bool {
    const PATTERNS: [&str; 11] = [
        "late",
        "early",
        "lswo",
        "barrier_wait",
        "finalize_wait",
        "wait_nxn",
        "wait_at_",
        "wait_for_",
        "_completion",
        "lock_competition",
        "lock_contention",
    ];
    ["mpi_", "omp_", "pthread_"]
        .iter()
        .any(|paradigm| name.starts_with(paradigm))
        && PATTERNS.iter().any(|pattern| name.contains(pattern))
        && ![
            "direct",
            "propagating",
            "terminal",
            "_comm_completion",
            "request_completion",
        ]
        .iter()
        .any(|part| name.contains(part))
}

/// Gives the 80 metrics of an analysis that was not remapped some order.
fn heading(name: &str, is_wait: bool) -> Option<&'static str> {
    const HEADINGS: [(&[&str], &str); 6] = [
        (&["omp_management"], "Threads"),
        (&["delay_", "mpi_wait_"], "Causes of waiting"),
        (&["critical_", "non_critical_"], "Critical path"),
        (
            &["syncs_", "comms_", "mpi_rma_pairsync"],
            "Communication counts",
        ),
        (&["bytes_", "io_bytes_"], "Bytes transferred"),
        (&["PAPI_"], "Hardware counters"),
    ];
    if is_wait {
        return Some(if name.starts_with("mpi_") {
            "MPI wait states"
        } else {
            "Threads"
        });
    }
    HEADINGS
        .iter()
        .find(|(starts, _)| starts.iter().any(|start| name.starts_with(start)))
        .map(|&(_, heading)| heading)
}
