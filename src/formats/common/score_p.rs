//! What Score-P's profiles and traces share: how their regions become functions.
//!
//! Each reader describes its regions as a [`Region`]. [`Functions`] then decides which of them are the same function,
//! and `region_kinds` whose time each is.

use rustc_hash::FxHashMap;

use super::region::{Processor, Region, names_library};
use super::region_kinds::category;
use super::runtime_names::mpi_phase;
use super::source_files::add_file;
use crate::model::{Category, FileId, Function, FunctionId, ModuleId, Naming, StandIn, Symbols};

/// Gives each function, source file and library one id.
///
/// Score-P defines a region per overload and per parameter value, so regions of one name are one function, unless
/// they are in different source files or of different categories.
#[derive(Default)]
pub struct Functions<'a> {
    pub symbols: Symbols,
    /// The first region of each name that has a source file, or `None` where the name is in several files.
    homes: FxHashMap<&'a str, Option<Region<'a>>>,
    functions: FxHashMap<(&'a str, Category, FileId), FunctionId>,
    files: FxHashMap<&'a str, FileId>,
    /// By the path without `.` and `..`, since a header is reached by many paths.
    plain_files: FxHashMap<String, FileId>,
    libraries: FxHashMap<&'a str, ModuleId>,
}

impl<'a> Functions<'a> {
    /// `regions` are all that may be added later.
    pub fn new(regions: impl Iterator<Item = Region<'a>>) -> Self {
        let mut functions = Self::default();
        for region in regions.filter(Region::has_source_file) {
            let home = functions.homes.entry(region.name).or_insert(Some(region));
            if home.is_some_and(|home| {
                home.path != region.path && plain_path(home.path) != plain_path(region.path)
            }) {
                *home = None;
            }
        }
        functions
    }

    pub fn add(&mut self, region: Region<'a>, processor: Processor) -> FunctionId {
        self.add_as(region, category(&region, processor), stand_in(region.name))
    }

    /// The root that Score-P names after the executable, which may be `main` or any other function's name.
    pub fn add_program(&mut self, region: Region<'a>) -> FunctionId {
        let function = Function {
            name: region.name.into(),
            stand_in: Some(StandIn::Program),
            ..Function::default()
        };
        self.symbols.add_function(function)
    }

    fn add_as(
        &mut self,
        region: Region<'a>,
        category: Category,
        stand_in: Option<StandIn>,
    ) -> FunctionId {
        // A region without a file is the one function of its name that has one.
        let placed = match self.homes.get(region.name) {
            Some(&Some(home)) if category == Category::Other && !region.has_source_file() => home,
            _ => region,
        };
        let file = self.file(placed.path, placed.line);
        let module = self.library(placed.path, placed.line);
        let known_file = if placed.has_source_file() {
            file
        } else {
            FileId::default()
        };
        *self
            .functions
            .entry((region.name, category, known_file))
            .or_insert_with(|| {
                self.symbols.add_function(Function {
                    name: region.name.into(),
                    file,
                    line: placed.line,
                    module,
                    category,
                    mpi_phase: if category == Category::Mpi {
                        mpi_phase(region.name)
                    } else {
                        None
                    },
                    stand_in,
                    naming: naming(region.name),
                    is_system: false,
                    is_sample: false,
                })
            })
    }

    /// No file where the path names a library.
    pub fn file(&mut self, path: &'a str, line: u32) -> FileId {
        if path.is_empty() || names_library(path, line) {
            return FileId::default();
        }
        *self.files.entry(path).or_insert_with(|| {
            *self
                .plain_files
                .entry(plain_path(path))
                .or_insert_with(|| add_file(&mut self.symbols, path))
        })
    }

    /// A library that stands in place of a source file becomes the load module.
    fn library(&mut self, path: &'a str, line: u32) -> ModuleId {
        if !names_library(path, line) {
            return ModuleId::default();
        }
        *self
            .libraries
            .entry(path)
            .or_insert_with(|| self.symbols.add_module(path))
    }
}

/// `src/../include/./grid.h` becomes `include/grid.h`.
fn plain_path(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "." => {}
            "" if !parts.is_empty() => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, "" | "..")) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn stand_in(name: &str) -> Option<StandIn> {
    if name == "COMPUTE IDLE" {
        Some(StandIn::Idle)
    } else if name.contains("@0x") {
        Some(StandIn::Anonymous)
    } else {
        None
    }
}

/// An OpenMP construct is named after its place: `!$omp do @cg.f90:88`.
fn naming(name: &str) -> Naming {
    // Score-P gathers the start functions of threads, and the tasks, below frames of these names.
    let is_placeholder = matches!(name, "THREADS" | "TASKS" | "task_root");
    Naming {
        is_placeholder,
        has_line: name.contains(" @"),
        ..Naming::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_name_of_a_construct_holds_a_line() {
        assert!(naming("!$omp do @cg.f90:88").has_line && !naming("step:3").has_line);
    }

    #[test]
    fn a_library_is_a_module_and_no_source_file() {
        for (path, line, file, module) in [
            ("MPI", 0, "", "MPI"),
            ("CUDA_KERNEL", 3, "", "CUDA_KERNEL"),
            ("cg.c", 0, "cg.c", ""),
            ("vector", 40, "vector", ""),
            ("", 0, "", ""),
        ] {
            let mut functions = Functions::default();
            let id = functions.add(
                Region {
                    name: "f",
                    path,
                    line,
                    ..Region::default()
                },
                Processor::Cpu,
            );
            let symbols = &functions.symbols;
            assert_eq!(symbols.file(symbols.function(id).file), file);
            assert_eq!(symbols.module(symbols.function(id).module), module);
        }
    }

    #[test]
    fn regions_of_one_name_differ_only_where_their_known_files_do() {
        let ids = |paths: &[&'static str]| {
            let regions = paths.iter().map(|&path| Region {
                name: "setup",
                path,
                line: 3,
                ..Region::default()
            });
            let mut functions = Functions::new(regions.clone());
            regions
                .map(|region| functions.add(region, Processor::Cpu).0)
                .collect::<Vec<_>>()
        };
        assert_eq!(ids(&["", "inc/a.h", "src/../inc/./a.h"]), [1, 1, 1]);
        assert_eq!(ids(&["a.c", "b.c", "a.c", ""]), [1, 2, 1, 3]);
    }
}
