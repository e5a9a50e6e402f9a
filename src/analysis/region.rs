//! A region of interest: only the cost of one function and of all that it calls.
//!
//! The tree stays as it is. With `step` as the region:
//!
//! ```text
//! main  10 (1 its own)        main  6 (0 its own)
//!   setup  3             →      setup  0
//!   step   6                    step   6
//! ```

use std::sync::Arc;

use crate::error::Result;
use crate::model::{
    ContextId, Experiment, Measure, MetricId, RankId, Scope, StoredStatistics, Values, read_cells,
};
use crate::progress::Progress;

/// `tops` are the function's outermost contexts, ascending.
pub fn restrict(experiment: &Experiment, tops: Arc<[ContextId]>) -> Experiment {
    let mut source = experiment.clone();
    let repetitions = std::mem::take(&mut source.origin.repetitions);
    let restrict = |values| -> Arc<dyn Values> {
        Arc::new(RegionValues {
            source: Experiment {
                values,
                ..source.clone()
            },
            tops: tops.clone(),
        })
    };
    let mut restricted = source.clone();
    restricted.origin.repetitions = repetitions.wrapped(restrict);
    restricted.values = restrict(restricted.values);
    restricted
}

struct RegionValues {
    source: Experiment,
    tops: Arc<[ContextId]>,
}

impl RegionValues {
    fn is_inside(&self, context: ContextId) -> bool {
        let before = self.tops.partition_point(|&top| top <= context);
        before > 0
            && self
                .source
                .tree
                .subtree(self.tops[before - 1])
                .contains(&context.index())
    }

    /// The contexts of the whole run whose values make up that of `context`.
    fn terms<'a>(&'a self, scope: Scope, context: &'a ContextId) -> &'a [ContextId] {
        if self.is_inside(*context) {
            return std::slice::from_ref(context);
        }
        if scope == Scope::Exclusive {
            return &[];
        }
        let below = self.source.tree.subtree(*context);
        let first = self.tops.partition_point(|top| top.index() < below.start);
        let end = self.tops.partition_point(|top| top.index() < below.end);
        &self.tops[first..end]
    }

    fn all_terms(&self, scope: Scope, contexts: &[ContextId]) -> Vec<ContextId> {
        contexts
            .iter()
            .flat_map(|context| self.terms(scope, context))
            .copied()
            .collect()
    }

    /// Turns a column of the whole run into that of the region.
    fn restrict_column(&self, measure: Measure, column: &mut [f64]) {
        let tree = &self.source.tree;
        let combine = self.source.metric(measure.metric).over_contexts;
        let mut next = 0;
        for &top in self.tops.iter() {
            let inside = tree.subtree(top);
            column[next..inside.start].fill(combine.fold(std::iter::empty()));
            next = inside.end;
        }
        column[next..].fill(combine.fold(std::iter::empty()));
        if measure.scope == Scope::Exclusive {
            return;
        }
        // Children follow their parents, so one backward pass suffices.
        for context in tree.ids().rev() {
            if let Some(parent) = tree.parent(context)
                && !self.is_inside(parent)
            {
                let both = [column[parent.index()], column[context.index()]];
                column[parent.index()] = combine.fold(both.into_iter());
            }
        }
    }
}

impl Values for RegionValues {
    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let mut column = self.source.values.column(measure, ranks, progress)?;
        self.restrict_column(measure, &mut column);
        Ok(column)
    }

    fn cells(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Option<Vec<f64>>> {
        let terms = self.all_terms(measure.scope, contexts);
        let mut values = Vec::new().into_iter();
        if !terms.is_empty() {
            values =
                read_cells(&*self.source.values, measure, &terms, ranks, progress)?.into_iter();
        }
        let combine = self.source.metric(measure.metric).over_contexts;
        let cell = |context| {
            combine.fold(
                values
                    .by_ref()
                    .take(self.terms(measure.scope, context).len()),
            )
        };
        Ok(Some(contexts.iter().map(cell).collect()))
    }

    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let terms = self.all_terms(measure.scope, contexts);
        if terms.is_empty() {
            let combine = self.source.metric(measure.metric).over_contexts;
            return Ok(vec![
                combine.fold(std::iter::empty());
                self.source.ranks.len()
            ]);
        }
        self.source.values.series(measure, &terms, progress)
    }

    fn is_rank_major(&self) -> bool {
        self.source.values.is_rank_major()
    }

    fn rank_column(&self, measure: Measure, rank: RankId, column: &mut [f64]) -> Result<()> {
        self.source.values.rank_column(measure, rank, column)?;
        self.restrict_column(measure, column);
        Ok(())
    }

    fn heap_bytes(&self) -> usize {
        self.source.clone_bytes() + size_of_val(&*self.tops)
    }

    fn stored_statistics(&self, measure: Measure, context: ContextId) -> Option<StoredStatistics> {
        match self.terms(measure.scope, &context) {
            &[only] => self.source.values.stored_statistics(measure, only),
            _ => None,
        }
    }

    fn has_summed_extremes(&self, measure: Measure, context: ContextId) -> bool {
        match self.terms(measure.scope, &context) {
            [] => false,
            &[only] => self.source.values.has_summed_extremes(measure, only),
            _ => true,
        }
    }

    fn iterations(&self, metric: MetricId, context: ContextId) -> Option<Vec<f64>> {
        match self.terms(Scope::Inclusive, &context) {
            &[only] => self.source.values.iterations(metric, only),
            _ => None,
        }
    }
}
