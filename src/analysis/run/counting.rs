//! Which of a run's chosen ranks count in statistics and plots.

use std::sync::Arc;

use super::Run;
use super::values::series_of;
use crate::analysis::metrics::evaluate::evaluate;
use crate::analysis::view::{View, ViewRow};
use crate::error::Result;
use crate::model::{Content, ContextId, Experiment, Measure, MetricId, RankId, RankKind};
use crate::progress::Progress;

/// Which of the chosen ranks count in statistics and plots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Counting {
    /// Not threads that did no work in the whole run, nor GPU streams for a CPU metric.
    #[default]
    Working,
    /// The GPU streams that worked. They stand in for `Working` in a row that ran on them alone.
    Streams,
    All,
}

impl Run {
    /// The chosen ranks that count in the metric's statistics and plots.
    pub fn counted_ranks(&self, metric: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
        match self.counting {
            Counting::All => Ok(self.chosen_ranks()),
            Counting::Working => self.working_ranks(metric, progress),
            Counting::Streams => self.working_streams(metric, progress),
        }
    }

    /// The streams that do not count although they have values of the metric, as they do of Score-P's time.
    pub(super) fn uncounted_streams(&self, metric: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
        let is_left_out = self.counting == Counting::Working && !self.experiment.metric(metric).on_gpu;
        if is_left_out { self.working_streams(metric, progress) } else { Ok(Vec::new()) }
    }

    fn working_streams(&self, metric: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
        let (run, mut streams) = (&self.experiment, self.chosen_ranks());
        streams.retain(|&rank| run.ranks.coordinates(rank).kind == RankKind::Gpu);
        if !streams.is_empty() {
            let totals = evaluate(&run.metrics, Measure::inclusive(metric), run.ranks.len(), &mut |stored, _| {
                series_of(run, stored, &[ContextId::ROOT], progress)
            })?;
            streams.retain(|rank| totals[rank.index()].abs() > 0.0);
        }
        Ok(streams)
    }

    /// The streams, if the row has its cost on them and none on the ranks that count otherwise.
    pub fn streams_of_kernel(
        &self,
        view: &dyn View,
        row: ViewRow,
        measure: Measure,
        progress: &Progress,
    ) -> Result<Option<Vec<RankId>>> {
        let streams = self.uncounted_streams(measure.metric, progress)?;
        if streams.is_empty() {
            return Ok(None);
        }
        let series = self.series(view, row, measure, progress)?;
        let has_cost = |ranks: &[RankId]| ranks.iter().any(|rank| series[rank.index()].abs() > 0.0);
        Ok((has_cost(&streams) && !has_cost(&self.counted_ranks(measure.metric, progress)?)).then_some(streams))
    }

    /// The ranks that count for one row.
    pub fn ranks_of_row(
        &self,
        view: &dyn View,
        row: ViewRow,
        measure: Measure,
        progress: &Progress,
    ) -> Result<Vec<RankId>> {
        self.streams_of_kernel(view, row, measure, progress)?
            .map_or_else(|| self.counted_ranks(measure.metric, progress), Ok)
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
        let totals = |run: &Experiment, metric: MetricId| match run.metrics.get(metric.index()) {
            Some(found) if matches!(found.content, Content::Stored) => {
                series_of(run, Measure::inclusive(metric), &[ContextId::ROOT], progress)
            }
            _ => Ok(vec![0.0; run.ranks.len()]),
        };
        let (main, own) = (totals(whole, MetricId::MAIN)?, totals(&self.experiment, metric)?);
        let on_gpu = self.experiment.metric(metric).on_gpu;
        let mut working = self.chosen_ranks();
        working.retain(|&rank| {
            let is_counted_kind = on_gpu || self.experiment.ranks.coordinates(rank).kind == RankKind::Cpu;
            is_counted_kind && (main[rank.index()] != 0.0 || own[rank.index()].abs() > 0.0)
        });
        Ok(if working.is_empty() { self.chosen_ranks() } else { working })
    }
}
