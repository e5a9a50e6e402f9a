//! Stores a recording as an HPCToolkit XML database, one thread at a time.

mod experiment;
#[cfg(test)]
mod tests;

use std::path::Path;

use super::recording::{Recording, Thread};
use crate::error::{Error, Result};
use crate::formats::hpctoolkit_xml::{END_MARKER, METRIC_DB_MAGIC, MULTI_PROCESS, MULTI_THREADING, TRACE_MAGIC};
use crate::model::{ContextId, Kind, Tree};
use crate::query::export::sink::{Sink, write_file};

/// How the per-thread files of one kind are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PerThread {
    /// In a FileDB2 container, as hpcviewer leaves them.
    Merged,
    /// As hpcprof writes them.
    Loose,
    Absent,
}

/// An element of the tree. The first is the root, whose id is 1.
#[derive(Clone, Copy)]
enum Node {
    Row(ContextId),
    /// The `C` or nameless `Pr` around a called context.
    CallOf(ContextId),
}

pub fn write(run: &Recording, folder: &Path, values: PerThread, traces: PerThread) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::in_file(folder, cause))?;
    let nodes = nodes(&run.tree);
    let has_trace = traces != PerThread::Absent && !run.samples.is_empty();
    write_file(&folder.join("experiment.xml"), |out| experiment::write(run, &nodes, has_trace, out))?;

    // `<no activity>` and its line come last, and have no values.
    let node_count = nodes.len() + if has_trace { 2 } else { 0 };
    let matrices = Files { run, folder, container: "experiment-1.mdb", prefix: "1.", suffix: "metric-db" };
    let size = 32 + 16 * node_count * run.metrics.len();
    matrices.write(values, |_| size, |thread, out| write_matrix(run, &nodes, node_count, thread, out))?;
    if has_trace {
        let files = Files { run, folder, container: "experiment.mt", prefix: "", suffix: "hpctrace" };
        files.write(
            traces,
            |thread| 32 + 12 * run.samples[thread].len(),
            |thread, out| write_trace(run, thread, out),
        )?;
    }
    Ok(())
}

fn nodes(tree: &Tree) -> Vec<Node> {
    let is_called = |context| match tree.kind(context) {
        Kind::Inlined => true,
        kind => kind.is_frame() && tree.parent(context) != Some(ContextId::ROOT),
    };
    let of_context =
        |context| is_called(context).then_some(Node::CallOf(context)).into_iter().chain([Node::Row(context)]);
    tree.ids().flat_map(of_context).collect()
}

impl Node {
    /// From the inclusive and exclusive values of all contexts. Only rows below the root have exclusive ones.
    fn values(self, [inclusive, exclusive]: &[Vec<f64>; 2]) -> [f64; 2] {
        match self {
            Self::CallOf(context) | Self::Row(context @ ContextId::ROOT) => [inclusive[context.index()], 0.0],
            Self::Row(context) => [inclusive[context.index()], exclusive[context.index()]],
        }
    }
}

/// The `it` of a context, or of no activity.
fn trace_id(context: Option<ContextId>) -> u32 {
    context.map_or(1, |context| context.0 + 2)
}

fn write_matrix(run: &Recording, nodes: &[Node], node_count: usize, thread: usize, out: &mut Sink<'_>) -> Result<()> {
    let metrics: Vec<_> = (0..run.metrics.len()).map(|metric| run.values(metric, [thread])).collect();
    out.put(METRIC_DB_MAGIC)?;
    out.put((node_count as u32).to_be_bytes())?;
    out.put((2 * metrics.len() as u32).to_be_bytes())?;
    for node in nodes {
        metrics.iter().flat_map(|metric| node.values(metric)).try_for_each(|value| out.put(value.to_be_bytes()))?;
    }
    out.put(vec![0; 16 * metrics.len() * (node_count - nodes.len())])
}

fn write_trace(run: &Recording, thread: usize, out: &mut Sink<'_>) -> Result<()> {
    const NO_FLAGS: u64 = 0;
    out.put(TRACE_MAGIC)?;
    out.put(NO_FLAGS.to_be_bytes())?;
    for sample in &run.samples[thread] {
        out.put(sample.time.to_be_bytes())?;
        out.put(trace_id(sample.context).to_be_bytes())?;
    }
    Ok(())
}

struct Files<'a> {
    run: &'a Recording,
    folder: &'a Path,
    container: &'a str,
    prefix: &'a str,
    suffix: &'a str,
}

impl Files<'_> {
    fn write(
        &self,
        how: PerThread,
        size: impl Fn(usize) -> usize,
        content: impl Fn(usize, &mut Sink<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self { run: Recording { threads, .. }, folder, container, prefix, suffix } = self;
        match how {
            PerThread::Absent => Ok(()),
            PerThread::Loose => threads.iter().enumerate().try_for_each(|(index, Thread { host, process, thread })| {
                let name = format!("{prefix}app-{process:06}-{thread:03}-{host:08x}-{}-0.{suffix}", 10_000 + process);
                write_file(&folder.join(name), |out| content(index, out))
            }),
            PerThread::Merged => write_file(&folder.join(container), |out| {
                write_rank_table(threads, size, out)?;
                (0..threads.len()).try_for_each(|thread| content(thread, out))?;
                out.put(END_MARKER.to_be_bytes())
            }),
        }
    }
}

fn write_rank_table(threads: &[Thread], size: impl Fn(usize) -> usize, out: &mut Sink<'_>) -> Result<()> {
    let flags = threads.iter().fold(0, |flags, thread| {
        flags | (MULTI_PROCESS * u32::from(thread.process != 0)) | (MULTI_THREADING * u32::from(thread.thread != 0))
    });
    out.put(flags.to_be_bytes())?;
    out.put((threads.len() as u32).to_be_bytes())?;
    let mut offset = 8 + 16 * threads.len() as u64;
    for (index, thread) in threads.iter().enumerate() {
        out.put(thread.process.to_be_bytes())?;
        out.put(thread.thread.to_be_bytes())?;
        out.put(offset.to_be_bytes())?;
        offset += size(index) as u64;
    }
    Ok(())
}
