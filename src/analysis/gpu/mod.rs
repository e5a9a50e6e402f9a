//! How well a run uses its GPUs, for every format that measures them.
//!
//! A trace gives each stream's operations (`log`). From those follow each GPU's `usage`, the `steps` with their
//! stragglers, and the host code behind its `idle` time. A profile gives only the `kernels`. `report` gathers all that
//! for one run, and `tables` lays the functions of several runs side by side.

mod cost;
mod findings;
mod idle;
mod idle_metric;
mod kernels;
mod log;
mod report;
mod steps;
mod tables;
mod usage;

pub use cost::Cost;
pub use findings::{GpuFinding, GpuProblem, findings};
pub use idle_metric::{IDLE_METRIC, with_idle_in, with_idle_metric};
pub use report::{DeviceUsage, ProcessUsage, RunGpus, Traced, has_gpu};
pub use steps::StepTimes;
pub use tables::{CostRow, side_by_side};
pub use usage::Usage;
