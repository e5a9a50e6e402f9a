//! Pairs the contexts of two trees from the roots down. It never sees a cost.

use rustc_hash::FxHashMap;

use super::keys::{Key, What};
use super::similar::{KeyedTree, Unpaired, take_equal, take_similar};
use super::wrappers;
use super::wrappers::Wrapping;
use crate::cache::size::{map_bytes, vec_bytes};
use crate::error::Result;
use crate::model::ContextId;
use crate::order::OrderBy;
use crate::progress::Progress;

const NO_PARTNER: ContextId = ContextId(u32::MAX);

/// Where the contexts of one tree are in the other.
pub struct Partners {
    partners: Vec<ContextId>,
    /// The other tree's wrappers that a context lies in, outermost first.
    wrappers: FxHashMap<ContextId, Vec<ContextId>>,
}

impl Partners {
    pub fn heap_bytes(&self) -> usize {
        vec_bytes(&self.partners)
            + map_bytes(&self.wrappers)
            + self.wrappers.values().map(vec_bytes).sum::<usize>()
    }

    #[inline]
    pub fn get(&self, context: ContextId) -> Option<ContextId> {
        Some(self.partners[context.index()]).filter(|&partner| partner != NO_PARTNER)
    }

    pub fn wrappers(&self, context: ContextId) -> &[ContextId] {
        self.wrappers.get(&context).map_or(&[], Vec::as_slice)
    }
}

pub fn pair(subjects: &[KeyedTree<'_>; 2], progress: &Progress) -> Result<[Partners; 2]> {
    const PAIRS_PER_REPORT: u64 = 1 << 14;
    let blank = |subject: &KeyedTree<'_>| Partners {
        partners: vec![NO_PARTNER; subject.tree.count()],
        wrappers: FxHashMap::default(),
    };
    let mut walk = Walk {
        subjects,
        found: subjects.each_ref().map(blank),
        pending: Vec::new(),
        keyed: Default::default(),
    };
    walk.join([ContextId::ROOT; 2]);
    let mut done = 0;
    while let Some(parents) = walk.pending.pop() {
        walk.pair_children(parents, progress)?;
        done += 1;
        if done % PAIRS_PER_REPORT == 0 {
            progress.advance(PAIRS_PER_REPORT)?;
        }
    }
    Ok(walk.found)
}

struct Walk<'a> {
    subjects: &'a [KeyedTree<'a>; 2],
    found: [Partners; 2],
    /// Pairs whose children are still to be paired.
    pending: Vec<[ContextId; 2]>,
    /// The siblings in hand. The lists are kept to save allocating them for every family.
    keyed: [Vec<(Key, ContextId)>; 2],
}

impl Walk<'_> {
    fn join(&mut self, [a, b]: [ContextId; 2]) {
        self.found[0].partners[a.index()] = b;
        self.found[1].partners[b.index()] = a;
        if self.subjects[0].tree.subtree(a).len() > 1 {
            self.pending.push([a, b]);
        }
    }

    fn join_all(&mut self, pairs: Vec<[ContextId; 2]>) {
        pairs.into_iter().for_each(|pair| self.join(pair));
    }

    fn load(&mut self, side: usize, siblings: impl Iterator<Item = ContextId>) {
        let keyed = &mut self.keyed[side];
        let keys = self.subjects[side].keys;
        keyed.clear();
        keyed.extend(siblings.map(|context| (keys.get(context), context)));
        keyed.sort_unstable();
    }

    fn pair_children(&mut self, parents: [ContextId; 2], progress: &Progress) -> Result<()> {
        let subjects = self.subjects;
        (0..2).for_each(|side| self.load(side, subjects[side].tree.children(parents[side])));
        let mut wrappings = self.pair_siblings(parents[0], false);
        while let Some(Wrapping {
            side,
            wrapper,
            guests,
        }) = wrappings.pop()
        {
            progress.check()?;
            guests.iter().for_each(|&guest| {
                self.found[1 - side]
                    .wrappers
                    .entry(guest)
                    .or_default()
                    .push(wrapper)
            });
            self.load(side, subjects[side].tree.children(wrapper));
            self.load(1 - side, guests.into_iter());
            wrappings.extend(self.pair_siblings(parents[0], true));
        }
        Ok(())
    }

    /// Pairs the loaded siblings, and gives the wrappers among the rest. `parent` is the nearest paired context
    /// above them in the first tree. Below a wrapper the two runs call from different code, so lines say little.
    fn pair_siblings(&mut self, parent: ContextId, is_wrapped: bool) -> Vec<Wrapping> {
        let mut unpaired = self.pair_equal_keys();
        if unpaired.iter().any(Vec::is_empty) {
            return Vec::new();
        }
        self.pair_moved(&mut unpaired, is_wrapped);
        if unpaired.iter().any(Vec::is_empty) {
            return Vec::new();
        }
        let tree = self.subjects[0].tree;
        let is_top = !std::iter::once(parent)
            .chain(tree.ancestors(parent))
            .any(|above| tree.kind(above).is_procedure());
        wrappers::find(self.subjects, unpaired, is_top)
    }

    fn pair_equal_keys(&mut self) -> Unpaired {
        let keyed = std::mem::take(&mut self.keyed);
        let contexts =
            |group: &[(Key, ContextId)]| group.iter().map(|entry| entry.1).collect::<Vec<_>>();
        let mut unpaired = Unpaired::default();
        let [mut firsts, seconds] = keyed
            .each_ref()
            .map(|keyed| keyed.chunk_by(|a, b| a.0 == b.0).peekable());
        for second in seconds {
            while let Some(skipped) = firsts.next_if(|first| first[0].0 < second[0].0) {
                unpaired[0].extend(contexts(skipped));
            }
            match (firsts.next_if(|first| first[0].0 == second[0].0), second) {
                (Some(&[(_, a)]), &[(_, b)]) if self.detail(0, a) == self.detail(1, b) => {
                    self.join([a, b])
                }
                (first, _) => {
                    let mut alike = [contexts(first.unwrap_or_default()), contexts(second)];
                    self.pair_alike(&mut alike);
                    (0..2).for_each(|side| unpaired[side].append(&mut alike[side]));
                }
            }
        }
        unpaired[0].extend(firsts.flat_map(contexts));
        self.keyed = keyed;
        unpaired
    }

    fn detail(&self, side: usize, context: ContextId) -> Option<&str> {
        self.subjects[side].tree.detail(context)
    }

    /// Pairs contexts that only their subtrees tell apart. Those that nothing tells apart pair in order.
    fn pair_alike(&mut self, alike: &mut Unpaired) {
        let subjects = self.subjects;
        let detail = |side: usize, context| subjects[side].tree.detail(context);
        if alike.iter().any(|contexts| contexts.len() > 1) {
            let exactly =
                |side: usize, context| (detail(side, context), subjects[side].shape(context));
            let name = |side: usize, context| {
                (
                    &subjects[side].tree.function(context).name,
                    subjects[side].tree.kind(context),
                )
            };
            self.join_all(take_equal(alike, |side, context| {
                Some((exactly(side, context), name(side, context)))
            }));
            self.join_all(take_equal(alike, |side, context| {
                Some(exactly(side, context))
            }));
            let contents = |side: usize, context| subjects[side].contents(context);
            self.join_all(take_similar(alike, contents, |[a, b], _| {
                detail(0, a) == detail(1, b)
            }));
        }
        self.join_all(take_equal(alike, |side, context| {
            Some(detail(side, context))
        }));
    }

    /// Pairs calls and loops whose lines could not be aligned. A bare line has nothing to be known by.
    fn pair_moved(&mut self, unpaired: &mut Unpaired, is_wrapped: bool) {
        let subjects = self.subjects;
        let mut movable: FxHashMap<What, Unpaired> = FxHashMap::default();
        for (side, contexts) in unpaired.iter().enumerate() {
            let KeyedTree { tree, keys, .. } = subjects[side];
            let mut orphans: Vec<_> = contexts
                .iter()
                .filter(|&&context| is_wrapped || keys.is_orphan(context))
                .collect();
            orphans
                .order_by_key(|&&context| (tree.site(context).call_line, tree.site(context).line));
            for &context in orphans {
                // A build without line numbers does not know a loop's file either.
                let what = match keys.get(context).what {
                    What::Loop(_) => What::Loop(0),
                    other => other,
                };
                movable.entry(what).or_default()[side].push(context);
            }
        }
        for (what, mut alike) in movable {
            match what {
                What::Line(_) => {}
                What::Loop(_) => {
                    let callees = |side: usize, context| subjects[side].own_callees(context);
                    self.join_all(take_similar(&mut alike, callees, |_, likeness| {
                        likeness.fraction >= 0.3
                    }));
                }
                _ => self.pair_alike(&mut alike),
            }
        }
        for (contexts, found) in unpaired.iter_mut().zip(&self.found) {
            contexts.retain(|&context| found.get(context).is_none());
            contexts.sort_unstable();
        }
    }
}
