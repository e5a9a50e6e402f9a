//! What a table's column shows, and what its cells can hold.

use serde::{Deserialize, Serialize};

use crate::analysis::bound::Bound;
use crate::analysis::metrics::over_workers::OverWorkers;
use crate::analysis::statistics::{Spread, Statistic};
use crate::model::{ParameterValue, Scope, WORKERS};

/// It names its metric, so that it means the same after runs or formulas are added.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Column {
    pub metric: String,
    pub scope: Scope,
    pub quantity: Quantity,
}

impl Column {
    pub fn new(metric: &str, scope: Scope, quantity: Quantity) -> Self {
        Self {
            metric: metric.to_owned(),
            scope,
            quantity,
        }
    }
}

/// The numbers are positions of runs; run 0 is the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Quantity {
    Value(usize),
    /// The run's value minus the baseline's. A row that one of them lacks has no cost there.
    Change(usize),
    /// The run's value over the baseline's.
    Ratio(usize),
    /// The standard deviation over the repetitions that the run is the mean of.
    Scatter(usize),
    /// Half the width of the 95 % interval of the run's change, where it and the baseline have repetitions.
    Margin(usize),
    /// The scaling loss of the largest run against the smallest, as a fraction of the largest.
    Loss,
    Statistic(usize, Statistic),
    /// The rank with the largest value.
    Slowest(usize),
    Spread(usize),
}

impl Quantity {
    /// The one run that it describes.
    pub fn run(self) -> Option<usize> {
        match self {
            Self::Value(run)
            | Self::Scatter(run)
            | Self::Statistic(run, _)
            | Self::Slowest(run)
            | Self::Spread(run) => Some(run),
            Self::Change(_) | Self::Margin(_) | Self::Ratio(_) | Self::Loss => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    /// Finite, and possibly zero.
    Number(f64),
    /// Finite, but not exact.
    Bounded(f64, Bound),
    /// The file does not tell.
    Unknown,
    /// All that it is computed from is known, but it has no value, as after a division by zero.
    Undefined,
    /// The run lacks the row or the metric.
    Absent,
    /// A rank's label.
    Rank(String),
    Spread(Spread),
}

impl Cell {
    pub fn of(number: f64) -> Self {
        if number.is_finite() {
            Self::Number(number)
        } else {
            Self::Unknown
        }
    }

    /// `None` makes it exact.
    pub fn bounded(number: f64, bound: Option<Bound>) -> Self {
        match bound {
            Some(bound) if number.is_finite() => Self::Bounded(number, bound),
            _ => Self::of(number),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) | Self::Bounded(number, _) => Some(number),
            _ => None,
        }
    }

    /// The word in CSV and JSON for what the number, or its lack, does not tell.
    pub fn note(&self) -> Option<&'static str> {
        match self {
            Self::Bounded(_, bound) => Some(bound.name()),
            Self::Undefined => Some("undefined"),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ScalingKind {
    /// The same total problem: the cost summed over workers should stay equal.
    Strong,
    /// The same problem per worker: the cost per worker should stay equal.
    Weak,
    /// Along a parameter for which no ideal is known. The loss is the growth of the cost per worker.
    Sweep,
}

impl ScalingKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Strong => "strong",
            Self::Weak => "weak",
            Self::Sweep => "sweep",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Strong => "Strong",
            Self::Weak => "Weak",
            Self::Sweep => "Parameter",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scaling {
    pub kind: ScalingKind,
    /// For each run, whatever ranks are chosen.
    pub workers: Vec<usize>,
    /// For each run, how many workers its sums are over. Chosen ranks are a sample that stands for all workers.
    pub chosen_workers: Vec<usize>,
    /// A parameter and each run's value of it, where the runs are not laid out by their workers.
    pub axis: Option<(String, Vec<ParameterValue>)>,
}

impl Scaling {
    pub fn key(&self) -> &str {
        self.axis.as_ref().map_or(WORKERS, |(key, _)| key)
    }

    /// The run's value on the axis.
    pub fn place(&self, run: usize) -> ParameterValue {
        match &self.axis {
            Some((_, values)) => values[run].clone(),
            None => ParameterValue::Number(self.workers[run] as f64),
        }
    }

    /// Those of all runs, if they are numbers.
    pub fn places(&self) -> Option<Vec<f64>> {
        let runs = 0..self.workers.len();
        runs.map(|run| self.place(run).number()).collect()
    }

    /// What a run's value is divided by to be that of one worker.
    pub fn divisor(&self, over_workers: OverWorkers, run: usize) -> f64 {
        match over_workers {
            OverWorkers::Sum => self.chosen_workers[run] as f64,
            OverWorkers::Extreme | OverWorkers::Ratio => 1.0,
        }
    }

    /// What a cost per worker of the smallest run would be on so many workers, were nothing lost.
    pub fn ideal(&self, in_smallest: f64, workers: f64) -> f64 {
        match self.kind {
            ScalingKind::Strong => in_smallest * self.workers[self.extremes().0] as f64 / workers,
            ScalingKind::Weak | ScalingKind::Sweep => in_smallest,
        }
    }

    pub fn has_equal_workers(&self) -> bool {
        self.workers.iter().all(|&count| count == self.workers[0])
    }

    /// The runs at the two ends of the axis. Of equal ones, the first and the last.
    pub fn extremes(&self) -> (usize, usize) {
        let runs = || 0..self.workers.len();
        let place = |&run: &usize| self.place(run);
        (
            runs().min_by_key(place).unwrap_or(0),
            runs().max_by_key(place).unwrap_or(0),
        )
    }
}
