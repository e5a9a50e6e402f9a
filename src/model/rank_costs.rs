//! Values held in memory as each rank's own costs, such as those summed from a trace.

use std::ops::Range;
use std::sync::Arc;

use super::{ContextId, Kind, Measure, RankId, Scope, Tree, Values};
use crate::cache::size::{nested_bytes, vec_bytes};
use crate::cache::{Cached, Retention};
use crate::error::Result;
use crate::progress::Progress;

/// One rank's cost in each context where it has any, by ascending context.
pub type CostList = Vec<(ContextId, f64)>;

/// One metric. Its costs are whole ticks or counts, which add without rounding.
#[derive(Clone)]
pub struct CostColumn {
    pub by_rank: Vec<CostList>,
    /// How many of these make one of the metric's unit.
    pub per_unit: f64,
}

pub struct RankCosts {
    pub tree: Arc<Tree>,
    /// By metric.
    pub columns: Vec<CostColumn>,
}

/// Sorts costs, adds those of the same context and drops the zeros.
pub fn cost_list(costs: impl IntoIterator<Item = (ContextId, f64)>) -> CostList {
    merged(costs.into_iter().filter(|&(_, cost)| cost != 0.0).collect())
}

/// It is not generic, so that the sort is compiled once.
fn merged(mut list: CostList) -> CostList {
    list.sort_by_key(|&(context, _)| context);
    list.dedup_by(|later, kept| {
        let is_same = later.0 == kept.0;
        if is_same {
            kept.1 += later.1;
        }
        is_same
    });
    list.shrink_to_fit();
    list
}

impl RankCosts {
    /// Sums the costs of these ranks into `values`, which must be zero.
    fn fill(&self, measure: Measure, ranks: impl Iterator<Item = RankId>, values: &mut [f64]) {
        let column = &self.columns[measure.metric.index()];
        for &(context, cost) in ranks.flat_map(|rank| &column.by_rank[rank.index()]) {
            values[context.index()] += cost;
        }
        match measure.scope {
            Scope::Inclusive => self.tree.accumulate(values),
            Scope::Exclusive => self.tree.gather_exclusive(values),
        }
        for value in values {
            *value /= column.per_unit;
        }
    }

    /// The contexts whose own costs `Tree::gather_exclusive` adds up for this one.
    fn exclusive_parts(&self, context: ContextId, parts: &mut Vec<Range<usize>>) {
        let kind = self.tree.kind(context);
        let holds_frame = kind.is_caller() || kind == Kind::Root;
        let Range { start, end } = self.tree.subtree(context);
        parts.push(start..start + 1);
        let mut index = start + 1;
        while index < end {
            let below = self.tree.kind(ContextId::new(index));
            let is_part = if holds_frame {
                !below.is_frame()
            } else {
                matches!(below, Kind::Line | Kind::Address)
            };
            if is_part {
                parts.push(index..index + 1);
                index += 1;
            } else {
                index = self.tree.subtree(ContextId::new(index)).end;
            }
        }
    }
}

impl Values for RankCosts {
    fn heap_bytes(&self) -> usize {
        vec_bytes(&self.columns)
            + self
                .columns
                .iter()
                .map(|column| nested_bytes(&column.by_rank))
                .sum::<usize>()
    }

    fn column(&self, measure: Measure, ranks: Option<&[RankId]>, _: &Progress) -> Result<Vec<f64>> {
        let mut values = vec![0.0; self.tree.count()];
        let rank_count = self.columns[measure.metric.index()].by_rank.len();
        match ranks {
            Some(ranks) => self.fill(measure, ranks.iter().copied(), &mut values),
            None => self.fill(measure, (0..rank_count).map(RankId::new), &mut values),
        }
        Ok(values)
    }

    fn series(&self, measure: Measure, contexts: &[ContextId], _: &Progress) -> Result<Vec<f64>> {
        let mut parts = Vec::new();
        for &context in contexts {
            match measure.scope {
                Scope::Inclusive => parts.push(self.tree.subtree(context)),
                Scope::Exclusive => self.exclusive_parts(context, &mut parts),
            }
        }
        let column = &self.columns[measure.metric.index()];
        let of_rank = |costs: &CostList| {
            let within = parts.iter().flat_map(|part| {
                let first = costs.partition_point(|(context, _)| context.index() < part.start);
                costs[first..]
                    .iter()
                    .take_while(|(context, _)| context.index() < part.end)
            });
            within.fold(0.0, |sum, (_, cost)| sum + cost) / column.per_unit
        };
        Ok(column.by_rank.iter().map(of_rank).collect())
    }

    fn is_rank_major(&self) -> bool {
        true
    }

    fn rank_column(&self, measure: Measure, rank: RankId, column: &mut [f64]) -> Result<()> {
        column.fill(0.0);
        self.fill(measure, [rank].into_iter(), column);
        Ok(())
    }
}

impl Cached for RankCosts {
    fn bytes(&self) -> usize {
        self.heap_bytes()
    }

    fn retention(&self) -> Retention {
        Retention::WhileCurrent
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{MetricId, fixture};

    #[test]
    fn a_series_equals_the_column_for_every_kind_of_context() {
        let tree = fixture::experiment(
            "
            main
              loop:3
                line:4
                  solve
                    line:9
                loop:5
                  line:6
                macro:twice
                  line:7
              inlined:dot",
        )
        .tree;
        let by_rank = vec![cost_list(
            tree.ids()
                .map(|context| (context, f64::from(1 << context.0))),
        )];
        let costs = RankCosts {
            tree: tree.clone(),
            columns: vec![CostColumn {
                by_rank,
                per_unit: 2.0,
            }],
        };
        for scope in Scope::BOTH {
            let measure = Measure {
                metric: MetricId::MAIN,
                scope,
            };
            let progress = Progress::default();
            let each = tree
                .ids()
                .map(|context| costs.series(measure, &[context], &progress).unwrap()[0]);
            assert_eq!(
                each.collect::<Vec<_>>(),
                costs.column(measure, None, &progress).unwrap()
            );
        }
    }
}
