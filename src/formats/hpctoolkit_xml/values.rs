//! Answers for the whole run from the XML's summaries, and for some ranks from the per-thread files.

use std::sync::Arc;

use super::metric_db::{Place, ThreadValues};
use super::metrics::Source;
use super::summary::Cells;
use crate::error::{Error, Result};
use crate::model::{Combine, ContextId, Measure, RankId, Scope, StoredStatistics, Tree, Values};
use crate::progress::Progress;

pub struct DatabaseValues {
    pub tree: Arc<Tree>,
    pub columns: Vec<Cells>,
    /// By metric, with how it combines over contexts.
    pub sources: Vec<(Source, Combine)>,
    pub threads: ThreadValues,
}

impl DatabaseValues {
    fn source(&self, measure: Measure) -> &Source {
        &self.sources[measure.metric.index()].0
    }

    fn place(&self, measure: Measure) -> Result<Place> {
        let places = self.source(measure).threads.ok_or_else(|| {
            Error::new("the database has no per-thread values of this metric")
                .advise("Run hpcprof-mpi with `--metric-db yes` to keep them.")
        })?;
        Ok(places[measure.scope as usize])
    }

    fn summary(&self, measure: Measure) -> Option<&Cells> {
        Some(&self.columns[self.source(measure).summary[measure.scope as usize].sum?])
    }
}

impl Values for DatabaseValues {
    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let source = self.source(measure);
        let count = self.tree.count();
        if let Some(ranks) = ranks {
            return self.threads.sum(self.place(measure)?, ranks, progress);
        }
        if source.sums_threads {
            let all: Vec<_> = (0..self.threads.threads.len()).map(RankId::new).collect();
            return self.threads.sum(self.place(measure)?, &all, progress);
        }
        let Some((own_cost, factor)) = source.own_cost else {
            return Ok(self
                .summary(measure)
                .map_or_else(|| vec![f64::NAN; count], |cells| cells.to_column(count)));
        };
        let mut column = self.columns[own_cost].to_column(count);
        column.iter_mut().for_each(|value| *value *= factor);
        match measure.scope {
            Scope::Inclusive => self.tree.accumulate(&mut column),
            Scope::Exclusive => self.tree.gather_exclusive(&mut column),
        }
        Ok(column)
    }

    fn cells(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        ranks: Option<&[RankId]>,
        _: &Progress,
    ) -> Result<Option<Vec<f64>>> {
        let source = self.source(measure);
        let is_stored = ranks.is_none() && source.own_cost.is_none() && !source.sums_threads;
        // For more contexts, a search for each takes longer than filling the whole column.
        if !is_stored || contexts.len() >= self.tree.count() / 16 {
            return Ok(None);
        }
        let cells = self.summary(measure);
        Ok(cells.map(|cells| contexts.iter().map(|&context| cells.get(context)).collect()))
    }

    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        self.threads.series(
            self.place(measure)?,
            contexts,
            self.sources[measure.metric.index()].1,
            progress,
        )
    }

    fn prefers_batches(&self, measure: Measure) -> bool {
        self.place(measure)
            .is_ok_and(|place| self.threads.has_slow_calls(place))
    }

    fn series_of_each(
        &self,
        measure: Measure,
        groups: &[Vec<ContextId>],
        progress: &Progress,
    ) -> Result<Option<Vec<Vec<f64>>>> {
        let (_, combine) = self.sources[measure.metric.index()];
        let all = self
            .threads
            .series_of_each(self.place(measure)?, groups, combine, progress)?;
        Ok(Some(all))
    }

    fn is_rank_major(&self) -> bool {
        true
    }

    fn rank_column(&self, measure: Measure, rank: RankId, column: &mut [f64]) -> Result<()> {
        self.threads.rank_column(self.place(measure)?, rank, column)
    }

    fn stored_statistics(&self, measure: Measure, context: ContextId) -> Option<StoredStatistics> {
        self.source(measure).summary[measure.scope as usize].statistics(&self.columns, context)
    }
}
