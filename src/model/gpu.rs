//! What the GPUs of a trace did, operation by operation, and which calls asked for it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{ContextId, Ticks, TraceRowId};
use crate::cache::size::{nested_bytes, vec_bytes};
use crate::order::OrderBy;

/// What an operation uses a GPU for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GpuClass {
    Compute,
    /// A kernel of a collective library. Its time includes waiting for the other processes.
    Communication,
    /// A copy, or the filling of memory.
    Memory,
}

impl GpuClass {
    pub fn of_kernel(name: &str) -> Self {
        const COLLECTIVE_LIBRARIES: [&str; 3] = ["nccl", "rccl", "msccl"];
        let is_collective = COLLECTIVE_LIBRARIES
            .iter()
            .any(|library| name.contains(library));
        if is_collective {
            Self::Communication
        } else {
            Self::Compute
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Compute => "compute",
            Self::Communication => "communication",
            Self::Memory => "memory",
        }
    }
}

/// The call of a GPU's runtime that queued an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Launch {
    pub row: TraceRowId,
    pub start: Ticks,
    pub end: Ticks,
}

/// One kernel, copy or fill on a stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GpuOperation {
    pub start: Ticks,
    pub end: Ticks,
    pub context: ContextId,
    pub class: GpuClass,
    /// Tells apart the stretches in which its process was recorded. The time between them counts nowhere.
    pub recording: u32,
    pub launch: Option<Launch>,
    /// The share of the GPU's warps that it keeps active, from 0 to 1.
    pub occupancy: Option<f32>,
    pub bytes: Option<u64>,
}

impl GpuOperation {
    /// How long it stayed in the queue after its launch had returned.
    pub fn launch_delay(&self) -> Option<Ticks> {
        let launch = self.launch?;
        Some((self.start - launch.end).max(0))
    }
}

/// One iteration of a process, as the program marked it for the profiler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProfilerStep {
    pub number: u64,
    /// The thread that marked it.
    pub row: TraceRowId,
    pub span: Range<Ticks>,
}

#[derive(Debug, Default)]
pub struct GpuLog {
    /// For each row of the trace, by start. Threads have none. Those of one stream may overlap.
    rows: Vec<Vec<GpuOperation>>,
    /// For each row, the longest time from the start of a launch to that of its operation.
    longest_leads: Vec<Ticks>,
    /// By start.
    pub steps: Vec<ProfilerStep>,
}

impl GpuLog {
    pub fn new(mut rows: Vec<Vec<GpuOperation>>, mut steps: Vec<ProfilerStep>) -> Self {
        let mut longest_leads = Vec::new();
        for operations in &mut rows {
            operations.sort_by_key(|operation| operation.start);
            let leads = operations
                .iter()
                .filter_map(|operation| Some(operation.start - operation.launch?.start));
            longest_leads.push(leads.fold(0, Ticks::max));
        }
        steps.order_by_key(|step| step.span.start);
        Self {
            rows,
            longest_leads,
            steps,
        }
    }

    pub fn operations(&self, row: TraceRowId) -> &[GpuOperation] {
        &self.rows[row.index()]
    }

    pub fn has_launches(&self) -> bool {
        let mut operations = self.rows.iter().flatten();
        operations.any(|operation| operation.launch.is_some())
    }

    /// The positions of the row's operations that start in the window, or may have been launched by its end.
    pub fn queued_in(&self, row: TraceRowId, window: &Range<Ticks>) -> Range<usize> {
        let operations = self.operations(row);
        let latest = window.end.saturating_add(self.longest_leads[row.index()]);
        let first = operations.partition_point(|operation| operation.start < window.start);
        let end = operations.partition_point(|operation| operation.start <= latest);
        first..end.max(first)
    }

    pub fn heap_bytes(&self) -> usize {
        nested_bytes(&self.rows) + vec_bytes(&self.longest_leads) + vec_bytes(&self.steps)
    }
}
