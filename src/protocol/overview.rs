//! The findings about a study's first run, in parts that arrive one by one.

use serde::{Deserialize, Serialize};

use super::study::Study;
use crate::analysis::overview::{Conclusion, Efficiency, MetricTotal, Obstacle, Shape, Share};
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::model::Metric;

/// The view whose rows have the numbers of the findings about functions.
pub const FUNCTIONS_VIEW: ViewKind = ViewKind::Flat(FlatLevel::Function);

/// The hottest and the most uneven functions in a metric.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FunctionFindings {
    pub study: Study,
    pub metric: String,
}

/// The run's shape, and what its time went into.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TimeFindings(pub Study);

/// The same, with the efficiencies that only a trace's replay gives. For a trace, this reads every event.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ReplayedTimes(pub Study);

#[derive(Clone, Serialize, Deserialize)]
pub struct Times {
    pub shape: Shape,
    /// What `shares` and `efficiency` are of: the run's time, or else its main metric.
    pub metric: Metric,
    pub shares: Conclusion<Vec<Share>>,
    pub efficiency: Conclusion<Efficiency>,
    pub gpu: Vec<MetricTotal>,
}

impl Times {
    /// The findings whose premises do not hold, by their keys in CSV and JSON.
    pub fn left_out(&self) -> impl Iterator<Item = (&'static str, Obstacle)> {
        let findings = [
            ("shares", self.shares.obstacle()),
            ("efficiency", self.efficiency.obstacle()),
        ];
        findings
            .into_iter()
            .filter_map(|(finding, obstacle)| Some((finding, obstacle?)))
    }
}

/// The largest causes of waiting. For a trace, this reads every event.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WaitFindings(pub Study);

/// The totals of the metrics that no other finding covers, for a run so small that reading them all is quick.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct OtherTotals(pub Study);
