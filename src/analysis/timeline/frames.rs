//! The call stack of any context, without walking up the tree. Loops and lines are no frames.

use std::ops::Range;

use crate::cache::size::{nested_bytes, vec_bytes};
use crate::model::{ContextId, Tree};
use crate::order::OrderBy;

/// No activity, or no frame at this depth. The root is in no call stack, so its id is free for this.
pub const IDLE: ContextId = ContextId::ROOT;

pub struct Frames {
    /// For each context, its innermost frame and how many frames its stack has.
    innermost: Vec<(ContextId, u32)>,
    /// The frames of each depth, ascending. In pre-order, the last one not after a context is its ancestor.
    levels: Vec<Vec<ContextId>>,
}

impl Frames {
    pub fn of(tree: &Tree) -> Self {
        Self::among(tree, |_| true)
    }

    /// The time of a frame that does not remain is that of the nearest caller that does, as under a filter.
    pub fn among(tree: &Tree, remains: impl Fn(ContextId) -> bool) -> Self {
        let mut frames = Self {
            innermost: Vec::with_capacity(tree.count()),
            levels: Vec::new(),
        };
        for context in tree.ids() {
            let (above, height) = tree
                .parent(context)
                .map_or((IDLE, 0), |parent| frames.innermost[parent.index()]);
            if tree.kind(context).is_frame() && remains(context) {
                frames
                    .levels
                    .resize_with(frames.levels.len().max(height as usize + 1), Vec::new);
                frames.levels[height as usize].push(context);
                frames.innermost.push((context, height + 1));
            } else {
                frames.innermost.push((above, height));
            }
        }
        frames
    }

    pub fn heap_bytes(&self) -> usize {
        vec_bytes(&self.innermost) + nested_bytes(&self.levels)
    }

    /// The depth of the deepest frame; the outermost has 0.
    pub fn deepest(&self) -> usize {
        self.levels.len().saturating_sub(1)
    }

    /// How many frames the context's stack has.
    pub fn height(&self, context: ContextId) -> usize {
        self.innermost[context.index()].1 as usize
    }

    pub fn innermost(&self, context: ContextId) -> ContextId {
        self.innermost[context.index()].0
    }

    /// The frame at `depth`, or the innermost one of a shorter stack.
    #[inline(always)]
    pub fn down_to(&self, context: ContextId, depth: usize) -> ContextId {
        let (innermost, height) = self.innermost[context.index()];
        if height as usize <= depth.saturating_add(1) {
            return innermost;
        }
        let level = &self.levels[depth];
        level[level.partition_point(|&frame| frame <= context) - 1]
    }

    /// The frame at `depth`, or `IDLE` for a shorter stack.
    #[inline]
    pub fn exactly_at(&self, context: ContextId, depth: usize) -> ContextId {
        if self.height(context) > depth {
            self.down_to(context, depth)
        } else {
            IDLE
        }
    }
}

/// Whether `context` is `outer` or lies below it.
#[inline]
pub fn is_within(tree: &Tree, context: ContextId, outer: ContextId) -> bool {
    tree.subtree(outer).contains(&context.index())
}

/// Some subtrees, such as every call of a function.
pub struct Focus(Vec<Range<usize>>);

impl Focus {
    pub fn of(tree: &Tree, tops: impl IntoIterator<Item = ContextId>) -> Self {
        let mut subtrees: Vec<_> = tops.into_iter().map(|top| tree.subtree(top)).collect();
        subtrees.order_by_key(|subtree| subtree.start);
        subtrees.dedup_by(|inner, outer| inner.start < outer.end);
        Self(subtrees)
    }

    pub fn heap_bytes(&self) -> usize {
        vec_bytes(&self.0)
    }

    /// The top of the subtree that holds the context.
    #[inline]
    pub fn top_of(&self, context: ContextId) -> Option<ContextId> {
        let subtree = self.0.get(
            self.0
                .partition_point(|subtree| subtree.end <= context.index()),
        )?;
        if subtree.contains(&context.index()) {
            Some(ContextId::new(subtree.start))
        } else {
            None
        }
    }
}
