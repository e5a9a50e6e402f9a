//! What the searches in a profile start from.

use indexmap::IndexMap;

use super::finding::{Evidence, Finding, Gain};
use crate::analysis::overview::{Activity, BusyCosts, Efficiency, Functions, RankTimes, Share};
use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{Content, ContextId, MetricId, RankId, Scope, StandIn, unit};
use crate::order::OrderBy;
use crate::progress::Progress;

/// An unfiltered run, and what the Overview has already worked out from its time.
pub struct Profile<'a> {
    pub run: &'a Run,
    pub time: MetricId,
    pub functions: &'a Functions,
    pub shares: &'a [Share],
    pub times: Option<&'a RankTimes>,
    /// Without it, work cannot be told from waiting.
    pub efficiency: Option<&'a Efficiency>,
    /// By context.
    pub activities: Vec<Activity>,
    pub progress: &'a Progress,
}

/// A function with the sum of some value over its contexts.
pub(super) struct FunctionSum {
    pub contexts: Vec<ContextId>,
    pub sum: f64,
    /// The context that has the most of it.
    pub largest: ContextId,
}

impl Profile<'_> {
    pub(super) fn seconds(&self, time: f64) -> f64 {
        time * unit::conversion(&self.run.experiment.metric(self.time).unit, "s")
            .unwrap_or(f64::NAN)
    }

    pub(super) fn finding(&self, evidence: Evidence) -> Finding {
        Finding::new(evidence, &self.run.experiment.metric(self.time).name)
    }

    /// In the unit of the time, as `saved` is. `None` where it is not known.
    pub(super) fn run_time(&self) -> Option<f64> {
        if let Some(efficiency) = self.efficiency {
            return Some(efficiency.run_time);
        }
        let times = self.times?;
        times
            .threads()
            .iter()
            .map(|thread| times.total[thread.index()])
            .reduce(f64::max)
    }

    /// `None` where so little is not worth a finding.
    pub(super) fn gain(&self, saved: f64) -> Option<Gain> {
        let run_time = self.run_time()?;
        let gain = Gain {
            run_time: self.seconds(run_time),
            saved: self.seconds(saved.min(run_time)),
            is_estimate: true,
        };
        if saved > 0.0 && gain.is_worthwhile() {
            Some(gain)
        } else {
            None
        }
    }

    /// The frames whose activity passes the test.
    pub(super) fn frames(&self, is_wanted: impl Fn(Activity) -> bool) -> Vec<ContextId> {
        let tree = &self.run.experiment.tree;
        tree.ids()
            .filter(|&context| {
                tree.kind(context).is_frame() && is_wanted(self.activities[context.index()])
            })
            .collect()
    }

    /// The frames of the program's work. One that a profiler puts on top of all threads is no function to fix, and
    /// its time may as well be spent waiting.
    pub(super) fn work_frames(&self) -> Vec<ContextId> {
        let tree = &self.run.experiment.tree;
        let mut frames = self.frames(Activity::is_work);
        frames.retain(|&frame| tree.function(frame).stand_in != Some(StandIn::Program));
        frames
    }

    /// Each frame's exclusive time, as a mean over these ranks, which are ascending.
    pub(super) fn mean_on(&self, ranks: &[RankId], frames: &[ContextId]) -> Result<Vec<f64>> {
        let part = Run {
            chosen: Some(ranks.to_vec()),
            ..self.run.clone()
        };
        let sums = BusyCosts::new(&part, self.time, self.progress).busy(
            &part,
            Scope::Exclusive,
            frames,
        )?;
        Ok(sums
            .into_iter()
            .map(|sum| sum / ranks.len() as f64)
            .collect())
    }

    /// The exclusive time on every rank of the functions with these stored names.
    pub(super) fn series_of(&self, names: &[&str]) -> Result<Vec<f64>> {
        let tree = &self.run.experiment.tree;
        let mut frames = self.frames(Activity::is_work);
        frames.retain(|&frame| names.contains(&&*tree.function(frame).name));
        BusyCosts::new(self.run, self.time, self.progress).series(
            self.run,
            Scope::Exclusive,
            &frames,
        )
    }

    /// `values` has one for each of the `frames`. The largest sum comes first.
    pub(super) fn by_function(&self, frames: &[ContextId], values: &[f64]) -> Vec<FunctionSum> {
        let tree = &self.run.experiment.tree;
        let mut functions: IndexMap<&str, (FunctionSum, f64)> = IndexMap::new();
        for (&frame, &value) in frames.iter().zip(values) {
            let empty = || {
                (
                    FunctionSum {
                        contexts: Vec::new(),
                        sum: 0.0,
                        largest: frame,
                    },
                    value,
                )
            };
            let (function, most) = functions
                .entry(&tree.function(frame).name)
                .or_insert_with(empty);
            function.contexts.push(frame);
            function.sum += value;
            if value > *most {
                *most = value;
                function.largest = frame;
            }
        }
        let mut sums: Vec<FunctionSum> = functions
            .into_values()
            .map(|(function, _)| function)
            .collect();
        sums.retain(|function| !function.sum.is_nan());
        sums.order_by(|a, b| b.sum.total_cmp(&a.sum));
        sums
    }

    pub(super) fn stored_metric(&self, name: &str) -> Option<MetricId> {
        let id = self.run.experiment.metric_named(name)?;
        matches!(self.run.experiment.metric(id).content, Content::Stored).then_some(id)
    }

    /// How often each function was called, in the words of Score-P or of TAU. A sampled run has no such count.
    pub(super) fn calls_metric(&self) -> Option<MetricId> {
        ["visits", "calls", "Calls"]
            .into_iter()
            .find_map(|name| self.stored_metric(name))
    }
}
