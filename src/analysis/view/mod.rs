//! The three trees of one run. Each of their rows stands for a set of contexts, and its value on any
//! rank is those contexts' values combined.

mod anchor;
mod bottom_up;
mod flat;
mod grown;
mod kind;
mod row_site;
mod rows;
mod top_down;

use std::sync::Arc;

pub use anchor::{Anchor, Aspect};
pub use kind::{FlatLevel, ViewKind};
pub use row_site::{Role, RowSite};
pub use rows::{View, ViewRow};

use crate::model::Tree;

pub fn build(tree: Arc<Tree>, kind: ViewKind) -> Arc<dyn View> {
    match kind {
        ViewKind::TopDown => Arc::new(top_down::TopDown(tree)),
        ViewKind::BottomUp => Arc::new(grown::Grown::new(bottom_up::BottomUp::new(&tree), tree)),
        ViewKind::Flat(level) => Arc::new(grown::Grown::new(flat::Flat(level), tree)),
    }
}
