//! What the gate found.

use serde::{Deserialize, Serialize};

use super::limits::Limits;
use crate::analysis::compare::changes::Change;
use crate::analysis::compare::missing_work::MissingWork;
use crate::analysis::noise::{LEAST_REPETITIONS, Noise};
use crate::model::{Kind, Metric};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub limits: Limits,
    pub judgements: Vec<Judgement>,
}

/// One later run against the baseline, in one metric.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judgement {
    /// The position of the later run.
    pub run: usize,
    pub metric: Metric,
    pub basis: Basis,
    pub outcome: Outcome,
    /// These changed by more than the limits, but not beyond their noise.
    pub within_noise: Vec<Excess>,
}

/// What the judged numbers are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// Where the paths hold several configurations, the settings of this one.
    pub configuration: String,
    /// Of how many measurements at each path they are the medians.
    pub repetitions: [usize; 2],
    /// The runs' numbers of processes, where these differ and the costs are therefore per process.
    pub unequal_processes: Option<[usize; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Outcome {
    Passed,
    /// Nothing grew, but the metric is a ratio and these fell by more than the limits. That may be the bad direction.
    RatioFell(Vec<Excess>),
    /// These changed in the bad direction by more than the limits.
    Failed(Vec<Excess>),
    /// Nothing grew, but that says little: the later run has probably stopped early.
    WorkMissing(MissingWork),
    /// Only the baseline has measured the configuration.
    ConfigurationGone,
    /// Only the later run has.
    ConfigurationNew,
}

/// A cost that changed by more than the limits. In a list the total comes first, then the largest change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excess {
    pub stored_name: String,
    /// It differs between any two functions.
    pub short_name: String,
    pub kind: Kind,
    pub change: Change,
    /// `None` without repetitions.
    pub noise: Option<Noise>,
}

impl Basis {
    /// Otherwise the limits alone decide.
    pub fn shows_noise(&self) -> bool {
        self.repetitions
            .iter()
            .all(|&count| count >= LEAST_REPETITIONS)
    }
}

impl Judgement {
    /// Whether both paths have the configuration.
    pub fn is_judged(&self) -> bool {
        !matches!(
            self.outcome,
            Outcome::ConfigurationGone | Outcome::ConfigurationNew
        )
    }

    pub fn regressions(&self) -> &[Excess] {
        match &self.outcome {
            Outcome::Failed(worse) => worse,
            _ => &[],
        }
    }

    pub fn has_failed(&self) -> bool {
        !self.regressions().is_empty()
    }
}

impl Verdict {
    pub fn regressions(&self) -> impl Iterator<Item = (&Judgement, &Excess)> {
        self.judgements.iter().flat_map(|judgement| {
            judgement
                .regressions()
                .iter()
                .map(move |excess| (judgement, excess))
        })
    }

    pub fn has_failed(&self) -> bool {
        self.regressions().next().is_some()
    }

    /// Whether all that was judged has enough repetitions to tell a change from noise.
    pub fn is_noise_tested(&self) -> bool {
        let mut judged = self
            .judgements
            .iter()
            .filter(|judgement| judgement.is_judged());
        judged.all(|judgement| judgement.basis.shows_noise())
    }

    /// Where nothing failed, what keeps the gate from passing all the same.
    pub fn obstacle(&self) -> Option<&Judgement> {
        if self.has_failed() {
            return None;
        }
        let is_open = |outcome: &Outcome| {
            matches!(
                outcome,
                Outcome::WorkMissing(_) | Outcome::ConfigurationGone
            )
        };
        self.judgements
            .iter()
            .find(|judgement| is_open(&judgement.outcome))
    }
}
