//! The plots of how a row's cost is spread over the ranks.

use clap::Args;
use clap::builder::RangedU64ValueParser;
use serde::{Deserialize, Serialize};

use super::kind::{Kind, RowCount, Use};
use crate::analysis::ranks::groups::Grouping;
use crate::figure::kinds::distribution::ValueAxis;
use crate::figure::kinds::map::MapLayout;

const OVER_RANKS: &[Use] = &[
    Use::Metric,
    Use::Row,
    Use::Scope,
    Use::Filters,
    Use::Counting,
    Use::ZoomAcross,
    Use::ZoomUp,
    Use::LogAxis,
];

// Without a value for each rank, these plots become the band, which is made of rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct RankOptions {
    /// Combine the threads of each process or node (ranks, sorted, histogram, map)
    #[arg(long, value_name = "BY", default_value = "rank")]
    pub group: Grouping,

    #[command(flatten)]
    pub rows: RowCount,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
#[serde(rename_all = "kebab-case")]
pub struct AxisOption {
    /// What the axis of values spans (ranks, sorted, kinds)
    #[arg(long, value_name = "SPAN", default_value = "zero")]
    pub y_axis: ValueAxis,
}

impl RankOptions {
    pub fn grouped(group: Grouping) -> Self {
        Self {
            group,
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct RanksPlot {
    #[command(flatten)]
    pub ranks: RankOptions,

    #[command(flatten)]
    pub axis: AxisOption,
}

impl Kind for RanksPlot {
    const USES: &'static [Use] = OVER_RANKS;
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct SortedPlot {
    #[command(flatten)]
    pub ranks: RankOptions,

    #[command(flatten)]
    pub axis: AxisOption,
}

impl Kind for SortedPlot {
    const USES: &'static [Use] = OVER_RANKS;
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct KindsPlot {
    #[command(flatten)]
    pub axis: AxisOption,
}

impl Kind for KindsPlot {
    const USES: &'static [Use] = OVER_RANKS;
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct HistogramPlot {
    #[command(flatten)]
    pub ranks: RankOptions,

    /// So many equal bins, in place of round ones (histogram)
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1000))]
    pub bins: Option<usize>,
}

impl Kind for HistogramPlot {
    const USES: &'static [Use] = &[
        Use::Metric,
        Use::Row,
        Use::Scope,
        Use::Filters,
        Use::Counting,
        Use::ZoomAcross,
        Use::LogAxis,
    ];
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct MapPlot {
    #[command(flatten)]
    pub ranks: RankOptions,

    /// What the lanes are (map) [default: threads in a hybrid run, else rows]
    #[arg(long, value_name = "LANES")]
    pub map: Option<MapLayout>,
}

impl Kind for MapPlot {
    const USES: &'static [Use] = &[
        Use::Metric,
        Use::Row,
        Use::Scope,
        Use::Filters,
        Use::Counting,
        Use::PerProcess,
        Use::ZoomAcross,
        Use::ZoomUp,
        Use::LogColours,
    ];
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct BandPlot {
    #[command(flatten)]
    pub rows: RowCount,
}

impl Kind for BandPlot {
    const USES: &'static [Use] = OVER_RANKS;
}
