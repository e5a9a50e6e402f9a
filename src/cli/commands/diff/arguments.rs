//! The options of `diff`, and what they ask for.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::analysis::compare::gate::{Better, LeastChange, Limits};
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::outline::Sort;
use crate::analysis::table::{Column, Quantity};
use crate::cli::options::view::{ChosenRows, Shares, ViewOptions, share};
use crate::cli::options::{Format, StudyOptions};
use crate::cli::session::Session;
use crate::error::Result;
use crate::model::Scope;
use crate::protocol::Study;
use crate::protocol::compare::VerdictOf;
use crate::protocol::summary::Summary;

/// Print what changed between runs, or gate a regression
#[derive(Args)]
pub struct Arguments {
    /// The baseline: a run, or a folder of repetitions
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

    /// Exit with 1 if the total, or a function's exclusive cost, grew by more than this and than --min-change, and with 4 or more repetitions beyond their noise
    #[arg(long, value_name = "PERCENT", value_parser = share, help_heading = "Gate")]
    pub(super) fail_above: Option<f64>,

    /// The growth that the gate ignores, in the unit of A's metric or in its own: 0.1s [default: for a function, 0.2% of A's total]
    #[arg(long, value_name = "AMOUNT", help_heading = "Gate")]
    pub(super) min_change: Option<LeastChange>,

    /// Which way the gate's metrics are better [default: growth fails, and a ratio that falls gets a warning]
    #[arg(long, value_name = "WAY", help_heading = "Gate")]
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
    /// `None` where no limit is given.
    pub(super) fn gate(&self, study: &Study, summary: &Summary) -> Result<Option<VerdictOf>> {
        if self.fail_above.is_none() && self.min_change.is_none() {
            return Ok(None);
        }
        let mut metrics = self.study.chosen_metrics(summary, Format::Text)?;
        if self.study.metrics.is_empty() {
            metrics.truncate(1);
            // Where a later run lacks the baseline's main metric, some other common one is no substitute.
            if study.metric_pairs.is_empty() {
                metrics[0] = &summary.metrics.0[0];
            }
        }
        Ok(Some(VerdictOf {
            study: study.clone(),
            metrics: metrics
                .iter()
                .map(|shared| shared.metric.name.clone())
                .collect(),
            limits: Limits {
                fraction: self.fail_above.unwrap_or(0.0),
                amount: self.min_change.clone(),
                better: self.better,
            },
        }))
    }

    /// The scope that sorts the rows, and that text shows.
    pub(super) fn scope(&self) -> Scope {
        match self.sort {
            Order::Exclusive => Scope::Exclusive,
            Order::Inclusive | Order::Name => Scope::Inclusive,
        }
    }

    /// `--min-share` is of `movement`, or else of the total of the first run that has the metric.
    pub(super) fn choose_rows(
        &self,
        study: &Study,
        first: &SharedMetric,
        movement: Option<f64>,
        session: &Session,
    ) -> Result<ChosenRows> {
        let having: Vec<usize> = first.having().collect();
        let owner = having.first().copied().unwrap_or(0);
        // The last run's change, or the values where there is none.
        let quantity = match having[..] {
            [0, .., last] if !first.is_same_in_all_runs() => Quantity::Change(last),
            _ => Quantity::Value(owner),
        };
        let column = Column::new(&first.metric.name, self.scope(), quantity);
        let sort = match self.sort {
            Order::Name => Sort::default(),
            _ => Sort::by(column.clone()),
        };
        let total = self.view.whole(session, study, &first.metric, owner)?;
        let shares = total.map(|total| Shares {
            column,
            whole: movement.unwrap_or(total),
        });
        self.view.choose(study, sort, shares, self.format)
    }
}
