//! One row's cost along the runs of a scaling study, or along its iterations.

use clap::Args;
use serde::{Deserialize, Serialize};

use super::kind::{Kind, Use};
use crate::protocol::outlook::Predict;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct ScalingPlot {
    #[command(flatten)]
    pub predict: Predict,
}

impl Kind for ScalingPlot {
    const USES: &'static [Use] = &[
        Use::Metric,
        Use::Row,
        Use::Scope,
        Use::Filters,
        Use::Scaling,
        Use::ZoomAcross,
        Use::ZoomUp,
        Use::LogAxis,
    ];
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct IterationsPlot {}

impl Kind for IterationsPlot {
    const USES: &'static [Use] = &[
        Use::Metric,
        Use::Row,
        Use::Filters,
        Use::PerProcess,
        Use::ZoomAcross,
        Use::ZoomUp,
        Use::LogAxis,
    ];
}
