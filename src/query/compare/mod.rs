//! What changed between the baseline and a later run, and how well the two pair.

pub mod gate;
pub mod scaling;

use std::sync::Arc;

use super::export::table::run_letter;
use super::rows::label::Label;
use super::study::{Paired, Prepared, Shaped, TableOf};
use super::{Engine, Query, Study};
use crate::analysis::compare::Comparison;
use crate::analysis::compare::changes::{self, Change, count_explaining};
use crate::analysis::compare::coverage::{Couple, Diagnosis};
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::{RowId, Runs, Table};
use crate::analysis::view::{FlatLevel, ViewKind, ViewRow};
use crate::error::{Error, Result};
use crate::figure::number::Style;
use crate::model::{Content, Metric, Scope};
use crate::progress::Progress;

pub const BY_FUNCTION: ViewKind = ViewKind::Flat(FlatLevel::Function);

/// `A`, `B`, …
pub fn run_name(run: usize) -> String {
    run_letter(run).to_uppercase()
}

/// The baseline and one later run of a study, in one metric.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Against {
    pub study: Study,
    pub metric: String,
    /// The position of the later run.
    pub run: usize,
}

impl Against {
    pub fn last_run(study: &Study, metric: &str) -> Self {
        Self { study: study.clone(), metric: metric.to_owned(), run: study.runs.len().saturating_sub(1) }
    }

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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MatchingOf(pub Against);

#[derive(Clone, Debug)]
pub struct Matching {
    /// The share of the metric's cost in both runs that lies in paired rows. `None` where it is not common.
    pub matched: Option<f64>,
    /// The same for each of the two alone, in its own main metric where it lacks this one.
    pub shares: [Option<f64>; 2],
    /// The largest rows that one of the two lacks.
    pub unpaired: Vec<UnpairedRow>,
    /// Where little pairs, two sentences that say so and why.
    pub trouble: Option<String>,
}

#[derive(Clone, Debug)]
pub struct UnpairedRow {
    /// Of the top-down view.
    pub label: Label,
    pub caller: Option<String>,
    /// The run that has it.
    pub run: usize,
    /// Of that run's cost.
    pub share: f64,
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
            let caller = table.ancestors(row).find(calls).map(|caller| Label::of(&table, caller).short_name);
            unpaired.push(UnpairedRow { label: Label::of(&table, row), caller, run: found.run, share: found.share });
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

/// The functions whose own cost changed most.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChangesOf {
    pub against: Against,
    pub most: usize,
}

#[derive(Clone, Debug)]
pub struct Changes {
    pub metric: Metric,
    /// The labels of the baseline and the later run.
    pub runs: [String; 2],
    pub is_per_process: bool,
    pub total: Change,
    /// Exclusive, unless the metric has no exclusive values.
    pub scope: Scope,
    /// Rows of the flat view, the largest change first. None is unchanged.
    pub functions: Vec<(Label, Change)>,
    /// So many of them explain the total change.
    pub explaining: usize,
    /// How many functions changed, listed or not.
    pub changed: usize,
    /// The sum of the sizes of all functions' changes.
    pub movement: f64,
}

impl Changes {
    /// The share of all change, up and down, that the explaining functions have.
    #[cfg(feature = "gui")]
    pub fn explained_share(&self) -> f64 {
        let explaining = self.functions[..self.explaining].iter();
        explaining.map(|(_, change)| change.difference().abs()).sum::<f64>() / self.movement
    }

    /// The change in all but the first `listed` functions, where changes add up.
    pub fn rest(&self, listed: usize) -> Option<f64> {
        let listed_change: f64 = self.functions.iter().take(listed).map(|(_, change)| change.difference()).sum();
        let adds_up = self.metric.is_additive() && self.scope == Scope::Exclusive;
        (adds_up && self.changed > listed).then(|| self.total.difference() - listed_change)
    }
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
        Ok(Changes {
            metric,
            runs: [0, against.run].map(|run| table.runs()[run].label.clone()),
            is_per_process: table.runs()[0].per_process,
            total: against.total(&table, progress)?,
            scope,
            explaining: count_explaining(sizes.clone()).min(self.most),
            changed: functions.len(),
            movement: sizes.sum(),
            functions: functions
                .iter()
                .take(self.most)
                .map(|&(row, change)| (Label::of(&table, row), change))
                .collect(),
        })
    }
}
