//! `rankscope diff`

mod findings;
mod json;
mod text;
mod verdict;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgGroup, Args, ValueEnum};

use crate::analysis::compare::gate::{Better, LeastChange, Limits, Verdict};
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::outline::Sort;
use crate::analysis::table::{Column, Quantity, Runs, Table};
use crate::cli::options::view::{Printed, Shares, ViewOptions, share};
use crate::cli::options::{Format, StudyOptions};
use crate::cli::session::{Session, tell};
use crate::engine::compare::gate;
use crate::engine::export::table::write_csv;
use crate::engine::study::TableOf;
use crate::error::Result;
use crate::model::Scope;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::compare::{Against, MatchingOf};

/// Print what changed between runs, or gate a regression
#[derive(Args)]
#[command(group(ArgGroup::new("limit").args(["fail_above", "min_change"]).multiple(true)))]
pub struct Arguments {
    /// The baseline
    #[arg(value_name = "A")]
    baseline: PathBuf,

    /// The runs to hold against it
    #[arg(value_name = "B", required = true)]
    later: Vec<PathBuf>,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    /// Which change of the first metric sorts
    #[arg(long, default_value = "inclusive", value_name = "BY")]
    sort: Order,

    /// Exit with 1 if the total, or a function's exclusive cost, grew by more than this and than --min-change
    #[arg(long, value_name = "PERCENT", value_parser = share, help_heading = "Gate")]
    fail_above: Option<f64>,

    /// The growth that the gate ignores, in the unit of A's metric or in its own: 0.1s [default: for a function, 0.2% of A's total]
    #[arg(long, value_name = "AMOUNT", help_heading = "Gate")]
    min_change: Option<LeastChange>,

    /// Which way the gate's metrics are better [default: growth fails, and a ratio that falls gets a warning]
    #[arg(long, value_name = "WAY", help_heading = "Gate", requires = "limit")]
    better: Option<Better>,

    #[command(flatten)]
    view: ViewOptions,

    #[command(flatten)]
    study: StudyOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Order {
    Inclusive,
    Exclusive,
    Name,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<ExitCode> {
    let study = arguments.study.study(std::iter::once(&arguments.baseline).chain(&arguments.later))?;
    let runs = session.open(&study)?;
    let verdict = arguments.judge(&study, &runs, session)?;
    if let Some(verdict) = &verdict {
        verdict::ensure_decided(verdict, &study)?;
        verdict::warnings(verdict).iter().for_each(|(_, warning)| session.warn(warning));
    }
    let has_failed = verdict.as_ref().is_some_and(Verdict::has_failed);
    match print(arguments, &study, &runs, verdict.as_ref(), session) {
        // A closed pipe must not turn a regression into a pass.
        Err(error) if !error.is_cancelled() => Err(error),
        _ => Ok(ExitCode::from(u8::from(has_failed))),
    }
}

impl Arguments {
    fn judge(&self, study: &Study, runs: &Runs, session: &Session) -> Result<Option<Verdict>> {
        if self.fail_above.is_none() && self.min_change.is_none() {
            return Ok(None);
        }
        let limits =
            Limits { fraction: self.fail_above.unwrap_or(0.0), amount: self.min_change.clone(), better: self.better };
        let mut metrics = self.study.chosen_metrics(runs, Format::Text)?;
        if self.study.metrics.is_empty() {
            // Where a later run lacks the baseline's main metric, some other common one is no substitute.
            metrics = vec![if study.metric_pairs.is_empty() { &runs.metrics.0[0] } else { metrics[0] }];
        }
        gate::judge(limits, study, &metrics, &session.engine, &session.progress).map(Some)
    }

    /// The last run's change, or the values where there is none.
    fn column(&self, first: &SharedMetric) -> Column {
        let having: Vec<usize> = first.having().collect();
        let quantity = match having[..] {
            [0, .., last] => Quantity::Change(last),
            _ => Quantity::Value(having.first().copied().unwrap_or(0)),
        };
        let scope = if self.sort == Order::Exclusive { Scope::Exclusive } else { Scope::Inclusive };
        Column::new(&first.metric.name, scope, quantity)
    }

    /// `--min-share` is of `movement`, or else of the total of the first run that has the metric.
    fn list(&self, table: &Table, first: &SharedMetric, movement: Option<f64>, progress: &Progress) -> Result<Printed> {
        let (column, owner) = (self.column(first), first.having().next().unwrap_or(0));
        let sort = if self.sort == Order::Name { Sort::default() } else { Sort::by(column.clone()) };
        let whole = movement.map_or_else(|| table.total(owner, &first.metric.name, progress), Ok)?;
        let shares = self.view.takes_shares_of(&table.prepared, first)?.then(|| Shares::new(table, column, whole));
        self.view.list(table, &sort, shares, self.format, progress)
    }
}

fn print(
    arguments: &Arguments,
    study: &Study,
    runs: &Runs,
    verdict: Option<&Verdict>,
    session: &Session,
) -> Result<()> {
    let (view, metrics) = (arguments.view.kind()?, arguments.study.chosen_metrics(runs, arguments.format)?);
    // Text lists the rows last, and a refusal must not follow half a report.
    arguments.view.takes_shares_of(runs, metrics[0])?;
    if arguments.format == Format::Text {
        let report = text::Report { arguments, study, runs, metrics: &metrics, session };
        return session.print(|out| report.write(verdict, out));
    }
    let (table, progress) = (session.get(&TableOf(study.clone(), view))?, &session.progress);
    let first = &metrics[0].metric;
    let listed = arguments.list(&table, metrics[0], None, progress)?;

    let matching = |run| session.get(&MatchingOf(Against { study: study.clone(), metric: first.name.clone(), run }));
    let matchings = (1..runs.runs.len()).map(matching).collect::<Result<Vec<_>>>()?;
    matchings
        .iter()
        .flat_map(|matching| &matching.trouble)
        .for_each(|trouble| session.warn(&format!("{trouble} {}", findings::OFFER)));
    findings::metric_advice(runs, metrics[0]).iter().for_each(|advice| session.warn(advice));

    let names: Vec<&str> = metrics.iter().map(|shared| &*shared.metric.name).collect();
    let later = 1..runs.runs.len();
    let values = (0..later.end).map(Quantity::Value).chain(later.clone().map(Quantity::Change));
    if arguments.format == Format::Json {
        let document = json::Document { table: &table, metrics: &names, matchings: &matchings, verdict };
        return session.print(|out| document.write(&listed.lines, &columns(values, &names), out, progress));
    }
    for (judgement, excess) in verdict.into_iter().flat_map(Verdict::regressions) {
        tell("regression", &verdict::describe(judgement, excess));
    }
    let columns = columns(values.chain(later.map(Quantity::Ratio)), &names);
    session.print(|out| write_csv(&table, &listed.lines, &columns, out, progress))
}

/// By quantity, then by scope, then by metric.
fn columns(quantities: impl Iterator<Item = Quantity>, metrics: &[&str]) -> Vec<Column> {
    let scoped = quantities.flat_map(|quantity| Scope::BOTH.map(|scope| (quantity, scope)));
    scoped
        .flat_map(|(quantity, scope)| metrics.iter().map(move |metric| Column::new(metric, scope, quantity)))
        .collect()
}
