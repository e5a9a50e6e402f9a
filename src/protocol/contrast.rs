//! What a comparison leads with: how the run time changed, and what else differs between the runs.

use serde::{Deserialize, Serialize};

use super::advice::Advice;
use super::compare::{Changes, Matching, RunPair};
use super::study::Study;
use crate::analysis::compare::changes::Change;
use crate::analysis::compare::differences::Difference;
use crate::analysis::noise::Noise;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContrastOf(pub RunPair);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contrast {
    /// `None` unless both runs measured time.
    pub run_time: Option<RunTime>,
    pub differences: Vec<Difference>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RunTime {
    /// In seconds. Of repetitions, it is their mean.
    pub change: Change,
    pub noise: Option<Noise>,
    /// It is a sum of maxima over ranks.
    pub is_upper_bound: bool,
}

impl RunTime {
    /// `Run time`, or what part of it the study leaves.
    pub fn title(&self, study: &Study) -> String {
        let mut title = "Run time".to_owned();
        if !study.ranks.is_everything() {
            title += " of the chosen ranks";
        }
        if let Some(function) = &study.region {
            title += &format!(" in {function}");
        }
        if study.time.is_some() {
            title += " in the time range";
        }
        if let Some(function) = &study.per_call {
            title += &format!(" per call of {function}");
        }
        if self.is_upper_bound {
            title += " (at most)";
        }
        title
    }
}

/// Every later run against the baseline in one reply, since a study can have a thousand.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ComparisonOf {
    pub study: Study,
    pub metric: String,
    /// How many functions explain each change. `None` saves the work, and leaves out the advice that needs it.
    pub most_functions: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ComparisonReport {
    pub later_runs: Vec<LaterRun>,
    pub advice: Vec<Advice>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LaterRun {
    pub position: usize,
    pub contrast: Contrast,
    pub matching: Matching,
    /// `None` where they were not asked for, or a run lacks the metric.
    pub changes: Option<Changes>,
}

/// The study in which each path that holds repeated timer documents stands for all of them. A log of several
/// configurations is left as it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WithRepetitions(pub Study);

/// The runs as a scaling study, ordered by size. `None` where they are of one size, or cannot be compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AsScalingStudy(pub Study);
