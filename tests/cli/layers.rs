//! The shape of the source: imports go one way, at every depth.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Attribute, ItemMod, ItemUse, UseTree, Visibility};

/// A module may use only those before it.
const LAYERS: [&str; 20] = [
    "error", "progress", "order", "bytes", "threads", "parallel", "cache", "model", "formats",
    "analysis", "figure", "protocol", "engine", "remote", "view", "demo", "settings", "cli", "app",
    "api",
];

/// All that the faces may take from the engine: its constructor, the window's jobs, and the reading of a view's file.
const OPEN_PARTS_OF_ENGINE: [&str; 3] = ["local", "jobs", "files"];

type ModulePath = Vec<String>;

/// What one file names, apart from its tests.
#[derive(Default)]
struct Module {
    /// The path that each imported name stands for.
    bindings: BTreeMap<String, Vec<String>>,
    /// A `pub use` is not among them, since it only passes a name on.
    used: Vec<Vec<String>>,
    /// The modules of which it takes all names.
    globs: Vec<Vec<String>>,
    text: String,
}

impl Module {
    /// A name on a line of its own is defined by a macro.
    fn defines(&self, name: &str) -> bool {
        self.text.lines().any(|line| {
            let mut words = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            line.trim() == name || line.starts_with("pub ") && words.nth(2) == Some(name)
        })
    }

    fn add_use(&mut self, tree: &UseTree, mut path: Vec<String>, is_public: bool) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_public);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(tree, path.clone(), is_public);
                }
                return;
            }
            UseTree::Glob(_) => {
                self.globs.push(path.clone());
                ("self".to_owned(), "*".to_owned())
            }
            UseTree::Name(leaf) => (leaf.ident.to_string(), leaf.ident.to_string()),
            UseTree::Rename(leaf) => (leaf.ident.to_string(), leaf.rename.to_string()),
        };
        if name != "self" {
            path.push(name);
        }
        if !is_public {
            self.used.push(path.clone());
        }
        self.bindings.insert(alias, path);
    }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        let list = attribute.meta.require_list();
        list.is_ok_and(|list| list.path.is_ident("cfg") && list.tokens.to_string().contains("test"))
    })
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.add_use(
                &item.tree,
                Vec::new(),
                !matches!(item.vis, Visibility::Inherited),
            );
        }
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        if !is_for_tests(&item.attrs) {
            visit::visit_item_mod(self, item);
        }
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.used.push(
                path.segments
                    .iter()
                    .map(|part| part.ident.to_string())
                    .collect(),
            );
        }
        visit::visit_path(self, path);
    }
}

struct Source(BTreeMap<ModulePath, Module>);

impl Source {
    fn read() -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let mut modules = BTreeMap::new();
        let mut pending: Vec<ModulePath> = LAYERS.map(|layer| vec![layer.to_owned()]).into();
        while let Some(path) = pending.pop() {
            let stem = root.join(path.join("/"));
            let file = if stem.join("mod.rs").exists() {
                stem.join("mod.rs")
            } else {
                stem.with_extension("rs")
            };
            let text = std::fs::read_to_string(file).unwrap();
            let syntax = syn::parse_file(&text).unwrap();
            for item in &syntax.items {
                if let syn::Item::Mod(child) = item
                    && child.content.is_none()
                    && !is_for_tests(&child.attrs)
                {
                    pending.push([path.clone(), vec![child.ident.to_string()]].concat());
                }
            }
            let mut module = Module {
                text,
                ..Module::default()
            };
            module.visit_file(&syntax);
            modules.insert(path, module);
        }
        Self(modules)
    }

    /// The module that defines what the path names in `from`. That is `from` itself for another crate's item.
    fn resolve(&self, from: &ModulePath, path: &[String]) -> ModulePath {
        let mut module = from.clone();
        for (position, name) in path.iter().enumerate() {
            let child = [module.clone(), vec![name.clone()]].concat();
            match name.as_str() {
                "self" => {}
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                _ if self.0.contains_key(&child) => module = child,
                _ => {
                    let binding = self
                        .0
                        .get(&module)
                        .and_then(|known| known.bindings.get(name));
                    return match binding {
                        Some(target) if target[0] != *name => {
                            self.resolve(&module, &[target, &path[position + 1..]].concat())
                        }
                        _ => self.origin_by_glob(&module, name).unwrap_or(module),
                    };
                }
            }
        }
        module
    }

    fn origin_by_glob(&self, module: &ModulePath, name: &str) -> Option<ModulePath> {
        let globs = &self.0.get(module)?.globs;
        let mut children = globs
            .iter()
            .map(|glob| [module.clone(), glob.clone()].concat());
        children.find(|child| self.0.get(child).is_some_and(|child| child.defines(name)))
    }

    /// Each module with each other one that it uses.
    fn imports(&self) -> BTreeSet<(ModulePath, ModulePath)> {
        let mut imports = BTreeSet::new();
        for (from, module) in &self.0 {
            for path in &module.used {
                let to = self.resolve(from, path);
                if to != *from && !to.is_empty() {
                    imports.insert((from.clone(), to));
                }
            }
        }
        imports
    }
}

fn describe((from, to): &(ModulePath, ModulePath)) -> String {
    format!("{} uses {}", from.join("::"), to.join("::"))
}

#[test]
fn a_layer_imports_only_from_those_before_it() {
    let level = |module: &ModulePath| LAYERS.iter().position(|layer| *layer == module[0]);
    let imports = Source::read().imports();
    assert!(
        imports.len() > 1000,
        "only {} imports were found",
        imports.len()
    );
    let upwards = imports.iter().filter(|(from, to)| level(to) > level(from));
    assert_eq!(upwards.map(describe).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_faces_reach_the_data_through_the_protocol_alone() {
    let is_bypass = |(from, to): &&(ModulePath, ModulePath)| {
        let is_open = to
            .get(1)
            .is_some_and(|part| OPEN_PARTS_OF_ENGINE.contains(&part.as_str()));
        let has_data = to[0] == "formats" || to[0] == "engine" && !is_open;
        ["view", "cli", "app"].contains(&from[0].as_str()) && has_data
    };
    let imports = Source::read().imports();
    assert_eq!(
        imports
            .iter()
            .filter(is_bypass)
            .map(describe)
            .collect::<Vec<_>>(),
        [""; 0]
    );
}

/// An import counts between the two parts of the innermost folder that holds both ends. A folder's `mod.rs` is a part
/// of it like any other.
#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut edges: BTreeMap<(ModulePath, ModulePath), String> = BTreeMap::new();
    for import in Source::read().imports() {
        let (from, to) = &import;
        let shared = from
            .iter()
            .zip(to)
            .take_while(|(one, other)| one == other)
            .count();
        let part = |module: &ModulePath| match module.get(shared) {
            Some(_) => module[..=shared].to_vec(),
            None => [module.clone(), vec!["mod.rs".into()]].concat(),
        };
        edges
            .entry((part(from), part(to)))
            .or_insert_with(|| describe(&import));
    }
    let leads_to = |start: &ModulePath, goal: &ModulePath| {
        let mut seen = BTreeSet::from([start]);
        let mut pending = vec![start];
        while let Some(part) = pending.pop() {
            let onwards = edges
                .range((part.clone(), Vec::new())..)
                .take_while(|((from, _), _)| from == part);
            pending.extend(onwards.map(|((_, to), _)| to).filter(|to| seen.insert(to)));
        }
        seen.contains(goal)
    };
    let in_circles: Vec<&str> = edges
        .iter()
        .filter(|((from, to), _)| leads_to(to, from))
        .map(|(_, example)| example.as_str())
        .collect();
    assert!(
        in_circles.is_empty(),
        "these imports form circles:\n{}",
        in_circles.join("\n")
    );
}
