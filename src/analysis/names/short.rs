//! Short names that stay different where the functions are.
//!
//! A name is shortened against all functions of the runs under study, and not only those on the screen. So it
//! reads the same in every table, list and figure.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::demangle::demangle;
use super::fold::{is_foldable, shorten, shorten_apart};
use crate::cache::size::map_bytes;
use crate::model::{Category, ContextId, Function, Symbols, Tree, base_name};

pub struct ShortNames {
    trees: Vec<Arc<Tree>>,
    /// By demangled name, those that plain shortening would confuse. Only a name that folds asks for it.
    unfolded: OnceLock<FxHashMap<String, String>>,
    /// By stored name, what tells apart the functions of one run that share it.
    namesakes: OnceLock<FxHashMap<Box<str>, Difference>>,
    /// The heap bytes of those two, as far as they are made.
    bytes: AtomicUsize,
}

#[derive(Clone, Copy, Default)]
struct Difference {
    in_device: bool,
    /// How many of the last parts of their files' paths it takes. 0 where the files are equal.
    path_parts: usize,
}

impl ShortNames {
    pub fn new(trees: impl IntoIterator<Item = Arc<Tree>>) -> Self {
        let trees = trees.into_iter().collect();
        Self {
            trees,
            unfolded: OnceLock::new(),
            namesakes: OnceLock::new(),
            bytes: AtomicUsize::new(0),
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// A stored name as tables and sentences show it.
    pub fn of(&self, stored: &str) -> String {
        let full = demangle(stored);
        if is_foldable(&full)
            && let Some(short) = self.unfolded.get_or_init(|| self.unfold()).get(&*full)
        {
            return short.clone();
        }
        shorten(&full).into_owned()
    }

    /// For a list that shows no files. Where several functions have the name, it says which: `setup (fluid.c)`.
    pub fn in_list(&self, function: &Function, symbols: &Symbols) -> String {
        let short = self.of(&function.name);
        let namesakes = self.namesakes.get_or_init(|| self.find_namesakes());
        let Some(difference) = namesakes.get(&function.name) else {
            return short;
        };
        if difference.in_device && function.category == Category::Gpu {
            return format!("{short} (GPU)");
        }
        if difference.path_parts == 0 || !symbols.is_source(function.file) {
            return short;
        }
        format!(
            "{short} ({})",
            path_ending(symbols.file(function.file), difference.path_parts)
        )
    }

    /// The same for a context of any kind.
    pub fn context_in_list(&self, tree: &Tree, context: ContextId) -> String {
        if tree.kind(context).is_procedure() {
            self.in_list(tree.function(context), tree.symbols())
        } else {
            self.of(&tree.name(context))
        }
    }

    fn unfold(&self) -> FxHashMap<String, String> {
        let mut by_short_name: FxHashMap<String, Vec<(usize, String)>> = FxHashMap::default();
        for (run, tree) in self.trees.iter().enumerate() {
            for function in used_functions(tree) {
                let full = demangle(&function.name);
                if is_foldable(&full) {
                    by_short_name
                        .entry(shorten(&full).into_owned())
                        .or_default()
                        .push((run, full.into_owned()));
                }
            }
        }
        let mut unfolded = FxHashMap::default();
        for alike in by_short_name.values() {
            // One name in each run is one function in two spellings.
            if !alike
                .windows(2)
                .any(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1)
            {
                continue;
            }
            let mut names: Vec<&str> = alike.iter().map(|(_, name)| &**name).collect();
            names.sort_unstable();
            names.dedup();
            let short_names = shorten_apart(&names);
            let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
            short_names
                .iter()
                .for_each(|short| *uses.entry(short).or_default() += 1);
            for (&name, short) in names.iter().zip(&short_names) {
                // Names can differ in what folding always drops, such as the return type.
                let distinct = if uses[&**short] == 1 { short } else { name };
                unfolded.insert(name.to_owned(), distinct.to_owned());
            }
        }
        let texts: usize = unfolded
            .iter()
            .map(|(full, short)| full.len() + short.len())
            .sum();
        self.bytes.fetch_add(map_bytes(&unfolded) + texts, Relaxed);
        unfolded
    }

    fn find_namesakes(&self) -> FxHashMap<Box<str>, Difference> {
        let mut found: FxHashMap<Box<str>, Difference> = FxHashMap::default();
        for tree in &self.trees {
            let mut by_name: FxHashMap<&str, Vec<&Function>> = FxHashMap::default();
            used_functions(tree)
                .for_each(|function| by_name.entry(&function.name).or_default().push(function));
            for (name, functions) in by_name
                .into_iter()
                .filter(|(_, functions)| functions.len() > 1)
            {
                let (kernels, others): (Vec<&Function>, Vec<&Function>) = functions
                    .into_iter()
                    .partition(|function| function.category == Category::Gpu);
                let difference = found.entry(name.into()).or_default();
                difference.in_device |= !kernels.is_empty() && !others.is_empty();
                for functions in [kernels, others] {
                    difference.path_parts = difference
                        .path_parts
                        .max(parts_that_differ(&functions, tree.symbols()));
                }
            }
        }
        let texts: usize = found.keys().map(|name| name.len()).sum();
        self.bytes.fetch_add(map_bytes(&found) + texts, Relaxed);
        found
    }
}

/// A file may define far more functions than ran.
fn used_functions(tree: &Tree) -> impl Iterator<Item = &Function> {
    let functions = tree.symbols().functions();
    let mut is_used = vec![false; functions.len()];
    tree.ids()
        .for_each(|context| is_used[tree.site(context).function.index()] = true);
    functions
        .iter()
        .zip(is_used)
        .filter(|(_, is_used)| *is_used)
        .map(|(function, _)| function)
}

/// How many of the last parts of the functions' paths tell their files apart.
fn parts_that_differ(functions: &[&Function], symbols: &Symbols) -> usize {
    const MOST_PARTS: usize = 4;
    let count_different = |parts: usize| {
        let mut endings: Vec<&str> = functions
            .iter()
            .map(|function| path_ending(symbols.file(function.file), parts))
            .collect();
        endings.sort_unstable();
        endings.dedup();
        endings.len()
    };
    let files = count_different(MOST_PARTS);
    if files < 2 {
        return 0;
    }
    (1..MOST_PARTS)
        .find(|&parts| count_different(parts) == files)
        .unwrap_or(MOST_PARTS)
}

/// The last `parts` parts of a path.
pub fn path_ending(path: &str, parts: usize) -> &str {
    if parts <= 1 {
        return base_name(path);
    }
    path.rmatch_indices(['/', '\\'])
        .nth(parts - 1)
        .map_or(path, |(position, _)| &path[position + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixture::experiment;

    #[test]
    fn names_keep_the_part_in_which_they_differ() {
        let stored = [
            "fluid::advance<Upwind,3>(Field<double>&,Boundary&,int)",
            "fluid::advance<Central,3>(Field<double>&,Boundary&,int)",
            "fluid::project<Multigrid,3>(Field<double>&,Boundary&,int)",
        ];
        let run = experiment(&stored.map(|name| format!("{name} 1")).join("\n"));
        let names = ShortNames::new([run.tree]);
        let short = [
            "fluid::advance<Upwind,3>(…)",
            "fluid::advance<Central,3>(…)",
            "fluid::project<…>(…)",
        ];
        assert_eq!(stored.map(|name| names.of(name)), short);
    }
}
