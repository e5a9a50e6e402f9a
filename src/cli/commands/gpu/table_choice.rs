//! The tables of `gpu`, by the keys that they have in JSON.

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum GpuTable {
    /// Each GPU's time
    Gpu,
    /// Each step, with its straggler
    Steps,
    /// Idle time, by the host code that ran meanwhile
    Idle,
    /// Kernels and copies
    Kernels,
    /// GPU time, by the function that launched it
    Callers,
}

impl GpuTable {
    pub fn is_shown(self, only: Option<Self>) -> bool {
        only.is_none_or(|only| only == self)
    }
}
