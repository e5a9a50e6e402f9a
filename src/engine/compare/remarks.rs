//! What a reader must know before trusting a total change: the facts that the gate would also act on.

use super::repetitions::configurations;
use crate::analysis::bound::Bound;
use crate::analysis::compare::Comparison;
use crate::analysis::compare::changes::Change;
use crate::analysis::compare::missing_work::MissingWork;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::metrics::over_workers::OverWorkers;
use crate::analysis::table::{RowId, Table};
use crate::engine::Engine;
use crate::engine::study::ResolvedStudy;
use crate::error::Result;
use crate::figure::number::Style;
use crate::model::{Metric, Scope};
use crate::progress::Progress;
use crate::protocol::Study;

/// A baseline and a later run, in a metric that both have.
pub struct ComparedRuns<'a> {
    pub study: &'a Study,
    /// The flat view by function.
    pub table: &'a Table,
    pub comparison: &'a Comparison,
    pub later: usize,
    pub shared: &'a SharedMetric,
    pub total: Change,
}

impl ComparedRuns<'_> {
    /// Whole sentences.
    pub fn remarks(&self, engine: &Engine, progress: &Progress) -> Result<Vec<String>> {
        let remarks = [
            self.bounds(),
            self.per_process(),
            self.unequal_threads(progress)?,
            self.repetitions(engine, progress)?,
            self.missing_work(progress)?,
        ];
        Ok(remarks.into_iter().flatten().collect())
    }

    fn bounds(&self) -> Option<String> {
        let of_run = |run| {
            self.table
                .bound(RowId::ROOT, run, &self.shared.metric.name, Scope::Inclusive)
        };
        let subject = match [of_run(0), of_run(self.later)] {
            [None, None] => return None,
            [Some(_), Some(_)] => "Each total",
            _ => "One total",
        };
        let what = match Bound::of_sum(of_run(0), of_run(self.later))? {
            Bound::Upper => "is an upper bound, being a sum of maxima over ranks",
            Bound::Lower => "is a lower bound, being a sum of minima over ranks",
            Bound::Approximate => "is computed from sums of maxima or minima over ranks",
        };
        Some(format!("{subject} {what}, so the change is not exact."))
    }

    fn per_process(&self) -> Option<String> {
        let [before, after] = self.table.prepared.unequal_processes(self.later)?;
        if self.table.prepared.over_workers(self.shared) != OverWorkers::Sum {
            return None;
        }
        let change = Change([
            Some(self.total.before() / before as f64),
            Some(self.total.after() / after as f64),
        ]);
        let movement = in_words(change, &self.shared.metric);
        Some(format!(
            "These are sums over {before} and {after} processes. Per process, the total {movement}."
        ))
    }

    /// Dividing by the processes does not allow for more threads in each.
    fn unequal_threads(&self, progress: &Progress) -> Result<Option<String>> {
        let baseline = &self.table.runs()[0];
        let later = &self.table.runs()[self.later];
        let is_sum = self.table.prepared.over_workers(self.shared) == OverWorkers::Sum;
        let has_equal_ranks = baseline.experiment.ranks.len() == later.experiment.ranks.len();
        if !is_sum || has_equal_ranks || baseline.processes() != later.processes() {
            return Ok(None);
        }
        let Some(before) = baseline.workers(progress)? else {
            return Ok(None);
        };
        let Some(after) = later.workers(progress)? else {
            return Ok(None);
        };
        if before == after {
            return Ok(None);
        }
        Ok(Some(format!(
            "The runs have {before} and {after} working threads. A scaling study allows for that."
        )))
    }

    fn repetitions(&self, engine: &Engine, progress: &Progress) -> Result<Option<String>> {
        let configurations = configurations(self.study, self.later, engine, progress)?;
        let [repeated] = &configurations[..] else {
            let count = configurations.len();
            return Ok(Some(format!(
                "These are single measurements, of the {count} configurations at the paths."
            )));
        };
        if repeated.studies.len() < 2 {
            return Ok(None);
        }
        let mut totals = Vec::new();
        for study in &repeated.studies {
            let runs = engine.get(&ResolvedStudy(study.clone()), progress)?;
            let shared = runs.metrics.named(&self.shared.metric.name).ok();
            let total = |run: usize| match shared.and_then(|shared| shared.runs[run]) {
                Some(own) => runs.runs[run]
                    .total(own.id, progress)
                    .map(|total| Some(total * own.factor)),
                None => Ok(None),
            };
            totals.push(Change([total(0)?, total(self.later)?]));
        }
        let [before, after] = repeated.repetitions.runs.each_ref().map(Vec::len);
        let movement = in_words(repeated.repetitions.median(&totals), &self.shared.metric);
        Ok(Some(format!(
            "These are single measurements. Over all {before} and {after} repetitions, the median total {movement}."
        )))
    }

    fn missing_work(&self, progress: &Progress) -> Result<Option<String>> {
        if self.total.difference() >= 0.0
            || self.table.prepared.over_workers(self.shared) == OverWorkers::Ratio
        {
            return Ok(None);
        }
        let missing = MissingWork::find(
            self.table,
            self.comparison,
            self.later,
            &self.shared.metric.name,
            progress,
        )?;
        Ok(missing.map(|MissingWork { share, largest }| {
            format!(
                "{} of the baseline's cost is in functions that {} lacks, above all {}. Check that it ran to its end.",
                Style::Plain.percent(share),
                self.table.runs()[self.later].label,
                largest.join(", ")
            )
        }))
    }
}

/// `goes from 10.0 s to 12.0 s (+20.0%)`
fn in_words(change: Change, metric: &Metric) -> String {
    let [before, after] = change
        .0
        .map(|value| Style::Plain.quantity(value.unwrap_or(f64::NAN), &metric.unit));
    match change.relative() {
        Some(0.0) => format!("stays at {before}"),
        Some(fraction) => format!(
            "goes from {before} to {after} ({})",
            Style::Plain.signed_percent(fraction)
        ),
        None => format!("goes from {before} to {after}"),
    }
}
