//! Which rows of which view are printed.

use std::fmt;

use clap::{Args, ValueEnum};

use super::Format;
use crate::analysis::table::Column;
use crate::analysis::table::outline::Sort;
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::cli::session::Session;
use crate::error::{Error, Result};
use crate::model::{Metric, Scope};
use crate::protocol::Study;
use crate::protocol::blocks::{Outline, RowSet, Threshold, WholeOf};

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
    pub column: Column,
    pub whole: f64,
}

/// The rows to print.
pub struct ChosenRows {
    pub rows: RowSet,
    /// The rule that cuts them, where the user has not asked for it.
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

    /// The run's total, if rows can be cut by their share of it. It fails where `--min-share` asks that in vain.
    pub fn whole(
        &self,
        session: &Session,
        study: &Study,
        metric: &Metric,
        run: usize,
    ) -> Result<Option<f64>> {
        // The terms of a formula may cancel in its total, so it is not cut unasked.
        if self.min_share.is_none() && !metric.is_additive() {
            return Ok(None);
        }
        let whole = session.ask(WholeOf {
            study: study.clone(),
            view: self.kind()?,
            metric: metric.name.clone(),
            run,
        })?;
        if whole.adds_up || self.min_share.is_none() {
            return Ok(Some(whole.total));
        }
        if self.min_share == Some(0.0) {
            return Ok(None);
        }
        let cause = format!(
            "{} does not add up over rows, so they have no shares",
            metric.name
        );
        Err(Error::new(cause).advise("Use --top in place of --min-share."))
    }

    /// `shares` is `None` for a metric whose values are no parts of a whole.
    pub fn choose(
        &self,
        study: &Study,
        sort: Sort,
        shares: Option<Shares>,
        format: Format,
    ) -> Result<ChosenRows> {
        let view = self.kind()?;
        let is_brief = format.is_for_people() && self.top.is_none() && self.min_share.is_none();
        let least = shares.and_then(|shares| self.threshold(view, &sort, shares, is_brief));
        let mut most = self.top;
        let mut omission = None;
        if is_brief && least.is_some() {
            omission = Some(Omission::Small);
        } else if is_brief && sort.column.is_some() {
            most = Some(DEFAULT_TEXT_TOP);
            omission = Some(Omission::Later);
        }
        let usual_depth = match view {
            ViewKind::BottomUp => 2,
            ViewKind::Flat(_) if format.is_for_people() => 1,
            _ => u32::MAX,
        };
        let outline = Outline {
            study: study.clone(),
            view,
            sort,
            depth: self.depth.unwrap_or(usual_depth),
            most,
            least,
        };
        Ok(ChosenRows {
            rows: RowSet::Outlined(outline),
            omission,
        })
    }

    fn threshold(
        &self,
        view: ViewKind,
        sort: &Sort,
        shares: Shares,
        is_brief: bool,
    ) -> Option<Threshold> {
        let mut column = shares.column;
        // A caller with little cost of its own still leads to those with much.
        if view == ViewKind::TopDown {
            column.scope = Scope::Inclusive;
        }
        let share = match self.min_share {
            Some(share) => share,
            // Unasked, rows are cut by no other column than the one that sorts them.
            None if is_brief && sort.column.as_ref() == Some(&column) => DEFAULT_TEXT_SHARE,
            None => return None,
        };
        let value = share * shares.whole.abs();
        if value > 0.0 && value.is_finite() {
            Some(Threshold { column, value })
        } else {
            None
        }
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
