//! Writes the files of PyTorch's profiler. Times are microseconds.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

pub const MAIN_THREAD: u32 = 100;
pub const COMPUTE_STREAM: u32 = 7;
pub const COLLECTIVE_STREAM: u32 = 20;
pub const ALL_REDUCE: &str = "ncclDevKernel_AllReduce";

/// The file of one process.
pub struct Kineto {
    pub header: Value,
    pub events: Vec<Value>,
    /// Where the next operations run.
    pub device: u32,
}

impl Kineto {
    pub fn new(rank: u32, world_size: u32) -> Self {
        Self {
            header: json!({
                "schemaVersion": 1,
                "deviceProperties": [{"id": 0, "name": "Test GPU"}],
                "distributedInfo": {"backend": "nccl", "rank": rank, "world_size": world_size},
            }),
            events: Vec::new(),
            device: 0,
        }
    }

    /// A slice on the main thread.
    pub fn call(&mut self, category: &str, name: &str, [start, end]: [u64; 2]) -> &mut Value {
        self.events.push_mut(json!({
            "ph": "X", "cat": category, "name": name, "pid": MAIN_THREAD, "tid": MAIN_THREAD,
            "ts": start, "dur": end - start,
        }))
    }

    /// A kernel, a collective or a copy, as its name says, and its launch, which takes one microsecond.
    pub fn launch(&mut self, launched: u64, name: &str, [start, end]: [u64; 2]) -> &mut Value {
        let correlation = self.events.len();
        let call = self.call("cuda_runtime", "cudaLaunchKernel", [launched, launched + 1]);
        call["args"] = json!({"correlation": correlation});
        let (category, stream) = match name {
            ALL_REDUCE => ("kernel", COLLECTIVE_STREAM),
            _ if name.starts_with("Memcpy") => ("gpu_memcpy", COMPUTE_STREAM),
            _ => ("kernel", COMPUTE_STREAM),
        };
        self.events.push_mut(json!({
            "ph": "X", "cat": category, "name": name, "pid": self.device, "tid": stream,
            "ts": start, "dur": end - start, "args": {"correlation": correlation},
        }))
    }

    pub fn text(&self) -> String {
        let mut document = self.header.clone();
        document["traceEvents"] = self.events.clone().into();
        document["baseTimeNanoseconds"] = 1_700_000_000_000_000_000_u64.into();
        format!("{document:#}")
    }
}

pub fn gzipped(text: &str) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes())?;
    encoder.finish()
}

/// One of two processes that train for two steps of 1,000 µs each. `loading` is at most 400.
///
/// ```text
/// main         0 load_batch | 400 aten::to, aten::mm | 420 all_reduce | 430 cudaDeviceSynchronize 1000
/// stream 7                    410 copy 430 gemm 630, or 830 on process 1          900 update 950
/// stream 20                            530, or 800 on process 1, collective 900
/// ```
///
/// The time that `loading` saves is cut from the start of each step.
pub fn training(rank: u32, loading: u64) -> Kineto {
    let mut file = Kineto::new(rank, 2);
    let length = 600 + loading;
    let (gemm_end, arrival) = if rank == 1 { (430, 400) } else { (230, 130) };
    for step in 0..2 {
        let start = step * length;
        let loaded = start + loading;
        let at = |span: [u64; 2]| span.map(|time| loaded + time);
        let name = format!("ProfilerStep#{}", step + 1);
        file.call("user_annotation", &name, [start, start + length]);
        file.call("user_annotation", "load_batch", [start, loaded]);
        file.call("cpu_op", "aten::to", at([0, 5]));
        file.launch(loaded + 1, "Memcpy HtoD", at([10, 30]))["args"]["bytes"] = 4096.into();
        file.call("cpu_op", "aten::mm", at([5, 20]));
        let gemm = file.launch(loaded + 6, "gemm", at([30, gemm_end]));
        gemm["args"]["est. achieved occupancy %"] = 50.into();
        file.call("cpu_op", "all_reduce", at([20, 25]));
        file.launch(loaded + 21, ALL_REDUCE, at([arrival, 500]));
        file.call("cpu_op", "aten::add_", at([25, 30]));
        file.launch(loaded + 26, "update", at([500, 550]));
        file.call("cuda_runtime", "cudaDeviceSynchronize", at([30, 600]));
    }
    file
}

pub fn write_training(folder: &Path, loading: u64) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for rank in 0..2 {
        let name = format!("rank{rank}.pt.trace.json");
        fs::write(folder.join(name), training(rank, loading).text())?;
    }
    Ok(())
}
