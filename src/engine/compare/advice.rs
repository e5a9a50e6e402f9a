//! Finds what a reader must know before trusting a comparison.

use super::compared::ComparedStudy;
use super::configurations::configurations;
use crate::analysis::bound::Bound;
use crate::analysis::compare::changes::Change;
use crate::analysis::compare::missing_work::MissingWork;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::metrics::over_workers::OverWorkers;
use crate::analysis::table::RowId;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::Scope;
use crate::progress::Progress;
use crate::protocol::advice::{Advice, AdviceOf, Problem};
use crate::protocol::compare::Matching;

impl Query for AdviceOf {
    type Answer = Vec<Advice>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Vec<Advice>> {
        let compared = ComparedStudy::new(&self.study, engine, progress)?;
        let mut advice = compared.advice_on_all(&self.metric)?;
        for later in 1..self.study.runs.len() {
            let matching = compared.matching(&self.metric, later)?;
            advice.extend(obstacle(&matching, later));
            advice.extend(compared.advice_on_change(&self.metric, later)?);
        }
        Ok(advice)
    }
}

pub fn obstacle(matching: &Matching, later: usize) -> Option<Advice> {
    Some(Advice {
        run: Some(later),
        problem: Problem::LittlePaired(matching.trouble.clone()?),
    })
}

impl ComparedStudy<'_> {
    pub fn advice_on_all(&self, metric: &str) -> Result<Vec<Advice>> {
        let mut problems = Vec::new();
        let metrics = &self.runs.metrics;
        let shared = metrics.named(metric)?;
        if let Some(lacking) = shared.runs.iter().position(Option::is_none) {
            let run = &self.runs.runs[lacking];
            problems.push(Problem::MissingMetric {
                run: run.label.clone(),
                metric: shared.metric.name.clone(),
                other: run.experiment.metrics.first().map(|main| main.name.clone()),
                has_common_metric: metrics.0.iter().any(SharedMetric::is_common),
            });
        }
        if let Some(scaling) = &self.runs.scaling
            && scaling.has_equal_workers()
        {
            problems.push(Problem::EqualWorkers);
        }
        let advice = |problem| Advice { run: None, problem };
        Ok(problems.into_iter().map(advice).collect())
    }

    /// What the total change alone would hide. A scaling study shows no such change.
    pub fn advice_on_change(&self, metric: &str, later: usize) -> Result<Vec<Advice>> {
        let Ok(shared) = self.common_metric(metric, later) else {
            return Ok(Vec::new());
        };
        if self.study.scaling.is_some() {
            return Ok(Vec::new());
        }
        let total = self
            .top_down()?
            .total_change(later, &shared.metric.name, self.progress)?;
        let problems = [
            self.inexact_totals(shared, later)?,
            self.unequal_sizes(shared, later, total)?,
            self.several_configurations(later)?,
            self.missing_work(shared, later, total)?,
        ];
        let advice = |problem| Advice {
            run: Some(later),
            problem,
        };
        Ok(problems.into_iter().flatten().map(advice).collect())
    }

    fn inexact_totals(&self, shared: &SharedMetric, later: usize) -> Result<Option<Problem>> {
        let table = self.top_down()?;
        let of_run = |run| table.bound(RowId::ROOT, run, &shared.metric.name, Scope::Inclusive);
        let Some(bound) = Bound::of_sum(of_run(0), of_run(later)) else {
            return Ok(None);
        };
        Ok(Some(Problem::InexactTotals {
            bound,
            is_in_both: of_run(0).is_some() && of_run(later).is_some(),
        }))
    }

    fn unequal_sizes(
        &self,
        shared: &SharedMetric,
        later: usize,
        total: Change,
    ) -> Result<Option<Problem>> {
        if self.runs.over_workers(shared) != OverWorkers::Sum {
            return Ok(None);
        }
        if let Some(counts @ [before, after]) = self.runs.unequal_processes(later) {
            let before = total.before() / before as f64;
            let after = total.after() / after as f64;
            return Ok(Some(Problem::UnequalProcesses {
                counts,
                per_process: Change([Some(before), Some(after)]),
                unit: shared.metric.unit.clone(),
            }));
        }
        // Dividing by the processes does not allow for more threads in each.
        let baseline = &self.runs.runs[0];
        let later = &self.runs.runs[later];
        let has_equal_ranks = baseline.experiment.ranks.len() == later.experiment.ranks.len();
        if has_equal_ranks || baseline.processes() != later.processes() {
            return Ok(None);
        }
        Ok(
            match [
                baseline.workers(self.progress)?,
                later.workers(self.progress)?,
            ] {
                [Some(before), Some(after)] if before != after => {
                    Some(Problem::UnequalThreads([before, after]))
                }
                _ => None,
            },
        )
    }

    fn several_configurations(&self, later: usize) -> Result<Option<Problem>> {
        let count = configurations(self, later)?.len();
        if count < 2 {
            return Ok(None);
        }
        Ok(Some(Problem::SeveralConfigurations(count)))
    }

    fn missing_work(
        &self,
        shared: &SharedMetric,
        later: usize,
        total: Change,
    ) -> Result<Option<Problem>> {
        if total.difference() >= 0.0 || self.runs.over_workers(shared) == OverWorkers::Ratio {
            return Ok(None);
        }
        let table = self.by_function()?;
        let metric = &shared.metric.name;
        let missing = MissingWork::find(table, &self.comparison, later, metric, self.progress)?;
        Ok(missing.map(|missing| Problem::MissingWork {
            run: self.runs.runs[later].label.clone(),
            missing,
        }))
    }
}
