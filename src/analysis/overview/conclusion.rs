//! What the findings share: the row that one is about, and the reasons for which one is left out.

use serde::{Deserialize, Serialize};

use crate::analysis::run::Run;
use crate::analysis::table::RowKey;
use crate::model::{Category, ContextId, StandIn, base_name};

/// The row that a finding is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub key: RowKey,
    /// As stored.
    pub name: String,
    pub short_name: String,
    pub category: Category,
    /// It is the frame that a profiler puts on top, so its own cost is that of all code which was not recorded.
    pub is_outside_calls: bool,
    /// `burn.c:57`, where that is known.
    pub source: Option<String>,
}

impl Place {
    pub fn of(run: &Run, context: ContextId) -> Self {
        let tree = &run.experiment.tree;
        let function = tree.function(context);
        let source = if tree.symbols().is_source(function.file) && function.line > 0 {
            let file = base_name(tree.symbols().file(function.file));
            Some(format!("{file}:{}", function.line))
        } else {
            None
        };
        Self {
            key: RowKey::of_context(run, context),
            name: tree.name(context).into_owned(),
            short_name: run.names.context_in_list(tree, context),
            category: function.category,
            is_outside_calls: function.stand_in == Some(StandIn::Program),
            source,
        }
    }
}

/// A conclusion that holds only under some premises.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Conclusion<T> {
    Made(T),
    /// There is nothing to say, as about the efficiency of a run without MPI.
    NotApplicable,
    LeftOut(Obstacle),
}

impl<T> Conclusion<T> {
    pub fn made(&self) -> Option<&T> {
        match self {
            Self::Made(found) => Some(found),
            Self::NotApplicable | Self::LeftOut(_) => None,
        }
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        match self {
            Self::LeftOut(obstacle) => Some(*obstacle),
            Self::Made(_) | Self::NotApplicable => None,
        }
    }
}

/// The premise of a finding that does not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Obstacle {
    TimeBetweenCallsIsMissing,
    MpiIsNotMeasured,
    UnknownValues,
    NegativeValues,
    NoRankValues,
    SomeRanksAreMissing,
    MastersDoNotCommunicate,
    NoUsefulTime,
    UnevenPauses,
}

impl Obstacle {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::TimeBetweenCallsIsMissing => {
                "Left out: the time between MPI's calls was not measured."
            }
            Self::MpiIsNotMeasured => {
                "Left out: MPI was not measured, so its time cannot be told from computation."
            }
            Self::UnknownValues => "Left out: some of the values are unknown.",
            Self::NegativeValues => {
                "Left out: the values are no parts of a whole, since some are negative."
            }
            Self::NoRankValues => "Left out: the run has no times for each process.",
            Self::SomeRanksAreMissing => {
                "Left out: the times of some processes or threads are missing."
            }
            Self::MastersDoNotCommunicate => {
                "Left out: no chosen master thread spends time in MPI."
            }
            Self::NoUsefulTime => {
                "Left out: no time outside MPI was measured between its start and end."
            }
            Self::UnevenPauses => {
                "Left out: the measurement paused some processes much longer than others."
            }
        }
    }
}

/// Whether the costs are no parts of a whole, as in a difference of two runs. Rounding and the skew of counters
/// make small negative costs in any run.
pub(super) fn has_negative_parts(costs: &[f64]) -> bool {
    const NEGLIGIBLE: f64 = 0.02;
    let positive: f64 = costs.iter().filter(|&&cost| cost > 0.0).sum();
    let negative: f64 = costs.iter().filter(|&&cost| cost < 0.0).sum();
    -negative > NEGLIGIBLE * positive
}

/// The first of the items with the largest positive cost.
pub(super) fn costliest<T>(items: impl Iterator<Item = (T, f64)>) -> Option<(T, f64)> {
    items
        .filter(|item| item.1 > 0.0)
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
}
