//! The shape of a table: a tree of rows, each standing for at most one row of every run's own view.

use std::sync::Arc;

use crate::analysis::view::{View, ViewRow};
use crate::error::Result;
use crate::model::index_type;

index_type! {
    /// A row of a table. Its number can depend on the order in which rows were opened, so it never reaches output.
    RowId
}

impl RowId {
    pub const ROOT: Self = Self(0);
}

pub trait Rows: Send + Sync {
    /// The memory of the rows that it has made so far, without that of the runs' views. It does not wait.
    fn heap_bytes(&self) -> usize {
        0
    }

    fn children(&self, row: RowId) -> Result<Vec<RowId>>;

    fn has_children(&self, row: RowId) -> bool;

    fn parent(&self, row: RowId) -> Option<RowId>;

    /// The row of that run's view. Every row has one in at least one run.
    fn side(&self, row: RowId, run: usize) -> Option<ViewRow>;

    /// The inverse of `side`.
    fn row_of(&self, run: usize, side: ViewRow) -> Result<Option<RowId>>;

    /// Whether some run lacks the row but has rows below it.
    fn is_wrapper(&self, _row: RowId) -> bool {
        false
    }
}

/// The rows of a single run are those of its view.
pub struct OneRun(pub Arc<dyn View>);

impl Rows for OneRun {
    fn children(&self, row: RowId) -> Result<Vec<RowId>> {
        Ok(self
            .0
            .children(ViewRow(row.0))?
            .into_iter()
            .map(|child| RowId(child.0))
            .collect())
    }

    fn has_children(&self, row: RowId) -> bool {
        self.0.has_children(ViewRow(row.0))
    }

    fn parent(&self, row: RowId) -> Option<RowId> {
        self.0.parent(ViewRow(row.0)).map(|parent| RowId(parent.0))
    }

    fn side(&self, row: RowId, _run: usize) -> Option<ViewRow> {
        Some(ViewRow(row.0))
    }

    fn row_of(&self, _run: usize, side: ViewRow) -> Result<Option<RowId>> {
        Ok(Some(RowId(side.0)))
    }
}
