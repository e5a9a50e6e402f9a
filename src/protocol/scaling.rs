//! A scaling study in brief: each run's efficiency, and the functions that lose most.

use serde::{Deserialize, Serialize};

use super::rows::Label;
use super::study::Study;
use crate::analysis::overview::Efficiency;
use crate::analysis::studies::groups::brief;
use crate::analysis::table::{Scaling, ScalingKind};
use crate::figure::number::Style;
use crate::model::{Combine, Metric, Scope, unit};

/// Turns a scaling study whose paths may hold many runs into one with a source for each point of its axis.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PointsOf(pub Study);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Points {
    pub study: Study,
    /// Of the runs that are left out.
    pub warnings: Vec<String>,
}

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
        if self.scaling.axis.is_some() || !self.scaling.has_equal_workers() {
            return None;
        }
        Some("All runs have the same number of workers. Correct the counts if they differ.")
    }

    /// Without an ideal there is no efficiency, and the loss is a change, good or bad.
    pub fn has_ideal(&self) -> bool {
        !self.is_ratio && self.scaling.kind != ScalingKind::Sweep
    }

    /// What a positive or a negative loss does.
    pub fn verb(&self, loss: f64) -> &'static str {
        match (!self.has_ideal(), loss < 0.0) {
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

    /// Against the smallest run: 1 is ideal. NaN without an ideal.
    pub fn efficiency(&self, run: usize) -> f64 {
        if !self.has_ideal() {
            return f64::NAN;
        }
        let smallest = self.per_worker[self.scaling.extremes().0];
        self.scaling
            .ideal(smallest, self.scaling.workers[run] as f64)
            / self.per_worker[run]
    }

    /// How many times as much work as the smallest run it does in the same time. NaN without an ideal.
    pub fn speedup(&self, run: usize) -> f64 {
        let workers = &self.scaling.workers;
        self.efficiency(run) * workers[run] as f64 / workers[self.scaling.extremes().0] as f64
    }

    pub fn speedup_title(&self) -> &'static str {
        match self.scaling.kind {
            ScalingKind::Weak => "Scaled speed-up",
            _ => "Speed-up",
        }
    }

    /// `27 to 343`: the ends of the axis.
    pub fn extent(&self, style: Style) -> String {
        let (smallest, largest) = self.scaling.extremes();
        let [from, to] = [smallest, largest].map(|run| match self.scaling.axis {
            Some(_) => brief(&self.scaling.place(run)),
            None => style.count(self.scaling.workers[run]),
        });
        format!("{from} to {to}")
    }

    /// `Weak scaling from 27 to 343 workers loses 62.2 % of time.`
    pub fn headline(&self, style: Style) -> String {
        let range = match &self.scaling.axis {
            Some((key, _)) => format!("{key} {}", self.extent(style)),
            None => format!("{} workers", self.extent(style)),
        };
        let metric = unit::split_suffix(&self.metric.name).0;
        if !self.has_ideal() {
            let (smallest, largest) = self.scaling.extremes();
            let [before, after] = [smallest, largest]
                .map(|run| style.quantity(self.per_worker[run], &self.metric.unit));
            let quantity = self.quantity(metric);
            return format!("From {range}, {quantity} goes from {before} to {after}.");
        }
        let kind = self.scaling.kind.title();
        let verb = self.verb(self.loss);
        let size = style.percent(self.loss.abs());
        if self.has_bounds {
            return format!(
                "{kind} scaling from {range} {verb} about {size} of {metric}, whose totals are only bounds."
            );
        }
        format!("{kind} scaling from {range} {verb} {size} of {metric}.")
    }
}

/// Why the runs of a scaling study fare as they do. It reads more of each run than `LossesOf`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ExplanationOf(pub Study);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Explanation {
    /// For each run.
    pub efficiencies: Vec<Option<Efficiency>>,
    pub more_steps: Option<MoreSteps>,
}

/// One of the standard efficiencies, in each run.
pub struct Factor {
    /// In JSON.
    pub key: &'static str,
    pub title: &'static str,
    pub values: Vec<Option<f64>>,
}

impl Explanation {
    pub fn factors(&self) -> Vec<Factor> {
        let factor = |key, title, value: fn(&Efficiency) -> Option<f64>| {
            let runs = self.efficiencies.iter();
            let values = runs.map(|own| own.as_ref().and_then(value)).collect();
            Factor { key, title, values }
        };
        vec![
            factor("parallel", "Parallel", |own| {
                own.uses_mpi.then_some(own.parallel)
            }),
            factor("load_balance", "Load balance", |own| {
                own.uses_mpi.then_some(own.load_balance)
            }),
            factor("communication", "Communication", |own| {
                own.uses_mpi.then_some(own.communication)
            }),
            factor("openmp", "OpenMP", |own| Some(own.with_workers()?.openmp)),
            factor("hybrid", "Hybrid", |own| Some(own.with_workers()?.hybrid)),
        ]
    }
}

/// The largest run takes more steps than the smallest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MoreSteps {
    /// It is called once in each step.
    pub function: Label,
    /// Of its calls per process.
    pub growth: f64,
}

impl MoreSteps {
    /// `None` for a metric that does not grow with the steps.
    pub fn describe(&self, losses: &Losses, style: Style) -> Option<String> {
        if losses.is_ratio || losses.metric.over_contexts != Combine::Sum {
            return None;
        }
        let mut text = format!(
            "Larger runs seem to take more steps: in the largest, a process calls {} {} times as often as in the smallest.",
            self.function.short_name,
            style.fixed(self.growth, 2)
        );
        if losses.has_ideal() {
            let efficiency = losses.efficiency(losses.scaling.extremes().1) * self.growth;
            text += &format!(
                " Per call, the efficiency is {}.",
                style.percent(efficiency)
            );
        }
        Some(text)
    }
}
