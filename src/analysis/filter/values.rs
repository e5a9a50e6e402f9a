//! The values of a filtered tree, computed on demand from those of the original.

use std::sync::Arc;

use super::exclusive::{Term, Terms};
use super::reshape::ContextMap;

use crate::error::Result;
use crate::model::{
    Combine, ContextId, Experiment, Measure, MetricId, RankId, Scope, StoredStatistics, Values,
    read_cells,
};
use crate::progress::Progress;

pub struct Filtered {
    pub source: Experiment,
    pub map: Arc<ContextMap>,
    pub exclusive: Arc<Terms>,
}

impl Filtered {
    fn combine(&self, measure: Measure) -> Combine {
        self.source.metric(measure.metric).over_contexts
    }

    fn terms(&self, measure: Measure, context: ContextId) -> impl Iterator<Item = Term> {
        // Only sums can take over the cost of other rows.
        let moves_cost = measure.scope == Scope::Exclusive && self.combine(measure) == Combine::Sum;
        let moved = if moves_cost {
            self.exclusive.of(context)
        } else {
            &[]
        };
        let kept = if moves_cost {
            &[]
        } else {
            self.map.sources(context)
        };
        let kept = kept.iter().map(move |&context| Term {
            context,
            scope: measure.scope,
            subtracted: false,
        });
        // Without callers, a function's callees are rows of their own, and keep their cost.
        let has_overlaps = self.source.metric(measure.metric).has_overlaps;
        let moved = moved.iter().map(move |&term| Term {
            scope: if has_overlaps {
                Scope::Exclusive
            } else {
                term.scope
            },
            ..term
        });
        moved.chain(kept)
    }

    fn value(
        &self,
        measure: Measure,
        context: ContextId,
        mut value_of: impl FnMut(Term) -> f64,
    ) -> f64 {
        let mut subtracted = 0.0;
        let added = self.terms(measure, context).filter_map(|term| {
            let value = value_of(term);
            if term.subtracted {
                subtracted += value;
                return None;
            }
            Some(value)
        });
        difference(self.combine(measure).fold(added), subtracted)
    }

    fn column_from(
        &self,
        measure: Measure,
        read: impl Fn(Measure) -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        let inclusive = read(Measure::inclusive(measure.metric))?;
        let exclusive = if measure.scope == Scope::Exclusive {
            read(measure)?
        } else {
            Vec::new()
        };
        let columns = [inclusive, exclusive];
        let value = |index| {
            self.value(measure, ContextId::new(index), |term| {
                columns[term.scope as usize][term.context.index()]
            })
        };
        Ok((0..self.map.shown_count()).map(value).collect())
    }

    /// The original context that has the very same values.
    fn unchanged(&self, measure: Measure, context: ContextId) -> Option<Term> {
        let mut terms = self.terms(measure, context);
        let first = terms.next()?;
        if terms.next().is_some() {
            None
        } else {
            Some(first)
        }
    }
}

/// Files keep as few as six digits, so a difference can fall a little below zero.
fn difference(added: f64, subtracted: f64) -> f64 {
    let remainder = added - subtracted;
    if remainder < 0.0 && -remainder < subtracted * 1e-5 {
        0.0
    } else {
        remainder
    }
}

impl Values for Filtered {
    fn heap_bytes(&self) -> usize {
        self.source.clone_bytes() + self.map.heap_bytes() + self.exclusive.heap_bytes()
    }

    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        self.column_from(measure, |original| {
            self.source.values.column(original, ranks, progress)
        })
    }

    fn cells(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Option<Vec<f64>>> {
        let mut cells = Vec::new();
        for scope in Scope::BOTH {
            let terms = contexts
                .iter()
                .flat_map(|&context| self.terms(measure, context));
            let wanted: Vec<ContextId> = terms
                .filter(|term| term.scope == scope)
                .map(|term| term.context)
                .collect();
            let original = Measure { scope, ..measure };
            let read = if wanted.is_empty() {
                Vec::new()
            } else {
                read_cells(&*self.source.values, original, &wanted, ranks, progress)?
            };
            cells.push(read.into_iter());
        }
        let mut next = |term: Term| cells[term.scope as usize].next().unwrap_or(f64::NAN);
        Ok(Some(
            contexts
                .iter()
                .map(|&context| self.value(measure, context, &mut next))
                .collect(),
        ))
    }

    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let mut sums = [None, None];
        for (scope, subtracted) in [
            (Scope::Inclusive, false),
            (Scope::Exclusive, false),
            (Scope::Inclusive, true),
        ] {
            let terms = contexts
                .iter()
                .flat_map(|&context| self.terms(measure, context));
            let alike = terms.filter(|term| (term.scope, term.subtracted) == (scope, subtracted));
            let wanted: Vec<ContextId> = alike.map(|term| term.context).collect();
            if !wanted.is_empty() {
                let series =
                    self.source
                        .values
                        .series(Measure { scope, ..measure }, &wanted, progress)?;
                let sum: &mut Vec<f64> =
                    sums[usize::from(subtracted)].get_or_insert_with(|| vec![0.0; series.len()]);
                sum.iter_mut()
                    .zip(series)
                    .for_each(|(sum, value)| *sum += value);
            }
        }
        let [added, subtracted] =
            sums.map(|sum| sum.unwrap_or_else(|| vec![0.0; self.source.ranks.len()]));
        Ok(added
            .into_iter()
            .zip(subtracted)
            .map(|(added, subtracted)| difference(added, subtracted))
            .collect())
    }

    fn is_rank_major(&self) -> bool {
        self.source.values.is_rank_major()
    }

    fn rank_column(&self, measure: Measure, rank: RankId, column: &mut [f64]) -> Result<()> {
        let filtered = self.column_from(measure, |original| {
            let mut column = vec![0.0; self.source.tree.count()];
            self.source
                .values
                .rank_column(original, rank, &mut column)?;
            Ok(column)
        })?;
        column.copy_from_slice(&filtered);
        Ok(())
    }

    fn stored_statistics(&self, measure: Measure, context: ContextId) -> Option<StoredStatistics> {
        let term = self.unchanged(measure, context)?;
        self.source.values.stored_statistics(
            Measure {
                scope: term.scope,
                ..measure
            },
            term.context,
        )
    }

    fn has_summed_extremes(&self, measure: Measure, context: ContextId) -> bool {
        let is_summed = |term: Term| {
            self.source.values.has_summed_extremes(
                Measure {
                    scope: term.scope,
                    ..measure
                },
                term.context,
            )
        };
        self.terms(measure, context).count() > 1 || self.terms(measure, context).any(is_summed)
    }

    fn iterations(&self, metric: MetricId, context: ContextId) -> Option<Vec<f64>> {
        self.source.values.iterations(
            metric,
            self.unchanged(Measure::inclusive(metric), context)?.context,
        )
    }
}
