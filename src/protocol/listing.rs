//! The rows of a view as the user has sorted and opened them, a screenful at a time.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::rows::Label;
use super::study::Study;
use crate::analysis::table::Column;
use crate::analysis::table::outline::Sort;
use crate::analysis::table::{Cell, RowKey};
use crate::analysis::view::ViewKind;

/// Later steps override earlier ones. A step whose row is gone is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expansion {
    Open(RowKey),
    Close(RowKey),
    OpenSubtree(RowKey),
    /// Opens the rows above it.
    Reveal(RowKey),
}

impl Expansion {
    pub fn row(self) -> RowKey {
        let (Self::Open(row) | Self::Close(row) | Self::OpenSubtree(row) | Self::Reveal(row)) =
            self;
        row
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Listing {
    pub study: Study,
    pub view: ViewKind,
    pub sort: Sort,
    /// The top row, which starts open. The default is the root.
    pub zoom: RowKey,
    pub expansion: Vec<Expansion>,
}

impl Listing {
    /// With every row below the top one open.
    pub fn fully_open(&self) -> Self {
        Self {
            expansion: vec![Expansion::OpenSubtree(self.zoom)],
            ..self.clone()
        }
    }
}

/// Columns that read every rank are best asked in a second page, so that they do not hold up the first.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PageOf {
    pub listing: Listing,
    /// Cut to the rows that there are.
    pub rows: Range<usize>,
    pub columns: Vec<Column>,
    pub selected: Option<RowKey>,
    /// Empty where nothing is searched.
    pub search: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Page {
    /// Of the whole listing.
    pub row_count: usize,
    /// The position of `rows[0]` in the listing.
    pub first: usize,
    pub rows: Vec<PageRow>,
    pub columns: Vec<PageColumn>,
    /// `None` where the view has no row for the key.
    pub selected: Option<Selected>,
    /// The nearest rows above the top one, outermost first, and then the top one.
    pub breadcrumbs: Vec<Label>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageRow {
    pub label: Label,
    /// As the second of two runs has it.
    pub second_label: Option<Label>,
    pub depth: u32,
    pub has_children: bool,
    pub is_open: bool,
    pub matches_search: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageColumn {
    pub column: Column,
    /// One for each of the page's rows.
    pub cells: Vec<Cell>,
    /// The whole program's value, where the cells are shares of it.
    pub total: Option<f64>,
    /// The largest magnitude among the first rows, by which to choose a unit and scale bars.
    pub largest: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Selected {
    /// `None` where a closed row or the zoom hides it.
    pub position: Option<usize>,
    pub parent: Option<RowKey>,
}

/// The row at a position of the listing, or the last one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RowAt(pub Listing, pub usize);

/// The listed rows from a key's to a position, in that direction. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RowsBetween {
    pub listing: Listing,
    pub from: RowKey,
    pub to: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Direction {
    /// The row itself if it matches, or else the next one: for text that is being typed.
    Here,
    Next,
    Previous,
}

/// The match beyond `from` in the listing's order, going round at the ends. `None` where nothing matches.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Search {
    pub listing: Listing,
    pub text: String,
    pub from: RowKey,
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Found {
    pub row: RowKey,
    /// From 0.
    pub index: usize,
    pub count: usize,
}

/// Some rows in the listing's order, separated by tabs, for the clipboard.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CopyRows {
    pub listing: Listing,
    pub columns: Vec<Column>,
    pub rows: Vec<RowKey>,
}
