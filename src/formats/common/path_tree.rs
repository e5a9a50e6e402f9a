//! A call tree that grows from call paths in any order.

use rustc_hash::FxHashMap;

use crate::model::{ContextId, FunctionId, Kind, Site, Symbols, Tree, TreeBuilder};

/// Position in a `PathTree`, in the order of adding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PathId(u32);

impl PathId {
    pub const ROOT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub struct PathTree {
    /// Each path but the root, as its caller and its last frame.
    steps: Vec<(PathId, FunctionId)>,
    ids: FxHashMap<(PathId, FunctionId), PathId>,
}

impl PathTree {
    /// Without the root.
    pub fn count(&self) -> usize {
        self.steps.len()
    }

    pub fn child(&mut self, parent: PathId, function: FunctionId) -> PathId {
        *self.ids.entry((parent, function)).or_insert_with(|| {
            self.steps.push((parent, function));
            PathId(self.steps.len() as u32)
        })
    }

    /// `frames` has the outermost first.
    pub fn descendant(&mut self, top: PathId, frames: &[FunctionId]) -> PathId {
        frames
            .iter()
            .fold(top, |parent, &function| self.child(parent, function))
    }

    /// The tree, and the context of each path. Siblings keep the order in which they were added.
    pub fn finish(self, symbols: Symbols) -> (Tree, Vec<ContextId>) {
        let mut children = vec![Vec::new(); self.steps.len() + 1];
        for (position, (parent, _)) in self.steps.iter().enumerate().rev() {
            children[parent.index()].push(position + 1);
        }
        let mut builder = TreeBuilder::new(None, children.len());
        let mut contexts = vec![ContextId::ROOT; children.len()];
        let mut pending = std::mem::take(&mut children[0]);
        while let Some(path) = pending.pop() {
            let (parent, function) = self.steps[path - 1];
            let site = Site {
                kind: Kind::Function,
                function,
                file: symbols.function(function).file,
                line: symbols.function(function).line,
                ..Site::default()
            };
            contexts[path] = builder.push(contexts[parent.index()], site, None);
            pending.append(&mut children[path]);
        }
        (builder.finish(symbols), contexts)
    }
}
