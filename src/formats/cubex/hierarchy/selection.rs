//! A metric of the hierarchy: the sum of some quantities, each on some call paths.

use std::sync::Arc;

use super::threads::{Gap, Threads};
use crate::error::Result;
use crate::formats::cubex::computed::{Computed, exclusive_parts};
use crate::formats::cubex::sums::{Sums, add};
use crate::model::{ContextId, RankId, Scope, Tree, Values};
use crate::progress::Progress;

#[derive(Clone)]
pub enum Quantity {
    Stored(Sums),
    Gap(Arc<Threads>, Gap),
}

#[derive(Clone)]
pub struct Part {
    pub quantity: Quantity,
    /// 1 or -1.
    pub sign: f64,
    /// For each class of call paths, whether the quantity counts there.
    pub counts_in: Vec<bool>,
}

pub struct Selection {
    pub tree: Arc<Tree>,
    /// By context.
    pub classes: Arc<Vec<u16>>,
    pub locations: usize,
    pub parts: Vec<Part>,
}

impl Selection {
    fn counts(&self, part: &Part, context: ContextId) -> bool {
        part.counts_in[usize::from(self.classes[context.index()])]
    }
}

impl Computed for Selection {
    fn column(
        &self,
        _: &dyn Values,
        scope: Scope,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let mut column = vec![0.0; self.tree.count()];
        for part in &self.parts {
            let values = match &part.quantity {
                Quantity::Stored(sums) => sums.column(Scope::Exclusive, ranks, progress)?,
                Quantity::Gap(threads, gap) => threads.column(*gap, ranks, progress)?,
            };
            for context in self.tree.ids().skip(1) {
                if self.counts(part, context) {
                    column[context.index()] += part.sign * values[context.index()];
                }
            }
        }
        if scope == Scope::Inclusive {
            self.tree.accumulate(&mut column);
        }
        Ok(column)
    }

    fn series(
        &self,
        _: &dyn Values,
        scope: Scope,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let mut series = vec![0.0; self.locations];
        for part in &self.parts {
            let mut counted = exclusive_parts(&self.tree, scope, contexts);
            counted.retain(|&context| self.counts(part, context));
            let mut values = match &part.quantity {
                Quantity::Stored(sums) => sums.series(Scope::Exclusive, &counted, progress)?,
                Quantity::Gap(threads, gap) => threads.series(*gap, &counted, progress)?,
            };
            values.iter_mut().for_each(|value| *value *= part.sign);
            add(&mut series, &values);
        }
        Ok(series)
    }
}
