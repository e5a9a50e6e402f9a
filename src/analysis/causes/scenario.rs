//! Changes to a program that have not been made yet.

use std::ops::Range;

use super::graph::Graph;
use crate::model::{ContextId, Interest, Tree};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// Useful work takes this many times less.
    Faster(f64),
    /// In each context, all threads that have useful work take the mean time for it.
    Balanced,
    /// All work takes no time, be it useful or not.
    Removed,
}

/// The changes multiply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    /// Each with the indices of its contexts in the unfiltered tree, which do not overlap.
    pub changes: Vec<(Vec<Range<usize>>, Change)>,
    /// Work in MPI's calls takes no time.
    pub has_ideal_network: bool,
}

impl Scenario {
    pub fn of(contexts: Vec<Range<usize>>, change: Change) -> Self {
        Self {
            changes: vec![(contexts, change)],
            has_ideal_network: false,
        }
    }
}

/// The contexts that pass the test, and all that they call.
pub fn calls_of(tree: &Tree, is_wanted: impl Fn(ContextId) -> bool) -> Vec<Range<usize>> {
    let mut subtrees: Vec<Range<usize>> = Vec::new();
    for context in tree.ids() {
        let is_covered = subtrees
            .last()
            .is_some_and(|last| last.contains(&context.index()));
        if !is_covered && is_wanted(context) {
            subtrees.push(tree.subtree(context));
        }
    }
    subtrees
}

/// What one scenario does to the work of one context.
#[derive(Clone, Copy, PartialEq)]
struct Effect {
    useful_factor: f64,
    other_factor: f64,
    is_balanced: bool,
}

impl Effect {
    const NONE: Self = Self {
        useful_factor: 1.0,
        other_factor: 1.0,
        is_balanced: false,
    };

    /// Those of a context's three kinds of amounts: its other work, its useful work, and what balancing adds to that.
    fn weights(self) -> [f64; KINDS_PER_CLASS] {
        let of_balancing = if self.is_balanced {
            self.useful_factor
        } else {
            0.0
        };
        [
            self.other_factor - 1.0,
            self.useful_factor - 1.0,
            of_balancing,
        ]
    }
}

const KINDS_PER_CLASS: usize = 3;

/// What several scenarios do, so that one pass over the events serves them all. Contexts that every scenario treats
/// alike form a class, and share their kinds of amounts.
pub(super) struct Effects {
    /// By context, the first kind of its class.
    first_kinds: Vec<u32>,
    /// By kind, then by scenario.
    weights: Vec<Vec<f64>>,
    /// By kind: some scenario gives it weight.
    has_weight: Vec<bool>,
    /// By context: some scenario balances it.
    pub is_balanced: Vec<bool>,
}

impl Effects {
    pub fn of(graph: &Graph, scenarios: &[Scenario]) -> Self {
        let mut first_kinds = vec![0; graph.tree.count()];
        let mut weights = vec![vec![0.0; scenarios.len()]; KINDS_PER_CLASS];
        let mut is_balanced = vec![false; graph.tree.count()];
        for (position, scenario) in scenarios.iter().enumerate() {
            // The scenario splits a new class off an old one for each effect that it has on it.
            let mut splits = FxHashMap::default();
            for (context, effect) in effects_of(graph, scenario).into_iter().enumerate() {
                if effect == Effect::NONE {
                    continue;
                }
                is_balanced[context] |= effect.is_balanced;
                let old = first_kinds[context] as usize;
                let key = (old, effect.weights().map(f64::to_bits));
                first_kinds[context] = *splits.entry(key).or_insert_with(|| {
                    let new = weights.len();
                    weights.extend_from_within(old..old + KINDS_PER_CLASS);
                    for (of_kind, weight) in weights[new..].iter_mut().zip(effect.weights()) {
                        of_kind[position] = weight;
                    }
                    new as u32
                });
            }
        }

        let has_weight = |of_kind: &Vec<f64>| of_kind.iter().any(|&weight| weight != 0.0);
        Self {
            first_kinds,
            has_weight: weights.iter().map(has_weight).collect(),
            weights,
            is_balanced,
        }
    }

    /// A call that every scenario treats as it does the caller need not be told from that.
    pub fn interest(&self, graph: &Graph) -> Interest {
        let kind = |context| self.kind_of_work(context, graph.is_useful(context));
        let is_balanced = |context: ContextId| self.is_balanced[context.index()];
        Interest::new(&graph.tree, |callee, caller| {
            is_balanced(callee) || is_balanced(caller) || kind(callee) != kind(caller)
        })
    }

    pub fn kind_count(&self) -> usize {
        self.weights.len()
    }

    /// `None` if no scenario multiplies this work.
    #[inline(always)]
    pub fn kind_of_work(&self, context: ContextId, is_useful: bool) -> Option<u32> {
        let kind = self.first_kinds[context.index()] + u32::from(is_useful);
        if self.has_weight[kind as usize] {
            Some(kind)
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn kind_of_balancing(&self, context: ContextId) -> u32 {
        self.first_kinds[context.index()] + 2
    }

    /// By kind, those of `N` scenarios from the `first` on. Any beyond the last change nothing.
    pub fn weights<const N: usize>(&self, first: usize) -> Vec<[f64; N]> {
        let of_kind = |all: &Vec<f64>| {
            std::array::from_fn(|lane| all.get(first + lane).copied().unwrap_or(0.0))
        };
        self.weights.iter().map(of_kind).collect()
    }
}

/// By context.
fn effects_of(graph: &Graph, scenario: &Scenario) -> Vec<Effect> {
    let mut effects = vec![Effect::NONE; graph.tree.count()];
    for (contexts, change) in &scenario.changes {
        for context in contexts.iter().cloned().flatten() {
            let effect = &mut effects[context];
            match *change {
                Change::Faster(_) | Change::Balanced if !graph.is_useful[context] => {}
                Change::Faster(times) => effect.useful_factor /= times,
                Change::Balanced => effect.is_balanced = true,
                Change::Removed => {
                    effect.useful_factor = 0.0;
                    effect.other_factor = 0.0;
                }
            }
        }
    }
    if scenario.has_ideal_network {
        for (effect, _) in effects
            .iter_mut()
            .zip(&graph.is_mpi)
            .filter(|&(_, &is_mpi)| is_mpi)
        {
            effect.other_factor = 0.0;
        }
    }
    effects
}
