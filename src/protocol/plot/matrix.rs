//! The communication matrix of a trace, and the sizes of its messages.

use clap::Args;
use serde::{Deserialize, Serialize};

use super::kind::{Kind, Use};
use crate::figure::kinds::matrix::{Amount, TrafficKind};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct MatrixPlot {
    /// Which communication (matrix, sizes) [default: messages, unless there are only one-sided accesses]
    #[arg(long, value_name = "KIND")]
    pub traffic: Option<TrafficKind>,

    /// What the colour shows (matrix)
    #[arg(long, default_value = "bytes")]
    pub amount: Amount,
}

impl Kind for MatrixPlot {
    const USES: &'static [Use] = &[Use::Traffic, Use::ZoomAcross, Use::ZoomUp, Use::LogColours];
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct SizesPlot {
    /// Which communication (matrix, sizes) [default: messages, unless there are only one-sided accesses]
    #[arg(long, value_name = "KIND")]
    pub traffic: Option<TrafficKind>,
}

impl Kind for SizesPlot {
    const USES: &'static [Use] = &[Use::Traffic, Use::LogAxis];
}
