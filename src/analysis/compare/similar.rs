//! Telling contexts apart by what lies below them, where their names and lines do not.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::functions::Functions;
use super::keys::{Keys, What};
use crate::model::{ContextId, Tree};
use crate::order::OrderBy;

/// So many contexts below a row stand for its whole subtree, which bounds the work per row.
const SAMPLE: usize = 192;

/// One of the two trees being paired.
pub struct KeyedTree<'a> {
    pub tree: &'a Tree,
    pub keys: &'a Keys,
    functions: &'a Functions,
    shapes: OnceCell<Vec<u64>>,
}

/// A context near the top of a subtree.
#[derive(Clone, Copy)]
pub struct Below {
    pub context: ContextId,
    /// A hash of the way to it, lines apart.
    path: u64,
    /// How many frames lie between the top and it.
    pub frames_between: u32,
    /// Whether one of those is a function that both runs have.
    pub passes_common_function: bool,
}

fn hash(value: impl Hash) -> u64 {
    // The sums of a subtree's hashes need better mixed bits than the hasher gives.
    let hash = FxBuildHasher.hash_one(value);
    (hash ^ (hash >> 32))
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        .rotate_left(29)
}

impl<'a> KeyedTree<'a> {
    pub fn new(tree: &'a Tree, keys: &'a Keys, functions: &'a Functions) -> Self {
        Self {
            tree,
            keys,
            functions,
            shapes: OnceCell::new(),
        }
    }

    pub fn is_call(&self, context: ContextId) -> bool {
        matches!(self.keys.get(context).what, What::Frame(_) | What::Macro(_))
    }

    pub fn calls_common_function(&self, context: ContextId) -> bool {
        let (What::Frame(class) | What::Macro(class)) = self.keys.get(context).what else {
            return false;
        };
        self.functions.members[class.index()]
            .iter()
            .all(Option::is_some)
    }

    /// All children of `top`, and then as many more descendants as make a sample, nearest first.
    pub fn below(&self, top: ContextId) -> Vec<Below> {
        let step = |context, from: Below| Below {
            context,
            path: hash((from.path, self.keys.get(context).what)),
            ..from
        };
        let start = Below {
            context: top,
            path: 0,
            frames_between: 0,
            passes_common_function: false,
        };
        let mut found: Vec<Below> = self
            .tree
            .children(top)
            .map(|child| step(child, start))
            .collect();
        let most = found.len() + SAMPLE;
        let mut next = 0;
        while next < found.len() && found.len() < most {
            let mut from = found[next];
            from.frames_between += u32::from(self.is_call(from.context));
            from.passes_common_function |= self.calls_common_function(from.context);
            let room = most - found.len();
            found.extend(
                self.tree
                    .children(from.context)
                    .take(room)
                    .map(|child| step(child, from)),
            );
            next += 1;
        }
        found
    }

    /// The functions called below it, by whatever way.
    pub fn callees(&self, top: ContextId) -> Features {
        let calls = self
            .below(top)
            .into_iter()
            .filter(|below| self.is_call(below.context));
        Features::new(calls.map(|below| hash(self.keys.get(below.context).what)))
    }

    /// The functions that its own code calls.
    pub fn own_callees(&self, top: ContextId) -> Features {
        let calls = self
            .below(top)
            .into_iter()
            .filter(|below| below.frames_between == 0 && self.is_call(below.context));
        Features::new(calls.map(|below| hash(self.keys.get(below.context).what)))
    }

    /// Its stored name, and the paths below it with and without their lines.
    pub fn contents(&self, top: ContextId) -> Features {
        let paths = self.below(top).into_iter();
        let paths = paths.flat_map(|below| {
            [
                below.path,
                hash((below.path, self.keys.get(below.context).line)),
            ]
        });
        let name = if self.is_call(top) {
            Some(hash(&self.tree.function(top).name))
        } else {
            None
        };
        Features::new(paths.chain(name))
    }

    /// Equal for subtrees that differ at most in the order of siblings.
    pub fn shape(&self, context: ContextId) -> u64 {
        let shapes = self.shapes.get_or_init(|| {
            let mut shapes = vec![0u64; self.tree.count()];
            for context in self.tree.ids().rev() {
                if let Some(parent) = self.tree.parent(context) {
                    let shape = hash((self.keys.get(context), shapes[context.index()]));
                    shapes[parent.index()] = shapes[parent.index()].wrapping_add(shape);
                }
            }
            shapes
        });
        shapes[context.index()]
    }
}

/// A set of hashes, sorted.
pub struct Features(Vec<u64>);

impl Features {
    fn new(features: impl Iterator<Item = u64>) -> Self {
        let mut features: Vec<u64> = features.collect();
        features.sort_unstable();
        features.dedup();
        Self(features)
    }

    pub fn likeness(&self, other: &Self) -> Likeness {
        let shared = self
            .0
            .iter()
            .filter(|feature| other.0.binary_search(feature).is_ok())
            .count();
        Likeness::new(shared, self, other)
    }
}

#[derive(Clone, Copy)]
pub struct Likeness {
    pub shared: usize,
    /// Of the features that either has, the part that both have.
    pub fraction: f64,
}

impl Likeness {
    fn new(shared: usize, a: &Features, b: &Features) -> Self {
        Self {
            shared,
            fraction: shared as f64 / (a.0.len() + b.0.len() - shared).max(1) as f64,
        }
    }
}

/// The contexts of each run that still lack a partner.
pub type Unpaired = [Vec<ContextId>; 2];

/// Takes out the pairs with equal keys, in their order. Items without a key stay.
pub fn take_equal<T: Copy, K: Eq + Hash>(
    lists: &mut [Vec<T>; 2],
    key: impl Fn(usize, T) -> Option<K>,
) -> Vec<[T; 2]> {
    if lists.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
    for (j, key) in lists[1]
        .iter()
        .enumerate()
        .filter_map(|(j, &item)| Some((j, key(1, item)?)))
    {
        waiting.entry(key).or_default().push_back(j);
    }
    let partner =
        |(i, &item): (usize, &T)| Some([i, waiting.get_mut(&key(0, item)?)?.pop_front()?]);
    let positions: Vec<[usize; 2]> = lists[0].iter().enumerate().filter_map(partner).collect();
    take(lists, &positions)
}

/// Takes out the pairs that `accept` allows among those with a feature in common, the most alike first.
pub fn take_similar(
    lists: &mut Unpaired,
    features: impl Fn(usize, ContextId) -> Features,
    accept: impl Fn([ContextId; 2], Likeness) -> bool,
) -> Vec<[ContextId; 2]> {
    /// A feature of more siblings than this says too little to be worth comparing them all.
    const COMMON: usize = 32;
    if lists.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let [a, b] = [0, 1].map(|side| {
        lists[side]
            .iter()
            .map(|&context| features(side, context))
            .collect::<Vec<_>>()
    });
    let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for (j, features) in b.iter().enumerate() {
        features
            .0
            .iter()
            .for_each(|&feature| holders.entry(feature).or_default().push(j));
    }
    let mut candidates = Vec::new();
    for (i, features) in a.iter().enumerate() {
        let mut shared: FxHashMap<usize, usize> = FxHashMap::default();
        let telling = features
            .0
            .iter()
            .filter_map(|feature| holders.get(feature))
            .filter(|js| js.len() <= COMMON);
        telling
            .flatten()
            .for_each(|&j| *shared.entry(j).or_default() += 1);
        let likenesses = shared
            .into_iter()
            .map(|(j, shared)| (Likeness::new(shared, features, &b[j]), [i, j]));
        candidates.extend(
            likenesses.filter(|&(likeness, [i, j])| accept([lists[0][i], lists[1][j]], likeness)),
        );
    }
    candidates.order_by(|x, y| y.0.fraction.total_cmp(&x.0.fraction).then(x.1.cmp(&y.1)));
    let mut is_taken = [vec![false; a.len()], vec![false; b.len()]];
    let mut positions = Vec::new();
    for (_, [i, j]) in candidates {
        if !is_taken[0][i] && !is_taken[1][j] {
            (is_taken[0][i], is_taken[1][j]) = (true, true);
            positions.push([i, j]);
        }
    }
    take(lists, &positions)
}

fn take<T: Copy>(lists: &mut [Vec<T>; 2], positions: &[[usize; 2]]) -> Vec<[T; 2]> {
    let pairs = positions
        .iter()
        .map(|&[i, j]| [lists[0][i], lists[1][j]])
        .collect();
    for (side, list) in lists.iter_mut().enumerate() {
        let mut stays = vec![true; list.len()];
        positions.iter().for_each(|pair| stays[pair[side]] = false);
        let mut stays = stays.into_iter();
        list.retain(|_| stays.next() == Some(true));
    }
    pairs
}
