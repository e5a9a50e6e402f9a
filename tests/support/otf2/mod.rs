//! The demo's writer of OTF2 traces, with more kinds of event, region, counter and location.

mod event;

use std::path::Path;

pub use event::Event;
use rankscope::Result;
use rankscope::internal::demo::otf2::Writer as DemoWriter;
use rankscope::internal::demo::otf2::definitions::{
    Counter, Details, OPENMP, Region, function_region,
};
pub use rankscope::internal::demo::otf2::{Layout, Operation};

const CUDA: u8 = 5;

/// Takes each thread's events in the order of time.
pub struct Writer {
    trace: DemoWriter,
    layout: Layout,
    gpu_streams: Vec<usize>,
    has_cycles: bool,
}

impl Writer {
    /// The folder must not hold a trace yet.
    pub fn create(folder: &Path, layout: Layout) -> Result<Self> {
        Ok(Self {
            trace: DemoWriter::create(folder, layout)?,
            layout,
            gpu_streams: Vec::new(),
            has_cycles: false,
        })
    }

    /// Makes a GPU stream of one of the layout's threads.
    pub fn mark_as_stream(&mut self, row: usize) {
        self.gpu_streams.push(row);
    }

    /// `row` counts the threads of all processes.
    pub fn push(&mut self, row: usize, time: u64, event: Event<'_>) {
        self.has_cycles |= matches!(event, Event::Cycles(_));
        event::write(&mut self.trace, row / self.layout.threads, row, time, event);
    }

    pub fn finish(self) -> Result<()> {
        let mut details = Details {
            describe_region,
            gpu_streams: self.gpu_streams,
            ..Details::default()
        };
        if self.has_cycles {
            // Accumulated from the start, and read at every enter and leave.
            details.counters.push(Counter {
                name: "cycles",
                unit: "#",
                mode: 0,
                occurrence: 0,
            });
        }
        self.trace.finish(&details)
    }
}

/// Gives the region the role and the paradigm that Score-P would.
fn describe_region(described: &str) -> Region<'_> {
    let mut region = match described.split_once('|') {
        Some((name, file)) => Region {
            file: Some(file),
            ..function_region(name)
        },
        None => function_region(described),
    };
    (region.role, region.paradigm) = match described {
        "!$omp barrier" | "!$omp taskgroup" => (15, OPENMP),
        "!$omp implicit barrier" => (16, OPENMP),
        "!$omp task" => (20, OPENMP),
        "!$omp parallel" => (5, OPENMP),
        _ if described.starts_with("cuda") => (2, CUDA),
        _ if described.starts_with("nvtx") => (1, CUDA),
        _ => return region,
    };
    region
}
