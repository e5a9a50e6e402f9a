//! What a saved view holds beyond the command line's options. The names here are those of the stored format.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::column_choices::{ColumnChoices, ColumnPart};
use super::order::SortBy;
use super::runs::StoredRuns;
use super::state::PaneChoices;
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::ranks::outline::Folds;
use crate::analysis::table::Quantity;
use crate::figure::{Stretch, Zoom};
use crate::protocol::row_path::RowPath;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WindowPart {
    pub order: StoredOrder,
    pub columns: ColumnChoices,
    pub panes: PaneChoices,
    pub resting_formulas: Vec<Formula>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub higher_is_better: BTreeSet<String>,
    pub top_down: StoredTree,
    pub bottom_up: StoredTree,
    pub flat: StoredTree,
    /// The selected row is the end of the hot path that opening followed, and moves with the metric.
    pub selection_is_automatic: bool,
    pub selection_is_at_call: bool,
    pub rank_plot: StoredPlot,
    #[serde(skip_serializing_if = "Folds::is_default")]
    pub machine: Folds,
    pub flame: StoredPlot,
    pub matrix: StoredPlot,
    pub timeline: StoredTimeline,
    pub waits: StoredWaits,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<StoredRuns>,
    /// Only where it is zoomed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs_plot: Option<StoredPlot>,
    /// Runs go by their positions.
    pub source_run: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hides_source_diff: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoredOrder {
    pub metric: String,
    pub leading_metric: String,
    pub by: StoredSortBy,
    pub run: usize,
    pub reversed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StoredSortBy {
    #[default]
    Subject,
    Name,
    Value,
    Change,
    Ratio,
    Scatter,
    Margin,
    Loss,
    Statistic(ColumnPart),
}

impl StoredSortBy {
    /// With the run that the column is of.
    pub fn of(by: SortBy) -> (Self, usize) {
        match by {
            SortBy::Subject => (Self::Subject, 0),
            SortBy::Name => (Self::Name, 0),
            SortBy::Quantity(Quantity::Value(run)) => (Self::Value, run),
            SortBy::Quantity(Quantity::Change(run)) => (Self::Change, run),
            SortBy::Quantity(Quantity::Ratio(run)) => (Self::Ratio, run),
            SortBy::Quantity(Quantity::Scatter(run)) => (Self::Scatter, run),
            SortBy::Quantity(Quantity::Margin(run)) => (Self::Margin, run),
            SortBy::Quantity(Quantity::Loss) => (Self::Loss, 0),
            SortBy::Quantity(statistic) => {
                let run = statistic.run().unwrap_or(0);
                let part = ColumnPart::STATISTICS
                    .into_iter()
                    .find(|part| part.quantity(run) == statistic);
                (part.map_or(Self::Subject, Self::Statistic), run)
            }
        }
    }

    pub fn in_run(self, run: usize) -> SortBy {
        match self {
            Self::Subject => SortBy::Subject,
            Self::Name => SortBy::Name,
            Self::Value => SortBy::Quantity(Quantity::Value(run)),
            Self::Change => SortBy::Quantity(Quantity::Change(run)),
            Self::Ratio => SortBy::Quantity(Quantity::Ratio(run)),
            Self::Scatter => SortBy::Quantity(Quantity::Scatter(run)),
            Self::Margin => SortBy::Quantity(Quantity::Margin(run)),
            Self::Loss => SortBy::Quantity(Quantity::Loss),
            Self::Statistic(part) => SortBy::Quantity(part.quantity(run)),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoredTree {
    /// `None` leaves the tree its usual scope.
    pub is_exclusive: Option<bool>,
    pub zooms: Vec<RowPath>,
    pub expansion: Vec<StoredExpansion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredExpansion {
    Open(RowPath),
    Close(RowPath),
    OpenSubtree(RowPath),
    Reveal(RowPath),
}

impl StoredExpansion {
    pub fn path(&self) -> &RowPath {
        let (Self::Open(path) | Self::Close(path) | Self::OpenSubtree(path) | Self::Reveal(path)) =
            self;
        path
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoredPlot {
    pub log: bool,
    pub only_run: Option<usize>,
    pub x_zoom: StoredStretch,
    pub y_zoom: StoredStretch,
}

impl StoredPlot {
    pub fn new(log: bool, only_run: Option<usize>, [across, up]: Zoom) -> Self {
        Self {
            log,
            only_run,
            x_zoom: StoredStretch(across),
            y_zoom: StoredStretch(up),
        }
    }

    pub fn zoom(&self) -> Zoom {
        [self.x_zoom.0, self.y_zoom.0]
    }
}

/// As text, so that one which is no part of an axis is refused as it is on the command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct StoredStretch(Stretch);

impl From<StoredStretch> for String {
    fn from(stretch: StoredStretch) -> Self {
        stretch.0.to_string()
    }
}

impl TryFrom<String> for StoredStretch {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoredTimeline {
    pub run: Option<usize>,
    /// How many rows the trace had. Positions among them mean nothing in a trace of another size.
    pub row_count: usize,
    /// The first row in view, and the one after the last.
    pub rows: Option<[u32; 2]>,
    pub unfolded_row: Option<u32>,
    pub depth: Option<usize>,
    pub shows_no_counters: bool,
    pub highlights_selection: bool,
    pub hides_critical_path: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shows_one_run: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoredWaits {
    /// Named as their metrics are.
    pub kinds: Vec<String>,
    /// In the unfiltered top-down view of the one run.
    pub call_path: Option<RowPath>,
    /// As in `StoredTimeline`.
    pub row_count: usize,
    pub waiting_row: Option<u32>,
    pub late_row: Option<u32>,
}
