//! Answers for a report's values, reading only the rows of the metric that is asked for.

use std::sync::{Arc, Weak};

use super::computed::Computed;
use super::contexts::RowOrder;
use super::launches::Launches;
use super::rows::Rows;
use super::sums::Sums;
use super::tasks::Tasks;
use super::value_type::Meaning;
use crate::cache::Cache;
use crate::error::Result;
use crate::model::{Combine, ContextId, Measure, MetricId, RankId, Scope, Tree, Values};
use crate::parallel;
use crate::progress::Progress;

pub enum Source {
    /// The same value everywhere: zero, or unknown.
    Constant(f64),
    Sum(Sums),
    /// The shortest or longest visit, say: it covers the callees already, and is never added up.
    Extreme(Sums, Combine),
    Pair(Box<[Sums; 2]>, fn(f64, f64) -> f64),
    Launches(Box<Launches>),
    Computed(Box<dyn Computed>),
}

impl Source {
    pub fn new(
        tree: &Arc<Tree>,
        tasks: &Arc<Tasks>,
        rows: Rows,
        order: &Arc<RowOrder>,
        meaning: Meaning,
        cache: &Weak<Cache>,
    ) -> Self {
        let rows = Arc::new(rows);
        let sums = |field| {
            Sums::new(
                tree.clone(),
                tasks.clone(),
                rows.clone(),
                order.clone(),
                field,
                cache,
            )
        };
        match meaning {
            Meaning::Sum(field) => Self::Sum(sums(field)),
            Meaning::Extreme(field, how) => Self::Extreme(sums(field), how),
            Meaning::Pair(fields, join) => Self::Pair(Box::new(fields.map(sums)), join),
        }
    }
}

pub struct CubeValues {
    pub tree: Arc<Tree>,
    pub locations: usize,
    /// By metric.
    pub sources: Vec<Source>,
    pub visits: Option<MetricId>,
}

impl CubeValues {
    fn visits(&self) -> Option<&Sums> {
        if let Source::Sum(visits) = &self.sources[self.visits?.index()] {
            Some(visits)
        } else {
            None
        }
    }

    /// Whether the rows that are absent show, without a look at each location, that none visited the context.
    fn is_unvisited(&self, extremes: &Sums, context: ContextId) -> bool {
        let has_none = |visits: &Sums| {
            visits.order.scope == Scope::Exclusive && visits.slot(context).is_none()
        };
        self.visits()
            .map_or_else(|| extremes.slot(context).is_none(), has_none)
    }

    /// A context's extreme on each location; unknown where it was never visited, which the file stores as 0.
    fn visited(
        &self,
        extremes: &Sums,
        context: ContextId,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let mut row = vec![0.0; self.locations];
        if let Some(slot) = extremes.slot(context) {
            row.copy_from_slice(extremes.rows.reader().read(slot, extremes.field)?);
        }
        let visits = match self.visits() {
            Some(visits) => visits.series(Scope::Exclusive, &[context], progress)?,
            None => row.clone(),
        };
        row.iter_mut()
            .zip(visits)
            .filter(|(_, visits)| *visits == 0.0)
            .for_each(|(value, _)| *value = f64::NAN);
        Ok(row)
    }
}

impl Values for CubeValues {
    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        match &self.sources[measure.metric.index()] {
            Source::Constant(value) => Ok(vec![*value; self.tree.count()]),
            Source::Sum(sums) => sums.column(measure.scope, ranks, progress),
            Source::Computed(computed) => computed.column(self, measure.scope, ranks, progress),
            Source::Launches(launches) => {
                let (counts, measure) = launches.source(measure.scope, progress)?;
                counts.column(measure, ranks, progress)
            }
            Source::Extreme(extremes, how) => {
                progress.begin("Reading values", self.tree.count() as u64);
                let of_context = |context: usize| {
                    progress.advance(1)?;
                    if self.is_unvisited(extremes, ContextId::new(context)) {
                        return Ok(f64::NAN);
                    }
                    let row = self.visited(extremes, ContextId::new(context), progress)?;
                    Ok(match ranks {
                        Some(ranks) => how.fold(ranks.iter().map(|rank| row[rank.index()])),
                        None => how.fold(row.into_iter()),
                    })
                };
                parallel::try_map(0..self.tree.count(), of_context)
            }
            Source::Pair(fields, join) => {
                let mut column = joined(fields, *join, |sums| {
                    sums.column(measure.scope, ranks, progress)
                })?;
                column[0] = f64::NAN;
                Ok(column)
            }
        }
    }

    fn cells(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Option<Vec<f64>>> {
        match &self.sources[measure.metric.index()] {
            Source::Sum(sums) => sums.cells(measure.scope, contexts, ranks, progress),
            Source::Extreme(..) | Source::Pair(..) if contexts == [ContextId::ROOT] => {
                Ok(Some(vec![f64::NAN]))
            }
            _ => Ok(None),
        }
    }

    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        match &self.sources[measure.metric.index()] {
            Source::Constant(value) => Ok(vec![*value; self.locations]),
            Source::Sum(sums) => sums.series(measure.scope, contexts, progress),
            Source::Computed(computed) => computed.series(self, measure.scope, contexts, progress),
            Source::Launches(launches) => {
                let (counts, measure) = launches.source(measure.scope, progress)?;
                counts.series(measure, contexts, progress)
            }
            Source::Extreme(extremes, how) => {
                let mut series = vec![f64::NAN; self.locations];
                for &context in contexts
                    .iter()
                    .filter(|&&context| !self.is_unvisited(extremes, context))
                {
                    progress.check()?;
                    let row = self.visited(extremes, context, progress)?;
                    series.iter_mut().zip(row).for_each(|(so_far, value)| {
                        *so_far = how.fold([*so_far, value].into_iter())
                    });
                }
                Ok(series)
            }
            Source::Pair(..) if contexts == [ContextId::ROOT] => Ok(vec![f64::NAN; self.locations]),
            Source::Pair(fields, join) => joined(fields, *join, |sums| {
                sums.series(measure.scope, contexts, progress)
            }),
        }
    }

    fn prefers_batches(&self, measure: Measure) -> bool {
        let source = &self.sources[measure.metric.index()];
        measure.scope == Scope::Exclusive
            && matches!(source, Source::Sum(sums) if sums.rows.takes_calls())
    }

    fn series_of_each(
        &self,
        measure: Measure,
        groups: &[Vec<ContextId>],
        progress: &Progress,
    ) -> Result<Option<Vec<Vec<f64>>>> {
        match (&self.sources[measure.metric.index()], measure.scope) {
            (Source::Sum(sums), Scope::Exclusive) => {
                sums.exclusive_series_of_each(groups, progress).map(Some)
            }
            _ => Ok(None),
        }
    }
}

fn joined(
    fields: &[Sums; 2],
    join: fn(f64, f64) -> f64,
    read: impl Fn(&Sums) -> Result<Vec<f64>>,
) -> Result<Vec<f64>> {
    Ok(read(&fields[0])?
        .into_iter()
        .zip(read(&fields[1])?)
        .map(|(first, second)| join(first, second))
        .collect())
}
