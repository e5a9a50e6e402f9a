//! What every view tells about its rows.

use super::anchor::Anchor;
use super::row_site::RowSite;
use crate::error::Result;
use crate::model::{ContextId, Scope, index_type};
use crate::progress::Progress;

index_type! {
    /// A row of one run's view. In the top-down view it has the number of its context. Elsewhere the
    /// number depends on the order in which rows were opened, so it must never reach output.
    ViewRow
}

impl ViewRow {
    pub const ROOT: Self = Self(0);
}

pub trait View: Send + Sync {
    /// The memory of the rows that it has made so far. It does not wait for rows that are being made.
    fn heap_bytes(&self) -> usize {
        0
    }

    /// Makes the top rows ahead of their first use, in a way that can be cancelled.
    fn prepare(&self, _progress: &Progress) -> Result<()> {
        Ok(())
    }

    fn children(&self, row: ViewRow) -> Result<Vec<ViewRow>>;

    /// Cheaper than `children`, since it grows nothing.
    fn has_children(&self, row: ViewRow) -> bool;

    fn parent(&self, row: ViewRow) -> Option<ViewRow>;

    fn site(&self, row: ViewRow) -> RowSite;

    /// Appends the contexts whose values make the row's: all its instances for the exclusive scope,
    /// and only the outermost for the inclusive one, so that recursion counts once.
    fn contexts(&self, row: ViewRow, scope: Scope, contexts: &mut Vec<ContextId>);

    fn anchor(&self, row: ViewRow) -> Anchor;

    fn locate(&self, anchor: Anchor) -> Result<Option<ViewRow>>;
}
