//! The ids of the name tables, turned into the model's symbols as the tree first uses them.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::chunk::{ABSENT, Element, Node};
use super::header::{Names, Procedure};
use crate::formats::common::hpctoolkit_functions::function;
use crate::formats::common::limits::Allowance;
use crate::formats::common::source_files::add_file;
use crate::model::{FileId, Function, FunctionId, ModuleId, Symbols, base_name};
use crate::order::OrderBy;

/// What a `PF` or `Pr` element stands for.
#[derive(Clone, Copy, Default)]
pub struct Callee {
    pub function: FunctionId,
    pub file: FileId,
    pub is_entry: bool,
    pub is_nameless: bool,
    /// A trace sample below it means that the thread did nothing.
    pub is_idle: bool,
}

/// All of a frame that decides its callee. As an array it would be hashed as bytes, which is slower.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Attributes {
    procedure: u32,
    file: u32,
    module: u32,
    line: u32,
    element: Element,
}

pub struct Functions<'a> {
    procedures: &'a FxHashMap<u32, Procedure>,
    files: FxHashMap<u32, FileId>,
    modules: FxHashMap<u32, ModuleId>,
    by_attributes: FxHashMap<Attributes, Callee>,
    /// The tables list one function under several ids. Its inlined copies stay apart, as in hpcviewer.
    by_content: FxHashMap<(Function, Element), FunctionId>,
    pub symbols: Symbols,
    /// A name is copied for each line that it is used with. Once this is spent, callees go without.
    pub copies: Allowance,
    pub has_undeclared_names: bool,
}

impl<'a> Functions<'a> {
    pub fn new(names: &'a Names, file_size: u64) -> Self {
        let mut symbols = Symbols::default();
        // Growing would hash every name again, and the scanning threads wait for this one.
        let expected = names.procedures.len();
        Self {
            procedures: &names.procedures,
            files: intern(&names.files, |path| add_file(&mut symbols, path)),
            modules: intern(&names.modules, |path| symbols.add_module(path)),
            by_attributes: FxHashMap::with_capacity_and_hasher(expected, FxBuildHasher),
            by_content: FxHashMap::with_capacity_and_hasher(expected, FxBuildHasher),
            symbols,
            copies: Allowance::for_names(file_size),
            has_undeclared_names: false,
        }
    }

    #[inline]
    pub fn file(&self, id: u32) -> Option<FileId> {
        if id == ABSENT {
            None
        } else {
            self.files.get(&id).copied()
        }
    }

    #[inline]
    pub fn callee(&mut self, node: &Node) -> Callee {
        let key = Attributes {
            procedure: node.procedure,
            file: node.file,
            module: node.module,
            line: node.line,
            element: node.element,
        };
        self.by_attributes.get(&key).copied().unwrap_or_else(|| {
            let callee = self.new_callee(node);
            self.by_attributes.insert(key, callee);
            callee
        })
    }

    fn new_callee(&mut self, node: &Node) -> Callee {
        let procedure = self.procedures.get(&node.procedure);
        self.has_undeclared_names |= procedure.is_none();
        let stored_name = procedure.map_or("<unknown procedure>", |procedure| &procedure.name);
        let file = self.file(node.file).unwrap_or_default();
        let module = self.modules.get(&node.module).copied().unwrap_or_default();
        let length =
            stored_name.len() + self.symbols.file(file).len() + self.symbols.module(module).len();
        if self.copies.spend(length).is_err() {
            return Callee::default();
        }
        let name: Box<str> = match stored_name {
            "<inline>" => format!(
                "inlined from {}: {}",
                base_name(self.symbols.file(file)),
                node.line
            )
            .into(),
            "" => "<unknown procedure>".into(),
            name => name.into(),
        };
        let path = self.symbols.module(module);
        let function = Function {
            file,
            line: node.line,
            module,
            ..function(name, path)
        };
        let symbols = &mut self.symbols;
        Callee {
            function: *self
                .by_content
                .entry((function, node.element))
                .or_insert_with_key(|new| symbols.add_function(new.0.clone())),
            file,
            is_entry: procedure.is_some_and(|procedure| procedure.is_entry),
            is_nameless: stored_name.is_empty(),
            is_idle: matches!(stored_name, "<no activity>" | "<no thread>"),
        }
    }
}

/// Gives each distinct path one id, in the order of the table's own ids.
fn intern<Id: Copy>(
    table: &FxHashMap<u32, String>,
    mut add: impl FnMut(&str) -> Id,
) -> FxHashMap<u32, Id> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.order_by_key(|&(&id, _)| id);
    let mut known = FxHashMap::default();
    entries
        .into_iter()
        .map(|(&id, path)| (id, *known.entry(path).or_insert_with(|| add(path))))
        .collect()
}
