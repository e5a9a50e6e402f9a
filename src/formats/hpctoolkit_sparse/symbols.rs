//! The load modules, source files and functions of `meta.db`, found by the pointers that contexts hold.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::file::{Record, Table};
use super::meta::Meta;
use crate::error::Result;
use crate::formats::common::hpctoolkit_functions::function;
use crate::formats::common::source_files::add_file;
use crate::model::{FileId, Function, FunctionId, ModuleId, Symbols, base_name};

const MODULES: u64 = 5;
const FILES: u64 = 6;
const FUNCTIONS: u64 = 7;

/// What file systems allow. Every instruction's name repeats its module's.
const LONGEST_FILE_NAME: usize = 255;

/// A function with its file and first line.
pub type FunctionPlace = (FunctionId, FileId, u32);

pub struct SymbolReader<'a> {
    meta: &'a Meta<'a>,
    symbols: Symbols,
    modules: Table,
    files: Table,
    functions: Table,
    /// For each record of `functions`. Small, since every frame reads one at random.
    places: Vec<FunctionPlace>,
    instructions: FxHashMap<(ModuleId, u64), FunctionId>,
    placeholders: FxHashMap<String, FunctionId>,
}

impl<'a> SymbolReader<'a> {
    pub fn new(meta: &'a Meta<'a>) -> Result<Self> {
        let table = |section, what| {
            let header = meta.section_header(section, 14, what)?;
            Ok(Table::new(header.u64(0), header.u32(8), header.u16(12)))
        };
        let mut reader = Self {
            meta,
            symbols: Symbols::default(),
            modules: table(MODULES, "the section of load modules")?,
            files: table(FILES, "the section of source files")?,
            functions: table(FUNCTIONS, "the section of functions")?,
            places: Vec::new(),
            instructions: FxHashMap::default(),
            placeholders: FxHashMap::default(),
        };
        for module in meta.records(reader.modules, 16, "the table of load modules")? {
            reader.symbols.add_module(meta.text(module.u64(8))?);
        }
        for file in meta.records(reader.files, 16, "the table of source files")? {
            add_file(&mut reader.symbols, &meta.text(file.u64(8))?);
        }
        reader.read_functions()?;
        Ok(reader)
    }

    pub fn finish(self) -> Symbols {
        self.symbols
    }

    /// A function gets a record for each place where it was inlined, and those are one function.
    fn read_functions(&mut self) -> Result<()> {
        let mut known = FxHashMap::default();
        for record in self
            .meta
            .records(self.functions, 40, "the table of functions")?
        {
            let name = record.u64(0);
            let module = record.u64(8);
            let file = record.u64(24);
            let line = record.u32(32);
            let offset_if_nameless = if name == 0 { record.u64(16) } else { 0 };
            let id = match known.entry((name, module, file, line, offset_if_nameless)) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => {
                    let function = self.read_function(record)?;
                    *entry.insert(self.symbols.add_function(function))
                }
            };
            let function = self.symbols.function(id);
            self.places.push((id, function.file, function.line));
        }
        Ok(())
    }

    fn read_function(&self, record: Record<'_>) -> Result<Function> {
        let module = self.module(record.u64(8))?;
        self.meta
            .repeat_name(base_name(self.symbols.module(module)).len())?;
        let mut name = self.meta.text(record.u64(0))?;
        if name.is_empty() {
            name = format!(
                "<unknown procedure> {:#x} [{}]",
                record.u64(16),
                self.module_name(module)
            )
            .into();
        }
        let file = self.file(record.u64(24))?;
        let line = record.u32(32);
        let path = self.symbols.module(module);
        Ok(Function {
            file,
            line,
            module,
            ..function(name.into(), path)
        })
    }

    #[inline]
    pub fn file(&self, pointer: u64) -> Result<FileId> {
        self.id_in(self.files, pointer, "source file")
            .map(FileId::new)
    }

    fn module(&self, pointer: u64) -> Result<ModuleId> {
        self.id_in(self.modules, pointer, "load module")
            .map(ModuleId::new)
    }

    #[inline(always)]
    pub fn function(&mut self, pointer: u64) -> Result<FunctionPlace> {
        Ok(
            match self
                .id_in(self.functions, pointer, "function")?
                .checked_sub(1)
            {
                Some(position) => self.places[position],
                None => (self.placeholder("<unknown>"), FileId::default(), 0),
            },
        )
    }

    /// Code without symbols, named by its module and offset.
    pub fn instruction(&mut self, module_pointer: u64, offset: u64) -> Result<FunctionId> {
        let module = self.module(module_pointer)?;
        if let Some(&id) = self.instructions.get(&(module, offset)) {
            return Ok(id);
        }
        self.meta
            .repeat_name(base_name(self.symbols.module(module)).len())?;
        let name = format!("{}@{offset:#x}", self.module_name(module));
        let path = self.symbols.module(module);
        let id = self.symbols.add_function(Function {
            module,
            ..function(name.into(), path)
        });
        self.instructions.insert((module, offset), id);
        Ok(id)
    }

    /// A function that is nothing but a name.
    pub fn placeholder(&mut self, name: &str) -> FunctionId {
        if let Some(&id) = self.placeholders.get(name) {
            return id;
        }
        let id = self.symbols.add_function(function(name.into(), ""));
        self.placeholders.insert(name.to_owned(), id);
        id
    }

    fn module_name(&self, module: ModuleId) -> &str {
        match base_name(self.symbols.module(module)) {
            "" => "<unknown module>",
            name => &name[..name.floor_char_boundary(LONGEST_FILE_NAME)],
        }
    }

    /// The record's position counting from 1, as `Symbols` does; 0 for a null pointer.
    #[inline]
    fn id_in(&self, table: Table, pointer: u64, what: &str) -> Result<usize> {
        match table.position(pointer) {
            Some(position) => Ok(position + 1),
            None if pointer == 0 => Ok(0),
            None => Err(self.meta.file.damaged(format!(
                "no {what} starts at byte {pointer}, which a record points to"
            ))),
        }
    }
}
