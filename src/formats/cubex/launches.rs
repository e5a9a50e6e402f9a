//! Counts the launches of GPU kernels, which a report does not store.

use std::sync::Arc;

use super::sums::Sums;
use crate::cache::Memo;
use crate::error::Result;
use crate::model::{ContextId, CostColumn, CostList, Measure, MetricId, RankCosts, Scope, Tree};
use crate::progress::Progress;

/// The visits of the cells in which `marker`, a metric that only kernels have, is not zero.
pub struct Launches {
    tree: Arc<Tree>,
    visits: Sums,
    marker: Sums,
    counts: Memo<RankCosts>,
}

impl Launches {
    pub fn new(tree: Arc<Tree>, visits: Sums, marker: Sums) -> Self {
        let counts = Memo::new(&visits.cache);
        Self {
            tree,
            visits,
            marker,
            counts,
        }
    }

    /// The counts, and the measure under which to ask them for that scope.
    pub fn source(&self, scope: Scope, progress: &Progress) -> Result<(Arc<RankCosts>, Measure)> {
        Ok((
            self.counts.get(progress, || self.count(progress))?,
            Measure {
                metric: MetricId::MAIN,
                scope,
            },
        ))
    }

    fn count(&self, progress: &Progress) -> Result<RankCosts> {
        let mut by_rank = vec![CostList::new(); self.marker.rows.width()];
        let marks = self.marker.column(Scope::Exclusive, None, progress)?;
        let quiet = progress.quiet();
        for context in self
            .tree
            .ids()
            .filter(|context| marks[context.index()] != 0.0)
        {
            progress.check()?;
            let of =
                |sums: &Sums, context: ContextId| sums.series(Scope::Exclusive, &[context], &quiet);
            let cells = of(&self.marker, context)?
                .into_iter()
                .zip(of(&self.visits, context)?);
            for (list, (mark, visits)) in by_rank
                .iter_mut()
                .zip(cells)
                .filter(|(_, cell)| cell.0 != 0.0)
            {
                list.push((context, if mark.is_nan() { f64::NAN } else { visits }));
            }
        }
        Ok(RankCosts {
            tree: self.tree.clone(),
            columns: vec![CostColumn {
                by_rank,
                per_unit: 1.0,
            }],
        })
    }
}
