//! How a row is found again in another view, or after the view was built anew.

use serde::{Deserialize, Serialize};

use crate::model::ContextId;

/// Names a row by one of its contexts, and so outlasts the view that it came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Anchor {
    pub context: ContextId,
    pub aspect: Aspect,
}

/// Which of the rows that hold a context is meant. A view takes another view's aspect for `Itself`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Aspect {
    /// The context, or its code over all contexts.
    #[default]
    Itself,
    /// Bottom-up: the row so many callers up.
    Caller(u32),
    /// Flat: the row so many levels below that of an ancestor.
    Within(u32),
    Module,
    File,
}
