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
}

/// Memory that serves one rank and metric after the other. Each list has a value per context once it is needed.
#[derive(Default)]
pub struct Scratch {
    /// All zero between calls.
    own: Vec<f64>,
    column: Vec<f64>,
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
        &self,
        rank: Option<RankId>,
        scratch: &mut Scratch,
        progress: &Progress,
    ) -> Result<Vec<(ContextId, f64)>> {
        let values = &self.run.values;
        let count = self.run.tree.count();
        let cells = match rank {
            None => cells_of(&values.column(self.measure(), None, progress)?),
            Some(rank) => match values.sparse_rank_column(self.measure(), rank)? {
                Some(cells) => cells,
                None => {
                    scratch.column.resize(count, 0.0);
                    values.rank_column(self.measure(), rank, &mut scratch.column)?;
                    cells_of(&scratch.column)
                }
            },
        };
        if scratch.own.len() != count {
            scratch.own = vec![0.0; count];
        }
        Ok(self.without_children(cells, &mut scratch.own))
    }

    fn without_children(
        &self,
        mut cells: Vec<(ContextId, f64)>,
        own: &mut [f64],
    ) -> Vec<(ContextId, f64)> {
        let tree = &self.run.tree;
        for position in 0..cells.len() {
            let (context, value) = cells[position];
            own[context.index()] += value;
            if !self.is_exclusive
                && let Some(parent) = tree.parent(context)
            {
                // A parent can lack a value where its children's cancel out.
                if own[parent.index()] == 0.0 {
                    cells.push((parent, 0.0));
                }
                own[parent.index()] -= value;
            }
        }
        cells.retain_mut(|(context, value)| {
            *value = without_rounding(std::mem::take(&mut own[context.index()]), *value);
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

/// Those that are not zero.
fn cells_of(column: &[f64]) -> Vec<(ContextId, f64)> {
    const GROUP: usize = 16;
    let mut cells = Vec::new();
    for (group, values) in column.chunks(GROUP).enumerate() {
        // Most groups are all zero, which takes a few instructions to see.
        if values.iter().fold(0, |bits, value| bits | value.to_bits()) != 0 {
            let contexts = (group * GROUP..).map(ContextId::new);
            let all = contexts.zip(values.iter().copied());
            cells.extend(all.filter(|&(_, value)| value != 0.0));
        }
    }
    cells
}

fn without_rounding(own: f64, inclusive: f64) -> f64 {
    if own.abs() <= ROUNDING * inclusive.abs() {
        0.0
    } else {
        own
    }
}
