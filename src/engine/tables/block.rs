//! What the blocks of all tables share.

use crate::protocol::tables::{Cursor, TableBlock, TableBlockOf, TableColumn};

/// A block ends soon after so many rows, and becomes one row group of its file.
pub const BLOCK_ROWS: usize = 1 << 18;

/// With the column `run` first.
pub fn block_of(
    request: &TableBlockOf,
    mut columns: Vec<TableColumn>,
    next: Option<Cursor>,
) -> TableBlock {
    let rows = columns.first().map_or(0, TableColumn::row_count);
    let run = std::iter::repeat_n(Some(i64::from(request.run)), rows);
    columns.insert(0, TableColumn::integers("run", run));
    TableBlock { columns, next }
}

pub fn number(index: usize) -> Option<i64> {
    Some(index as i64)
}
