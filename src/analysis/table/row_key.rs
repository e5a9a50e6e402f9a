//! The name of a row that holds from one table to the next.

use serde::{Deserialize, Serialize};

use crate::analysis::run::{Run, RunId};
use crate::analysis::view::Anchor;
use crate::model::ContextId;

/// Names a row by a run and one of its unfiltered contexts, and so survives sorting, filtering and
/// comparing. Several keys can name one row: ask the table, rather than comparing keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RowKey {
    pub run: RunId,
    pub anchor: Anchor,
}

impl RowKey {
    /// The context's row in the top-down view, and that of its code in the others.
    pub fn of_context(run: &Run, shown: ContextId) -> Self {
        Self::of_unfiltered(run.id, run.unfiltered(shown))
    }

    /// The same for a context of the whole run, such as a trace names.
    pub fn of_unfiltered(run: RunId, context: ContextId) -> Self {
        Self {
            run,
            anchor: Anchor {
                context,
                ..Anchor::default()
            },
        }
    }

    /// The default key names the root of any table.
    pub fn is_root(&self) -> bool {
        self.anchor.context == ContextId::ROOT
    }
}
