//! A scaling study in brief: each run's efficiency, and the functions that lose most.

use serde::{Deserialize, Serialize};

use super::rows::Label;
use super::study::Study;
use crate::analysis::table::Scaling;
use crate::figure::number::Style;
use crate::model::{Metric, Scope, unit};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LossesOf {
    pub study: Study,
    pub metric: String,
    pub most: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Losses {
    pub metric: Metric,
    pub scaling: Scaling,
    /// Each run's total.
    pub per_worker: Vec<f64>,
    /// Of the largest run against the smallest.
    pub loss: f64,
    /// Exclusive, unless the metric has no exclusive values.
    pub scope: Scope,
    /// The rows of the flat view that explain the loss, the largest loss or gain first.
    pub functions: Vec<(Label, f64)>,
}

impl Losses {
    pub fn doubt(&self) -> Option<&'static str> {
        self.scaling
            .has_equal_workers()
            .then_some("All runs have the same number of workers. Correct the counts if they differ.")
    }

    /// Against the smallest run: 1 is ideal.
    pub fn efficiency(&self, run: usize) -> f64 {
        let smallest = self.per_worker[self.scaling.extremes().0];
        self.scaling.ideal(smallest, self.scaling.workers[run] as f64) / self.per_worker[run]
    }

    /// `Weak scaling from 27 to 343 workers loses 62.2 % of time.`
    pub fn headline(&self, style: Style) -> String {
        let (smallest, largest) = self.scaling.extremes();
        let [from, to] = [smallest, largest].map(|run| style.count(self.scaling.workers[run]));
        let (verb, size) = (if self.loss < 0.0 { "gains" } else { "loses" }, style.percent(self.loss.abs()));
        let (kind, metric) = (self.scaling.kind.title(), unit::split_suffix(&self.metric.name).0);
        format!("{kind} scaling from {from} to {to} workers {verb} {size} of {metric}.")
    }
}
