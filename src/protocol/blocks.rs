//! Any number of a table's rows, for printing and export.
//!
//! They come in blocks of a few megabytes. Each says where the next begins, and is asked for with that as `first`.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::compare::run_letter;
use super::listing::Listing;
use super::study::Study;
use crate::analysis::table::outline::Sort;
use crate::analysis::table::{Cell, Column, Quantity};
use crate::analysis::view::{Role, ViewKind};
use crate::model::Kind;

/// Without a bound, the paths of a deep recursion would grow with the square of its depth.
pub const MOST_PATH_NAMES: usize = 64;
pub const PATH_SEPARATOR: &str = " > ";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RowSet {
    /// The rows that are open in the window.
    Listed(Listing),
    Outlined(Outline),
}

/// A view from its root down, cut by rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Outline {
    pub study: Study,
    pub view: ViewKind,
    pub sort: Sort,
    /// The deepest level that is listed. The root is 0.
    pub depth: u32,
    /// Only the first so many children of each row.
    pub most: Option<usize>,
    pub least: Option<Threshold>,
}

/// Rows with a smaller number in the column are left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Threshold {
    pub column: Column,
    pub value: f64,
}

impl PartialEq for Threshold {
    fn eq(&self, other: &Self) -> bool {
        self.column == other.column && self.value.to_bits() == other.value.to_bits()
    }
}

impl Eq for Threshold {}

impl Hash for Threshold {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.column.hash(hasher);
        self.value.to_bits().hash(hasher);
    }
}

/// What a run's rows are shares of.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WholeOf {
    pub study: Study,
    pub view: ViewKind,
    pub metric: String,
    pub run: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Whole {
    pub total: f64,
    /// Whether a row's value is the sum of those of its parts. Some formulas do that too.
    pub adds_up: bool,
}

/// The rows as CSV, at full precision and in the files' own units. The first block has the header.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CsvBlockOf {
    pub rows: RowSet,
    pub columns: Vec<Column>,
    pub first: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CsvBlock {
    pub text: String,
    /// Of all blocks together.
    pub row_count: usize,
    pub next: Option<usize>,
}

/// Whom the names of rows and ranks are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Naming {
    /// For scripts: in full, as the file has them.
    Stored,
    /// For people. A row's name comes with its role and its place: `from solve  cg.c:88`.
    Short,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RowBlockOf {
    pub rows: RowSet,
    pub columns: Vec<Column>,
    pub naming: Naming,
    pub first: usize,
}

/// Parallel arrays, so that a million rows do not take a million allocations.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RowBlock {
    pub rows: Vec<BlockRow>,
    pub names: Texts,
    /// Empty where unknown.
    pub files: Texts,
    /// What tells a row from siblings of the same name. Empty where nothing does.
    pub details: Texts,
    /// Row by row, an entry for each run. `None` where the run lacks the row.
    pub sides: Vec<Option<RowInRun>>,
    pub run_count: usize,
    /// Row by row, an entry for each column.
    pub cells: Vec<Cell>,
    pub column_count: usize,
    /// Whether the cells' notes say more than the numbers beside them do.
    pub has_notes: bool,
    /// Some of these rows have children that the outline's rules left out.
    pub is_pruned: bool,
    pub next: Option<usize>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BlockRow {
    pub depth: u32,
    pub kind: Kind,
    pub role: Role,
}

/// Lines are 0 where unknown.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RowInRun {
    /// The file's own id, which only rows of the top-down view have.
    pub id: Option<u32>,
    pub line: u32,
    pub call_line: u32,
}

impl RowBlock {
    pub fn sides_of(&self, row: usize) -> &[Option<RowInRun>] {
        &self.sides[row * self.run_count..][..self.run_count]
    }

    pub fn cells_of(&self, row: usize) -> &[Cell] {
        &self.cells[row * self.column_count..][..self.column_count]
    }
}

/// A list of strings in one allocation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Texts {
    joined: String,
    lengths_so_far: Vec<usize>,
}

impl Texts {
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.lengths_so_far.push(self.joined.len());
    }

    pub fn get(&self, index: usize) -> &str {
        let start = match index {
            0 => 0,
            _ => self.lengths_so_far[index - 1],
        };
        &self.joined[start..self.lengths_so_far[index]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.lengths_so_far.len()).map(|index| self.get(index))
    }

    pub fn count(&self) -> usize {
        self.lengths_so_far.len()
    }

    pub fn joined(&self) -> &str {
        &self.joined
    }

    pub fn bytes(&self) -> usize {
        self.joined.len()
    }
}

/// `both`; `new` where the baseline lacks the row; `gone` where a later run does.
pub fn status(mut in_runs: impl Iterator<Item = bool>) -> &'static str {
    match in_runs.position(|has_row| !has_row) {
        None => "both",
        Some(0) => "new",
        Some(_) => "gone",
    }
}

/// A column's name in CSV and JSON: `time:inclusive`, `time:inclusive:max`, and in a comparison `time:inclusive:b`
/// and `time:inclusive:delta`.
pub fn heading(column: &Column, run_count: usize) -> String {
    let word = match column.quantity {
        Quantity::Value(_) => None,
        Quantity::Change(_) => Some("delta"),
        Quantity::Ratio(_) => Some("ratio"),
        Quantity::Scatter(_) => Some("scatter"),
        Quantity::Margin(_) => Some("margin"),
        Quantity::Loss => Some("loss"),
        Quantity::Statistic(_, statistic) => Some(statistic.name()),
        Quantity::Slowest(_) | Quantity::Spread(_) => Some("slowest"),
    };
    // A run is named only where the column could be of another.
    let run = match column.quantity {
        Quantity::Change(run) | Quantity::Margin(run) | Quantity::Ratio(run) if run_count > 2 => {
            Some(run)
        }
        quantity if run_count > 1 => quantity.run(),
        _ => None,
    };
    let mut heading = format!("{}:{}", column.metric, column.scope.name());
    if let Some(word) = word {
        heading += &format!(":{word}");
    }
    if let Some(run) = run {
        heading += &format!(":{}", run_letter(run));
    }
    heading
}

/// The heading and the note of each cell that has one.
pub fn notes<'a>(
    headings: &'a [String],
    cells: impl IntoIterator<Item = &'a Cell>,
) -> impl Iterator<Item = (&'a str, &'static str)> {
    headings
        .iter()
        .zip(cells)
        .filter_map(|(heading, cell)| Some((heading.as_str(), cell.note()?)))
}
