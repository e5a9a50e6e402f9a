//! Which of a run's values are only bounds, and why a value is missing.

use super::studied_run::Run;
use crate::analysis::bound::Bound;
use crate::analysis::metrics::evaluate::{Place, evaluate};
use crate::analysis::view::{View, ViewRow};
use crate::error::Result;
use crate::model::formula::Operand;
use crate::model::{Combine, Content, ContextId, Measure, Metric, Scope};
use crate::progress::Progress;

impl Run {
    /// Whether any value can be a bound. Few runs have such metrics, and all others can skip the search.
    pub fn may_have_bounds(&self) -> bool {
        self.experiment
            .metrics
            .iter()
            .any(|metric| bound_of_sum(metric).is_some())
            && self.processes() != Some(1)
    }

    /// `None` where the row's value is exact.
    pub fn bound(&self, view: &dyn View, row: ViewRow, measure: Measure) -> Option<Bound> {
        self.bound_of_contexts(measure, &|scope| {
            let mut contexts = Vec::new();
            view.contexts(row, scope, &mut contexts);
            contexts
        })
    }

    /// `None` where the whole program's value is exact.
    pub fn bound_of_total(&self, measure: Measure) -> Option<Bound> {
        self.bound_of_contexts(measure, &|_| vec![ContextId::ROOT])
    }

    fn bound_of_contexts(
        &self,
        measure: Measure,
        contexts: &dyn Fn(Scope) -> Vec<ContextId>,
    ) -> Option<Bound> {
        if !self.may_have_bounds() {
            return None;
        }
        let mut found = None;
        // Evaluating for no rows visits each stored input and computes nothing, so it cannot fail.
        let visited = evaluate(&self.experiment.metrics, measure, 0, &mut |input, place| {
            let contexts = if place == Place::Row {
                contexts(input.scope)
            } else {
                vec![ContextId::ROOT]
            };
            let is_sum = contexts.len() > 1
                || contexts
                    .iter()
                    .any(|&context| self.experiment.values.has_summed_extremes(input, context));
            if is_sum {
                found = found.or(bound_of_sum(self.experiment.metric(input.metric)));
            }
            Ok(Vec::new())
        });
        visited.ok()?;
        match self.experiment.metric(measure.metric).content {
            Content::Formula { .. } => found.and(Some(Bound::Approximate)),
            _ => found,
        }
    }

    /// For each row, whether all that its value is computed from is known. A value that is missing all the same is
    /// undefined, as after a division by zero.
    pub fn has_known_inputs(
        &self,
        view: &dyn View,
        rows: &[Option<ViewRow>],
        measure: Measure,
        progress: &Progress,
    ) -> Result<Vec<bool>> {
        let metrics = &self.experiment.metrics;
        let mut is_known = vec![is_defined(metrics, measure); rows.len()];
        evaluate(metrics, measure, 0, &mut |input, place| {
            let values = match place {
                Place::Row => self.values(view, rows, input, progress)?,
                Place::WholeProgram => vec![self.total(input.metric, progress)?; rows.len()],
            };
            is_known
                .iter_mut()
                .zip(values)
                .for_each(|(is_known, value)| *is_known &= value.is_finite());
            Ok(Vec::new())
        })?;
        Ok(is_known)
    }
}

/// What a sum of the metric's values is, if it is not exact.
fn bound_of_sum(metric: &Metric) -> Option<Bound> {
    match (metric.over_contexts, metric.over_ranks) {
        (Combine::Sum, Combine::Max) => Some(Bound::Upper),
        (Combine::Sum, Combine::Min) => Some(Bound::Lower),
        _ => None,
    }
}

/// Whether the measure, and each one that its formula uses, has values or an expression.
fn is_defined(metrics: &[Metric], measure: Measure) -> bool {
    let mut pending = vec![measure];
    let mut seen = pending.clone();
    while let Some(measure) = pending.pop() {
        let expression = match (&metrics[measure.metric.index()].content, measure.scope) {
            (Content::Stored | Content::Empty, _) => continue,
            (
                Content::Formula {
                    inclusive: Some(expression),
                    ..
                },
                Scope::Inclusive,
            )
            | (
                Content::Formula {
                    exclusive: Some(expression),
                    ..
                },
                Scope::Exclusive,
            ) => expression,
            (Content::Formula { .. } | Content::Unavailable(_), _) => return false,
        };
        for operand in expression.operands() {
            let input = match operand {
                Operand::Row(metric) => Measure {
                    metric,
                    scope: measure.scope,
                },
                Operand::RowIn(metric, scope) => Measure { metric, scope },
                Operand::Total(metric) => Measure::inclusive(metric),
            };
            if !seen.contains(&input) {
                seen.push(input);
                pending.push(input);
            }
        }
    }
    true
}
