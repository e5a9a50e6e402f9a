//! One tree that holds every context of several repetitions. Each is added in time that is linear in its own size.
//!
//! Repetitions come from one build, so contexts pair by equal names and places. `compare` pairs different builds.

use rustc_hash::FxHashMap;

use crate::model::{
    ContextId, FileId, Function, FunctionId, ModuleId, Site, StoredId, Symbols, Tree, TreeBuilder,
};

/// A context of the union, numbered in the order in which they were first seen.
pub type NodeId = u32;

struct Node {
    site: Site,
    stored_id: Option<StoredId>,
    detail: Option<Box<str>>,
    children: Vec<NodeId>,
    /// The last tree that had it. A second sibling of that tree with the same key needs a node of its own.
    last_tree: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct NodeKey {
    parent: NodeId,
    site: Site,
    detail: Option<Box<str>>,
}

/// Siblings with one key, and how many of them the current tree has used.
#[derive(Default)]
struct Twins {
    nodes: Vec<NodeId>,
    used: usize,
}

#[derive(Default)]
pub struct Union {
    nodes: Vec<Node>,
    by_key: FxHashMap<NodeKey, Twins>,
    tree_count: usize,
    symbols: Symbols,
    files: FxHashMap<Box<str>, FileId>,
    modules: FxHashMap<Box<str>, ModuleId>,
    functions: FxHashMap<Function, FunctionId>,
}

impl Union {
    /// The node of each of the tree's contexts.
    pub fn add(&mut self, tree: &Tree) -> Vec<NodeId> {
        let symbols = tree.symbols();
        let files: Vec<FileId> = (0..symbols.files().len())
            .map(|file| self.file(symbols, FileId::new(file)))
            .collect();
        let mut functions = vec![FunctionId::default()];
        for function in &symbols.functions()[1..] {
            functions.push(self.function(symbols, function, files[function.file.index()]));
        }
        if self.nodes.is_empty() {
            self.push(tree, ContextId::ROOT, Site::default());
        }
        let mut nodes = vec![0; tree.count()];
        for context in tree.ids() {
            let Some(parent) = tree.parent(context) else {
                continue;
            };
            let own = tree.site(context);
            let site = Site {
                function: functions[own.function.index()],
                file: files[own.file.index()],
                call_file: files[own.call_file.index()],
                ..*own
            };
            nodes[context.index()] = self.child(nodes[parent.index()], site, tree, context);
        }
        self.tree_count += 1;
        nodes
    }

    fn child(&mut self, parent: NodeId, site: Site, tree: &Tree, context: ContextId) -> NodeId {
        let mut key = NodeKey {
            parent,
            site,
            detail: tree.detail(context).map(Box::from),
        };
        if site.kind.is_frame() {
            key.site.line = 0; // an edit elsewhere in its file leaves it the same function
        }
        let twins = self.by_key.entry(key).or_default();
        if let Some(&first) = twins.nodes.first()
            && self.nodes[first as usize].last_tree != self.tree_count
        {
            twins.used = 0;
        }
        twins.used += 1;
        if let Some(&known) = twins.nodes.get(twins.used - 1) {
            self.nodes[known as usize].last_tree = self.tree_count;
            return known;
        }
        let node = self.nodes.len() as NodeId;
        twins.nodes.push(node);
        self.nodes[parent as usize].children.push(node);
        self.push(tree, context, site);
        node
    }

    fn push(&mut self, tree: &Tree, context: ContextId, site: Site) {
        // The ids of different files could clash.
        let stored_id = match self.tree_count {
            0 => tree.stored_id(context),
            _ => None,
        };
        self.nodes.push(Node {
            site,
            stored_id,
            detail: tree.detail(context).map(Box::from),
            children: Vec::new(),
            last_tree: self.tree_count,
        });
    }

    fn file(&mut self, own: &Symbols, file: FileId) -> FileId {
        if file == FileId::default() {
            return file;
        }
        let path = own.file(file);
        *self
            .files
            .entry(path.into())
            .or_insert_with(|| self.symbols.add_file_entry(path, own.is_source(file)))
    }

    fn function(&mut self, own: &Symbols, function: &Function, file: FileId) -> FunctionId {
        let module = match own.module(function.module) {
            "" => ModuleId::default(),
            path => *self
                .modules
                .entry(path.into())
                .or_insert_with(|| self.symbols.add_module(path)),
        };
        let shared = Function {
            file,
            module,
            ..function.clone()
        };
        let key = Function {
            line: 0,
            ..shared.clone()
        };
        *self
            .functions
            .entry(key)
            .or_insert_with(|| self.symbols.add_function(shared))
    }

    /// The tree, and the context of each node in it. At least one tree must have been added.
    pub fn finish(self) -> (Tree, Vec<ContextId>) {
        let root = &self.nodes[0];
        let mut builder = TreeBuilder::new(root.stored_id, self.nodes.len());
        let mut contexts = vec![ContextId::ROOT; self.nodes.len()];
        let below = |node: &Node, context: ContextId| -> Vec<(ContextId, NodeId)> {
            let children = node.children.iter().rev();
            children.map(|&child| (context, child)).collect()
        };
        let mut pending = below(root, ContextId::ROOT);
        while let Some((parent, id)) = pending.pop() {
            let node = &self.nodes[id as usize];
            let context = builder.push(parent, node.site, node.stored_id);
            if let Some(detail) = &node.detail {
                builder.set_detail(context, detail.clone());
            }
            contexts[id as usize] = context;
            pending.extend(below(node, context));
        }
        (builder.finish(self.symbols), contexts)
    }
}
