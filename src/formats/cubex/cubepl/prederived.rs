//! A `PREDERIVED` metric: its script is evaluated for each call path and location, and the results are summed.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::environment::Environment;
use super::formula::Formula;
use super::interpreter::Interpreter;
use super::syntax::Script;
use crate::cache::size::vec_bytes;
use crate::cache::{Cache, Cached, Memo};
use crate::error::Result;
use crate::formats::cubex::computed::{Computed, exclusive_parts};
use crate::formats::cubex::sums::{add, sum_of};
use crate::model::formula::Expression;
use crate::model::{ContextId, Measure, MetricId, RankId, Scope, Values};
use crate::progress::Progress;

/// A call path's formula is compared with so many of the latest. A mask gives only two.
const COMPARED_FORMULAS: usize = 8;
const MOST_NODES_PER_CALL_PATH: usize = 64;

pub struct PreDerived {
    name: String,
    script: Script,
    /// Of the value that the script gives.
    scope: Scope,
    /// The metrics that it reads, and whose values do not add up. Ascending.
    ratios: Vec<MetricId>,
    environment: Arc<Environment>,
    formulas: Memo<Formulas>,
}

/// What the script comes to on each call path.
struct Formulas {
    distinct: Vec<Formula>,
    /// A position in `distinct`, by context.
    by_context: Vec<u32>,
    nodes: usize,
}

impl Cached for Formulas {
    fn bytes(&self) -> usize {
        vec_bytes(&self.distinct)
            + vec_bytes(&self.by_context)
            + self.nodes * size_of::<Expression>()
    }
}

impl Formulas {
    fn of(&self, context: ContextId) -> &Formula {
        &self.distinct[self.by_context[context.index()] as usize]
    }
}

impl PreDerived {
    pub fn new(
        name: String,
        script: Script,
        scope: Scope,
        mut ratios: Vec<MetricId>,
        environment: Arc<Environment>,
        cache: &Weak<Cache>,
    ) -> Self {
        ratios.sort_unstable();
        Self {
            name,
            script,
            scope,
            ratios,
            environment,
            formulas: Memo::new(cache),
        }
    }

    /// A script that fails leaves its metric unknown, and the others whole.
    fn formulas(&self, progress: &Progress) -> Result<Arc<Formulas>> {
        if let Some(formulas) = self.formulas.peek() {
            return Ok(formulas);
        }
        let outcome = self.interpret(progress);
        progress.check()?;
        let formulas = outcome.unwrap_or_else(|cause| {
            self.environment.late_warnings.add(format!(
                "The CubePL metric {} is unknown: {cause}.",
                self.name
            ));
            Formulas {
                distinct: vec![self.formula(Expression::Number(f64::NAN))],
                by_context: vec![0; self.environment.tree.count()],
                nodes: 1,
            }
        });
        Ok(self.formulas.insert(formulas))
    }

    fn interpret(&self, progress: &Progress) -> std::result::Result<Formulas, String> {
        let environment = &*self.environment;
        let mut interpreter = Interpreter::new(
            &environment.elements,
            &environment.metrics,
            environment.limits,
            progress,
        );
        // Our own root has no value.
        let mut formulas = Formulas {
            distinct: vec![self.formula(Expression::Number(0.0))],
            by_context: vec![0],
            nodes: 1,
        };
        let most_nodes = MOST_NODES_PER_CALL_PATH * environment.call_paths.len().max(1000);
        for &(id, region) in &environment.call_paths {
            let arguments = [
                (environment.current_call_path, id.into()),
                (environment.current_region, region.into()),
            ];
            let found = interpreter.formula(&self.script, &arguments)?;
            let count = formulas.distinct.len();
            let latest = count.saturating_sub(COMPARED_FORMULAS)..count;
            let known = std::iter::once(0)
                .chain(latest)
                .find(|&position| formulas.distinct[position].expression == found.expression);
            if known.is_none() {
                formulas.nodes += found.nodes;
                formulas.distinct.push(self.formula(found.expression));
            }
            if formulas.nodes > most_nodes {
                return Err(format!(
                    "its formulas have more than the limit of {most_nodes} terms"
                ));
            }
            formulas.by_context.push(known.unwrap_or(count) as u32);
        }
        Ok(formulas)
    }

    fn formula(&self, expression: Expression) -> Formula {
        Formula::new(expression, &|metric| {
            self.ratios.binary_search(&metric).is_err()
        })
    }

    /// The script's value on each location. Only a linear formula may be given several contexts.
    fn row(
        &self,
        report: &dyn Values,
        formula: &Formula,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        progress.check()?;
        formula.evaluate(self.scope, self.environment.locations, |measure| {
            report.series(measure, contexts, progress)
        })
    }

    /// The script's value on each context, summed over locations.
    fn script_column(
        &self,
        report: &dyn Values,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let formulas = self.formulas(progress)?;
        let mut columns: FxHashMap<Measure, Vec<f64>> = FxHashMap::default();
        for formula in formulas.distinct.iter().filter(|formula| formula.is_linear) {
            for measure in formula.measures(self.scope) {
                if let Entry::Vacant(entry) = columns.entry(measure) {
                    entry.insert(report.column(measure, ranks, progress)?);
                }
            }
        }
        let quiet = progress.quiet();
        let value = |index: usize| {
            let context = ContextId::new(index);
            let formula = formulas.of(context);
            if formula.is_linear {
                return Ok(formula.value(self.scope, |measure| columns[&measure][index]));
            }
            let row = self.row(report, formula, &[context], &quiet)?;
            Ok(sum_of(&row, ranks))
        };
        (0..formulas.by_context.len())
            .into_par_iter()
            .with_min_len(64)
            .map(value)
            .collect()
    }

    /// The script's value on each location, summed over contexts.
    fn script_series(
        &self,
        report: &dyn Values,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let formulas = self.formulas(progress)?;
        let mut by_formula: BTreeMap<u32, Vec<ContextId>> = BTreeMap::new();
        for &context in contexts {
            if !formulas.of(context).is_zero() {
                let position = formulas.by_context[context.index()];
                by_formula.entry(position).or_default().push(context);
            }
        }
        let mut series = vec![0.0; self.environment.locations];
        for (position, contexts) in by_formula {
            let formula = &formulas.distinct[position as usize];
            let at_once = if formula.is_linear { contexts.len() } else { 1 };
            for contexts in contexts.chunks(at_once) {
                add(&mut series, &self.row(report, formula, contexts, progress)?);
            }
        }
        Ok(series)
    }
}

impl Computed for PreDerived {
    fn column(
        &self,
        report: &dyn Values,
        scope: Scope,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let tree = &self.environment.tree;
        let mut column = self.script_column(report, ranks, progress)?;
        if self.scope == Scope::Inclusive {
            // In pre-order, a context's children still hold their inclusive values.
            for context in tree.ids().skip(1) {
                let below: f64 = tree.children(context).map(|it| column[it.index()]).sum();
                column[context.index()] -= below;
            }
        }
        if scope == Scope::Inclusive {
            tree.accumulate(&mut column);
        }
        Ok(column)
    }

    fn series(
        &self,
        report: &dyn Values,
        scope: Scope,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let tree = &self.environment.tree;
        if self.scope == Scope::Exclusive {
            let parts = exclusive_parts(tree, scope, contexts);
            return self.script_series(report, &parts, progress);
        }
        let mut added = Vec::new();
        let mut subtracted = Vec::new();
        for &context in contexts {
            match (scope, context) {
                (Scope::Inclusive, ContextId::ROOT) => added.extend(tree.children(context)),
                (Scope::Inclusive, _) => added.push(context),
                (Scope::Exclusive, ContextId::ROOT) => {}
                (Scope::Exclusive, _) => {
                    added.push(context);
                    subtracted.extend(tree.children(context));
                }
            }
        }
        let mut series = self.script_series(report, &added, progress)?;
        let below = self.script_series(report, &subtracted, progress)?;
        for (value, below) in series.iter_mut().zip(below) {
            *value -= below;
        }
        Ok(series)
    }
}
