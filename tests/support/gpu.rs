//! A small made-up run with two kernels, copies each way and sampled instructions, as HPCToolkit would measure it.

use std::io;
use std::path::Path;
use std::sync::Arc;

use rankscope::internal::demo::recording::{Recording, Thread};
use rankscope::internal::{
    ContextId, Function, FunctionId, Kind, Site, Symbols, Tree, TreeBuilder,
};

use super::hpctoolkit_sparse;

const METRICS: [(&str, &str); 15] = [
    ("CPUTIME (sec)", "Time on the CPU"),
    ("GKER (sec)", "Time in kernels"),
    ("GKER:COUNT", "Launches of kernels"),
    ("GKER:FGP_ACT_ACUMU", "Active warps, summed over launches"),
    ("GKER:FGP_MAX_ACUMU", "Most warps, summed over launches"),
    (
        "GKER:THR_REG_ACUMU",
        "Registers of a thread, summed over launches",
    ),
    ("GXCOPY (sec)", "Time in explicit copies"),
    ("GXCOPY:H2D (B)", "Bytes copied to the GPU"),
    ("GXCOPY:D2H (B)", "Bytes copied from the GPU"),
    ("GXCOPY:D2D (B)", "Bytes copied between GPUs"),
    ("GXCOPY:COUNT", "Explicit copies"),
    ("GINS", "GPU instructions"),
    ("GINS:STL_ANY", "Instructions that stalled"),
    (
        "GINS:STL_GMEM",
        "Instructions that waited for global memory",
    ),
    ("GINS:STL_IDEP", "Instructions that waited for their inputs"),
];

/// Where the metrics of each kind begin.
const CPU: usize = 0;
const KERNEL: usize = 1;
const COPY: usize = 6;
const INSTRUCTIONS: usize = 11;

/// A context's parent, kind, name and line, and on each process its own cost of the metrics from some one on.
type Row = (u32, Kind, &'static str, u32, usize, &'static [f64]);

/// Parents count from the root's 0.
const ROWS: [Row; 14] = [
    (0, Kind::Entry, "<program root>", 0, CPU, &[]),
    (1, Kind::Function, "main", 40, CPU, &[]),
    (2, Kind::Line, "", 42, CPU, &[1.5]),
    (2, Kind::Function, "cudaMemcpy", 44, CPU, &[0.25]),
    (
        4,
        Kind::Function,
        "<gpu copyin>",
        0,
        COPY,
        &[0.2, 3e9, 0.0, 0.0, 6.0],
    ),
    (2, Kind::Function, "cudaLaunchKernel", 46, CPU, &[0.125]),
    (
        6,
        Kind::Function,
        "stencil",
        10,
        KERNEL,
        &[2.0, 400.0, 400.0 * 48.0, 400.0 * 64.0, 400.0 * 40.0],
    ),
    (
        7,
        Kind::Line,
        "",
        12,
        INSTRUCTIONS,
        &[9000.0, 7000.0, 6000.0, 1000.0],
    ),
    (
        7,
        Kind::Line,
        "",
        13,
        INSTRUCTIONS,
        &[2000.0, 500.0, 0.0, 500.0],
    ),
    (2, Kind::Function, "cudaLaunchKernel", 47, CPU, &[0.125]),
    (
        10,
        Kind::Function,
        "residual",
        20,
        KERNEL,
        &[0.1, 100.0, 100.0 * 8.0, 100.0 * 64.0, 100.0 * 16.0],
    ),
    (
        11,
        Kind::Line,
        "",
        22,
        INSTRUCTIONS,
        &[1000.0, 250.0, 0.0, 250.0],
    ),
    (2, Kind::Function, "cudaMemcpy", 49, CPU, &[0.125]),
    (
        13,
        Kind::Function,
        "<gpu copyout>",
        0,
        COPY,
        &[0.1, 0.0, 1e9, 0.0, 2.0],
    ),
];

/// A sparse database of two processes that do the same.
pub fn write(folder: &Path) -> io::Result<()> {
    let own_costs = |_, metric: usize, own: &mut [f64]| {
        for (cost, (.., first, costs)) in own[1..].iter_mut().zip(ROWS) {
            *cost = metric
                .checked_sub(first)
                .and_then(|position| costs.get(position))
                .copied()
                .unwrap_or(0.0);
        }
    };
    let recording = Recording {
        title: "heat".into(),
        facts: Vec::new(),
        tree: Arc::new(tree()),
        metrics: METRICS
            .map(|(name, description)| (name.to_owned(), description.to_owned()))
            .into(),
        threads: (0..2)
            .map(|process| Thread {
                host: 1,
                process,
                thread: 0,
            })
            .collect(),
        own_costs: Box::new(own_costs),
        samples: Vec::new(),
    };
    hpctoolkit_sparse::write(&recording, folder)
}

fn tree() -> Tree {
    let mut symbols = Symbols::default();
    let mut builder = TreeBuilder::new(None, ROWS.len());
    let file = symbols.add_file("src/heat.cu");
    let module = symbols.add_module("/opt/heat/bin/heat");
    for (parent, kind, name, line, ..) in ROWS {
        let site = match kind {
            Kind::Line => Site {
                file,
                line,
                ..Site::default()
            },
            // The line of a call into the runtime is that of the call.
            _ if name.starts_with("cuda") => Site {
                call_file: file,
                call_line: line,
                ..Site::default()
            },
            _ => Site {
                file: if line > 0 { file } else { Default::default() },
                line,
                ..Site::default()
            },
        };
        let known = symbols
            .functions()
            .iter()
            .position(|function| *function.name == *name);
        let function = known.map(FunctionId::new).unwrap_or_else(|| {
            let Site { file, line, .. } = site;
            symbols.add_function(Function {
                name: name.into(),
                file,
                line,
                module,
                ..Function::default()
            })
        });
        builder.push(
            ContextId(parent),
            Site {
                kind,
                function,
                ..site
            },
            None,
        );
    }
    builder.finish(symbols)
}
