//! The values of a profile without callers, whose inclusive values do not follow from its tree.

use crate::error::Result;
use crate::model::{ContextId, CostColumn, Measure, RankCosts, RankId, Scope, Values};
use crate::progress::Progress;

pub struct FlatValues {
    pub costs: RankCosts,
    /// Of the first metrics of `costs`, as stored. They overlap, so the root has the sum of the exclusive values.
    pub inclusive: Vec<CostColumn>,
}

impl FlatValues {
    fn stored(&self, measure: Measure) -> Option<&CostColumn> {
        match measure.scope {
            Scope::Inclusive => self.inclusive.get(measure.metric.index()),
            Scope::Exclusive => None,
        }
    }
}

impl Values for FlatValues {
    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let mut column = self.costs.column(measure, ranks, progress)?;
        let Some(stored) = self.stored(measure) else {
            return Ok(column);
        };
        let lists: Vec<_> = match ranks {
            Some(ranks) => ranks.iter().map(|it| &stored.by_rank[it.index()]).collect(),
            None => stored.by_rank.iter().collect(),
        };
        column[1..].fill(0.0);
        for &(context, value) in lists.into_iter().flatten() {
            column[context.index()] += value;
        }
        column[1..]
            .iter_mut()
            .for_each(|value| *value /= stored.per_unit);
        Ok(column)
    }

    /// Of several functions, it is their own cost: their inclusive values cannot be added.
    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        match (self.stored(measure), contexts) {
            (Some(stored), &[context]) if context != ContextId::ROOT => {
                let of_rank = |list: &Vec<(ContextId, f64)>| {
                    let found = list.binary_search_by_key(&context, |&(known, _)| known);
                    found.map_or(0.0, |position| list[position].1 / stored.per_unit)
                };
                Ok(stored.by_rank.iter().map(of_rank).collect())
            }
            _ => self.costs.series(measure, contexts, progress),
        }
    }

    fn is_rank_major(&self) -> bool {
        true
    }
}
