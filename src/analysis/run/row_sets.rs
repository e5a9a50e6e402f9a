//! The contexts of many rows, laid end to end so that their values can be read in one batch.

use std::sync::OnceLock;

use crate::analysis::view::{View, ViewRow};
use crate::model::{Combine, ContextId, Metric, Scope};

#[derive(Default)]
pub struct RowSets {
    pub contexts: Vec<ContextId>,
    /// Where each row's contexts end.
    ends: Vec<usize>,
    /// Some row has no context or several.
    is_uneven: bool,
}

impl RowSets {
    /// A row that is `None` is absent from the run, and has no contexts.
    pub fn of(view: &dyn View, rows: &[Option<ViewRow>], metric: &Metric, scope: Scope) -> Self {
        let mut sets = Self::default();
        for row in rows {
            if let Some(row) = *row {
                // Only a sum would count a nested instance twice; an extreme must see them all.
                let scope = if metric.over_contexts == Combine::Sum || row == ViewRow::ROOT {
                    scope
                } else {
                    Scope::Exclusive
                };
                view.contexts(row, scope, &mut sets.contexts);
            }
            sets.ends.push(sets.contexts.len());
            sets.is_uneven |= sets.contexts.len() != sets.ends.len();
        }
        sets
    }

    pub fn has_one_context_each(&self) -> bool {
        !self.is_uneven
    }

    /// A value per row, from the value at each position of `contexts`.
    #[inline]
    pub fn combine(
        &self,
        metric: &Metric,
        scope: Scope,
        value_at: impl Fn(usize, ContextId) -> f64,
    ) -> Vec<f64> {
        let value = |position: usize| value_at(position, self.contexts[position]);
        if !self.is_uneven {
            return (0..self.contexts.len()).map(value).collect();
        }
        let starts = std::iter::once(&0).chain(&self.ends);
        starts
            .zip(&self.ends)
            .map(|(&start, &end)| {
                let with_cost = (start..end).map(value).filter(|&value| value != 0.0);
                if may_overlap(metric, scope) && with_cost.count() > 1 {
                    f64::NAN
                } else {
                    metric.over_contexts.fold((start..end).map(value))
                }
            })
            .collect()
    }
}

/// Whether the values of several contexts may hold each other, and so have no sum.
pub fn may_overlap(metric: &Metric, scope: Scope) -> bool {
    metric.has_overlaps && scope == Scope::Inclusive
}

/// The sets of the same rows for any metric and scope. Each is made once, however many threads and inputs need it.
pub struct SharedRowSets<'a> {
    view: &'a dyn View,
    pub rows: Vec<Option<ViewRow>>,
    /// By scope, and by whether the metric is summed over contexts: nothing else of it matters.
    made: [[OnceLock<RowSets>; 2]; 2],
}

impl<'a> SharedRowSets<'a> {
    pub fn new(view: &'a dyn View, rows: &[ViewRow]) -> Self {
        Self {
            view,
            rows: rows.iter().copied().map(Some).collect(),
            made: Default::default(),
        }
    }

    pub fn of(&self, metric: &Metric, scope: Scope) -> &RowSets {
        let made = &self.made[scope as usize][usize::from(metric.over_contexts == Combine::Sum)];
        made.get_or_init(|| RowSets::of(self.view, &self.rows, metric, scope))
    }
}
