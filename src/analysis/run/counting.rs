//! Which of a run's chosen ranks count in statistics and plots.

use std::sync::Arc;

use super::Run;
use super::values::series_of;
use crate::analysis::metrics::evaluate::evaluate;
use crate::analysis::statistics::Statistics;
use crate::error::Result;
use crate::model::{Content, ContextId, Experiment, Measure, MetricId, RankId, RankKind};
use crate::progress::Progress;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Counting {
    /// Not threads that did no work in the whole run, nor GPU streams for a CPU metric.
    #[default]
    Working,
    All,
}

/// The ranks that count for one metric. A *kernel* is a row that has its cost on `streams` alone, and counts those.
pub struct Counted {
    /// For any row but a kernel.
    pub ranks: Vec<RankId>,
    /// GPU streams that have values of a CPU metric, as they do of Score-P's time.
    pub streams: Vec<RankId>,
}

impl Counted {
    /// `series` has the row's value on every rank.
    pub fn is_kernel(&self, series: &[f64]) -> bool {
        let has_cost = |ranks: &[RankId]| ranks.iter().any(|rank| series[rank.index()].abs() > 0.0);
        has_cost(&self.streams) && !has_cost(&self.ranks)
    }

    pub fn of_row(&self, series: &[f64]) -> &[RankId] {
        if self.is_kernel(series) { &self.streams } else { &self.ranks }
    }

    /// The same choice, for rows that were read rank by rank and so have no series.
    pub(super) fn choose(over_ranks: Statistics, over_streams: Statistics) -> Statistics {
        if over_streams.has_cost() && !over_ranks.has_cost() { over_streams } else { over_ranks }
    }
}

impl Run {
    pub fn counted(&self, metric: MetricId, progress: &Progress) -> Result<Counted> {
        Ok(Counted { ranks: self.counted_ranks(metric, progress)?, streams: self.kernel_streams(metric, progress)? })
    }

    /// `Counted::ranks` alone.
    pub fn counted_ranks(&self, metric: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
        match self.counting {
            Counting::All => Ok(self.chosen_ranks()),
            Counting::Working => self.working_ranks(metric, progress),
        }
    }

    /// `Counted::streams` alone, which most runs can tell without reading anything.
    pub fn kernel_streams(&self, metric: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
        let run = &self.experiment;
        if self.counting == Counting::All || run.metric(metric).on_gpu || !run.ranks.has_streams() {
            return Ok(Vec::new());
        }
        let (mut streams, has_cost) = (self.chosen_ranks(), has_cost(run, metric, progress)?);
        streams.retain(|&rank| run.ranks.coordinates(rank).kind == RankKind::Gpu && has_cost[rank.index()]);
        Ok(streams)
    }

    /// The number of working CPU threads, where it is known.
    pub fn workers(&self, progress: &Progress) -> Result<Option<usize>> {
        let ranks = &self.experiment.ranks;
        if ranks.is_empty() || self.experiment.metrics.is_empty() {
            return Ok(self.experiment.origin.declared_workers.map(|count| count as usize));
        }
        let working = self.working_ranks(MetricId::MAIN, progress)?;
        Ok(Some(working.iter().filter(|&&rank| ranks.coordinates(rank).kind == RankKind::Cpu).count()))
    }

    fn working_ranks(&self, metric: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
        // A thread that rests during the chosen time range still worked in the run.
        let whole = if Arc::ptr_eq(&self.whole.ranks, &self.experiment.ranks) { &self.whole } else { &self.experiment };
        let main = match whole.metrics.first().map(|main| &main.content) {
            Some(Content::Stored) => {
                series_of(whole, Measure::inclusive(MetricId::MAIN), &[ContextId::ROOT], progress)?
            }
            _ => vec![0.0; whole.ranks.len()],
        };
        let (has_cost, on_gpu) = (has_cost(&self.experiment, metric, progress)?, self.experiment.metric(metric).on_gpu);
        let mut working = self.chosen_ranks();
        working.retain(|&rank| {
            let is_counted_kind = on_gpu || self.experiment.ranks.coordinates(rank).kind == RankKind::Cpu;
            is_counted_kind && (main[rank.index()] != 0.0 || has_cost[rank.index()])
        });
        Ok(if working.is_empty() { self.chosen_ranks() } else { working })
    }
}

/// For each rank, whether it has any of the metric, or of a formula's inputs.
fn has_cost(run: &Experiment, metric: MetricId, progress: &Progress) -> Result<Vec<bool>> {
    let mut has_cost = vec![false; run.ranks.len()];
    // Evaluating for no rows visits each stored input and computes nothing.
    evaluate(&run.metrics, Measure::inclusive(metric), 0, &mut |input, _| {
        let totals = series_of(run, input, &[ContextId::ROOT], progress)?;
        has_cost.iter_mut().zip(totals).for_each(|(has_cost, total)| *has_cost |= total.abs() > 0.0);
        Ok(Vec::new())
    })?;
    Ok(has_cost)
}
