//! The cost of a context that none of its children holds. Unlike exclusive values, which a loop shares with its
//! function, these add up to the total over all contexts.

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::error::Result;
use crate::model::{
    ContextId, Experiment, MEASURES_AT_ONCE, Measure, MetricId, RankId, SparseRow, Tree,
};
use crate::progress::Progress;

/// A difference this small, against the inclusive value, is what rounding left.
const ROUNDING: f64 = 1e-12;

pub struct OwnCosts<'a> {
    run: &'a Experiment,
    metric: MetricId,
    /// In a tree of frames alone, the exclusive value is the own cost, and needs no subtraction.
    is_exclusive: bool,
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
                .sparse_rank_rows(&[self.measure()], RankId::new(0))?
                .is_some())
    }

    /// Those that are not zero, of one rank or of the whole run. NaN where unknown. `column` is scratch memory.
    pub fn of_rank(
        &self,
        rank: Option<RankId>,
        column: &mut Vec<f64>,
        progress: &Progress,
    ) -> Result<Vec<(ContextId, f64)>> {
        let Experiment { tree, values, .. } = self.run;
        match rank {
            None => *column = values.column(self.measure(), None, progress)?,
            Some(rank) => {
                column.resize(tree.count(), 0.0);
                values.rank_column(self.measure(), rank, column)?;
            }
        }
        let mut cells = cells_of(column);
        if self.is_exclusive {
            return Ok(cells);
        }
        for position in 0..cells.len() {
            let (context, value) = cells[position];
            if let Some(parent) = tree.parent(context) {
                // A parent can lack a value where its children's cancel out.
                if column[parent.index()] == 0.0 {
                    cells.push((parent, 0.0));
                }
                column[parent.index()] -= value;
            }
        }
        cells.retain_mut(|(context, value)| {
            *value = without_rounding(std::mem::take(&mut column[context.index()]), *value);
            *value != 0.0
        });
        Ok(cells)
    }

    /// One rank's costs in up to `MEASURES_AT_ONCE` metrics of one run, where its file lists only the contexts that have
    /// values. Some of the costs are zero.
    pub fn of_sparse_rank(metrics: &[Self], rank: RankId) -> Result<Option<Vec<SparseRow>>> {
        let Some(run) = metrics.first().map(|first| first.run) else {
            return Ok(None);
        };
        let measures: Vec<Measure> = metrics.iter().map(Self::measure).collect();
        let Some(mut rows) = run.values.sparse_rank_rows(&measures, rank)? else {
            return Ok(None);
        };
        let below = sums_of_children(&run.tree, &mut rows);
        for (nth, metric) in metrics.iter().enumerate() {
            if !metric.is_exclusive {
                for ((_, own), below) in rows.iter_mut().zip(&below) {
                    own[nth] = without_rounding(own[nth] - below[nth], own[nth]);
                }
            }
        }
        Ok(Some(rows))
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

/// For each row. A context's first row takes the values of its later ones, and a parent without a row gets one.
fn sums_of_children(tree: &Tree, rows: &mut Vec<SparseRow>) -> Vec<[f64; MEASURES_AT_ONCE]> {
    let mut positions = FxHashMap::with_capacity_and_hasher(rows.len(), FxBuildHasher);
    for position in 0..rows.len() {
        let first = *positions.entry(rows[position].0).or_insert(position);
        if first != position {
            let later = std::mem::take(&mut rows[position].1);
            add(&mut rows[first].1, later);
        }
    }
    // In a loop of their own, the reads of a large tree overlap.
    let parents: Vec<_> = rows.iter().map(|row| tree.parent(row.0)).collect();
    let mut sums = vec![Default::default(); rows.len()];
    for (child, parent) in parents.into_iter().enumerate() {
        let Some(parent) = parent else { continue };
        // A parent can lack a value where its children's cancel out.
        let position = *positions.entry(parent).or_insert_with(|| {
            rows.push((parent, Default::default()));
            sums.push(Default::default());
            rows.len() - 1
        });
        add(&mut sums[position], rows[child].1);
    }
    sums
}

#[inline]
fn add(sums: &mut [f64; MEASURES_AT_ONCE], values: [f64; MEASURES_AT_ONCE]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}

fn without_rounding(own: f64, inclusive: f64) -> f64 {
    if own.abs() <= ROUNDING * inclusive.abs() {
        0.0
    } else {
        own
    }
}
