//! The flame graph. Its bars are few enough to be laid out by whoever shows them.

use clap::Args;
use serde::{Deserialize, Serialize};

use super::kind::{Kind, Plotted, Use};
use crate::analysis::view::ViewKind;
use crate::figure::Stretch;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct FlamePlot {
    /// Start at the functions that have the cost, with their callers below (flame)
    #[arg(long)]
    pub inverted: bool,

    /// Fade all but the names that contain this (flame)
    #[arg(long, value_name = "TEXT")]
    pub highlight: Option<String>,
}

impl Kind for FlamePlot {
    const USES: &'static [Use] = &[
        Use::Metric,
        Use::Row,
        Use::Filters,
        Use::PerProcess,
        Use::ZoomAcross,
    ];
}

impl FlamePlot {
    /// The tree whose rows are its bars.
    pub fn view(&self) -> ViewKind {
        if self.inverted {
            ViewKind::BottomUp
        } else {
            ViewKind::TopDown
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FlameOf {
    /// Its row is the top bar. One of another view stands for its counterpart.
    pub of: Plotted,
    pub options: FlamePlot,
    pub closeup: Closeup,
}

/// Where thinner bars are read too, in steps so coarse that most turns of the wheel need no new answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Closeup {
    doublings: u8,
    /// Among the equal parts that so many doublings make.
    part: u32,
}

impl Closeup {
    /// Of the top bar's width. Zooming shows what is thinner.
    pub const THINNEST: f64 = 1.0 / 2500.0;

    pub fn around(shown: Stretch) -> Self {
        let doublings = -shown.width().log2() as u8;
        Self {
            doublings,
            part: (shown.from * 2f64.powi(doublings.into())) as u32,
        }
    }

    /// The least width of a bar between these places. All three are shares of the top bar.
    pub fn thinnest(self, from: f64, to: f64) -> f64 {
        let (width, part) = (0.5f64.powi(self.doublings.into()), f64::from(self.part));
        let is_close = Stretch {
            from: part * width,
            to: (part + 2.0) * width,
        }
        .overlaps(from, to);
        if is_close {
            Self::THINNEST * width
        } else {
            Self::THINNEST
        }
    }
}
