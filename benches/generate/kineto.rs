//! A run of PyTorch's profiler, with a file for each process.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::chrome_trace::{ALL_REDUCE, Kineto};
use crate::{Options, Outcome};

/// Times are microseconds.
const LAYERS: u64 = 500;
const LAYER: u64 = 100;
const KERNEL: u64 = 60;
const COLLECTIVE: u64 = 2000;
const STEP: u64 = LAYERS * LAYER + COLLECTIVE;
/// Two operators, a launch and a kernel for each layer, and the step with its collective.
const EVENTS_PER_STEP: usize = 4 * LAYERS as usize + 3;

pub fn write(options: &Options, folder: &Path) -> Outcome<Value> {
    let processes = options.ranks as u64;
    let steps = (options.events / options.ranks / EVENTS_PER_STEP).max(1) as u64;
    let mut gpus = Vec::new();
    for process in 0..processes {
        let mut file = Kineto::new(process as u32, processes as u32);
        let mut in_collectives = 0;
        for step in 0..steps {
            let is_straggler = step % processes == process;
            let collective = if is_straggler {
                COLLECTIVE / 2
            } else {
                COLLECTIVE
            };
            add_step(&mut file, step, collective);
            in_collectives += collective;
        }
        fs::write(
            folder.join(format!("rank{process}.pt.trace.json")),
            file.text(),
        )?;
        let span = steps * STEP - (LAYER - KERNEL);
        let compute = steps * LAYERS * KERNEL;
        let seconds = |microseconds: u64| microseconds as f64 / 1e6;
        gpus.push(json!({
            "span": seconds(span),
            "compute": seconds(compute),
            "communication": seconds(in_collectives),
            "idle": seconds(span - compute - in_collectives),
        }));
    }
    let stragglers: Vec<Value> = (0..steps)
        .map(|step| json!({"straggler": step % processes}))
        .collect();
    Ok(json!({"gpu": gpus, "steps": stragglers}))
}

fn add_step(file: &mut Kineto, step: u64, collective: u64) {
    let start = step * STEP;
    let end = start + STEP;
    file.call(
        "user_annotation",
        &format!("ProfilerStep#{step}"),
        [start, end],
    );
    for layer in 0..LAYERS {
        let now = start + layer * LAYER;
        let shapes = json!({"External id": now, "Input Dims": [[64, 512, 1024], [1024, 1024]]});
        file.call("cpu_op", "aten::linear", [now, now + 30])["args"] = shapes.clone();
        file.call("cpu_op", "aten::addmm", [now + 5, now + 25])["args"] = shapes;
        file.launch(now + 10, "gemm", [now + LAYER - KERNEL, now + LAYER]);
    }
    file.launch(end - COLLECTIVE - 10, ALL_REDUCE, [end - collective, end]);
}
