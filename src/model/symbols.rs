//! The functions, source files and load modules that contexts refer to.

use serde::{Deserialize, Serialize};

use super::{FileId, FunctionId, ModuleId};

/// Whose code a function is. Its reader decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Category {
    Mpi,
    /// SHMEM, GASPI or UPC.
    Pgas,
    /// Synchronisation and task management, but not the body of a construct.
    OpenMp,
    /// Starting, joining and locking in Pthreads or another thread library.
    Threads,
    /// What runs on a GPU. It is never the same function as one that runs on a CPU.
    Gpu,
    /// A CPU thread's call of a GPU's runtime or driver.
    GpuRuntime,
    /// File input and output, other than through MPI.
    Io,
    /// The measuring tool paused the program or its own recording. That is no work of the program.
    Measurement,
    /// The program's own code.
    #[default]
    Other,
}

impl Category {
    pub const COUNT: usize = Self::Other as usize + 1;
}

/// The MPI calls between which the parallel part of a run lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MpiPhase {
    Init,
    Finalize,
}

/// What a frame stands for that the profiler made up. Its reader decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StandIn {
    /// It is put on top and named after the executable.
    Program,
    /// Code without a symbol.
    Anonymous,
    /// The time in which a thread or a GPU has no work.
    Idle,
    /// A GPU copies or fills memory.
    GpuCopy,
    /// The host waits for a GPU, or has it manage memory, which a trace shows on a stream too.
    GpuWait,
}

/// What the profiler has put into a function's name. Its reader decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Naming {
    /// The name is no function's, so any file that goes with it is the profiler's own.
    pub is_placeholder: bool,
    /// It may hold its line, which moves when the source is edited: last after a colon, or as in `a.py(12): main`.
    pub has_line: bool,
    /// It may end in its load module, in square brackets.
    pub has_module: bool,
    /// It is free text that the user chose, so brackets in it are no parameters or template arguments.
    pub is_label: bool,
}

/// One row of the flat view: a reader gives code that belongs in one row one `FunctionId`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Function {
    /// As stored: not demangled, not shortened, without `[I] `.
    pub name: Box<str>,
    pub file: FileId,
    /// Its first line; 0 where unknown.
    pub line: u32,
    pub module: ModuleId,
    pub category: Category,
    pub mpi_phase: Option<MpiPhase>,
    /// It is part of the C library, a network library or the kernel, which work for whoever calls them.
    pub is_system: bool,
    /// It shows where samples fell within a timer, and has none of the main metric.
    pub is_sample: bool,
    pub stand_in: Option<StandIn>,
    pub naming: Naming,
}

/// Entry 0 of each table stands for "none or unknown" and has an empty name.
#[derive(Clone, Debug)]
pub struct Symbols {
    functions: Vec<Function>,
    files: Vec<Box<str>>,
    /// For each file.
    is_source: Vec<bool>,
    modules: Vec<Box<str>>,
}

impl Default for Symbols {
    fn default() -> Self {
        Self {
            functions: vec![Function::default()],
            files: vec!["".into()],
            is_source: vec![false],
            modules: vec!["".into()],
        }
    }
}

impl Symbols {
    pub fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        FunctionId::new(self.functions.len() - 1)
    }

    pub fn add_file(&mut self, path: impl Into<Box<str>>) -> FileId {
        self.add_file_entry(path, true)
    }

    /// One that is no source is what a profiler writes where it knows no file.
    pub fn add_file_entry(&mut self, text: impl Into<Box<str>>, is_source: bool) -> FileId {
        self.files.push(text.into());
        self.is_source.push(is_source);
        FileId::new(self.files.len() - 1)
    }

    pub fn add_module(&mut self, path: impl Into<Box<str>>) -> ModuleId {
        self.modules.push(path.into());
        ModuleId::new(self.modules.len() - 1)
    }

    pub fn functions_mut(&mut self) -> &mut [Function] {
        &mut self.functions
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    pub fn file(&self, id: FileId) -> &str {
        &self.files[id.index()]
    }

    pub fn is_source(&self, id: FileId) -> bool {
        self.is_source[id.index()]
    }

    pub fn module(&self, id: ModuleId) -> &str {
        &self.modules[id.index()]
    }

    pub fn names_modules(&self) -> bool {
        self.modules.iter().any(|path| !path.is_empty())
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
    memchr::memrchr2(b'/', b'\\', path.as_bytes()).map_or(path, |slash| &path[slash + 1..])
}
