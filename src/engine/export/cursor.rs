//! A long list of rows that is read block by block.
//!
//! Reading cells can take a pass over the whole file, so they are read for far more rows than one reply holds, and
//! kept for the following replies.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::analysis::table::outline::{Line, Pruning, outline};
use crate::analysis::table::{Cell, Column, RowId, Table};
use crate::cache::size::vec_bytes;
use crate::engine::listing::lines::Listed;
use crate::engine::study::TableOf;
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::blocks::{Naming, Outline, RowSet, Whole, WholeOf};

/// So many cells are read at once, which bounds the memory.
const BATCH_CELLS: usize = 2_000_000;

/// A reply ends at the row that takes it past this.
pub const BLOCK_BYTES: usize = 4 << 20;

impl Query for WholeOf {
    type Answer = Whole;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Whole> {
        let table = engine.get(&TableOf(self.study.clone(), self.view), progress)?;
        let shared = table.prepared.metrics.named(&self.metric)?;
        Ok(Whole {
            total: table.total(self.run, &self.metric, progress)?,
            adds_up: table.prepared.adds_up(shared),
        })
    }
}

impl Query for Outline {
    type Answer = Listed;

    const HOLDS_INPUTS: bool = true;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Listed> {
        let table = engine.get(&TableOf(self.study.clone(), self.view), progress)?;
        let pruning = Pruning {
            most: self.most,
            least: self.least.clone().map(|least| (least.column, least.value)),
        };
        let is_open = |_, level| level < self.depth;
        let lines = outline(&table, RowId::ROOT, &self.sort, pruning, is_open, progress)?;
        Ok(Listed { table, lines })
    }

    fn weight(listed: &Listed) -> usize {
        vec_bytes(&listed.lines)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CursorOf {
    pub rows: RowSet,
    pub columns: Vec<Column>,
    pub naming: Naming,
}

pub struct Cursor {
    pub listed: Arc<Listed>,
    columns: Vec<Column>,
    naming: Naming,
    latest: Mutex<Option<Arc<Batch>>>,
}

/// The cells of some neighbouring lines.
pub struct Batch {
    /// Positions in the list.
    pub lines: Range<usize>,
    columns: Vec<Vec<Cell>>,
}

impl Query for CursorOf {
    type Answer = Cursor;

    // However large the table is, it must not be made again for each block.
    const KEEP: Keep = Keep::WhileCurrent;
    const HOLDS_INPUTS: bool = true;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Cursor> {
        let listed = match &self.rows {
            RowSet::Listed(listing) => engine.get(listing, progress)?,
            RowSet::Outlined(outline) => engine.get(outline, progress)?,
        };
        Ok(Cursor {
            listed,
            columns: self.columns.clone(),
            naming: self.naming,
            latest: Mutex::default(),
        })
    }

    fn weight(cursor: &Cursor) -> usize {
        let cells = cursor.listed.lines.len() * cursor.columns.len();
        cells.min(BATCH_CELLS) * size_of::<Cell>()
    }
}

impl Cursor {
    /// The batch that has the line at `first`. It is empty beyond the end.
    pub fn batch(&self, first: usize, progress: &Progress) -> Result<Arc<Batch>> {
        let latest = self.latest.lock().take();
        let batch = match latest.filter(|batch| batch.lines.contains(&first)) {
            Some(batch) => batch,
            None => {
                let Listed { table, lines } = &*self.listed;
                let batch = Batch::read(table, lines, first, &self.columns, self.naming, progress)?;
                Arc::new(batch)
            }
        };
        *self.latest.lock() = Some(batch.clone());
        Ok(batch)
    }

    /// Where the block begins that follows the lines before `end`.
    pub fn next(&self, end: usize) -> Option<usize> {
        if end < self.listed.lines.len() {
            return Some(end);
        }
        *self.latest.lock() = None;
        None
    }
}

impl Batch {
    pub fn read(
        table: &Table,
        lines: &[Line],
        first: usize,
        columns: &[Column],
        naming: Naming,
        progress: &Progress,
    ) -> Result<Self> {
        let most_lines = (BATCH_CELLS / columns.len().max(1)).max(1);
        let start = first.min(lines.len());
        let end = lines.len().min(start + most_lines);
        let rows: Vec<RowId> = lines[start..end].iter().map(|line| line.row).collect();
        let cells = |column| match naming {
            Naming::Stored => table.exported_cells(&rows, column, progress),
            Naming::Short => table.cells(&rows, column, progress),
        };
        Ok(Self {
            lines: start..end,
            columns: columns.iter().map(cells).collect::<Result<_>>()?,
        })
    }

    /// Of the line at this position in the list.
    pub fn cells(&self, position: usize) -> impl Iterator<Item = &Cell> {
        let index = position - self.lines.start;
        self.columns.iter().map(move |column| &column[index])
    }
}
