//! A metric that the report does not store, but that follows from those it does.

use crate::error::Result;
use crate::model::{ContextId, RankId, Scope, Tree, Values};
use crate::progress::Progress;

/// The methods are those of `Values`. `report` answers for the metrics that this one is made of.
pub trait Computed: Send + Sync {
    fn column(
        &self,
        report: &dyn Values,
        scope: Scope,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>>;

    fn series(
        &self,
        report: &dyn Values,
        scope: Scope,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>>;
}

/// The call paths whose exclusive values add up to the value of `contexts`. Our own root is no call path.
pub fn exclusive_parts(tree: &Tree, scope: Scope, contexts: &[ContextId]) -> Vec<ContextId> {
    let mut parts = Vec::new();
    for &context in contexts {
        match scope {
            Scope::Exclusive => parts.push(context),
            Scope::Inclusive => parts.extend(tree.subtree(context).map(ContextId::new)),
        }
    }
    parts.retain(|&part| part != ContextId::ROOT);
    parts
}
