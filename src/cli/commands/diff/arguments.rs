//! The options of `diff`, and what they ask for.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};

use crate::analysis::compare::gate::{Better, LeastChange, Limits, Verdict};
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::outline::Sort;
use crate::analysis::table::{Column, Quantity, Runs, Table};
use crate::cli::options::view::{Printed, Shares, ViewOptions, share};
use crate::cli::options::{Format, StudyOptions};
use crate::cli::session::Session;
use crate::engine::compare::gate;
use crate::error::Result;
use crate::model::Scope;
use crate::progress::Progress;
use crate::protocol::Study;

/// Print what changed between runs, or gate a regression
#[derive(Args)]
#[command(group(ArgGroup::new("limit").args(["fail_above", "min_change"]).multiple(true)))]
pub struct Arguments {
    /// The baseline
    #[arg(value_name = "A")]
    pub(super) baseline: PathBuf,

    /// The runs to hold against it
    #[arg(value_name = "B", required = true)]
    pub(super) later: Vec<PathBuf>,

    /// How to print it
    #[arg(long, default_value = "text")]
    pub(super) format: Format,

    /// Which change of the first metric sorts
    #[arg(long, default_value = "inclusive", value_name = "BY")]
    pub(super) sort: Order,

    /// Exit with 1 if the total, or a function's exclusive cost, grew by more than this and than --min-change
    #[arg(long, value_name = "PERCENT", value_parser = share, help_heading = "Gate")]
    pub(super) fail_above: Option<f64>,

    /// The growth that the gate ignores, in the unit of A's metric or in its own: 0.1s [default: for a function, 0.2% of A's total]
    #[arg(long, value_name = "AMOUNT", help_heading = "Gate")]
    pub(super) min_change: Option<LeastChange>,

    /// Which way the gate's metrics are better [default: growth fails, and a ratio that falls gets a warning]
    #[arg(long, value_name = "WAY", help_heading = "Gate", requires = "limit")]
    pub(super) better: Option<Better>,

    #[command(flatten)]
    pub(super) view: ViewOptions,

    #[command(flatten)]
    pub(super) study: StudyOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Order {
    Inclusive,
    Exclusive,
    Name,
}

impl Arguments {
    pub(super) fn judge(
        &self,
        study: &Study,
        runs: &Runs,
        session: &Session,
    ) -> Result<Option<Verdict>> {
        if self.fail_above.is_none() && self.min_change.is_none() {
            return Ok(None);
        }
        let limits = Limits {
            fraction: self.fail_above.unwrap_or(0.0),
            amount: self.min_change.clone(),
            better: self.better,
        };
        let summary = session.ask(crate::protocol::summary::SummaryOf(study.clone()))?;
        let mut metrics = self.study.chosen_metrics(&summary, Format::Text)?;
        if self.study.metrics.is_empty() {
            // Where a later run lacks the baseline's main metric, some other common one is no substitute.
            metrics = vec![if study.metric_pairs.is_empty() {
                &runs.metrics.0[0]
            } else {
                metrics[0]
            }];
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
        let scope = if self.sort == Order::Exclusive {
            Scope::Exclusive
        } else {
            Scope::Inclusive
        };
        Column::new(&first.metric.name, scope, quantity)
    }

    /// `--min-share` is of `movement`, or else of the total of the first run that has the metric.
    pub(super) fn list(
        &self,
        table: &Table,
        first: &SharedMetric,
        movement: Option<f64>,
        progress: &Progress,
    ) -> Result<Printed> {
        let column = self.column(first);
        let owner = first.having().next().unwrap_or(0);
        let sort = if self.sort == Order::Name {
            Sort::default()
        } else {
            Sort::by(column.clone())
        };
        let whole =
            movement.map_or_else(|| table.total(owner, &first.metric.name, progress), Ok)?;
        let shares = if self.view.takes_shares_of(&table.prepared, first)? {
            Some(Shares::new(table, column, whole))
        } else {
            None
        };
        self.view.list(table, &sort, shares, self.format, progress)
    }
}
