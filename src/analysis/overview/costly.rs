//! What the searches for the hottest and the most uneven functions share.

use crate::analysis::view::ViewRow;
use crate::model::ContextId;

/// A function that has some cost.
#[derive(Clone, Copy)]
pub struct Costly {
    pub row: ViewRow,
    pub value: f64,
    pub hottest_context: ContextId,
    pub context_count: usize,
}
