//! One row's cost across many runs, none of which stays open.

use clap::Args;
use serde::{Deserialize, Serialize};

use super::kind::{Kind, Use};
use crate::protocol::outlook::Predict;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct RunsPlot {
    #[command(flatten)]
    pub predict: Predict,
}

impl Kind for RunsPlot {
    const USES: &'static [Use] = &[
        Use::ManyRuns,
        Use::Metric,
        Use::Row,
        Use::Scope,
        Use::Filters,
        Use::ZoomAcross,
        Use::ZoomUp,
        Use::LogAxis,
    ];
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct HistoryPlot {}

impl Kind for HistoryPlot {
    const USES: &'static [Use] = &[
        Use::ManyRuns,
        Use::Metric,
        Use::Row,
        Use::Scope,
        Use::Filters,
        Use::PerProcess,
        Use::ZoomAcross,
        Use::ZoomUp,
        Use::LogAxis,
    ];
}
