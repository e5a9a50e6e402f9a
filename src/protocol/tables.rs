//! A run as plain tables, for tools that read Parquet. A table comes in blocks of columns.

use serde::{Deserialize, Serialize};

use super::blocks::Texts;
use super::study::Study;
use crate::model::{ContextId, Ticks};

/// What there is to export of the study's only run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ExtentOf {
    pub study: Study,
    /// As the user may type them. None stands for all that a file stores and that add up.
    pub metrics: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extent {
    /// Their exact names.
    pub metrics: Vec<String>,
    /// The stored metrics that do not add up, so that no row has a cost of its own in them.
    pub left_out: Vec<String>,
    pub ranks: usize,
    /// Its file stores values by context, so that each share of the ranks takes a pass over all of it.
    pub is_context_major: bool,
    pub has_calls: bool,
    pub has_messages: bool,
}

/// The `index`-th of `count` equal parts of the ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Share {
    pub index: u32,
    pub count: u32,
}

impl Share {
    pub fn of<T>(self, items: &[T]) -> &[T] {
        let edge = |index: u64| {
            let position = items.len() as u64 * index / u64::from(self.count.max(1));
            items.len().min(position as usize)
        };
        &items[edge(self.index.into())..edge(u64::from(self.index) + 1)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TableKind {
    Contexts,
    Ranks,
    Metrics,
    Values(Share),
    Calls(Share),
    Messages(Share),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TableBlockOf {
    pub study: Study,
    /// For the column `run`.
    pub run: u32,
    /// Those of the `Extent`.
    pub metrics: Vec<String>,
    pub kind: TableKind,
    pub cursor: Cursor,
}

/// Where a block begins. The default is a table's start, and any other comes from the block before.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cursor {
    /// A position among the metrics, or among the trace's rows.
    pub outer: usize,
    /// A position among the contexts, the ranks with each of some metrics, or a row's messages.
    pub inner: usize,
    /// Within a row's calls: the moment reached, and the calls that are under way with their starts.
    pub stack: Option<(Ticks, Vec<(ContextId, Ticks)>)>,
}

#[derive(Serialize, Deserialize)]
pub struct TableBlock {
    /// The same for each block of a kind, even one without rows.
    pub columns: Vec<TableColumn>,
    pub next: Option<Cursor>,
}

#[derive(Serialize, Deserialize)]
pub struct TableColumn {
    pub name: String,
    /// Without the nulls.
    pub cells: Cells,
    /// The rows that are null, ascending.
    pub nulls: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub enum Cells {
    Integers(Vec<i64>),
    Numbers(Vec<f64>),
    Texts(Texts),
}

impl TableColumn {
    pub fn integers(name: &str, cells: impl Iterator<Item = Option<i64>>) -> Self {
        let mut present = Vec::with_capacity(cells.size_hint().0);
        let nulls = split_off_nulls(cells, |cell| present.push(cell));
        Self::new(name, Cells::Integers(present), nulls)
    }

    pub fn numbers(name: &str, cells: impl Iterator<Item = Option<f64>>) -> Self {
        let mut present = Vec::with_capacity(cells.size_hint().0);
        let nulls = split_off_nulls(cells, |cell| present.push(cell));
        Self::new(name, Cells::Numbers(present), nulls)
    }

    pub fn texts(name: &str, cells: impl Iterator<Item = Option<impl AsRef<str>>>) -> Self {
        let mut present = Texts::default();
        let nulls = split_off_nulls(cells, |cell| present.push(cell.as_ref()));
        Self::new(name, Cells::Texts(present), nulls)
    }

    fn new(name: &str, cells: Cells, nulls: Vec<usize>) -> Self {
        Self {
            name: name.to_owned(),
            cells,
            nulls,
        }
    }

    pub fn row_count(&self) -> usize {
        let present = match &self.cells {
            Cells::Integers(cells) => cells.len(),
            Cells::Numbers(cells) => cells.len(),
            Cells::Texts(cells) => cells.count(),
        };
        present + self.nulls.len()
    }
}

/// Gives the other cells to `keep`.
fn split_off_nulls<T>(
    cells: impl Iterator<Item = Option<T>>,
    mut keep: impl FnMut(T),
) -> Vec<usize> {
    let mut nulls = Vec::new();
    for (row, cell) in cells.enumerate() {
        match cell {
            Some(cell) => keep(cell),
            None => nulls.push(row),
        }
    }
    nulls
}
