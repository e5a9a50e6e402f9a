//! What a reader must know before trusting a comparison, and the way round it. The window and the command line show
//! the same values, the one with a button and the other with an option.

use serde::{Deserialize, Serialize};

use super::study::Study;
use crate::analysis::bound::Bound;
use crate::analysis::compare::changes::Change;
use crate::analysis::compare::missing_work::MissingWork;
use crate::figure::number::Style;

/// The advice on every later run against the baseline, the most pressing first.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AdviceOf {
    pub study: Study,
    pub metric: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Advice {
    /// The position of the later run that it is about. `None` where it is about all.
    pub run: Option<usize>,
    pub problem: Problem,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Problem {
    MissingMetric {
        /// The label of the run that lacks it.
        run: String,
        metric: String,
        /// That run's main metric.
        other: Option<String>,
        has_common_metric: bool,
    },
    /// In a scaling study.
    EqualWorkers,
    /// Two sentences that say how little, and why.
    LittlePaired(String),
    InexactTotals {
        bound: Bound,
        is_in_both: bool,
    },
    UnequalProcesses {
        counts: [usize; 2],
        per_process: Change,
        unit: String,
    },
    /// With equal numbers of processes.
    UnequalThreads([usize; 2]),
    /// The paths hold so many configurations, and one measurement of each path is shown.
    SeveralConfigurations(usize),
    MissingWork {
        run: String,
        missing: MissingWork,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    PairMetrics,
    CorrectWorkers,
    CompareByFunction,
    DivideByProcesses,
    StudyScaling,
}

impl Problem {
    /// Whether it keeps the rows from showing a change at all. The others bear on what the change means.
    pub fn is_obstacle(&self) -> bool {
        matches!(self, Self::MissingMetric { .. } | Self::LittlePaired(_))
    }

    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            Self::MissingMetric { other: Some(_), .. } => Some(Remedy::PairMetrics),
            Self::EqualWorkers => Some(Remedy::CorrectWorkers),
            Self::LittlePaired(_) => Some(Remedy::CompareByFunction),
            Self::UnequalProcesses { .. } => Some(Remedy::DivideByProcesses),
            Self::UnequalThreads(_) => Some(Remedy::StudyScaling),
            _ => None,
        }
    }

    /// Whole sentences.
    pub fn describe(&self, style: Style) -> String {
        match self {
            Self::MissingMetric {
                has_common_metric: false,
                ..
            } => "The runs have no metric in common.".to_owned(),
            Self::MissingMetric { run, metric, .. } => format!("{run} has no metric {metric}."),
            Self::EqualWorkers => {
                "All runs have the same number of workers, so their loss is merely a change."
                    .to_owned()
            }
            Self::LittlePaired(sentences) => sentences.clone(),
            Self::InexactTotals { bound, is_in_both } => describe_bounds(*bound, *is_in_both),
            Self::UnequalProcesses {
                counts: [before, after],
                per_process,
                unit,
            } => format!(
                "These are sums over {before} and {after} processes. Per process, the total {}.",
                describe_movement(*per_process, unit, style)
            ),
            Self::UnequalThreads([before, after]) => format!(
                "The runs have {before} and {after} working threads. A scaling study allows for that."
            ),
            Self::SeveralConfigurations(count) => {
                format!(
                    "These are single measurements, of the {count} configurations at the paths."
                )
            }
            Self::MissingWork { run, missing } => format!(
                "{} of the baseline's cost is in functions that {run} lacks, above all {}. Check that it ran to its end.",
                style.percent(missing.share),
                missing.largest.join(", ")
            ),
        }
    }
}

fn describe_bounds(bound: Bound, is_in_both: bool) -> String {
    let subject = if is_in_both {
        "Each total"
    } else {
        "One total"
    };
    let what = match bound {
        Bound::Upper => "is an upper bound, being a sum of maxima over ranks",
        Bound::Lower => "is a lower bound, being a sum of minima over ranks",
        Bound::Approximate => "is computed from sums of maxima or minima over ranks",
    };
    format!("{subject} {what}, so the change is not exact.")
}

/// `goes from 10.0 s to 12.0 s (+20.0%)`
fn describe_movement(change: Change, unit: &str, style: Style) -> String {
    let before = style.quantity(change.before(), unit);
    let after = style.quantity(change.after(), unit);
    match change.relative() {
        Some(0.0) => format!("stays at {before}"),
        Some(fraction) => {
            let percent = style.signed_percent(fraction);
            format!("goes from {before} to {after} ({percent})")
        }
        None => format!("goes from {before} to {after}"),
    }
}
