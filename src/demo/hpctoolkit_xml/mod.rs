//! Stores a recording as an HPCToolkit XML database, one thread at a time.

mod experiment;
mod nodes;
mod thread_files;

use std::path::Path;

use nodes::{Node, nodes, trace_id};
use thread_files::ThreadFiles;

use super::recording::Recording;
use crate::bytes::sink::{Sink, write_file};
use crate::error::{Error, Result};
use crate::formats::hpctoolkit_xml::{METRIC_DB_MAGIC, TRACE_MAGIC};

pub use thread_files::PerThread;

/// `values` and `traces` say how the threads' files of each kind are kept.
pub fn write(run: &Recording, folder: &Path, values: PerThread, traces: PerThread) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::in_file(folder, cause))?;
    let nodes = nodes(&run.tree);
    let has_trace = traces != PerThread::Absent && !run.samples.is_empty();
    write_file(&folder.join("experiment.xml"), |out| {
        experiment::write(run, &nodes, has_trace, out)
    })?;

    // `<no activity>` and its line come last, and have no values.
    let node_count = nodes.len() + if has_trace { 2 } else { 0 };
    let matrices = ThreadFiles {
        run,
        folder,
        container: "experiment-1.mdb",
        prefix: "1.",
        suffix: "metric-db",
    };
    let size = 32 + 16 * node_count * run.metrics.len();
    matrices.write(
        values,
        |_| size,
        |thread, out| write_matrix(run, &nodes, node_count, thread, out),
    )?;
    if has_trace {
        let files = ThreadFiles {
            run,
            folder,
            container: "experiment.mt",
            prefix: "",
            suffix: "hpctrace",
        };
        files.write(
            traces,
            |thread| 32 + 12 * run.samples[thread].len(),
            |thread, out| write_trace(run, thread, out),
        )?;
    }
    Ok(())
}

fn write_matrix(
    run: &Recording,
    nodes: &[Node],
    node_count: usize,
    thread: usize,
    out: &mut Sink<'_>,
) -> Result<()> {
    let metrics: Vec<_> = (0..run.metrics.len())
        .map(|metric| run.values(metric, [thread]))
        .collect();
    out.put(METRIC_DB_MAGIC)?;
    out.put((node_count as u32).to_be_bytes())?;
    out.put((2 * metrics.len() as u32).to_be_bytes())?;
    for node in nodes {
        metrics
            .iter()
            .flat_map(|metric| node.values(metric))
            .try_for_each(|value| out.put(value.to_be_bytes()))?;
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
