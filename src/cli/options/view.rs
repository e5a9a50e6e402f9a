//! Which rows of which view are printed.

use clap::{Args, ValueEnum};

use super::Format;
use crate::analysis::table::outline::{Line, Pruning, Sort, outline};
use crate::analysis::table::{RowId, Table};
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::error::{Error, Result};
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
    /// [default: top-down]
    #[arg(long)]
    view: Option<View>,

    /// What the flat view starts at [default: function]
    #[arg(long, value_name = "LEVEL")]
    by: Option<FlatLevel>,

    /// Rows down to this depth; the root is 0 [default: 2 for bottom-up, 1 for flat text, otherwise all]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,

    /// The N largest children of each row
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Leave out rows below this share of the total [default: 1% in text without --top, otherwise 0]
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    min_share: Option<f64>,
}

/// The rows to print.
pub struct Listed {
    pub lines: Vec<Line>,
    /// In words, what was left out unasked.
    pub omission: Option<String>,
}

impl Listed {
    pub fn rows(&self) -> Vec<RowId> {
        self.lines.iter().map(|line| line.row).collect()
    }
}

impl ViewOptions {
    pub fn kind(&self) -> Result<ViewKind> {
        match (self.view, self.by) {
            (None | Some(View::TopDown), None) => Ok(ViewKind::TopDown),
            (Some(View::BottomUp), None) => Ok(ViewKind::BottomUp),
            (None, level @ Some(_)) | (Some(View::Flat), level) => Ok(ViewKind::Flat(level.unwrap_or_default())),
            (Some(_), Some(_)) => Err(Error::new("--by applies to the flat view alone").advise("Use --view flat.")),
        }
    }

    pub fn has_min_share(&self) -> bool {
        self.min_share.is_some()
    }

    /// `whole` is what the sorted column's numbers are shares of, if anything.
    pub fn list(
        &self,
        table: &Table,
        sort: &Sort,
        whole: Option<f64>,
        format: Format,
        progress: &Progress,
    ) -> Result<Listed> {
        let is_brief = format == Format::Text && self.top.is_none() && self.min_share.is_none();
        let whole = whole.filter(|&whole| whole > 0.0 && whole.is_finite() && sort.column.is_some());
        let share = self.min_share.or(is_brief.then_some(DEFAULT_TEXT_SHARE)).filter(|&share| share > 0.0);
        let least = share.zip(whole).map(|(share, whole)| share * whole);
        let most = self.top.or((is_brief && least.is_none() && sort.column.is_some()).then_some(DEFAULT_TEXT_TOP));
        let depth = self.depth.unwrap_or(match table.kind {
            ViewKind::BottomUp => 2,
            ViewKind::Flat(_) if format == Format::Text => 1,
            _ => u32::MAX,
        });
        let lines = outline(table, RowId::ROOT, sort, Pruning { most, least }, |_, level| level < depth, progress)?;
        let omission = (is_brief && lines.iter().any(|line| line.pruned > 0)).then(|| match least {
            Some(_) => "Rows below 1 % are left out; --min-share 0 shows all.".to_owned(),
            None => {
                format!("Only the {DEFAULT_TEXT_TOP} largest children of a row are listed; --min-share 0 shows all.")
            }
        });
        Ok(Listed { lines, omission })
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
