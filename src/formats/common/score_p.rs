//! What Score-P's profiles and traces share: what a region's name and place mean.

use rustc_hash::FxHashMap;

use super::source_files::{add_file, is_real_file};
use crate::model::{FileId, ModuleId, Naming, StandIn, Symbols};

/// Gives each source file and each library one id.
#[derive(Default)]
pub struct Places<'a> {
    files: FxHashMap<&'a str, FileId>,
    libraries: FxHashMap<&'a str, ModuleId>,
}

impl<'a> Places<'a> {
    /// A region has a source file or, in its place, the name of a library, which becomes its load module.
    pub fn of_region(&mut self, symbols: &mut Symbols, path: &'a str, line: u32) -> (FileId, ModuleId) {
        if names_library(path, line) {
            return (FileId::default(), *self.libraries.entry(path).or_insert_with(|| symbols.add_module(path)));
        }
        (self.file(symbols, path, line), ModuleId::default())
    }

    pub fn file(&mut self, symbols: &mut Symbols, path: &'a str, line: u32) -> FileId {
        if path.is_empty() || names_library(path, line) {
            return FileId::default();
        }
        *self.files.entry(path).or_insert_with(|| add_file(symbols, path))
    }
}

pub fn stand_in(name: &str) -> Option<StandIn> {
    if name == "COMPUTE IDLE" { Some(StandIn::Idle) } else { name.contains("@0x").then_some(StandIn::Anonymous) }
}

/// An OpenMP construct is named after its place: `!$omp do @cg.f90:88`.
pub fn naming(name: &str) -> Naming {
    Naming { has_line: name.contains(" @"), ..Naming::default() }
}

/// Such as `MPI`, `OMP` or `HIP`. A C++ header can have a bare name too, but in lower case and with a line.
fn names_library(path: &str, line: u32) -> bool {
    is_real_file(path) && !path.contains(['.', '/', '\\']) && (line == 0 || !path.contains(char::is_lowercase))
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
        let (mut symbols, mut places) = (Symbols::default(), Places::default());
        for (path, line, file, module) in [
            ("MPI", 0, "", "MPI"),
            ("CUDA_KERNEL", 3, "", "CUDA_KERNEL"),
            ("cg.c", 0, "cg.c", ""),
            ("vector", 40, "vector", ""),
            ("", 0, "", ""),
        ] {
            let found = places.of_region(&mut symbols, path, line);
            assert_eq!((symbols.file(found.0), symbols.module(found.1)), (file, module));
            assert_eq!(places.file(&mut symbols, path, line), found.0);
        }
    }
}
