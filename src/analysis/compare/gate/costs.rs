//! The costs of a baseline and a later run as the gate judges them. Runs that cannot be judged end here, in an error.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::compare::Comparison;
use crate::analysis::compare::changes::{self, Change};
use crate::analysis::compare::missing_work::MissingWork;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::metrics::over_workers::OverWorkers;
use crate::analysis::noise::Samples;
use crate::analysis::table::{RowId, Table};
use crate::error::{Error, Result};
use crate::model::{Content, Losses, Metric, Scope};
use crate::progress::Progress;

/// Two runs of a study. In every pair here, the baseline comes first.
pub struct GatedRuns<'a> {
    /// The flat view by function.
    pub table: &'a Arc<Table>,
    pub comparison: &'a Comparison,
    /// The position of the later run.
    pub later: usize,
    pub paths: [&'a Path; 2],
    /// Whether only a time range of the traces counts.
    pub uses_trace: bool,
}

pub struct FunctionCost {
    pub row: RowId,
    pub change: Change,
    pub samples: Samples,
    /// For a ratio, the function's larger share of the main metric in the two runs. Otherwise 1.
    pub weight: f64,
}

/// In one metric. Of repetitions, a cost is their median, which one disturbed run does not move.
pub struct Costs {
    pub table: Arc<Table>,
    pub is_ratio: bool,
    pub total: Change,
    pub total_samples: Samples,
    pub functions: Vec<FunctionCost>,
    pub missing_work: Option<MissingWork>,
}

impl GatedRuns<'_> {
    /// Both runs must have the metric.
    pub fn costs(&self, shared: &SharedMetric, progress: &Progress) -> Result<Costs> {
        let metric = &shared.metric;
        self.ensure_whole()?;
        let total = self
            .table
            .total_change(self.later, &metric.name, progress)?;
        let mut functions = self.functions(metric, progress)?;
        self.ensure_known(metric, total, &functions, progress)?;
        self.ensure_measured(shared)?;

        let runs = &self.table.prepared;
        let is_ratio = runs.over_workers(shared) == OverWorkers::Ratio;
        let mut missing_work = None;
        if !is_ratio {
            missing_work = self.missing_work(metric, &functions, progress)?;
        }
        // Whether a run stopped early, and which functions matter, shows best in its time.
        if let Some(main) = runs.metrics.main()
            && self.have(main)
            && main.metric.is_additive()
            && main.metric.name != metric.name
        {
            let in_main = self.functions(&main.metric, progress)?;
            missing_work = missing_work.or(self.missing_work(&main.metric, &in_main, progress)?);
            if is_ratio {
                let whole = self.table.total(0, &main.metric.name, progress)?;
                weigh(&mut functions, &in_main, whole);
            }
        }
        let mut totals = self.table.samples(
            &[RowId::ROOT],
            self.later,
            &metric.name,
            Scope::Inclusive,
            progress,
        )?;
        let total_samples = totals.remove(0);
        Ok(Costs {
            table: self.table.clone(),
            is_ratio,
            total: medians(total, &total_samples),
            total_samples,
            functions,
            missing_work,
        })
    }

    /// In the later run as a whole, or in any one of its repetitions.
    fn missing_work(
        &self,
        metric: &Metric,
        functions: &[FunctionCost],
        progress: &Progress,
    ) -> Result<Option<MissingWork>> {
        let of_all = MissingWork::find(
            self.table,
            self.comparison,
            self.later,
            &metric.name,
            progress,
        )?;
        let repetitions = self.table.runs()[self.later].repetition_count();
        if of_all.is_some() || repetitions == 1 {
            return Ok(of_all);
        }
        let whole: f64 = functions
            .iter()
            .map(|function| function.change.before())
            .sum();
        let in_repetition = |repetition: usize| {
            // What every repetition lacks has been looked at above.
            let is_missing = |function: &&FunctionCost| {
                let later = &function.samples.0[1];
                later.get(repetition) == Some(&0.0) && later.iter().any(|&value| value > 0.0)
            };
            let missing = functions.iter().filter(is_missing);
            let sizes: Vec<(RowId, f64)> = missing
                .map(|function| (function.row, function.change.before()))
                .collect();
            let share = sizes.iter().map(|(_, size)| size).sum::<f64>() / whole;
            MissingWork::of_share(share, sizes, self.table)
        };
        Ok((0..repetitions).find_map(in_repetition))
    }

    fn positions(&self) -> [usize; 2] {
        [0, self.later]
    }

    fn have(&self, shared: &SharedMetric) -> bool {
        self.positions()
            .iter()
            .all(|&run| shared.runs[run].is_some())
    }

    /// Each function's exclusive cost, or its inclusive one where it has none, as a maximum over ranks has none.
    fn functions(&self, metric: &Metric, progress: &Progress) -> Result<Vec<FunctionCost>> {
        let is_unknown = |function: &FunctionCost| function.change.difference().is_nan();
        let mut functions = self.functions_in(metric, Scope::Exclusive, progress)?;
        if is_formula(metric) || !functions.iter().any(is_unknown) {
            return Ok(functions);
        }
        let inclusive = self.functions_in(metric, Scope::Inclusive, progress)?;
        let mut inclusive: FxHashMap<RowId, FunctionCost> = inclusive
            .into_iter()
            .map(|function| (function.row, function))
            .collect();
        for function in &mut functions {
            if is_unknown(function)
                && let Some(other) = inclusive.remove(&function.row)
            {
                *function = other;
            }
        }
        // A counter of the whole program has a total and nothing else.
        let mut values = functions
            .iter()
            .flat_map(|function| function.change.0)
            .flatten();
        if values.all(f64::is_nan) {
            functions.clear();
        }
        Ok(functions)
    }

    fn functions_in(
        &self,
        metric: &Metric,
        scope: Scope,
        progress: &Progress,
    ) -> Result<Vec<FunctionCost>> {
        let measure = (&*metric.name, scope);
        let means =
            changes::by_function(self.table, self.comparison, self.later, measure, progress)?;
        let rows: Vec<RowId> = means.iter().map(|&(row, _)| row).collect();
        let samples = changes::samples(
            self.table,
            self.comparison,
            self.later,
            measure,
            &rows,
            progress,
        )?;
        let function = |((row, mean), samples)| FunctionCost {
            row,
            change: medians(mean, &samples),
            samples,
            weight: 1.0,
        };
        Ok(means.into_iter().zip(samples).map(function).collect())
    }

    /// A run that has lost values looks faster than it was.
    fn ensure_whole(&self) -> Result<()> {
        for (position, path) in self.positions().into_iter().zip(self.paths) {
            let run = &self.table.runs()[position];
            let Losses {
                of_sums,
                of_ranks,
                of_trace,
            } = &run.whole.origin.losses;
            let mut losses: Vec<&String> = of_sums.iter().collect();
            if run.chosen.is_some() || run.per_process {
                losses.extend(of_ranks);
            }
            if self.uses_trace {
                losses.extend(of_trace);
            }
            if let Some(loss) = losses.first() {
                let loss = loss.trim_end_matches('.');
                let cause = format!("part of the run is lost, so the gate cannot judge it. {loss}");
                return Err(Error::in_file(path, cause)
                    .advise("Check that the run ended normally, or copy it again."));
            }
        }
        Ok(())
    }

    /// Profilers declare metrics that they never record, so one without any value may not have been measured at all.
    /// In the baseline that is safe, since every cost then grew from zero.
    fn ensure_measured(&self, shared: &SharedMetric) -> Result<()> {
        let experiment = &self.table.runs()[self.later].experiment;
        if shared.runs[self.later].is_some_and(|own| experiment.metric(own.id).has_values()) {
            return Ok(());
        }
        let cause = format!(
            "it has no value of the metric {}, so the gate cannot judge it",
            shared.metric.name
        );
        Err(Error::in_file(self.paths[1], cause)
            .advise("Check that the run measured it, or choose another metric."))
    }

    fn ensure_known(
        &self,
        metric: &Metric,
        total: Change,
        functions: &[FunctionCost],
        progress: &Progress,
    ) -> Result<()> {
        let functions = if is_formula(metric) { &[] } else { functions };
        for (side, position) in self.positions().into_iter().enumerate() {
            let run = &self.table.runs()[position];
            let main_total = run
                .experiment
                .metric_ids()
                .next()
                .map(|main| run.total(main, progress))
                .transpose()?;
            if main_total.is_none_or(|total| total == 0.0) {
                return Err(Error::in_file(
                    self.paths[side],
                    "nothing was measured, so the gate cannot judge it",
                )
                .advise("Check how the run was profiled."));
            }
            let is_unknown =
                |change: &Change| change.0[side].is_some_and(|value| !value.is_finite());
            let subject = if is_unknown(&total) {
                "the whole program".to_owned()
            } else if let Some(function) = functions.iter().find(|own| is_unknown(&own.change)) {
                self.table.name_in_list(function.row)
            } else {
                continue;
            };
            let cause = format!(
                "{} of {subject} is unknown, so the gate cannot judge it",
                metric.name
            );
            return Err(Error::in_file(self.paths[side], cause).advise("Choose another metric."));
        }
        Ok(())
    }
}

/// A run that lacks the row still lacks it.
fn medians(means: Change, samples: &Samples) -> Change {
    let [before, after] = samples.medians();
    Change([means.0[0].and(Some(before)), means.0[1].and(Some(after))])
}

fn weigh(functions: &mut [FunctionCost], in_main: &[FunctionCost], whole: f64) {
    let share = |function: &FunctionCost| {
        let larger = function.change.before().max(function.change.after());
        (function.row, larger / whole)
    };
    let shares: FxHashMap<RowId, f64> = in_main.iter().map(share).collect();
    for function in functions {
        function.weight = shares.get(&function.row).copied().unwrap_or(1.0);
    }
}

/// A formula is undefined wherever it divides by zero, which is no fault of the run.
fn is_formula(metric: &Metric) -> bool {
    matches!(metric.content, Content::Formula { .. })
}
