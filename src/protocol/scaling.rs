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
    /// A ratio is not divided by the workers and has no efficiency. Its `loss` is its change, good or bad.
    pub is_ratio: bool,
    /// Each run's total.
    pub per_worker: Vec<f64>,
    /// Of the largest run against the smallest.
    pub loss: f64,
    /// Some run's total is only a bound.
    pub has_bounds: bool,
    /// Exclusive, unless the metric has no exclusive values.
    pub scope: Scope,
    /// The rows of the flat view that explain the loss, the largest loss or gain first.
    pub functions: Vec<(Label, f64)>,
}

impl Losses {
    pub fn doubt(&self) -> Option<&'static str> {
        if !self.scaling.has_equal_workers() {
            return None;
        }
        Some("All runs have the same number of workers. Correct the counts if they differ.")
    }

    /// What a positive or a negative loss does.
    pub fn verb(&self, loss: f64) -> &'static str {
        match (self.is_ratio, loss < 0.0) {
            (false, false) => "loses",
            (false, true) => "gains",
            (true, false) => "rises",
            (true, true) => "falls",
        }
    }

    /// `time per worker`, or the name of a ratio.
    pub fn quantity(&self, name: &str) -> String {
        if self.is_ratio {
            name.to_owned()
        } else {
            format!("{name} per worker")
        }
    }

    /// Against the smallest run: 1 is ideal. NaN for a ratio.
    pub fn efficiency(&self, run: usize) -> f64 {
        if self.is_ratio {
            return f64::NAN;
        }
        let smallest = self.per_worker[self.scaling.extremes().0];
        self.scaling
            .ideal(smallest, self.scaling.workers[run] as f64)
            / self.per_worker[run]
    }

    /// `Weak scaling from 27 to 343 workers loses 62.2 % of time.`
    pub fn headline(&self, style: Style) -> String {
        let (smallest, largest) = self.scaling.extremes();
        let [from, to] = [smallest, largest].map(|run| style.count(self.scaling.workers[run]));
        let metric = unit::split_suffix(&self.metric.name).0;
        if self.is_ratio {
            let [before, after] = [smallest, largest]
                .map(|run| style.quantity(self.per_worker[run], &self.metric.unit));
            return format!("From {from} to {to} workers, {metric} goes from {before} to {after}.");
        }
        let kind = self.scaling.kind.title();
        let verb = self.verb(self.loss);
        let size = style.percent(self.loss.abs());
        if self.has_bounds {
            return format!(
                "{kind} scaling from {from} to {to} workers {verb} about {size} of {metric}, whose totals are only bounds."
            );
        }
        format!("{kind} scaling from {from} to {to} workers {verb} {size} of {metric}.")
    }
}
