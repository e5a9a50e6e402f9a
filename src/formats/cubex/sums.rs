//! One field of a metric's cells, summed over locations or over call paths, in either scope.

use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};

use super::contexts::RowOrder;
use super::rows::Rows;
use super::tasks::{Tasks, within};
use super::value_type::{Field, Number};
use crate::cache::size::vec_bytes;
use crate::cache::{Cache, Cached, Memo};
use crate::error::Result;
use crate::model::{ContextId, RankId, Scope, Tree};
use crate::parallel;
use crate::progress::Progress;

/// A difference below this share of the inclusive value is rounding, not cost.
const RESIDUE: f64 = 1e-12;

#[derive(Clone)]
pub struct Sums {
    tree: Arc<Tree>,
    tasks: Arc<Tasks>,
    pub rows: Arc<Rows>,
    pub order: Arc<RowOrder>,
    pub field: Field,
    /// By context, over all locations, in the stored scope. Both scopes follow from this one pass.
    totals: Arc<Memo<Vec<f64>>>,
    blocks: Arc<Memo<Blocks>>,
    block_size: usize,
    pub cache: Weak<Cache>,
}

/// Sums of `block_size` rows each, so that the rows of a large subtree are not read for each of its ancestors.
struct Blocks {
    sums: Vec<OnceLock<Vec<f64>>>,
    locations: usize,
}

impl Cached for Blocks {
    /// When all are filled, as they are once the whole program's series was read.
    fn bytes(&self) -> usize {
        vec_bytes(&self.sums) + self.sums.len() * self.locations * size_of::<f64>()
    }
}

impl Sums {
    pub fn new(
        tree: Arc<Tree>,
        tasks: Arc<Tasks>,
        rows: Arc<Rows>,
        order: Arc<RowOrder>,
        field: Field,
        cache: &Weak<Cache>,
    ) -> Self {
        let block_size = rows.count().isqrt().max(16);
        let totals = Arc::new(Memo::new(cache));
        let blocks = Arc::new(Memo::new(cache));
        Self {
            tree,
            tasks,
            rows,
            order,
            field,
            totals,
            blocks,
            block_size,
            cache: cache.clone(),
        }
    }

    pub fn slot(&self, context: ContextId) -> Option<usize> {
        self.rows.slot(self.order.row_of(context)?)
    }

    pub fn column(
        &self,
        scope: Scope,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let mut column = if ranks.is_some() {
            self.stored_column(ranks, progress)?
        } else if let Some(totals) = self.totals.peek() {
            totals.to_vec()
        } else {
            self.totals
                .insert(self.stored_column(None, progress)?)
                .to_vec()
        };
        let below = |column: &[f64], context| {
            self.included_children(context)
                .fold(0.0, |sum, child| sum + column[child.index()])
        };
        if self.order.scope == Scope::Inclusive {
            if scope == Scope::Inclusive && self.tasks.is_empty() {
                column[0] = below(&column, ContextId::ROOT);
                return Ok(column);
            }
            // In pre-order, a context's children still hold their inclusive values.
            for context in self.tree.ids().skip(1) {
                column[context.index()] =
                    self.difference(column[context.index()], below(&column, context));
            }
        }
        for stub in &self.tasks.stubs {
            column[stub.index()] = 0.0;
        }
        if scope == Scope::Inclusive {
            self.tree.accumulate(&mut column);
        }
        Ok(column)
    }

    /// The children whose values are part of the context's stored inclusive value.
    fn included_children(&self, context: ContextId) -> impl Iterator<Item = ContextId> {
        self.tree
            .children(context)
            .filter(|&child| !self.tasks.is_nested_root(child))
    }

    /// The few rows that make up these cells, unless the whole column is at hand or about as cheap.
    pub fn cells(
        &self,
        scope: Scope,
        contexts: &[ContextId],
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Option<Vec<f64>>> {
        let is_at_hand = ranks.is_none() && self.totals.peek().is_some();
        let is_direct = (self.order.scope, scope) == (Scope::Inclusive, Scope::Inclusive);
        if is_at_hand
            || !is_direct
            || !self.tasks.is_empty()
            || contexts.len() * 8 > self.rows.count()
        {
            return Ok(None);
        }
        let mut reader = self.rows.reader();
        let mut stored = |context| {
            self.slot(context).map_or(Ok(0.0), |slot| {
                reader.read(slot, self.field).map(|row| sum_of(row, ranks))
            })
        };
        let mut cell = |&context: &ContextId| match context {
            ContextId::ROOT => self
                .tree
                .children(context)
                .try_fold(0.0, |sum, root| Ok(sum + stored(root)?)),
            _ => progress.check().and_then(|()| stored(context)),
        };
        contexts
            .iter()
            .map(&mut cell)
            .collect::<Result<_>>()
            .map(Some)
    }

    pub fn series(
        &self,
        scope: Scope,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        match scope {
            Scope::Exclusive => self.exclusive_series(contexts, progress),
            Scope::Inclusive => self.inclusive_series(contexts, progress),
        }
    }

    /// A context's inclusive values as they were measured: with the tasks that its threads ran there.
    pub fn series_with_tasks(&self, context: ContextId, progress: &Progress) -> Result<Vec<f64>> {
        match self.order.scope {
            Scope::Inclusive => self.sum_contexts(std::iter::once(context), progress),
            Scope::Exclusive => self.sum_subtrees(&[context], progress),
        }
    }

    /// The exclusive series of each group, from one pass over the rows.
    pub fn exclusive_series_of_each(
        &self,
        groups: &[Vec<ContextId>],
        progress: &Progress,
    ) -> Result<Vec<Vec<f64>>> {
        let mut lists: Vec<Vec<ContextId>> = groups
            .iter()
            .map(|group| self.having_own_cost(group).collect())
            .collect();
        if self.order.scope == Scope::Exclusive {
            return self.sum_each(&lists, progress);
        }
        for group in groups {
            let own = self.having_own_cost(group);
            lists.push(
                own.flat_map(|context| self.included_children(context))
                    .collect(),
            );
        }
        let mut wholes = self.sum_each(&lists, progress)?;
        let parts = wholes.split_off(groups.len());
        let pairs = wholes.into_iter().zip(parts);
        Ok(pairs
            .map(|(whole, parts)| self.differences(whole, parts))
            .collect())
    }

    fn having_own_cost(&self, contexts: &[ContextId]) -> impl Iterator<Item = ContextId> + Clone {
        contexts
            .iter()
            .copied()
            .filter(|&context| context != ContextId::ROOT && !self.tasks.is_stub(context))
    }

    fn exclusive_series(&self, contexts: &[ContextId], progress: &Progress) -> Result<Vec<f64>> {
        let own = self.having_own_cost(contexts);
        let stored = self.sum_contexts(own.clone(), progress)?;
        if self.order.scope == Scope::Exclusive {
            return Ok(stored);
        }
        self.subtract(
            stored,
            own.flat_map(|context| self.included_children(context)),
            progress,
        )
    }

    fn inclusive_series(&self, contexts: &[ContextId], progress: &Progress) -> Result<Vec<f64>> {
        let stored = if self.order.scope == Scope::Exclusive {
            self.sum_subtrees(contexts, progress)?
        } else {
            let mut parts = Vec::with_capacity(contexts.len());
            for &context in contexts {
                if context == ContextId::ROOT {
                    parts.extend(self.tree.children(context));
                } else {
                    parts.push(context);
                }
                let task_roots = within(&self.tasks.nested_roots, &self.tree, context);
                parts.extend(task_roots.iter().filter(|&&root| root != context));
            }
            self.sum_contexts(parts.into_iter(), progress)?
        };
        if self.tasks.stubs.is_empty() {
            return Ok(stored);
        }
        let stubs = contexts
            .iter()
            .flat_map(|&context| within(&self.tasks.stubs, &self.tree, context));
        self.subtract(stored, stubs.copied(), progress)
    }

    /// `whole` without the stored rows of `parts`.
    fn subtract(
        &self,
        whole: Vec<f64>,
        parts: impl Iterator<Item = ContextId>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        Ok(self.differences(whole, self.sum_contexts(parts, progress)?))
    }

    fn differences(&self, whole: Vec<f64>, parts: Vec<f64>) -> Vec<f64> {
        whole
            .into_iter()
            .zip(parts)
            .map(|(whole, parts)| self.difference(whole, parts))
            .collect()
    }

    fn difference(&self, whole: f64, below: f64) -> f64 {
        // Counters are exact as long as an `f64` holds every integer.
        let is_exact = self.field.number != Number::Float && whole.abs() < 9e15;
        if !is_exact && (whole - below).abs() < RESIDUE * whole.abs() {
            0.0
        } else {
            whole - below
        }
    }

    fn stored_column(&self, ranks: Option<&[RankId]>, progress: &Progress) -> Result<Vec<f64>> {
        progress.begin("Reading values", self.rows.count() as u64);
        let slots: Vec<usize> = (0..self.rows.count()).collect();
        let mut sums = vec![0.0; slots.len()];
        let size = self.rows.rows_per_piece();
        let pieces = slots.chunks(size).zip(sums.chunks_mut(size));
        parallel::try_for_each(pieces, |(slots, sums)| {
            self.rows.read_each(slots, self.field, |position, row| {
                sums[position] = sum_of(row, ranks);
                Ok(())
            })?;
            progress.advance(slots.len() as u64)
        })?;
        let mut column = vec![0.0; self.tree.count()];
        for (slot, sum) in sums.into_iter().enumerate() {
            column[self.order.context_of(self.rows.number(slot)).index()] = sum;
        }
        Ok(column)
    }

    fn sum_contexts(
        &self,
        contexts: impl Iterator<Item = ContextId>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        self.sum_slots(contexts.filter_map(|context| self.slot(context)), progress)
    }

    /// Exclusive rows are in pre-order, so a subtree's are consecutive.
    fn sum_subtrees(&self, contexts: &[ContextId], progress: &Progress) -> Result<Vec<f64>> {
        let mut loose: Vec<Range<usize>> = Vec::new();
        let mut blocks: Vec<usize> = Vec::new();
        for &context in contexts {
            let subtree = self.tree.subtree(context);
            let slots = self
                .rows
                .slots(subtree.start.saturating_sub(1)..subtree.end - 1);
            let whole = slots.start.div_ceil(self.block_size)..slots.end / self.block_size;
            if whole.is_empty() {
                loose.push(slots);
            } else {
                loose.extend([
                    slots.start..whole.start * self.block_size,
                    whole.end * self.block_size..slots.end,
                ]);
                blocks.extend(whole);
            }
        }
        let mut sums = self.sum_slots(loose.into_iter().flatten(), progress)?;
        if blocks.is_empty() {
            return Ok(sums);
        }
        let known = self.blocks.peek().unwrap_or_else(|| {
            let sums = vec![OnceLock::new(); self.rows.count() / self.block_size];
            self.blocks.insert(Blocks {
                sums,
                locations: self.rows.width(),
            })
        });
        let missing: Vec<usize> = blocks
            .iter()
            .copied()
            .filter(|&block| known.sums[block].get().is_none())
            .collect();
        parallel::try_for_each(missing, |block| {
            let sums = self.sum_slots(
                block * self.block_size..(block + 1) * self.block_size,
                progress,
            )?;
            known.sums[block].get_or_init(|| sums);
            progress.check()
        })?;
        for block in blocks.iter().filter_map(|&block| known.sums[block].get()) {
            add(&mut sums, block);
        }
        Ok(sums)
    }

    fn sum_slots(
        &self,
        slots: impl Iterator<Item = usize>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let mut sums = vec![0.0; self.rows.width()];
        let mut slots: Vec<usize> = slots.collect();
        slots.sort_unstable();
        self.rows.read_each(&slots, self.field, |_, row| {
            add(&mut sums, row);
            progress.check()
        })?;
        Ok(sums)
    }

    /// The sum of each list of contexts, to the last bit as `sum_contexts` gives it, from one pass over the rows.
    fn sum_each(&self, lists: &[Vec<ContextId>], progress: &Progress) -> Result<Vec<Vec<f64>>> {
        let mut uses: Vec<(usize, usize)> = Vec::new();
        for (list, contexts) in lists.iter().enumerate() {
            let slots = contexts.iter().filter_map(|&context| self.slot(context));
            uses.extend(slots.map(|slot| (slot, list)));
        }
        uses.sort_unstable();
        let slots: Vec<usize> = uses.iter().map(|&(slot, _)| slot).collect();
        let mut sums = vec![vec![0.0; self.rows.width()]; lists.len()];
        self.rows.read_each(&slots, self.field, |position, row| {
            let (_, list) = uses[position];
            add(&mut sums[list], row);
            progress.check()
        })?;
        Ok(sums)
    }
}

pub fn add(sums: &mut [f64], row: &[f64]) {
    sums.iter_mut()
        .zip(row)
        .for_each(|(sum, value)| *sum += value);
}

pub fn sum_of(row: &[f64], ranks: Option<&[RankId]>) -> f64 {
    if let Some(ranks) = ranks {
        return ranks.iter().fold(0.0, |sum, rank| sum + row[rank.index()]);
    }
    // Separate sums do not wait for each other, and fit in vector registers.
    let (groups, rest) = row.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    groups.iter().for_each(|group| add(&mut lanes, group));
    lanes.iter().chain(rest).sum()
}
