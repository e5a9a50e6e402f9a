//! One row's value on every node, process and thread, as a tree.

use clap::Args;
use serde::{Deserialize, Serialize};

use super::kind::{Kind, Plotted, RowCount, Use};
use crate::analysis::ranks::machine::Level;
use crate::analysis::ranks::outline::Outline;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
#[serde(rename_all = "kebab-case")]
pub struct MachinePlot {
    /// The last level to show (machine) [default: as many as fit]
    #[arg(long, value_name = "LEVEL")]
    pub down_to: Option<Level>,

    /// List nodes, processes and threads by number, and not the highest first (machine)
    #[arg(long)]
    pub in_order: bool,

    #[command(flatten)]
    pub rows: RowCount,
}

impl Kind for MachinePlot {
    const USES: &'static [Use] = &[
        Use::Metric,
        Use::Row,
        Use::Scope,
        Use::Filters,
        Use::Counting,
    ];
}

/// Some of the tree's lines. The answer has fewer where the tree ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MachinePageOf {
    pub of: Plotted,
    pub outline: Outline,
    pub first: usize,
    pub count: usize,
}
