//! What changed between the baseline and a later run, and how well the two pair.

mod activities;
pub mod gate;
mod remarks;
mod repetitions;
pub mod scaling;

use std::sync::Arc;

use self::remarks::ComparedRuns;
use super::study::{Paired, Prepared, Shaped, TableOf};
use super::{Engine, Query};
use crate::analysis::compare::changes::{Change, count_explaining};
use crate::analysis::compare::coverage::{Couple, Diagnosis};
use crate::analysis::compare::{Comparison, changes};
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::{RowId, Runs, Table};
use crate::analysis::view::{ViewKind, ViewRow};
use crate::error::{Error, Result};
use crate::figure::number::Style;
use crate::model::{Content, Scope};
use crate::progress::Progress;
use crate::protocol::compare::{Against, BY_FUNCTION, Changes, ChangesOf, Matching, MatchingOf, UnpairedRow};
use crate::protocol::rows::Label;

impl Against {
    pub(super) fn comparison(&self, engine: &Engine, progress: &Progress) -> Result<Arc<Comparison>> {
        if !(1..self.study.runs.len()).contains(&self.run) {
            return Err(Error::new("a comparison needs two runs").advise("Add a second one."));
        }
        engine.get(&Paired(Shaped::runs_of(&self.study)), progress)
    }

    /// The metric, provided that both runs have values of it.
    pub(super) fn common_metric<'a>(&self, runs: &'a Runs) -> Result<&'a SharedMetric> {
        let shared = runs.metrics.named(&self.metric)?;
        for run in [0, self.run] {
            let path = &self.study.runs[run].path;
            match shared.runs[run].map(|own| &runs.runs[run].experiment.metric(own.id).content) {
                None => {
                    let advice =
                        "Choose a metric that both runs have, or pair two with Pair metrics… or --pair NAME=NAME.";
                    return Err(Error::in_file(path, format!("it has no metric {}", self.metric)).advise(advice));
                }
                Some(Content::Unavailable(reason)) => {
                    return Err(Error::in_file(path, format!("the metric {} is unavailable: {reason}", self.metric)));
                }
                Some(_) => {}
            }
        }
        Ok(shared)
    }

    pub(super) fn total(&self, table: &Table, progress: &Progress) -> Result<Change> {
        let total = |run| table.total(run, &self.metric, progress);
        Ok(Change([Some(total(0)?), Some(total(self.run)?)]))
    }
}

impl Query for MatchingOf {
    type Answer = Matching;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Matching> {
        const MOST_ROWS: usize = 8;
        let Self(against) = self;
        let table = engine.get(&TableOf(against.study.clone(), ViewKind::TopDown), progress)?;
        let comparison = against.comparison(engine, progress)?;
        let couple = Couple::new(&table.prepared, &comparison, against.run, &against.metric)?;
        let coverage = couple.coverage(progress)?;
        let mut unpaired = Vec::new();
        for found in coverage.unpaired.iter().take(MOST_ROWS) {
            let Some(row) = table.rows.row_of(found.run, ViewRow(found.context.0))? else { continue };
            let calls = |&above: &RowId| {
                table.rows.side(above, found.run).is_some() && table.site(above).0.site.kind.is_frame()
            };
            let caller = table.ancestors(row).find(calls).map(|caller| table.name_in_list(caller));
            unpaired.push(UnpairedRow {
                label: Label::in_list(&table, row),
                caller,
                run: found.run,
                share: found.share,
            });
        }
        let best_share = coverage.shares.into_iter().flatten().fold(0.0, f64::max);
        let trouble = couple.diagnose(&coverage, progress)?.map(|cause| explain(cause, best_share, &table.prepared));
        Ok(Matching { matched: coverage.matched, shares: coverage.shares, unpaired, trouble })
    }
}

fn explain(diagnosis: Diagnosis, best_share: f64, prepared: &Runs) -> String {
    let extent = match best_share {
        ..0.1 => "Almost nothing pairs.",
        ..0.5 => "Less than half of the cost pairs.",
        _ => "Little of one run's cost pairs.",
    };
    let cause = match diagnosis {
        Diagnosis::NoSymbols(run) => format!(
            "Most of the cost of {} is in code without function names, as when symbols or the program structure \
             (hpcstruct) are missing.",
            prepared.runs[run].label
        ),
        Diagnosis::OtherPaths(share) => format!(
            "The call paths differ, but {} of the cost is in functions that both runs have.",
            Style::Plain.percent(share)
        ),
        Diagnosis::OtherFunctions => "The runs have few costly functions in common: they may be of different programs \
             or configurations, or from profilers that see different functions."
            .to_owned(),
    };
    format!("{extent} {cause}")
}

impl Query for ChangesOf {
    type Answer = Changes;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Changes> {
        let against = &self.against;
        let comparison = against.comparison(engine, progress)?;
        let metric = against.common_metric(&*engine.get(&Prepared(against.study.clone()), progress)?)?.metric.clone();
        let table = engine.get(&TableOf(against.study.clone(), BY_FUNCTION), progress)?;
        let in_scope =
            |scope| changes::by_function(&table, &comparison, against.run, (&against.metric, scope), progress);
        let (mut scope, mut functions) = (Scope::Exclusive, in_scope(Scope::Exclusive)?);
        if functions.iter().all(|(_, change)| change.difference().is_nan()) {
            (scope, functions) = (Scope::Inclusive, in_scope(Scope::Inclusive)?);
        }
        functions.retain(|(_, change)| change.difference().abs() > 0.0);
        let sizes = functions.iter().map(|(_, change)| change.difference().abs());
        let total = against.total(&table, progress)?;
        let compared = ComparedRuns {
            study: &against.study,
            table: &table,
            comparison: &comparison,
            later: against.run,
            shared: against.common_metric(&table.prepared)?,
            total,
        };
        Ok(Changes {
            metric,
            runs: [0, against.run].map(|run| table.runs()[run].label.clone()),
            is_per_process: table.runs()[0].per_process,
            total,
            remarks: compared.remarks(engine, progress)?,
            scope,
            explaining: count_explaining(sizes.clone()).min(self.most),
            changed: functions.len(),
            movement: sizes.sum(),
            functions: functions
                .iter()
                .take(self.most)
                .map(|&(row, change)| (Label::in_list(&table, row), change))
                .collect(),
        })
    }
}
