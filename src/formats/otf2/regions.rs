//! Regions become functions: those of equal name are one.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::definitions::{Definitions, PARADIGM_MPI, PARADIGM_OPENMP, Region};
use super::local::IdMap;
use crate::formats::common::score_p::{Places, naming, stand_in};
use crate::model::{Category, Function, FunctionId, Symbols};

/// What a call means for communication, where its records do not tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Init,
    Finalize,
    ExplicitBarrier,
    ImplicitBarrier,
    Task,
    WindowPost,
    WindowStart,
    WindowComplete,
    WindowWait,
    /// EZTrace leaves the caller before this call, in every healthy trace.
    Epilogue,
}

pub struct Regions {
    pub symbols: Arc<Symbols>,
    /// Stands for every region that events use and the definitions lack.
    pub undefined: FunctionId,
    functions: IdMap,
    roles: Vec<Role>,
}

impl Regions {
    pub fn new(definitions: &Definitions) -> Self {
        let (mut symbols, mut functions, mut roles) = (Symbols::default(), IdMap::default(), vec![Role::Plain; 2]);
        let undefined = symbols.add_function(Function { name: "<undefined region>".into(), ..Function::default() });
        let mut by_name: FxHashMap<&str, FunctionId> = FxHashMap::default();
        let mut places = Places::default();
        for (&id, region) in &definitions.regions {
            let name = definitions.text(region.name);
            let function = by_name.entry(name).or_insert_with(|| {
                let (file, module) = places.of_region(&mut symbols, definitions.text(region.file), region.line);
                let (line, category) = (region.line, category(name, region));
                roles.push(role(name, region));
                symbols.add_function(Function {
                    name: name.into(),
                    file,
                    line,
                    module,
                    category,
                    stand_in: stand_in(name),
                    naming: naming(name),
                })
            });
            functions.insert(id, function.0);
        }
        Self { symbols: Arc::new(symbols), undefined, functions, roles }
    }

    #[inline(always)]
    pub fn function(&self, region: u32) -> FunctionId {
        self.functions.get(region).map_or(self.undefined, FunctionId)
    }

    #[inline(always)]
    pub fn role(&self, function: FunctionId) -> Role {
        self.roles[function.index()]
    }
}

fn category(name: &str, region: &Region) -> Category {
    // CUDA, HMPP, OpenACC, OpenCL, HIP and OpenMP target.
    const GPU_PARADIGMS: [u8; 6] = [5, 8, 18, 19, 23, 25];
    // Wrappers, synchronisation and task management. The body of a parallel region is the program's own work.
    const OPENMP_RUNTIME_ROLES: [u8; 9] = [2, 12, 14, 15, 16, 17, 18, 21, 22];
    const EZTRACE_OPENMP_RUNTIME: [&str; 6] = [
        "OpenMP barrier",
        "OpenMP implicit barrier",
        "OpenMP Task create",
        "OpenMP Task wait",
        "OpenMP Set Lock",
        "OpenMP Set Nest Lock",
    ];
    match region.paradigm {
        // EZTrace marks all its regions as user code.
        paradigm if paradigm == PARADIGM_MPI || name.starts_with("MPI_") => Category::Mpi,
        _ if EZTRACE_OPENMP_RUNTIME.contains(&name) => Category::OpenMp,
        PARADIGM_OPENMP if OPENMP_RUNTIME_ROLES.contains(&region.role) => Category::OpenMp,
        paradigm if GPU_PARADIGMS.contains(&paradigm) => Category::Gpu,
        _ => Category::Other,
    }
}

fn role(name: &str, region: &Region) -> Role {
    match (name, region.paradigm, region.role) {
        ("MPI_Init" | "MPI_Init_thread", ..) => Role::Init,
        ("MPI_Finalize", ..) => Role::Finalize,
        ("MPI_Win_post", ..) => Role::WindowPost,
        ("MPI_Win_start", ..) => Role::WindowStart,
        ("MPI_Win_complete", ..) => Role::WindowComplete,
        ("MPI_Win_wait" | "MPI_Win_test", ..) => Role::WindowWait,
        ("EZTrace finalize", ..) => Role::Epilogue,
        ("OpenMP barrier", ..) | (_, PARADIGM_OPENMP, 15) => Role::ExplicitBarrier,
        ("OpenMP implicit barrier", ..) | (_, PARADIGM_OPENMP, 16) => Role::ImplicitBarrier,
        ("OpenMP Task run", ..) | (_, _, 20 | 34) => Role::Task,
        _ => Role::Plain,
    }
}
