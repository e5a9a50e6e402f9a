//! Traces that are written and read again: the reader and the analysis of waits against small cases.

mod damage;
mod limits;
mod reading;
mod waits;

use std::path::Path;
use std::sync::Weak;

use tempfile::TempDir;

use crate::analysis::causes::with_trace_metrics;
use crate::bytes::{Access, RunFiles};
use crate::error::Result;
use crate::formats;
use crate::formats::Request;
use crate::model::{ContextId, Experiment, Measure};
use crate::progress::Progress;
use crate::support::otf2::{Event, Layout, Writer};

type Row = Vec<(u64, Event<'static>)>;

/// A call with events inside it.
fn call(name: &'static str, enter: u64, leave: u64, inside: &[(u64, Event<'static>)]) -> Row {
    [
        &[(enter, Event::Enter(name))],
        inside,
        &[(leave, Event::Leave(name))],
    ]
    .concat()
}

fn write_as(layout: Layout, rows: &[Row]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = Writer::create(folder.path(), layout).unwrap();
    for (row, events) in rows.iter().enumerate() {
        events
            .iter()
            .for_each(|&(time, event)| writer.push(row, time, event));
    }
    writer.finish().unwrap();
    folder
}

fn write(threads: usize, rows: &[Row]) -> TempDir {
    write_as(
        Layout {
            processes: rows.len() / threads,
            threads,
            big_endian: false,
        },
        rows,
    )
}

fn open_with(path: &Path, access: Access) -> Result<Experiment> {
    formats::open(&Request {
        path,
        run: None,
        files: &RunFiles::new(access),
        cache: Weak::new(),
        preview: None,
        progress: &Progress::default(),
    })
    .map(with_trace_metrics)
}

fn open(path: &Path) -> Experiment {
    open_with(path, Access::Map).unwrap()
}

/// The metric on each rank, in nanoseconds if it is a time, at a path of names.
fn inclusive(run: &Experiment, metric: &str, path: &[&str]) -> Vec<u64> {
    let child = |parent, name: &&str| {
        run.tree
            .children(parent)
            .find(|&child| run.tree.name(child) == *name)
    };
    let context = path.iter().try_fold(ContextId::ROOT, child).unwrap();
    let id = run.metric_named(metric).unwrap();
    let scale = if run.metric(id).unit == "s" { 1e9 } else { 1.0 };
    let series = run
        .values
        .series(Measure::inclusive(id), &[context], &Progress::default())
        .unwrap();
    series
        .into_iter()
        .map(|value| (value * scale).round() as u64)
        .collect()
}
