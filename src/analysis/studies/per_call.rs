//! Costs per step of the program: every value over the number of calls that a process makes to one function.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::analysis::names::demangle;
use crate::analysis::run::Run;
use crate::error::{Error, Result};
use crate::model::{
    Combine, Content, ContextId, Experiment, Measure, MetricId, RankId, StoredStatistics, Values,
};
use crate::progress::Progress;

/// The metric that counts calls, under the name that every reader gives it.
pub const VISITS: &str = "visits";

/// The experiment with its costs divided by the mean number of calls of `function` per process.
pub fn divide(experiment: &Experiment, function: &str, progress: &Progress) -> Result<Experiment> {
    let calls = calls_per_process(experiment, function, progress)?;
    // The longest visit is no shorter for there being many.
    let divisors = experiment
        .metrics
        .iter()
        .map(|metric| match metric.over_contexts {
            Combine::Sum => calls,
            _ => 1.0,
        });
    let divisors: Vec<f64> = divisors.collect();
    let divide = |source| -> Arc<dyn Values> {
        let divisors = divisors.clone();
        Arc::new(Divided { source, divisors })
    };
    let mut divided = experiment.clone();
    divided.values = divide(divided.values);
    divided.origin.repetitions = divided.origin.repetitions.wrapped(divide);
    Ok(divided)
}

fn calls_per_process(experiment: &Experiment, function: &str, progress: &Progress) -> Result<f64> {
    let visits = experiment
        .metric_named(VISITS)
        .filter(|&id| matches!(experiment.metric(id).content, Content::Stored))
        .ok_or_else(|| {
            Error::new("costs per call need the number of visits, which this run does not record")
        })?;
    let tree = &experiment.tree;
    let named = functions_named(experiment, function);
    let contexts: Vec<ContextId> = tree
        .ids()
        .filter(|&context| {
            let site = tree.site(context);
            site.kind.is_frame() && named.contains(&site.function.index())
        })
        .collect();
    let run = Run::plain(experiment.clone());
    let calls: f64 = run
        .context_values(Measure::exclusive(visits), &contexts, progress)?
        .into_iter()
        .sum();
    if calls.is_nan() || calls <= 0.0 {
        return Err(
            Error::new(format!("this run has no call of {function} to divide by"))
                .advise("`rankscope tree --view flat --metric visits` lists the functions."),
        );
    }
    match run.processes() {
        Some(processes @ 1..) => Ok(calls / processes as f64),
        _ => Err(Error::new(
            "costs per call need the number of processes, which this run does not record",
        )),
    }
}

/// The positions of the functions with this name; failing that, with this name before their parameters.
fn functions_named(experiment: &Experiment, typed: &str) -> FxHashSet<usize> {
    let is_bare_name = |stored: &str| {
        let full = demangle(stored);
        let bare = full.split('(').next().unwrap_or_default().trim_end();
        let before = bare.strip_suffix(typed);
        // A return type or a namespace may come first.
        full == typed || before.is_some_and(|rest| rest.is_empty() || rest.ends_with([' ', ':']))
    };
    let functions = experiment.tree.symbols().functions();
    let matching = |rule: &dyn Fn(&str) -> bool| -> FxHashSet<usize> {
        (1..functions.len())
            .filter(|&position| rule(&functions[position].name))
            .collect()
    };
    let exact = matching(&|stored| stored == typed);
    if exact.is_empty() {
        return matching(&is_bare_name);
    }
    exact
}

struct Divided {
    source: Arc<dyn Values>,
    /// By metric.
    divisors: Vec<f64>,
}

impl Divided {
    fn divide(&self, metric: MetricId, values: &mut [f64]) {
        for value in values {
            *value /= self.divisors[metric.index()];
        }
    }

    fn divided(&self, metric: MetricId, mut values: Vec<f64>) -> Vec<f64> {
        self.divide(metric, &mut values);
        values
    }
}

impl Values for Divided {
    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let column = self.source.column(measure, ranks, progress)?;
        Ok(self.divided(measure.metric, column))
    }

    fn cells(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Option<Vec<f64>>> {
        let cells = self.source.cells(measure, contexts, ranks, progress)?;
        Ok(cells.map(|cells| self.divided(measure.metric, cells)))
    }

    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let series = self.source.series(measure, contexts, progress)?;
        Ok(self.divided(measure.metric, series))
    }

    fn is_rank_major(&self) -> bool {
        self.source.is_rank_major()
    }

    fn rank_column(&self, measure: Measure, rank: RankId, column: &mut [f64]) -> Result<()> {
        self.source.rank_column(measure, rank, column)?;
        self.divide(measure.metric, column);
        Ok(())
    }

    fn stored_statistics(&self, measure: Measure, context: ContextId) -> Option<StoredStatistics> {
        let stored = self.source.stored_statistics(measure, context)?;
        let divisor = self.divisors[measure.metric.index()];
        Some(StoredStatistics {
            min: stored.min / divisor,
            mean: stored.mean / divisor,
            max: stored.max / divisor,
            stddev: stored.stddev / divisor,
            ..stored
        })
    }

    fn has_summed_extremes(&self, measure: Measure, context: ContextId) -> bool {
        self.source.has_summed_extremes(measure, context)
    }

    fn iterations(&self, metric: MetricId, context: ContextId) -> Option<Vec<f64>> {
        Some(self.divided(metric, self.source.iterations(metric, context)?))
    }
}
