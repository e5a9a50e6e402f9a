//! The calling contexts of the simulated program, made as it first reaches them.

use rustc_hash::FxHashMap;

use super::sources::{self, Version};
use crate::model::{
    ContextId, FileId, Function, FunctionId, Kind, Site, Symbols, Tree, TreeBuilder, base_name,
};
use crate::order::OrderBy;

const EXECUTABLE: &str = "/opt/plume/bin/plume";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Routine {
    name: &'static str,
    kind: Kind,
    module: &'static str,
    /// Its file, and some text of its first line. A library's routine has neither.
    source: Option<(&'static str, &'static str)>,
}

impl Routine {
    pub const fn own(name: &'static str, file: &'static str, definition: &'static str) -> Self {
        Self {
            name,
            kind: Kind::Function,
            module: EXECUTABLE,
            source: Some((file, definition)),
        }
    }

    pub const fn library(name: &'static str, module: &'static str) -> Self {
        Self {
            name,
            kind: Kind::Function,
            module,
            source: None,
        }
    }

    pub const fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }
}

/// What the program can enter from within a function or a loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Call(Routine),
    Loop,
    Line,
}

struct Node {
    site: Site,
    source: Option<&'static str>,
    /// In order of first use.
    children: Vec<Child>,
}

struct Child {
    part: Part,
    /// The source text that identifies it.
    code: &'static str,
    /// The parent's line that holds that text.
    line: u32,
    node: usize,
}

/// The tree of contexts so far. Its nodes are numbered in the order in which they are made, and the root is 0.
pub struct Code {
    version: Version,
    nodes: Vec<Node>,
    symbols: Symbols,
    functions: FxHashMap<Routine, FunctionId>,
}

impl Code {
    pub fn new(version: Version) -> Self {
        let root = Node {
            site: Site::default(),
            source: None,
            children: Vec::new(),
        };
        Self {
            version,
            nodes: vec![root],
            symbols: Symbols::default(),
            functions: FxHashMap::default(),
        }
    }

    /// The node for `part` within `parent`, on the first line that holds `code`. With `a…b`, that is the first line
    /// with `b` from the first line with `a` on.
    pub fn enter(&mut self, parent: usize, part: Part, code: &'static str) -> usize {
        let Node {
            site: above,
            source,
            ref children,
        } = self.nodes[parent];
        if let Some(known) = children
            .iter()
            .find(|known| (known.code, known.part) == (code, part))
        {
            return known.node;
        }
        let find = |file| {
            code.split('…').fold(above.line, |from, code| {
                self.version.line_of(file, from, code)
            })
        };
        let line = source.map_or(0, find);
        let place = Site {
            file: above.file,
            line,
            ..Site::default()
        };
        let (site, source) = match part {
            Part::Loop => (
                Site {
                    kind: Kind::Loop,
                    ..place
                },
                source,
            ),
            Part::Line => (
                Site {
                    kind: Kind::Line,
                    ..place
                },
                source,
            ),
            Part::Call(routine) => {
                let function = self.function(routine);
                let Function {
                    file,
                    line: first_line,
                    ..
                } = *self.symbols.function(function);
                let kind = routine.kind;
                let call_file = above.file;
                let site = Site {
                    kind,
                    function,
                    file,
                    line: first_line,
                    call_file,
                    call_line: line,
                };
                (site, routine.source.map(|(file, _)| file))
            }
        };
        let child = self.nodes.len();
        self.nodes.push(Node {
            site,
            source,
            children: Vec::new(),
        });
        self.nodes[parent].children.push(Child {
            part,
            code,
            line,
            node: child,
        });
        child
    }

    fn function(&mut self, routine: Routine) -> FunctionId {
        if let Some(&known) = self.functions.get(&routine) {
            return known;
        }
        let (path, line) = match routine.source {
            Some((file, code)) => (
                format!("./{}/{file}", sources::FOLDER),
                self.version.line_of(file, 1, code),
            ),
            None => (format!("[{}]", base_name(routine.module)), 0),
        };
        let known_file = self
            .symbols
            .files()
            .iter()
            .position(|known| **known == path)
            .map(FileId::new);
        let file = known_file.unwrap_or_else(|| self.symbols.add_file(path));
        let known_module = self
            .functions
            .iter()
            .find(|(other, _)| other.module == routine.module);
        let known_module = known_module.map(|(_, &other)| self.symbols.function(other).module);
        let module = known_module.unwrap_or_else(|| self.symbols.add_module(routine.module));
        let function = Function {
            name: routine.name.into(),
            file,
            line,
            module,
            ..Function::default()
        };
        *self
            .functions
            .entry(routine)
            .or_insert(self.symbols.add_function(function))
    }

    /// The tree, with siblings in the order of their lines, and the context of each node.
    pub fn finish(mut self) -> (Tree, Vec<ContextId>) {
        let mut builder = TreeBuilder::new(None, self.nodes.len());
        let mut contexts = vec![ContextId::ROOT; self.nodes.len()];
        let mut pending = vec![(0, ContextId::ROOT)];
        while let Some((node, parent)) = pending.pop() {
            if node != 0 {
                contexts[node] = builder.push(parent, self.nodes[node].site, None);
            }
            let children = &mut self.nodes[node].children;
            children.order_by_key(|child| child.line);
            pending.extend(
                children
                    .iter()
                    .rev()
                    .map(|child| (child.node, contexts[node])),
            );
        }
        (builder.finish(self.symbols), contexts)
    }
}
