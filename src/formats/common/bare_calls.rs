//! Profiles that measured MPI's calls and nothing around them.

use crate::model::{Category, ContextId, Tree};

pub const BARE_CALLS: &str =
    "No frame encloses MPI's calls, so the time between them was not measured and is in no total.";

/// Whether MPI's calls are roots, and no other root has any below it, as when a program is only linked with a profiler.
pub fn has_bare_mpi_calls(tree: &Tree) -> bool {
    let is_call = |context: ContextId| {
        matches!(
            tree.function(context).category,
            Category::Mpi | Category::Pgas
        )
    };
    let encloses_calls =
        |root: ContextId| !is_call(root) && tree.subtree(root).map(ContextId::new).any(is_call);
    tree.children(ContextId::ROOT).any(is_call)
        && !tree.children(ContextId::ROOT).any(encloses_calls)
}
