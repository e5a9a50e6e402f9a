//! The regression gate. It passes only what it could check.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use crate::analysis::compare::changes;
use crate::analysis::compare::changes::Change;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::ranks::choice::RankChoice;
use crate::analysis::table::{RowId, Table};
use crate::engine::Engine;
use crate::engine::study::TableOf;
use crate::error::{Error, Result};
use crate::model::{Content, Losses, Metric, Scope, unit};
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::compare::{Against, BY_FUNCTION};
use crate::protocol::rows::Label;

/// A number, perhaps with a unit of its own: `0.1s`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LeastChange {
    number: f64,
    unit: String,
}

impl FromStr for LeastChange {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let (number, unit) = text.trim().split_at(text.trim().trim_end_matches(char::is_alphabetic).len());
        let number = number.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
        let number = number.ok_or("expected an amount of at least 0, such as 0.1s, 20ms, 1MB or 5e9")?;
        Ok(Self { number, unit: unit.to_owned() })
    }
}

impl LeastChange {
    pub fn in_unit_of(&self, metric: &Metric) -> Result<f64> {
        let factor = if self.unit.is_empty() { Some(1.0) } else { unit::conversion(&self.unit, &metric.unit) };
        factor.map(|factor| self.number * factor).ok_or_else(|| {
            Error::new(format!("the metric {} is not measured in {}", metric.name, self.unit))
                .advise("Give the least change as a plain number, in the metric's own unit.")
        })
    }
}

/// How much a cost may grow. It fails only above both.
#[derive(Clone, Debug, Default)]
pub struct Gate {
    pub fraction: f64,
    pub amount: LeastChange,
}

/// A function, or the whole program, that grew too much.
#[derive(Clone, Debug)]
pub struct Regression {
    pub label: Label,
    pub metric: Metric,
    /// The position of the later run.
    pub run: usize,
    pub change: Change,
}

/// What the gate found.
pub struct Verdict {
    pub gate: Gate,
    pub metrics: Vec<SharedMetric>,
    pub regressions: Vec<Regression>,
}

impl Gate {
    /// Holds every later run against the baseline, in each of the metrics.
    pub fn judge(
        self,
        study: &Study,
        metrics: &[&SharedMetric],
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Verdict> {
        let mut regressions = Vec::new();
        for run in 1..study.runs.len() {
            for shared in metrics {
                let against = Against { study: study.clone(), metric: shared.metric.name.clone(), run };
                regressions.extend(self.check(&against, engine, progress)?);
            }
        }
        Ok(Verdict { gate: self, metrics: metrics.iter().copied().cloned().collect(), regressions })
    }

    /// The total first, then the functions, the largest growth first.
    fn check(&self, against: &Against, engine: &Engine, progress: &Progress) -> Result<Vec<Regression>> {
        let comparison = against.comparison(engine, progress)?;
        let table = engine.get(&TableOf(against.study.clone(), BY_FUNCTION), progress)?;
        let metric = &against.common_metric(&table.prepared)?.metric;
        let amount = self.amount.in_unit_of(metric)?;
        [0, against.run].into_iter().try_for_each(|run| ensure_whole(&against.study, &table, run))?;
        let in_scope =
            |scope| changes::by_function(&table, &comparison, against.run, (&against.metric, scope), progress);

        let mut rows = in_scope(Scope::Exclusive)?;
        // A maximum over ranks, for one, has no exclusive value.
        if rows.iter().any(|(_, change)| change.difference().is_nan()) && !is_formula(metric) {
            let inclusive: FxHashMap<RowId, Change> = in_scope(Scope::Inclusive)?.into_iter().collect();
            for (row, change) in rows.iter_mut().filter(|(_, change)| change.difference().is_nan()) {
                *change = inclusive[row];
            }
        }
        rows.insert(0, (RowId::ROOT, against.total(&table, progress)?));
        ensure_usable(against, &table, metric, &rows, progress)?;
        ensure_measured(against, &table)?;
        rows.retain(|(_, change)| change.exceeds(self.fraction, amount));
        let regression = |(row, change)| Regression {
            label: Label::of(&table, row),
            metric: metric.clone(),
            run: against.run,
            change,
        };
        Ok(rows.into_iter().map(regression).collect())
    }
}

/// A formula is undefined wherever it divides by zero, which is no fault of the run.
fn is_formula(metric: &Metric) -> bool {
    matches!(metric.content, Content::Formula { .. })
}

/// A run that has lost values looks faster than it was.
fn ensure_whole(study: &Study, table: &Table, position: usize) -> Result<()> {
    let run = &table.runs()[position];
    let Losses { of_sums, of_ranks, of_trace } = &run.whole.origin.losses;
    let needs_ranks = study.ranks != RankChoice::default() || study.per_process;
    let used = [(of_sums, true), (of_ranks, needs_ranks), (of_trace, study.time.is_some())];
    let Some(loss) = used.into_iter().find_map(|(losses, is_used)| losses.first().filter(|_| is_used)) else {
        return Ok(());
    };
    let cause = format!("part of the run is lost, so the gate cannot judge it. {}", loss.trim_end_matches('.'));
    Err(Error::in_file(&study.runs[position].path, cause)
        .advise("Check that the run ended normally, or copy it again."))
}

/// Profilers declare metrics that they never record, so one without any value may not have been measured at all.
/// In the baseline that is safe, since every cost then grew from zero.
fn ensure_measured(against: &Against, table: &Table) -> Result<()> {
    let own = against.common_metric(&table.prepared)?.runs[against.run];
    if own.is_some_and(|own| table.runs()[against.run].experiment.metric(own.id).has_values()) {
        return Ok(());
    }
    let cause = format!("it has no value of the metric {}, so the gate cannot judge it", against.metric);
    Err(Error::in_file(&against.study.runs[against.run].path, cause)
        .advise("Check that the run measured it, or choose another metric."))
}

fn ensure_usable(
    against: &Against,
    table: &Table,
    metric: &Metric,
    rows: &[(RowId, Change)],
    progress: &Progress,
) -> Result<()> {
    let must_be_known = if is_formula(metric) { &rows[..1] } else { rows };
    for (side, position) in [0, against.run].into_iter().enumerate() {
        let (run, path) = (&table.runs()[position], &against.study.runs[position].path);
        let main = run.experiment.metric_ids().next();
        let is_empty =
            run.experiment.tree.count() == 1 || main.map(|main| run.total(main, progress)).transpose()? == Some(0.0);
        if is_empty {
            return Err(Error::in_file(path, "nothing was measured, so the gate cannot judge it")
                .advise("Check how the run was profiled."));
        }
        if let Some((row, _)) =
            must_be_known.iter().find(|(_, change)| change.0[side].is_some_and(|value| !value.is_finite()))
        {
            let cause = format!("{} of {} is unknown, so the gate cannot judge it", metric.name, table.name(*row));
            return Err(Error::in_file(path, cause).advise("Choose another metric."));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_is_in_the_metrics_unit_unless_it_has_its_own() {
        let metric = Metric { name: "CPUTIME (usec)".into(), unit: "usec".into(), ..Metric::default() };
        let amount = |text: &str| text.parse::<LeastChange>().ok().and_then(|amount| amount.in_unit_of(&metric).ok());
        assert_eq!(
            ["2s", "1.5e3", "20 ms"].map(|text| amount(text).map(f64::round)),
            [Some(2e6), Some(1500.0), Some(2e4)]
        );
        assert_eq!(["1MB", "-1", "inf", "s", "5%"].map(amount), [None; 5]);
    }
}
