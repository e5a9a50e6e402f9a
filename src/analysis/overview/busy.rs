//! The time that threads really spent in a context.

use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{Content, ContextId, Measure, Metric, MetricId, Scope};
use crate::progress::Progress;

/// Reads a metric without the time of idle threads, which is charged to their master's context but is not spent in it.
pub struct BusyCosts<'a> {
    pub(super) metric: MetricId,
    pub(super) idle: Option<MetricId>,
    pub(super) progress: &'a Progress,
}

impl<'a> BusyCosts<'a> {
    pub fn new(run: &Run, metric: MetricId, progress: &'a Progress) -> Self {
        let idle = idle_part(run, metric);
        Self {
            metric,
            idle,
            progress,
        }
    }

    /// A value per rank: the sum over `contexts`.
    pub fn series(&self, run: &Run, scope: Scope, contexts: &[ContextId]) -> Result<Vec<f64>> {
        if contexts.is_empty() {
            return Ok(vec![0.0; run.experiment.ranks.len()]);
        }
        let read = |metric| {
            run.experiment
                .values
                .series(Measure { metric, scope }, contexts, self.progress)
        };
        let mut series = read(self.metric)?;
        if let Some(metric) = self.idle {
            for (value, idle) in series.iter_mut().zip(read(metric)?) {
                *value -= idle;
            }
        }
        Ok(series)
    }

    /// The exclusive `series` of each group, in one pass over a file whose calls are slow.
    pub fn series_of_each(&self, run: &Run, groups: &[Vec<ContextId>]) -> Result<Vec<Vec<f64>>> {
        let values = &run.experiment.values;
        let measure = Measure::exclusive(self.metric);
        if self.idle.is_none()
            && values.prefers_batches(measure)
            && let Some(all) = values.series_of_each(measure, groups, self.progress)?
        {
            return Ok(all);
        }
        groups
            .iter()
            .map(|group| self.series(run, Scope::Exclusive, group))
            .collect()
    }

    /// A value per context, over the chosen ranks.
    pub fn busy(&self, run: &Run, scope: Scope, contexts: &[ContextId]) -> Result<Vec<f64>> {
        let values = run.context_values(
            Measure {
                metric: self.metric,
                scope,
            },
            contexts,
            self.progress,
        )?;
        let Some(metric) = self.idle else {
            return Ok(values);
        };
        let idle = run.context_values(Measure { metric, scope }, contexts, self.progress)?;
        Ok(values
            .iter()
            .zip(idle)
            .map(|(value, idle)| value - idle)
            .collect())
    }
}

pub(super) fn stored_metric(run: &Run, is_wanted: impl Fn(&Metric) -> bool) -> Option<MetricId> {
    run.experiment.metric_ids().find(|&id| {
        let metric = run.experiment.metric(id);
        matches!(metric.content, Content::Stored) && is_wanted(metric)
    })
}

pub fn idle_part(run: &Run, whole: MetricId) -> Option<MetricId> {
    stored_metric(run, |part| part.is_idle && part.parent == Some(whole))
}
