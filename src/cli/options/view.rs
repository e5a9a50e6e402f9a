//! Which rows of which view are printed.

use std::fmt;

use clap::{Args, ValueEnum};

use super::Format;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::outline::{Line, Pruning, Sort, outline};
use crate::analysis::table::{Column, RowId, Runs, Table};
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::error::{Error, Result};
use crate::model::Scope;
use crate::progress::Progress;

const DEFAULT_TEXT_SHARE: f64 = 0.01;

/// In text, where a column's numbers are no shares of anything.
const DEFAULT_TEXT_TOP: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum View {
    /// Callees below their callers
    TopDown,
    /// Callers below each function
    BottomUp,
    /// Each piece of code, summed over all its contexts
    Flat,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Rows")]
pub struct ViewOptions {
    /// How the contexts are arranged [default: top-down]
    #[arg(long)]
    view: Option<View>,

    /// What the flat view starts at [default: function]
    #[arg(long, value_name = "LEVEL")]
    by: Option<FlatLevel>,

    /// Rows down to this depth; the root is 0 [default: 2 for bottom-up, 1 for flat text, otherwise all]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,

    /// The first N children of each row, in the order of the sort
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Leave out rows below this share of the total [default: 1% in text without --top, otherwise 0]
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    min_share: Option<f64>,
}

/// The column that `--min-share` applies to, and what its numbers are shares of.
pub struct Shares {
    column: Column,
    whole: f64,
}

impl Shares {
    /// In the top-down view it is the inclusive column, since a caller with little cost of its own still leads to
    /// those with much.
    pub fn new(table: &Table, column: Column, whole: f64) -> Self {
        let scope = if table.kind == ViewKind::TopDown {
            Scope::Inclusive
        } else {
            column.scope
        };
        Self {
            column: Column { scope, ..column },
            whole,
        }
    }
}

/// The rows to print.
pub struct Printed {
    pub lines: Vec<Line>,
    pub omission: Option<Omission>,
}

/// Which rows were left out unasked.
#[derive(Clone, Copy)]
pub enum Omission {
    Small,
    Later,
}

impl fmt::Display for Omission {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Small => write!(out, "Rows below 1 % are left out")?,
            Self::Later => write!(
                out,
                "Only the first {DEFAULT_TEXT_TOP} children of a row are listed"
            )?,
        }
        write!(out, "; --min-share 0 shows all.")
    }
}

impl Printed {
    pub fn rows(&self) -> Vec<RowId> {
        self.lines.iter().map(|line| line.row).collect()
    }
}

impl ViewOptions {
    pub fn kind(&self) -> Result<ViewKind> {
        match (self.view, self.by) {
            (None | Some(View::TopDown), None) => Ok(ViewKind::TopDown),
            (Some(View::BottomUp), None) => Ok(ViewKind::BottomUp),
            (None, level @ Some(_)) | (Some(View::Flat), level) => {
                Ok(ViewKind::Flat(level.unwrap_or_default()))
            }
            (Some(_), Some(_)) => {
                Err(Error::new("--by applies to the flat view alone").advise("Use --view flat."))
            }
        }
    }

    /// `None` where the options name no view.
    pub fn given_kind(&self) -> Result<Option<ViewKind>> {
        if self.view.is_none() && self.by.is_none() {
            Ok(None)
        } else {
            self.kind().map(Some)
        }
    }

    pub fn has_min_share(&self) -> bool {
        self.min_share.is_some()
    }

    /// Whether rows can be cut by their share of this metric. It fails where `--min-share` asks that in vain.
    pub fn takes_shares_of(&self, runs: &Runs, shared: &SharedMetric) -> Result<bool> {
        match self.min_share {
            // The terms of a formula may cancel in its total, so it is not cut unasked.
            None => Ok(shared.metric.is_additive()),
            Some(_) if runs.adds_up(shared) => Ok(true),
            Some(0.0) => Ok(false),
            Some(_) => Err(Error::new(format!(
                "{} does not add up over rows, so they have no shares",
                shared.metric.name
            ))
            .advise("Use --top in place of --min-share.")),
        }
    }

    /// `shares` is `None` for a metric whose values are no parts of a whole.
    pub fn list(
        &self,
        table: &Table,
        sort: &Sort,
        shares: Option<Shares>,
        format: Format,
        progress: &Progress,
    ) -> Result<Printed> {
        let is_brief = format == Format::Text && self.top.is_none() && self.min_share.is_none();
        // Unasked, rows are cut by no other column than the one that sorts them.
        let is_sorted = shares
            .as_ref()
            .is_some_and(|shares| Some(&shares.column) == sort.column.as_ref());
        let share = self
            .min_share
            .or((is_brief && is_sorted).then_some(DEFAULT_TEXT_SHARE));
        let least = shares
            .zip(share)
            .map(|(shares, share)| (shares.column, share * shares.whole.abs()))
            .filter(|(_, least)| *least > 0.0 && least.is_finite());
        let is_cut_by_share = least.is_some();
        let most =
            self.top
                .or((is_brief && !is_cut_by_share && sort.column.is_some())
                    .then_some(DEFAULT_TEXT_TOP));
        let depth = self.depth.unwrap_or(match table.kind {
            ViewKind::BottomUp => 2,
            ViewKind::Flat(_) if format == Format::Text => 1,
            _ => u32::MAX,
        });
        let lines = outline(
            table,
            RowId::ROOT,
            sort,
            Pruning { most, least },
            |_, level| level < depth,
            progress,
        )?;
        let is_pruned = is_brief && lines.iter().any(|line| line.pruned > 0);
        let omission = is_pruned.then_some(if is_cut_by_share {
            Omission::Small
        } else {
            Omission::Later
        });
        Ok(Printed { lines, omission })
    }
}

/// `5%` or `5`, as a fraction.
pub fn share(text: &str) -> std::result::Result<f64, &'static str> {
    let percent: Option<f64> = text.trim().trim_end_matches('%').trim_end().parse().ok();
    percent
        .filter(|percent| percent.is_finite() && *percent >= 0.0)
        .map(|percent| percent / 100.0)
        .ok_or("expected a percentage such as 5%")
}
