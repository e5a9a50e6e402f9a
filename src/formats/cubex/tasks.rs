//! Score-P stores the cost of an OpenMP task twice, and this finds the second copy.
//!
//! ```text
//! main
//!   !$omp barrier
//!     !$omp task      a stub, where a thread ran the task: it has the task's whole cost, and no callees
//! TASKS
//!   !$omp task        the same cost again, with the functions that the task called
//!     solve
//! ```
//!
//! The cost counts below `TASKS`. A stub has none, and its callers lose what it stored.

use rustc_hash::FxHashSet;

use super::anchor::{Anchor, Region};
use crate::model::{ContextId, Tree};

#[derive(Default)]
pub struct Tasks {
    /// Ascending.
    pub stubs: Vec<ContextId>,
    /// Each `TASKS` that is no root of the file, ascending. The inclusive rows of its callers leave it out.
    pub nested_roots: Vec<ContextId>,
}

impl Tasks {
    pub fn find(anchor: &Anchor, tree: &Tree) -> Self {
        let root_regions: FxHashSet<u32> = anchor
            .regions
            .iter()
            .filter(|region| is_task_root(region))
            .map(|region| region.id)
            .collect();
        if root_regions.is_empty() {
            return Self::default();
        }
        let is_task_root = |context: ContextId| match context.index().checked_sub(1) {
            Some(path) => root_regions.contains(&anchor.call_paths[path].region),
            None => false,
        };
        let roots: Vec<ContextId> = tree
            .ids()
            .filter(|&context| is_task_root(context))
            .collect();
        let tasks = roots.iter().flat_map(|&root| tree.children(root));
        let task_functions: FxHashSet<_> = tasks.map(|task| tree.site(task).function).collect();
        let is_stub = |&context: &ContextId| {
            task_functions.contains(&tree.site(context).function)
                && tree.children(context).next().is_none()
                && tree
                    .parent(context)
                    .is_some_and(|parent| !is_task_root(parent))
        };
        Self {
            stubs: tree.ids().filter(is_stub).collect(),
            nested_roots: roots
                .iter()
                .copied()
                .filter(|&root| tree.parent(root) != Some(ContextId::ROOT))
                .collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.stubs.is_empty() && self.nested_roots.is_empty()
    }

    pub fn is_stub(&self, context: ContextId) -> bool {
        self.stubs.binary_search(&context).is_ok()
    }

    pub fn is_nested_root(&self, context: ContextId) -> bool {
        self.nested_roots.binary_search(&context).is_ok()
    }
}

pub fn is_task_root(region: &Region) -> bool {
    // A Fortran routine can have the name too.
    let is_made_up = matches!(&*region.role, "artificial" | "unknown" | "");
    matches!(&*region.name, "TASKS" | "task_root") && is_made_up
}

/// Those of the ascending `listed` that lie in the subtree of `top`, which may be one of them.
pub fn within<'a>(listed: &'a [ContextId], tree: &Tree, top: ContextId) -> &'a [ContextId] {
    let subtree = tree.subtree(top);
    let first_from = |index: usize| listed.partition_point(|context| context.index() < index);
    &listed[first_from(subtree.start)..first_from(subtree.end)]
}
