//! Changes to a program that have not been made yet.

use std::ops::Range;

use super::graph::Graph;
use crate::model::{ContextId, Interest, Tree};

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
pub(super) struct Effect {
    /// Its position among the scenarios.
    pub scenario: usize,
    pub useful_factor: f64,
    pub other_factor: f64,
    pub is_balanced: bool,
}

/// What several scenarios do, by context, so that one pass over the events serves them all.
pub(super) struct Effects {
    all: Vec<Effect>,
    /// Where each context's effects start, and where the last one's end.
    starts: Vec<u32>,
    /// By context: some scenario balances it.
    pub is_balanced: Vec<bool>,
    /// The contexts that have any.
    pub interest: Interest,
}

impl Effects {
    pub fn of(graph: &Graph, scenarios: &[Scenario]) -> Self {
        let mut found: Vec<(usize, Effect)> = Vec::new();
        for (position, scenario) in scenarios.iter().enumerate() {
            let none = Effect {
                scenario: position,
                useful_factor: 1.0,
                other_factor: 1.0,
                is_balanced: false,
            };
            let effects = effects_of(graph, scenario, none).into_iter().enumerate();
            found.extend(effects.filter(|&(_, effect)| effect != none));
        }
        found.sort_by_key(|&(context, _)| context);

        let mut is_balanced = vec![false; graph.tree.count()];
        let mut is_changed = vec![false; graph.tree.count()];
        for (context, effect) in &found {
            is_changed[*context] = true;
            is_balanced[*context] |= effect.is_balanced;
        }
        let start_of = |context: usize| found.partition_point(|&(other, _)| other < context) as u32;
        Self {
            starts: (0..=graph.tree.count()).map(start_of).collect(),
            all: found.into_iter().map(|(_, effect)| effect).collect(),
            is_balanced,
            interest: Interest::new(&graph.tree, is_changed),
        }
    }

    #[inline(always)]
    pub fn on(&self, context: ContextId) -> &[Effect] {
        &self.all[self.starts[context.index()] as usize..self.starts[context.index() + 1] as usize]
    }
}

/// By context.
fn effects_of(graph: &Graph, scenario: &Scenario, none: Effect) -> Vec<Effect> {
    let mut effects = vec![none; graph.tree.count()];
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
