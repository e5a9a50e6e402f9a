//! The functions, source files and load modules that contexts refer to.

use super::{FileId, FunctionId, ModuleId};

/// Whose code a function is. Its reader decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Category {
    Mpi,
    OpenMp,
    Gpu,
    #[default]
    Other,
}

/// What a frame stands for that the profiler made up. Its reader decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StandIn {
    /// It is put on top and named after the executable.
    Program,
    /// Code without a symbol.
    Anonymous,
    /// The time in which a thread or a GPU has no work.
    Idle,
}

/// One row of the flat view: a reader gives code that belongs in one row one `FunctionId`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Function {
    /// As stored: not demangled, not shortened, without `[I] `.
    pub name: Box<str>,
    pub file: FileId,
    /// Its first line; 0 where unknown.
    pub line: u32,
    pub module: ModuleId,
    pub category: Category,
    pub stand_in: Option<StandIn>,
}

/// Entry 0 of each table stands for "none or unknown" and has an empty name.
#[derive(Clone, Debug)]
pub struct Symbols {
    functions: Vec<Function>,
    files: Vec<Box<str>>,
    modules: Vec<Box<str>>,
}

impl Default for Symbols {
    fn default() -> Self {
        Self { functions: vec![Function::default()], files: vec!["".into()], modules: vec!["".into()] }
    }
}

impl Symbols {
    pub fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        FunctionId::new(self.functions.len() - 1)
    }

    pub fn add_file(&mut self, path: impl Into<Box<str>>) -> FileId {
        self.files.push(path.into());
        FileId::new(self.files.len() - 1)
    }

    pub fn add_module(&mut self, path: impl Into<Box<str>>) -> ModuleId {
        self.modules.push(path.into());
        ModuleId::new(self.modules.len() - 1)
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    pub fn file(&self, id: FileId) -> &str {
        &self.files[id.index()]
    }

    pub fn module(&self, id: ModuleId) -> &str {
        &self.modules[id.index()]
    }

    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    pub fn files(&self) -> &[Box<str>] {
        &self.files
    }
}

/// The last part of a path that was recorded on any system.
pub fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Profilers write `<unknown file>`, `~unknown-file~` or `[libc.so]` where they know none.
pub fn is_real_file(path: &str) -> bool {
    !path.is_empty() && !path.starts_with(['<', '[', '~'])
}

/// Profilers put frames such as `<gpu kernel>` or `<omp idle>` where there is no function, and may give them a file
/// of their own source.
#[cfg(feature = "gui")]
pub fn is_placeholder(function: &str) -> bool {
    function.starts_with('<') && function.ends_with('>')
}
