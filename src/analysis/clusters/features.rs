//! The numbers by which ranks are told apart.

use indexmap::IndexMap;

use crate::analysis::overview::{BusyCosts, RankTimes};
use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{ContextId, MetricId, RankId, Scope};
use crate::progress::Progress;

/// Each takes a pass over the ranks. What differs in the others shows in their sum.
const MOST_FUNCTIONS: usize = 16;

/// A part of a rank's cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    Total,
    /// The exclusive cost of the function of this frame, in all its contexts.
    Function(ContextId),
    OtherFunctions,
    OutsideMpi,
    InMpi,
    InThreadRuntime,
}

pub struct Features {
    /// Those whose total is known. Ascending.
    pub ranks: Vec<RankId>,
    /// How many others count.
    pub unknown: usize,
    /// The first is the total.
    pub aspects: Vec<Aspect>,
    /// For each aspect and each of `ranks`.
    pub values: Vec<Vec<f64>>,
}

/// Each function's frames, the function with the highest exclusive cost on the run's chosen ranks first.
pub fn costliest_functions(run: &Run, costs: &BusyCosts<'_>) -> Result<Vec<Vec<ContextId>>> {
    let tree = &run.experiment.tree;
    let is_frame = |context: &ContextId| tree.kind(*context).is_frame();
    let frames: Vec<ContextId> = tree.ids().filter(is_frame).collect();
    let values = costs.busy(run, Scope::Exclusive, &frames)?;
    let mut functions: IndexMap<&str, (f64, Vec<ContextId>)> = IndexMap::new();
    for (&frame, value) in frames.iter().zip(values) {
        let (sum, contexts) = functions.entry(&tree.function(frame).name).or_default();
        *sum += value.abs();
        contexts.push(frame);
    }
    functions.retain(|_, (sum, _)| *sum > 0.0);
    functions.sort_by(|_, a, _, b| b.0.total_cmp(&a.0));
    Ok(functions.into_values().map(|(_, frames)| frames).collect())
}

impl Features {
    pub fn read(
        run: &Run,
        metric: MetricId,
        times: Option<&RankTimes>,
        progress: &Progress,
    ) -> Result<Self> {
        let costs = BusyCosts::new(run, metric, progress);
        let total = costs.series(run, Scope::Inclusive, &[ContextId::ROOT])?;
        let mut ranks = run.counted_ranks(metric, progress)?;
        let counted = ranks.len();
        ranks.retain(|rank| total[rank.index()].is_finite());
        let mut features = Self {
            unknown: counted - ranks.len(),
            aspects: vec![Aspect::Total],
            values: vec![ranks.iter().map(|rank| total[rank.index()]).collect()],
            ranks,
        };
        if features.ranks.len() < 2 {
            return Ok(features);
        }

        let mut rest = total.clone();
        let mut functions = costliest_functions(run, &costs)?;
        functions.truncate(MOST_FUNCTIONS);
        for (frames, series) in functions.iter().zip(costs.series_of_each(run, &functions)?) {
            if features.add(Aspect::Function(frames[0]), |rank| series[rank]) {
                rest.iter_mut()
                    .zip(series)
                    .for_each(|(rest, own)| *rest -= own);
            }
        }
        features.add(Aspect::OtherFunctions, |rank| rest[rank]);
        if let Some(times) = times {
            let work = &times.outside_mpi;
            let in_mpi = |rank: usize| total[rank] - work[rank] - times.paused[rank];
            if features.add(Aspect::InMpi, in_mpi) {
                features.add(Aspect::OutsideMpi, |rank| work[rank]);
            }
            features.add(Aspect::InThreadRuntime, |rank| {
                work[rank] - times.useful[rank]
            });
        }
        Ok(features)
    }

    /// False for one that is left out, since it is unknown on some rank or zero on all.
    fn add(&mut self, aspect: Aspect, of_rank: impl Fn(usize) -> f64) -> bool {
        let values: Vec<f64> = self
            .ranks
            .iter()
            .map(|rank| of_rank(rank.index()))
            .collect();
        let is_known = values.iter().all(|value| value.is_finite());
        if !is_known || values.iter().all(|&value| value == 0.0) {
            return false;
        }
        self.aspects.push(aspect);
        self.values.push(values);
        true
    }
}
