//! What changed between the baseline and a later run, and how well the two pair.

use serde::{Deserialize, Serialize};

use super::rows::Label;
use super::study::Study;
use crate::analysis::compare::changes::Change;
use crate::analysis::compare::gate::Limits;
use crate::analysis::noise::Noise;
use crate::analysis::overview::{Activity, Efficiency};
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::figure::number::Style;
use crate::model::{Metric, Scope};

pub const BY_FUNCTION: ViewKind = ViewKind::Flat(FlatLevel::Function);

/// The baseline and one later run of a study, in one metric.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunPair {
    pub study: Study,
    pub metric: String,
    /// The position of the later run.
    pub run: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MatchingOf(pub RunPair);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Matching {
    /// The share of the metric's cost in both runs that lies in paired rows. `None` where it is not common.
    pub matched: Option<f64>,
    /// The same for each of the two alone, in its own main metric where it lacks this one.
    pub shares: [Option<f64>; 2],
    /// The largest rows that one of the two lacks.
    pub unpaired: Vec<UnpairedRow>,
    /// Where little pairs, two sentences that say so and why.
    pub trouble: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnpairedRow {
    /// Of the top-down view.
    pub label: Label,
    pub caller: Option<String>,
    /// The run that has it.
    pub run: usize,
    /// Of that run's cost.
    pub share: f64,
}

/// The functions whose own cost changed most.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChangesOf {
    pub against: RunPair,
    pub most: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Changes {
    pub metric: Metric,
    /// The labels of the baseline and the later run.
    pub runs: [String; 2],
    pub is_per_process: bool,
    /// The total or a listed function is only a bound in some run.
    pub has_bounds: bool,
    pub total: Change,
    /// Exclusive, unless the metric has no exclusive values.
    pub scope: Scope,
    /// Rows of the flat view, the largest change first, but those beyond noise before all others. None is unchanged.
    pub functions: Vec<(Label, Change)>,
    /// So many of them explain the total change.
    pub explaining: usize,
    /// How many functions changed, listed or not.
    pub changed: usize,
    /// The sum of the sizes of all functions' changes.
    pub movement: f64,
    /// `None` unless both runs are means of repetitions.
    pub noise: Option<NoiseOfChanges>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NoiseOfChanges {
    pub repetitions: [usize; 2],
    pub total: Option<Noise>,
    /// For each listed function.
    pub functions: Vec<Option<Noise>>,
    /// How many functions changed beyond noise, listed or not.
    pub distinct: usize,
}

impl NoiseOfChanges {
    /// `Of 8 and 8 repetitions, 1 function changed beyond noise. …`
    pub fn describe(&self, style: Style) -> String {
        let [before, after] = self.repetitions;
        let basis = format!("Over {before} and {after} repetitions");
        if self.distinct == 0 {
            return format!(
                "{basis}, no function's change is distinguishable from noise. Each may lie anywhere in its interval."
            );
        }
        let functions = style.counted(self.distinct, "function");
        format!(
            "{basis}, {functions} changed beyond noise. Any other change is not distinguishable from noise."
        )
    }
}

impl Changes {
    /// Of the listed function at this position.
    pub fn noise_of(&self, function: usize) -> Option<Noise> {
        self.noise.as_ref()?.functions[function]
    }

    /// The share of all change, up and down, that the explaining functions have.
    pub fn explained_share(&self) -> f64 {
        let explaining = self.functions[..self.explaining].iter();
        explaining
            .map(|(_, change)| change.difference().abs())
            .sum::<f64>()
            / self.movement
    }

    /// The change in all but the first `listed` functions, where changes add up.
    pub fn rest(&self, listed: usize) -> Option<f64> {
        let listed_change: f64 = self
            .functions
            .iter()
            .take(listed)
            .map(|(_, change)| change.difference())
            .sum();
        let adds_up = self.metric.is_additive() && self.scope == Scope::Exclusive;
        if adds_up && self.changed > listed {
            Some(self.total.difference() - listed_change)
        } else {
            None
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ActivityChangesOf(pub RunPair);

#[derive(Serialize, Deserialize)]
pub struct ActivityChanges {
    /// They add up to the total change. There are none where all of both runs is computation, or where the
    /// shares of either are not known.
    pub activities: Vec<(Activity, Change)>,
    pub efficiencies: Option<[Efficiency; 2]>,
}

/// The totals of a few more metrics that both runs have, the changed ones first.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct OtherChangesOf(pub RunPair);

/// The regression gate. It holds every later run against the baseline, in each of the metrics.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VerdictOf {
    pub study: Study,
    pub metrics: Vec<String>,
    pub limits: Limits,
}

impl RunPair {
    pub fn last_run(study: &Study, metric: &str) -> Self {
        Self {
            study: study.clone(),
            metric: metric.to_owned(),
            run: study.runs.len().saturating_sub(1),
        }
    }
}

/// `a`, `b`, … and numbers after `z`.
pub fn run_letter(run: usize) -> String {
    ('a'..='z')
        .nth(run)
        .map_or_else(|| (run + 1).to_string(), String::from)
}

/// `A`, `B`, …
pub fn run_name(run: usize) -> String {
    run_letter(run).to_uppercase()
}
