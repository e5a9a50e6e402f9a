//! The run time of a traced run after changes that have not been made yet.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::rows::Target;
use super::study::Study;
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::figure::number::Style;
use crate::model::communication::Caveat;

/// What every prediction takes for granted. It goes wherever one is shown.
pub const ASSUMPTIONS: &str = "A prediction replays the trace with the same messages in the same order, and with all other work \
    as long as it was. It cannot foresee contention for memory or the network, dynamic scheduling, or the cost of moving work.";

/// The changes multiply.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WhatIf {
    pub changes: Vec<(Code, Improvement)>,
    /// MPI's calls take no time, apart from waiting for other ranks.
    pub has_ideal_network: bool,
}

impl WhatIf {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && !self.has_ideal_network
    }

    /// With one more change, unless it has one of that kind for the code already.
    pub fn with(&self, code: Code, improvement: Improvement) -> Self {
        let is_same = |(other, how): &(Code, Improvement)| {
            *other == code && discriminant(how) == discriminant(&improvement)
        };
        let mut what_if = self.clone();
        if !self.changes.iter().any(is_same) {
            what_if.changes.push((code, improvement));
        }
        what_if
    }
}

/// A row of any view, with all that it calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Code {
    Named(Target),
    Row(ViewKind, RowKey),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Improvement {
    Balanced,
    Faster(Speedup),
}

impl fmt::Display for Improvement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Balanced => out.write_str("balanced"),
            Self::Faster(speedup) => write!(out, "{speedup} times as fast"),
        }
    }
}

/// How many times as fast. Below 1 it is slower.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Speedup(f64);

impl Speedup {
    pub const TWICE: Self = Self(2.0);
    pub const LEAST: f64 = 1e-6;

    pub fn new(times: f64) -> Option<Self> {
        if times.is_finite() && times >= Self::LEAST {
            Some(Self(times))
        } else {
            None
        }
    }

    pub fn times(self) -> f64 {
        self.0
    }
}

impl Eq for Speedup {}

impl Hash for Speedup {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.to_bits().hash(hasher);
    }
}

impl fmt::Display for Speedup {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl FromStr for Speedup {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let times = text.trim().parse().ok();
        times
            .and_then(Self::new)
            .ok_or("the factor must be a number from 0.000001 up, such as 2 or 1.5")
    }
}

/// Makes the run's later predictions quicker, where there is room for that. It does not pay for a single one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PreparePredictions {
    pub study: Study,
    /// Position among the study's runs.
    pub run: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PredictionOf {
    /// It names the rows. The prediction is for all ranks and the whole run.
    pub study: Study,
    /// Position among the study's runs.
    pub run: usize,
    pub what_if: WhatIf,
}

/// Times are in seconds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prediction {
    pub run_time: f64,
    pub predicted: f64,
    /// For each change, the short name of its row.
    pub names: Vec<String>,
    /// A sentence for each change that has nothing to act on.
    pub idle_changes: Vec<String>,
    pub caveats: Vec<Caveat>,
}

impl Prediction {
    pub fn gain(&self) -> f64 {
        self.run_time - self.predicted
    }

    /// `6.5 s instead of 9.0 s, which is 27.8 % less`
    pub fn outcome(&self, style: Style) -> String {
        let predicted = style.quantity(self.predicted, "s");
        let run_time = style.quantity(self.run_time, "s");
        if predicted == run_time {
            return format!("{run_time}, as it does now");
        }
        let share = style.percent(self.gain().abs() / self.run_time);
        let direction = if self.gain() > 0.0 { "less" } else { "more" };
        format!("{predicted} instead of {run_time}, which is {share} {direction}")
    }
}
