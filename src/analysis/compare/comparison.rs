//! The pairing of several runs' trees, made of pairings of two.

use std::cmp::Ordering;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::contexts::Partners;
use super::functions::Class;
use super::keys::Keys;
use super::similar::KeyedTree;
use super::{contexts, functions, keys};
use crate::cache::size::vec_bytes;
use crate::error::Result;
use crate::model::{ContextId, Tree};
use crate::progress::Progress;

const FEW_RUNS: usize = 8;
const MOST_CONTEXTS_TO_PAIR: usize = 10_000_000;
/// Beside the baseline. It keeps the time linear in the number of runs even if each has contexts of its own.
const MOST_PARTNERS: usize = 16;

/// One run as it is paired with one other.
pub(super) struct Side {
    pub tree: Arc<Tree>,
    /// By `FunctionId`.
    pub classes: Vec<Class>,
    pub keys: Keys,
    pub partners: Partners,
    /// Whether pairing took this run as its first.
    pub leads: bool,
}

pub struct Comparison {
    /// By the positions of two runs, the lower first.
    pairings: FxHashMap<[usize; 2], [Side; 2]>,
    /// For each run, those that it is paired with, ascending.
    neighbours: Vec<Vec<usize>>,
}

impl Comparison {
    /// Pairs every tree with the first. Rows that the first lacks must pair among the others too: a few runs are
    /// paired each with each, and of many, each with those that brought new contexts, for as long as it has any left.
    pub fn new(trees: &[Arc<Tree>], progress: &Progress) -> Result<Self> {
        let context_count: usize = trees.iter().map(|tree| tree.count()).sum();
        let pairs_all =
            trees.len() <= FEW_RUNS && context_count * trees.len() / 2 <= MOST_CONTEXTS_TO_PAIR;
        let mut comparison = Self {
            pairings: FxHashMap::default(),
            neighbours: vec![Vec::new(); trees.len()],
        };
        let mut with_new_contexts: Vec<usize> = Vec::new();
        for later in 1..trees.len() {
            let mut unpaired: Vec<ContextId> = trees[later].ids().collect();
            let others: Vec<usize> = if pairs_all {
                (1..later).collect()
            } else {
                let latest = with_new_contexts.iter().rev();
                latest.take(MOST_PARTNERS).copied().collect()
            };
            for earlier in [0].into_iter().chain(others) {
                let sides = pair([&trees[earlier], &trees[later]], progress)?;
                unpaired.retain(|&context| sides[1].partners.get(context).is_none());
                comparison.pairings.insert([earlier, later], sides);
                comparison.neighbours[earlier].push(later);
                comparison.neighbours[later].push(earlier);
                if unpaired.is_empty() && !pairs_all {
                    break;
                }
            }
            comparison.neighbours[later].sort_unstable();
            if !unpaired.is_empty() {
                with_new_contexts.push(later);
            }
        }
        Ok(comparison)
    }

    /// The runs that this one is paired with, ascending.
    pub(super) fn neighbours(&self, run: usize) -> &[usize] {
        &self.neighbours[run]
    }

    /// The context of run `to` that is the same as one of run `from`.
    pub fn partner(&self, from: usize, to: usize, context: ContextId) -> Option<ContextId> {
        self.sides([from, to])?[0].partners.get(context)
    }

    /// Without the trees, which it shares with the runs.
    pub fn heap_bytes(&self) -> usize {
        let of_side = |side: &Side| {
            vec_bytes(&side.classes) + side.keys.heap_bytes() + side.partners.heap_bytes()
        };
        self.pairings.values().flatten().map(of_side).sum()
    }

    pub(super) fn sides(&self, [one, other]: [usize; 2]) -> Option<[&Side; 2]> {
        let [lower, higher] = self.pairings.get(&[one.min(other), one.max(other)])?;
        Some(if one < other {
            [lower, higher]
        } else {
            [higher, lower]
        })
    }
}

/// The trees decide which of them comes first, so swapping the runs mirrors the result whatever ties are broken.
fn pair([a, b]: [&Arc<Tree>; 2], progress: &Progress) -> Result<[Side; 2]> {
    if order(a, b).is_le() {
        pair_in_order([a, b], progress)
    } else {
        pair_in_order([b, a], progress).map(|[b, a]| [a, b])
    }
}

fn order(a: &Tree, b: &Tree) -> Ordering {
    fn describe(tree: &Tree) -> impl Iterator<Item = impl Ord> {
        tree.ids().map(|context| {
            let site = tree.site(context);
            let function = tree.function(context);
            let symbols = tree.symbols();
            let paths = [site.file, site.call_file, function.file].map(|file| symbols.file(file));
            let names = (
                &function.name,
                symbols.module(function.module),
                tree.detail(context),
            );
            (
                tree.parent(context),
                site.kind,
                site.line,
                site.call_line,
                function.line,
                names,
                paths,
            )
        })
    }
    a.count()
        .cmp(&b.count())
        .then_with(|| describe(a).cmp(describe(b)))
}

fn pair_in_order(shared: [&Arc<Tree>; 2], progress: &Progress) -> Result<[Side; 2]> {
    let trees = shared.map(|tree| &**tree);
    progress.begin(
        "Pairing contexts",
        trees[0]
            .ids()
            .filter(|&context| trees[0].subtree(context).len() > 1)
            .count() as u64,
    );
    let functions = functions::pair(trees);
    progress.check()?;
    let keys = keys::build(trees, &functions, progress)?;
    progress.check()?;
    let subjects = [0, 1].map(|side| KeyedTree::new(trees[side], &keys[side], &functions));
    let [partners_a, partners_b] = contexts::pair(&subjects, progress)?;
    let [classes_a, classes_b] = functions.classes;
    let [keys_a, keys_b] = keys;
    Ok([
        Side {
            tree: shared[0].clone(),
            classes: classes_a,
            keys: keys_a,
            partners: partners_a,
            leads: true,
        },
        Side {
            tree: shared[1].clone(),
            classes: classes_b,
            keys: keys_b,
            partners: partners_b,
            leads: false,
        },
    ])
}
