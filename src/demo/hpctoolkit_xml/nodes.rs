//! The elements that stand for the tree in the file, where a call is an element of its own.

use crate::model::{ContextId, Kind, Tree};

/// An element of the tree. The first is the root, whose id is 1.
#[derive(Clone, Copy)]
pub enum Node {
    Row(ContextId),
    /// The `C` or nameless `Pr` around a called context.
    CallOf(ContextId),
}

impl Node {
    /// From the inclusive and exclusive values of all contexts. Only rows below the root have exclusive ones.
    pub fn values(self, [inclusive, exclusive]: &[Vec<f64>; 2]) -> [f64; 2] {
        match self {
            Self::CallOf(context) | Self::Row(context @ ContextId::ROOT) => {
                [inclusive[context.index()], 0.0]
            }
            Self::Row(context) => [inclusive[context.index()], exclusive[context.index()]],
        }
    }
}

pub fn nodes(tree: &Tree) -> Vec<Node> {
    let mut nodes = Vec::new();
    for context in tree.ids() {
        let is_called = match tree.kind(context) {
            Kind::Inlined => true,
            kind => kind.is_frame() && tree.parent(context) != Some(ContextId::ROOT),
        };
        if is_called {
            nodes.push(Node::CallOf(context));
        }
        nodes.push(Node::Row(context));
    }
    nodes
}

/// The `it` of a context, or of no activity.
pub fn trace_id(context: Option<ContextId>) -> u32 {
    context.map_or(1, |context| context.0 + 2)
}
