//! The pane beside the tree: the selected row on every rank, and the ranks that the user picks in it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::kind::Plotted;
use super::kinds::Plot;
use crate::analysis::ranks::groups::Grouping;
use crate::analysis::statistics::Statistics;
use crate::figure::kinds::distribution::Side;
use crate::figure::kinds::map::MapLayout;
use crate::figure::{Drawing, Layer, Look};

/// What a plot of one row comes to, at any size.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RankFactsOf(pub Plot);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RankFacts {
    pub title: String,
    pub shape: RankShape,
    /// The file's own.
    pub unit: String,
    pub grouping: Grouping,
    pub is_comparison: bool,
    /// Of every run that has a value for each rank, drawn or not.
    pub runs: Vec<RunSpread>,
    pub has_iterations: bool,
}

impl RankFacts {
    pub fn shown(&self, only_run: Option<usize>) -> impl Iterator<Item = &RunSpread> {
        let runs = self.runs.iter();
        runs.filter(move |spread| only_run.is_none_or(|run| spread.side.run == run))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RankShape {
    /// Ranks in order, sorted, or as a histogram.
    Chart {
        /// Otherwise a box picks whole columns.
        picks_by_height: bool,
    },
    Map(MapLayout),
    /// It stands in where there is no value for each rank.
    Band,
    /// A figure without ranks to pick.
    Other,
    /// Why there is nothing to draw.
    Nothing {
        cause: String,
        advice: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunSpread {
    pub side: Side,
    /// How many ranks, processes or nodes it has.
    pub points: usize,
    pub statistics: Statistics,
    pub first_label: String,
    /// The few with the largest values above the mean, largest first.
    pub slowest: Vec<NamedPoint>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NamedPoint {
    /// Its position among the run's points.
    pub point: usize,
    /// `p3.t1`
    pub label: String,
    /// `rank p3.t1 on node17`
    pub name: String,
    pub node: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RankPictureOf(pub Plot, pub Look);

#[derive(Clone, Serialize, Deserialize)]
pub struct RankPicture {
    pub facts: RankFacts,
    /// `None` where there is nothing to draw. That of a chart has only the legend and the axes.
    pub drawing: Option<Arc<Drawing>>,
    /// A chart's data, reduced to its pixels, in the units of the axes.
    pub layers: Vec<Layer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pick {
    /// `panel` counts the pairs of axes of a map.
    Box { panel: usize, corners: Corners },
    /// As a `NamedPoint` of the run at this position gives it.
    Point { run: usize, point: usize },
}

/// The lower and the upper corner of a box, in the units of the axes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Corners(pub [[f64; 2]; 2]);

impl Corners {
    fn bits(self) -> [[u64; 2]; 2] {
        self.0.map(|corner| corner.map(f64::to_bits))
    }
}

impl PartialEq for Corners {
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for Corners {}

impl Hash for Corners {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.bits().hash(hasher);
    }
}

/// The answer reads `14 ranks`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CountPicked(pub Plot, pub Pick);

/// The simplest choice that holds the picked ranks. It fails where some run would be left without any.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChoosePicked(pub Plot, pub Pick);

/// Ranks that have a line of their own in the pane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RankGroup {
    /// As a line of the machine's tree gives it.
    MachinePart(usize),
    /// Both are positions.
    Kind { run: usize, kind: usize },
}

/// As `ChoosePicked`, for such a group.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChooseGroup(pub Plotted, pub RankGroup);
