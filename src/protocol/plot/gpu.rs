//! How the time of a trace's GPUs divides. The study's time range and ranks frame it.

use clap::Args;
use serde::{Deserialize, Serialize};

use super::kind::{Kind, Use};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct GpuPlot {}

impl Kind for GpuPlot {
    const USES: &'static [Use] = &[];
}
