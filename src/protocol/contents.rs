//! The total of every metric of a study's first run, however long that takes.

use serde::{Deserialize, Serialize};

use super::study::Study;
use crate::analysis::bound::Bound;
use crate::model::Metric;

/// A damaged metric costs only its own total, unless it is the main one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContentsOf(pub Study);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contents {
    /// In the run's order, which a metric's `parent` refers to.
    pub totals: Vec<Total>,
    /// How many chosen processes have values, where that is known.
    pub processes: Option<usize>,
    /// Why totals could not be read.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Total {
    pub metric: Metric,
    /// NaN where it is not known.
    pub value: f64,
    /// `None` where the value is exact.
    pub bound: Option<Bound>,
    pub unavailable: Option<String>,
}
