//! The costs of a baseline and a later run as the gate judges them. Runs that cannot be judged end here, in an error.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::compare::Comparison;
use crate::analysis::compare::changes::{self, Change};
use crate::analysis::compare::missing_work::MissingWork;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::metrics::over_workers::OverWorkers;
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

#[derive(Clone)]
pub struct FunctionCost {
    pub table: Arc<Table>,
    pub row: RowId,
    pub change: Change,
    /// For a ratio, the function's larger share of the main metric in the two runs. Otherwise 1.
    pub weight: f64,
}

impl FunctionCost {
    /// Its name and its file, by which it is found again in another repetition.
    pub fn identity(&self) -> (Cow<'_, str>, &str) {
        let (found, symbols) = self.table.site(self.row);
        (self.table.name(self.row), symbols.file(found.site.file))
    }
}

/// In one metric.
pub struct Costs {
    pub is_ratio: bool,
    pub total: Change,
    pub functions: Vec<FunctionCost>,
    pub missing_work: Option<MissingWork>,
}

impl GatedRuns<'_> {
    /// Both runs must have the metric.
    pub fn costs(&self, shared: &SharedMetric, progress: &Progress) -> Result<Costs> {
        let metric = &shared.metric;
        self.ensure_whole()?;
        let total = |run| self.table.total(run, &metric.name, progress);
        let total = Change([Some(total(0)?), Some(total(self.later)?)]);
        let rows = self.judged_rows(metric, progress)?;
        self.ensure_known(metric, total, &rows, progress)?;
        self.ensure_measured(shared)?;

        let runs = &self.table.prepared;
        let is_ratio = runs.over_workers(shared) == OverWorkers::Ratio;
        let main = runs
            .metrics
            .main()
            .filter(|main| self.have(main) && main.metric.is_additive());
        let mut missing_work = None;
        let mut weights = FxHashMap::default();
        if !is_ratio {
            missing_work = MissingWork::find(
                self.table,
                self.comparison,
                self.later,
                &metric.name,
                progress,
            )?;
        }
        // Whether a run stopped early, and which functions matter, shows best in its time.
        if let Some(main) = main.filter(|main| main.metric.name != metric.name) {
            missing_work = missing_work.or(MissingWork::find(
                self.table,
                self.comparison,
                self.later,
                &main.metric.name,
                progress,
            )?);
            if is_ratio {
                let main_rows = self.judged_rows(&main.metric, progress)?;
                let whole = self.table.total(0, &main.metric.name, progress)?;
                weights.extend(
                    main_rows
                        .iter()
                        .map(|&(row, cost)| (row, cost.before().max(cost.after()) / whole)),
                );
            }
        }
        let function = |(row, change)| FunctionCost {
            table: self.table.clone(),
            row,
            change,
            weight: weights.get(&row).copied().unwrap_or(1.0),
        };
        Ok(Costs {
            is_ratio,
            total,
            functions: rows.into_iter().map(function).collect(),
            missing_work,
        })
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
    fn judged_rows(&self, metric: &Metric, progress: &Progress) -> Result<Vec<(RowId, Change)>> {
        let in_scope = |scope| {
            changes::by_function(
                self.table,
                self.comparison,
                self.later,
                (&metric.name, scope),
                progress,
            )
        };
        let is_unknown = |change: &Change| change.difference().is_nan();
        let mut rows = in_scope(Scope::Exclusive)?;
        if is_formula(metric) || !rows.iter().any(|(_, change)| is_unknown(change)) {
            return Ok(rows);
        }
        let inclusive: FxHashMap<RowId, Change> = in_scope(Scope::Inclusive)?.into_iter().collect();
        for (row, change) in rows.iter_mut().filter(|(_, change)| is_unknown(change)) {
            *change = inclusive.get(row).copied().unwrap_or(*change);
        }
        // A counter of the whole program has a total and nothing else.
        if rows
            .iter()
            .all(|(_, change)| change.0.iter().flatten().all(|value| value.is_nan()))
        {
            rows.clear();
        }
        Ok(rows)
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
        rows: &[(RowId, Change)],
        progress: &Progress,
    ) -> Result<()> {
        let rows = if is_formula(metric) { &[] } else { rows };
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
            } else if let Some((row, _)) = rows.iter().find(|(_, change)| is_unknown(change)) {
                self.table.name_in_list(*row)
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

/// A formula is undefined wherever it divides by zero, which is no fault of the run.
fn is_formula(metric: &Metric) -> bool {
    matches!(metric.content, Content::Formula { .. })
}
