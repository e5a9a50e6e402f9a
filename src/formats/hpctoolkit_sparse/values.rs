//! Answers for values from whichever file has them in the cheaper order.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::block::{Block, BlockPlace, Picker};
use super::by_context::ByContext;
use super::deductions::{Deductions, remainder};
use super::file::DbFile;
use super::ids::IdMap;
use super::meta::StoredMetric;
use super::threads::Threads;
use crate::error::Result;
use crate::model::{ContextId, Measure, RankId, Scope, SparseRow, Tree, Values};
use crate::parallel;
use crate::progress::Progress;

const CHUNK: usize = 1 << 14;

pub struct SparseValues {
    pub tree: Arc<Tree>,
    pub ids: Arc<IdMap>,
    pub calls: Deductions,
    pub inner_loops: OnceLock<Deductions>,
    /// In the order of the experiment's metrics. A formula has no ids.
    pub metrics: Vec<StoredMetric>,
    pub profiles: DbFile,
    pub summary: BlockPlace,
    pub threads: Threads,
    pub by_context: Option<ByContext>,
}

/// How a measure is got from stored values.
#[derive(Clone, Copy)]
struct Recipe<'a> {
    id: u16,
    less: Option<&'a Deductions>,
}

impl Recipe<'_> {
    fn parts(self, context: ContextId) -> impl Iterator<Item = ContextId> + Clone {
        self.less.into_iter().flat_map(move |less| less.of(context))
    }

    fn finish(self, column: &mut [f64]) {
        if let Some(less) = self.less {
            less.apply(column);
        }
    }
}

impl SparseValues {
    fn in_summary(&self, measure: Measure) -> Option<Recipe<'_>> {
        let ids = self.metrics[measure.metric.index()].in_summary;
        Some(match measure.scope {
            Scope::Inclusive => Recipe {
                id: ids.execution?,
                less: Some(&self.calls),
            },
            Scope::Exclusive => Recipe {
                id: ids.exclusive()?,
                less: None,
            },
        })
    }

    /// A thread's own `lex_aware` value counts inner loops in real files, though the summary's does not.
    fn in_threads(&self, measure: Measure) -> Option<Recipe<'_>> {
        let ids = self.metrics[measure.metric.index()].in_threads;
        let inner_loops = || {
            self.inner_loops
                .get_or_init(|| Deductions::inner_loops(&self.tree))
        };
        Some(match (measure.scope, ids.function) {
            (Scope::Inclusive, _) => Recipe {
                id: ids.execution?,
                less: Some(&self.calls),
            },
            (Scope::Exclusive, Some(id)) => Recipe {
                id,
                less: ids.lexical.map(|_| inner_loops()),
            },
            (Scope::Exclusive, None) => Recipe {
                id: ids.lexical?,
                less: None,
            },
        })
    }

    #[inline]
    fn stored_id(&self, context: ContextId) -> u32 {
        self.tree.stored_id(context).map_or(u32::MAX, |id| id.0)
    }

    #[inline]
    fn cell(&self, block: &Block<'_>, recipe: Recipe<'_>, context: ContextId) -> f64 {
        let stored = |context| block.context(self.stored_id(context)).get(recipe.id);
        remainder(stored(context), recipe.parts(context).map(stored).sum())
    }

    fn summary_column(&self, recipe: Recipe<'_>, progress: &Progress) -> Result<Vec<f64>> {
        let block = self.summary.load(&self.profiles)?;
        let mut column = vec![0.0; self.tree.count()];
        let chunks = column.chunks_mut(CHUNK).enumerate();
        parallel::try_for_each(chunks, |(chunk, cells)| {
            for (cell, index) in cells.iter_mut().zip(chunk * CHUNK..) {
                *cell = block
                    .context(self.stored_id(ContextId::new(index)))
                    .get(recipe.id);
            }
            progress.check()
        })?;
        recipe.finish(&mut column);
        Ok(column)
    }

    fn add_thread(&self, rank: RankId, id: u16, column: &mut [f64]) -> Result<()> {
        for (context, values) in self.threads.blocks[rank.index()]
            .load_verified(&self.profiles)?
            .contexts()
        {
            if let Some(row) = self.ids.row(context) {
                column[row.index()] += values.get(id);
            }
        }
        Ok(())
    }

    fn threads_column(
        &self,
        measure: Measure,
        ranks: &[RankId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        if self.threads.count() == 0 {
            return Ok(vec![f64::NAN; self.tree.count()]);
        }
        let Some(recipe) = self.in_threads(measure) else {
            return Ok(vec![f64::NAN; self.tree.count()]);
        };
        let mut column = vec![0.0; self.tree.count()];
        progress.begin("Reading ranks", ranks.len() as u64);
        for &rank in ranks {
            self.add_thread(rank, recipe.id, &mut column)?;
            progress.advance(1)?;
        }
        recipe.finish(&mut column);
        Ok(column)
    }

    fn series_by_context(
        &self,
        file: &ByContext,
        recipe: Recipe<'_>,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let add = |context, series: &mut [f64]| {
            file.add_series(
                self.stored_id(context),
                recipe.id,
                &self.threads,
                series,
                progress,
            )
        };
        let zeros = || vec![0.0; self.threads.count()];
        let mut series = zeros();
        for &context in contexts {
            progress.check()?;
            if recipe.parts(context).next().is_none() {
                add(context, &mut series)?;
                continue;
            }
            let mut whole = zeros();
            let mut parts = zeros();
            add(context, &mut whole)?;
            recipe
                .parts(context)
                .try_for_each(|part| add(part, &mut parts))?;
            series
                .iter_mut()
                .zip(whole)
                .zip(parts)
                .for_each(|((sum, whole), parts)| *sum += remainder(whole, parts));
        }
        Ok(series)
    }

    fn series_by_thread(
        &self,
        recipe: Recipe<'_>,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let of_thread = |place: &BlockPlace| {
            progress.check()?;
            let block = place.load_verified(&self.profiles)?;
            Ok(contexts.iter().fold(0.0, |sum, &context| {
                sum + self.cell(&block, recipe, context)
            }))
        };
        self.threads.blocks.par_iter().map(of_thread).collect()
    }
}

impl Values for SparseValues {
    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        match (ranks, self.in_summary(measure)) {
            (Some(ranks), _) => self.threads_column(measure, ranks, progress),
            (None, Some(recipe)) => self.summary_column(recipe, progress),
            (None, None) => {
                let all: Vec<RankId> = (0..self.threads.count()).map(RankId::new).collect();
                self.threads_column(measure, &all, progress)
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
        // A search in the summary costs about as much as this many cells of its column.
        const SEARCH_COST: usize = 8;
        let is_few = contexts.len() <= self.tree.count() / SEARCH_COST;
        match (ranks, self.in_summary(measure)) {
            (None, Some(recipe)) if is_few && self.profiles.bytes.is_in_memory() => {
                let block = self.summary.load(&self.profiles)?;
                Ok(Some(
                    contexts
                        .iter()
                        .map(|&context| self.cell(&block, recipe, context))
                        .collect(),
                ))
            }
            (Some(ranks), _)
                if self.by_context.is_some() && contexts.len() * SEARCH_COST <= ranks.len() =>
            {
                let over_ranks = |series: Vec<f64>| {
                    ranks
                        .iter()
                        .fold(0.0, |sum, rank| sum + series[rank.index()])
                };
                let cell = |&context: &ContextId| {
                    self.series(measure, &[context], progress).map(over_ranks)
                };
                contexts.iter().map(cell).collect::<Result<_>>().map(Some)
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
        match (self.in_threads(measure), &self.by_context) {
            (None, _) => Ok(vec![f64::NAN; self.threads.count()]),
            (Some(recipe), Some(file)) => self.series_by_context(file, recipe, contexts, progress),
            (Some(recipe), None) => self.series_by_thread(recipe, contexts, progress),
        }
    }

    fn sparse_rank_rows(
        &self,
        measures: &[Measure],
        rank: RankId,
    ) -> Result<Option<Vec<SparseRow>>> {
        let recipes = measures.iter().map(|&measure| self.in_threads(measure));
        let Some(recipes) = recipes.collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let ids: Vec<u16> = recipes.iter().map(|recipe| recipe.id).collect();
        let mut picker = Picker::new(&ids);
        let block = self.threads.blocks[rank.index()].load_verified(&self.profiles)?;
        let mut rows = Vec::with_capacity(block.count());
        for (stored, values) in block.contexts() {
            let Some(row) = self.ids.row(stored) else {
                continue;
            };
            let (_, picked): &mut SparseRow = rows.push_mut((row, Default::default()));
            picker.pick(values, picked);
            for (value, &recipe) in picked.iter_mut().zip(&recipes) {
                let has_parts = recipe.parts(row).next().is_some();
                if has_parts && *value != 0.0 && stored == self.stored_id(row) {
                    *value = self.cell(&block, recipe, row);
                }
            }
        }
        Ok(Some(rows))
    }

    fn is_rank_major(&self) -> bool {
        self.by_context.is_none()
    }

    fn rank_column(&self, measure: Measure, rank: RankId, column: &mut [f64]) -> Result<()> {
        let Some(recipe) = self.in_threads(measure) else {
            column.fill(f64::NAN);
            return Ok(());
        };
        column.fill(0.0);
        self.add_thread(rank, recipe.id, column)?;
        recipe.finish(column);
        Ok(())
    }
}
