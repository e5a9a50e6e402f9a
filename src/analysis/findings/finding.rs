//! A finding, and the list of its kinds.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::culprits::Culprits;
use crate::analysis::causes::{CauseKind, Remedy};
use crate::analysis::gpu::GpuProblem;
use crate::analysis::overview::{Activity, Place};
use crate::model::{Ticks, TraceRowId};
use crate::order::OrderBy;

/// What would save a smaller share of the run time is not worth a sentence.
pub const LEAST_GAIN: f64 = 0.03;

const MOST_SHOWN: usize = 5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub evidence: Evidence,
    /// `None` where the run does not tell.
    pub gain: Option<Gain>,
    /// The function that it is about.
    pub place: Option<Place>,
    /// The metric in which that function's row shows it.
    pub metric: String,
    pub culprits: Option<Culprits>,
    pub moment: Option<Moment>,
}

/// All times are seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Evidence {
    /// The function's own time differs between ranks.
    Imbalance {
        max: f64,
        mean: f64,
        /// The other ranks hardly run it.
        is_alone: bool,
        /// The short names of functions below it that are slow on the same ranks, and that the times include.
        callees: Vec<String>,
    },
    /// The function makes other ranks wait, directly or through those that wait for it.
    Delay {
        /// Summed over the threads that wait.
        waiting: f64,
        /// Of all waiting.
        share: f64,
    },
    /// The same from a trace, whose replay predicts what the remedy gains.
    Cause {
        kind: CauseKind,
        remedy: Remedy,
        /// The function's short name. A call of a library comes with its caller.
        title: String,
        waiting: f64,
        share: f64,
        /// All of several processes are among the culprits.
        is_everywhere: bool,
    },
    /// MPI's calls take time for which no late rank is to blame.
    Network,
    /// The processes' times outside MPI differ, and no one function explains it.
    UnevenWork { max: f64, mean: f64 },
    /// The culprits' mean time outside MPI, and that of the other processes, with a clear gap between them.
    Groups { slow: f64, fast: f64, others: usize },
    /// The same where the culprits are all processes of some nodes.
    SlowNodes {
        nodes: Vec<String>,
        slow: f64,
        fast: f64,
    },
    /// A master's mean time in functions that no worker runs, and the part of that in the function.
    SerialCode {
        seconds: f64,
        in_function: f64,
        /// Where the function is the system's, the short name of the one that leads there.
        caller: Option<String>,
    },
    /// A share of the time in a library, which even the busiest rank spends there.
    Overhead { activity: Activity, share: f64 },
    /// The same as a share of all ranks' time, where no rank's own is known.
    MeanOverhead { activity: Activity, share: f64 },
    /// Measuring the function takes about as long as running it.
    TinyFunction {
        calls: f64,
        per_call: f64,
        /// How many more such functions the gain counts.
        others: usize,
    },
    /// GPUs idle, wait for a straggler, or only communicate or copy.
    Gpu(GpuProblem),
}

impl Evidence {
    /// Its key in CSV and JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Imbalance { .. } => "imbalance",
            Self::Delay { .. } => "delay",
            Self::Cause { .. } => "cause",
            Self::Network => "network",
            Self::UnevenWork { .. } => "uneven_work",
            Self::Groups { .. } => "groups",
            Self::SlowNodes { .. } => "slow_node",
            Self::SerialCode { .. } => "serial_code",
            Self::Overhead { .. } | Self::MeanOverhead { .. } => "overhead",
            Self::TinyFunction { .. } => "tiny_function",
            Self::Gpu(problem) => problem.name(),
        }
    }

    /// Whether it only infers from sums why ranks wait, which a trace's replay knows.
    fn infers_waiting(&self) -> bool {
        matches!(
            self,
            Self::Imbalance { .. }
                | Self::UnevenWork { .. }
                | Self::Groups { .. }
                | Self::SerialCode { .. }
                | Self::Overhead {
                    activity: Activity::Mpi | Activity::OpenMp,
                    ..
                }
        )
    }
}

/// In seconds of the run, not summed over ranks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gain {
    pub run_time: f64,
    pub saved: f64,
    /// It comes from sums, and not from a replay of the run.
    pub is_estimate: bool,
}

impl Gain {
    pub fn is_worthwhile(self) -> bool {
        self.saved >= LEAST_GAIN * self.run_time
    }
}

/// Where a timeline shows it best.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub window: Range<Ticks>,
    /// The row whose call stack to show.
    pub row: Option<TraceRowId>,
}

impl Finding {
    pub fn new(evidence: Evidence, metric: &str) -> Self {
        Self {
            evidence,
            gain: None,
            place: None,
            metric: metric.to_owned(),
            culprits: None,
            moment: None,
        }
    }

    pub fn saved(&self) -> f64 {
        self.gain.map_or(0.0, |gain| gain.saved)
    }

    fn is_replayed(&self) -> bool {
        matches!(self.evidence, Evidence::Cause { .. } | Evidence::Network)
    }

    /// Whether it predicts from a replay what the other estimates from sums.
    fn supersedes(&self, other: &Self) -> bool {
        match (&self.evidence, &other.evidence) {
            (Evidence::Cause { .. }, Evidence::SerialCode { .. }) => {
                self.function() == other.function()
            }
            (
                _,
                Evidence::Overhead {
                    activity: Activity::Mpi,
                    ..
                },
            ) => {
                matches!(
                    self.evidence,
                    Evidence::Network
                        | Evidence::Cause {
                            kind: CauseKind::Mpi,
                            ..
                        }
                )
            }
            _ => false,
        }
    }

    pub fn function(&self) -> Option<&str> {
        self.place.as_ref().map(|place| &*place.name)
    }
}

/// What one search has found, or several.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    pub list: Vec<Finding>,
    /// It has followed the waits of a trace to their causes.
    pub explains_waiting: bool,
}

impl Findings {
    /// The few with the largest gain, the largest first.
    pub fn merge<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let parts: Vec<&Self> = parts.into_iter().collect();
        let explains_waiting = parts.iter().any(|part| part.explains_waiting);
        let mut list = Vec::new();
        for part in parts {
            let is_outdone = |finding: &Finding| {
                explains_waiting && !part.explains_waiting && finding.evidence.infers_waiting()
            };
            list.extend(
                part.list
                    .iter()
                    .filter(|finding| !is_outdone(finding))
                    .cloned(),
            );
        }
        let replayed: Vec<Finding> = list.iter().filter(|it| it.is_replayed()).cloned().collect();
        list.retain(|finding| !replayed.iter().any(|other| other.supersedes(finding)));
        list.order_by(|a, b| b.saved().total_cmp(&a.saved()));
        list.truncate(MOST_SHOWN);
        Self {
            list,
            explains_waiting,
        }
    }
}
