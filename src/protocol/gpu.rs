//! How well runs use their GPUs.

use serde::{Deserialize, Serialize};

use super::study::Study;
use crate::analysis::gpu::{CostRow, GpuFinding, Traced};

/// Of the study's restrictions, only its time range and its ranks count.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GpuOf {
    pub study: Study,
    /// How long each list of functions or steps may be.
    pub most_rows: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GpuReport {
    pub runs: Vec<GpuRun>,
    /// Copies are among them.
    pub kernels: CostList,
    /// The same time by the host function that launched it.
    pub launchers: CostList,
    /// The idle time by the host function that ran meanwhile.
    pub idle: CostList,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GpuRun {
    pub label: String,
    /// `None` for a profile.
    pub traced: Option<Traced>,
    pub findings: Vec<GpuFinding>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CostList {
    /// The longest first.
    pub rows: Vec<CostRow>,
    /// How many more there are.
    pub left_out: usize,
    /// For each run, the seconds of all rows.
    pub totals: Vec<f64>,
}
