//! Where a row shows its stored value less those of some later rows.

use crate::model::{ContextId, Kind, Tree};

/// Far above the rounding of sums, and below one cycle in an hour's.
const ROUNDING: f64 = 1e-13;

/// `whole − parts`, and zero where that is only what rounding left.
#[inline]
pub fn remainder(whole: f64, parts: f64) -> f64 {
    let rest = whole - parts;
    if rest.abs() <= ROUNDING * whole.abs() {
        0.0
    } else {
        rest
    }
}

/// Pairs of a row and a row to deduct from it, in ascending order.
#[derive(Default)]
pub struct Deductions(Vec<(ContextId, ContextId)>);

impl Deductions {
    pub fn new(mut pairs: Vec<(ContextId, ContextId)>) -> Self {
        pairs.sort_unstable();
        Self(pairs)
    }

    /// Each loop with the loops directly in it.
    pub fn inner_loops(tree: &Tree) -> Self {
        let loops = tree
            .ids()
            .filter(|&context| tree.kind(context) == Kind::Loop);
        let with_parents = loops.filter_map(|inner| Some((tree.parent(inner)?, inner)));
        Self::new(
            with_parents
                .filter(|&(outer, _)| tree.kind(outer) == Kind::Loop)
                .collect(),
        )
    }

    #[inline]
    pub fn of(&self, context: ContextId) -> impl Iterator<Item = ContextId> + Clone {
        let first = self.0.partition_point(|pair| pair.0 < context);
        self.0[first..]
            .iter()
            .take_while(move |pair| pair.0 == context)
            .map(|pair| pair.1)
    }

    /// In ascending order, a row that is deducted still has its stored value.
    pub fn apply(&self, column: &mut [f64]) {
        for pairs in self.0.chunk_by(|a, b| a.0 == b.0) {
            let parts = pairs.iter().map(|pair| column[pair.1.index()]).sum();
            let whole = &mut column[pairs[0].0.index()];
            *whole = remainder(*whole, parts);
        }
    }
}
