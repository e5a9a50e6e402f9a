//! Call paths, which merge by name, and the tree that they become.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::slices::Role;
use crate::formats::common::runtime_names::{is_mpi_call, mpi_phase};
use crate::model::{
    Category, ContextId, FileId, Function, FunctionId, Kind, Naming, Site, Symbols, Tree,
    TreeBuilder,
};

/// Contexts are numbered as they appear, so a parent comes before its children. 0 is the root.
#[derive(Default)]
pub struct Paths {
    /// By name and by whether it runs on a GPU, the role of its first slice.
    functions: IndexMap<(String, bool), Role, FxBuildHasher>,
    /// The parent and the function of each context but the root.
    contexts: IndexSet<(ContextId, u32), FxBuildHasher>,
}

impl Paths {
    pub fn function(&mut self, name: String, role: Role) -> u32 {
        let entry = self.functions.entry((name, role.is_on_gpu()));
        let position = entry.index();
        entry.or_insert(role);
        position as u32
    }

    #[inline]
    pub fn child(&mut self, parent: ContextId, function: u32) -> ContextId {
        ContextId::new(self.contexts.insert_full((parent, function)).0 + 1)
    }

    /// Adds the paths of another file, and returns for each of its contexts what that is here.
    pub fn absorb(&mut self, other: Self) -> Vec<ContextId> {
        let functions: Vec<u32> = other
            .functions
            .into_iter()
            .map(|((name, _), role)| self.function(name, role))
            .collect();
        let mut contexts = vec![ContextId::ROOT];
        for (parent, function) in other.contexts {
            contexts.push(self.child(contexts[parent.index()], functions[function as usize]));
        }
        contexts
    }

    /// The tree, and for each context its position in that.
    pub fn into_tree(self) -> (Tree, Vec<ContextId>) {
        let symbols = self.symbols();
        let positions = self.positions_in_pre_order();
        let mut in_order = vec![(ContextId::ROOT, 0); self.contexts.len()];
        for (&(parent, function), position) in self.contexts.iter().zip(&positions[1..]) {
            in_order[position.index() - 1] = (positions[parent.index()], function);
        }
        let mut builder = TreeBuilder::new(None, positions.len());
        for (parent, function) in in_order {
            let function = FunctionId(function + 1);
            let site = Site {
                kind: Kind::Function,
                function,
                file: symbols.function(function).file,
                line: symbols.function(function).line,
                ..Site::default()
            };
            builder.push(parent, site, None);
        }
        (builder.finish(symbols), positions)
    }

    fn positions_in_pre_order(&self) -> Vec<ContextId> {
        let mut sizes = vec![1; self.contexts.len() + 1];
        for (index, &(parent, _)) in self.contexts.iter().enumerate().rev() {
            sizes[parent.index()] += sizes[index + 1];
        }
        let mut positions = vec![ContextId::ROOT];
        // For each context, where its next child goes.
        let mut next_free = vec![1];
        for (index, &(parent, _)) in self.contexts.iter().enumerate() {
            let position = next_free[parent.index()];
            next_free[parent.index()] += sizes[index + 1];
            positions.push(ContextId(position));
            next_free.push(position + 1);
        }
        positions
    }

    fn symbols(&self) -> Symbols {
        let mut symbols = Symbols::default();
        let mut files: FxHashMap<&str, FileId> = FxHashMap::default();
        for ((name, _), &role) in &self.functions {
            let mut function = Function {
                name: name.as_str().into(),
                category: category(name, role),
                naming: Naming {
                    is_label: matches!(role, Role::Plain | Role::Python | Role::Memory),
                    ..Naming::default()
                },
                ..Function::default()
            };
            if function.category == Category::Mpi {
                function.mpi_phase = mpi_phase(name);
            }
            if role == Role::Python
                && let Some((path, line)) = python_place(name)
            {
                let is_source = !path.starts_with('<');
                function.file = *files
                    .entry(path)
                    .or_insert_with(|| symbols.add_file_entry(path, is_source));
                function.line = line;
                function.naming.has_line = true;
            }
            symbols.add_function(function);
        }
        symbols
    }
}

fn category(name: &str, role: Role) -> Category {
    match role {
        Role::Kernel | Role::Memory => Category::Gpu,
        Role::Runtime => Category::GpuRuntime,
        Role::Plain if is_mpi_call(name) => Category::Mpi,
        Role::Plain | Role::Python | Role::Decoration => Category::Other,
    }
}

/// The file and the line in `train.py(12): main`.
fn python_place(name: &str) -> Option<(&str, u32)> {
    let (place, _function) = name.split_once("): ")?;
    let (path, line) = place.rsplit_once('(')?;
    Some((path, line.parse().ok()?))
}
