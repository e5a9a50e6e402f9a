//! A region of a Cube report or an OTF2 trace, in terms that both formats share.

use super::source_files::is_real_file;

#[derive(Clone, Copy, Default)]
pub struct Region<'a> {
    pub name: &'a str,
    /// A source file, the name of a library, or empty.
    pub path: &'a str,
    pub line: u32,
    pub paradigm: Paradigm,
    pub role: RegionRole,
}

impl Region<'_> {
    pub fn has_source_file(&self) -> bool {
        is_real_file(self.path) && !names_library(self.path, self.line)
    }
}

/// Such as `MPI`, `OMP` or `HIP`. A C++ header can have a bare name too, but in lower case and with a line.
pub fn names_library(path: &str, line: u32) -> bool {
    is_real_file(path)
        && !path.contains(['.', '/', '\\'])
        && (line == 0 || !path.contains(char::is_lowercase))
}

/// Where a region runs. A kernel and the host function that launches it often share a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    Cpu,
    Gpu,
}

/// The programming model that a region belongs to, or the way in which it was instrumented.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paradigm {
    /// Old and converted files name none, and sampling knows none.
    #[default]
    Unknown,
    /// Marked by hand. EZTrace marks all its regions so.
    User,
    /// Compiled with instrumentation, or a body that a library such as Kokkos runs.
    Program,
    Mpi,
    /// SHMEM, GASPI and UPC.
    Pgas,
    OpenMp,
    /// Pthreads and other thread libraries.
    Threads,
    /// CUDA, HIP, OpenCL, OpenACC and OpenMP target.
    Gpu,
    Io,
}

/// What a region does, as far as that tells whose time it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RegionRole {
    #[default]
    Unknown,
    /// A function, or the body of a construct such as a loop or a task.
    Code,
    /// A call into a library, a synchronisation or a transfer.
    Runtime,
    FileIo,
    /// Made up by the tool to hold other regions.
    Artificial,
}
