//! The cost of a context that none of its children holds. Unlike exclusive values, which a loop shares with its
//! function, these add up to the total over all contexts.

use crate::error::Result;
use crate::model::{ContextId, Experiment, Measure, MetricId, RankId};
use crate::progress::Progress;

/// A difference this small, against the inclusive value, is what rounding left.
const ROUNDING: f64 = 1e-12;

pub struct OwnCosts<'a> {
    run: &'a Experiment,
    metric: MetricId,
    /// In a tree of frames alone, the exclusive value is the own cost, and needs no subtraction.
    is_exclusive: bool,
    /// A value per context, and all zero between calls. It is made when it is first needed.
    scratch: Vec<f64>,
}

impl<'a> OwnCosts<'a> {
    pub fn new(run: &'a Experiment, metric: MetricId) -> Self {
        let mut below_root = run.tree.ids().skip(1);
        let is_exclusive = run.metric(metric).has_overlaps
            || below_root.all(|context| run.tree.kind(context).is_frame());
        Self {
            run,
            metric,
            is_exclusive,
            scratch: Vec::new(),
        }
    }

    fn measure(&self) -> Measure {
        if self.is_exclusive {
            Measure::exclusive(self.metric)
        } else {
            Measure::inclusive(self.metric)
        }
    }

    /// Whether `of_rank` for each rank is cheaper than `of_context` for each context.
    pub fn is_rank_major(&self) -> Result<bool> {
        let values = &self.run.values;
        Ok(values.is_rank_major()
            || values
                .sparse_rank_column(self.measure(), RankId::new(0))?
                .is_some())
    }

    /// Those that are not zero, of one rank or of the whole run. NaN where unknown.
    pub fn of_rank(
        &mut self,
        rank: Option<RankId>,
        progress: &Progress,
    ) -> Result<Vec<(ContextId, f64)>> {
        let values = &self.run.values;
        let column = match rank {
            None => values.column(self.measure(), None, progress)?,
            Some(rank) => {
                if let Some(cells) = values.sparse_rank_column(self.measure(), rank)? {
                    return Ok(self.without_children(cells));
                }
                let mut column = vec![0.0; self.run.tree.count()];
                values.rank_column(self.measure(), rank, &mut column)?;
                column
            }
        };
        let cells = self
            .run
            .tree
            .ids()
            .zip(column)
            .filter(|&(_, value)| value != 0.0);
        Ok(self.without_children(cells.collect()))
    }

    fn without_children(&mut self, mut cells: Vec<(ContextId, f64)>) -> Vec<(ContextId, f64)> {
        let tree = &self.run.tree;
        self.scratch.resize(tree.count(), 0.0);
        for position in 0..cells.len() {
            let (context, value) = cells[position];
            self.scratch[context.index()] += value;
            if !self.is_exclusive
                && let Some(parent) = tree.parent(context)
            {
                // A parent can lack a value where its children's cancel out.
                if self.scratch[parent.index()] == 0.0 {
                    cells.push((parent, 0.0));
                }
                self.scratch[parent.index()] -= value;
            }
        }
        cells.retain_mut(|(context, value)| {
            let own = std::mem::take(&mut self.scratch[context.index()]);
            *value = without_rounding(own, *value);
            *value != 0.0
        });
        cells
    }

    /// A value for each rank of the run.
    pub fn of_context(&self, context: ContextId, progress: &Progress) -> Result<Vec<f64>> {
        let mut series = self
            .run
            .values
            .series(self.measure(), &[context], progress)?;
        let children: Vec<ContextId> = self.run.tree.children(context).collect();
        if !self.is_exclusive && !children.is_empty() {
            let below = self
                .run
                .values
                .series(self.measure(), &children, progress)?;
            for (whole, below) in series.iter_mut().zip(below) {
                *whole = without_rounding(*whole - below, *whole);
            }
        }
        Ok(series)
    }
}

fn without_rounding(own: f64, inclusive: f64) -> f64 {
    if own.abs() <= ROUNDING * inclusive.abs() {
        0.0
    } else {
        own
    }
}
