//! The calling-context tree as a view: a row per context.

use std::sync::Arc;

use super::{Anchor, Aspect, RowSite, View, ViewRow};
use crate::error::Result;
use crate::model::{ContextId, Scope, Tree};

pub struct TopDown(pub Arc<Tree>);

impl View for TopDown {
    fn children(&self, row: ViewRow) -> Result<Vec<ViewRow>> {
        Ok(self
            .0
            .children(ContextId(row.0))
            .map(|child| ViewRow(child.0))
            .collect())
    }

    fn has_children(&self, row: ViewRow) -> bool {
        self.0.subtree(ContextId(row.0)).len() > 1
    }

    fn parent(&self, row: ViewRow) -> Option<ViewRow> {
        self.0
            .parent(ContextId(row.0))
            .map(|parent| ViewRow(parent.0))
    }

    fn site(&self, row: ViewRow) -> RowSite {
        RowSite::code(*self.0.site(ContextId(row.0)))
    }

    fn contexts(&self, row: ViewRow, _scope: Scope, contexts: &mut Vec<ContextId>) {
        contexts.push(ContextId(row.0));
    }

    fn anchor(&self, row: ViewRow) -> Anchor {
        Anchor {
            context: ContextId(row.0),
            aspect: Aspect::Itself,
        }
    }

    fn locate(&self, anchor: Anchor) -> Result<Option<ViewRow>> {
        Ok(Some(ViewRow(anchor.context.0)))
    }
}
