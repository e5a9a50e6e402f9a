//! Turns a trace's regions into functions, and tells what a call of each means for communication.

use std::sync::Arc;

use super::definitions::{self, Definitions, LocationKind, PARADIGM_MPI, PARADIGM_OPENMP};
use super::local::IdMap;
use crate::formats::common::region::{Paradigm, Processor, Region, RegionRole};
use crate::formats::common::region_kinds::{BUFFER_FLUSH, MEASUREMENT_OFF, is_task_group};
use crate::formats::common::runtime_names::mpi_call;
use crate::formats::common::score_p::Functions;
use crate::model::{Category, Function, FunctionId, Symbols};

/// What a call means for communication, where its records do not tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Init,
    Finalize,
    ExplicitBarrier,
    ImplicitBarrier,
    /// A task wait, or the entry to a critical or ordered section.
    TeamWait,
    Task,
    /// `MPI_Mrecv` or `MPI_Imrecv`, which take the message that a probe has found.
    ProbedReceive,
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
    /// The frame for the time in which the tracer wrote its buffer to disk.
    pub buffer_flush: FunctionId,
    /// The frame for the time in which recording was off.
    pub measurement_off: FunctionId,
    on_threads: IdMap,
    on_streams: IdMap,
    /// By function.
    roles: Vec<Role>,
}

impl Regions {
    pub fn new(definitions: &Definitions) -> Self {
        let regions = || {
            definitions
                .regions
                .iter()
                .map(|(&id, stored)| (id, stored, describe(definitions, stored)))
        };
        let mut functions = Functions::new(regions().map(|(.., region)| region));
        let undefined = functions.add(
            Region {
                name: "<undefined region>",
                ..Region::default()
            },
            Processor::Cpu,
        );
        let mut roles = vec![Role::Plain; undefined.index() + 1];

        let mut on_threads = IdMap::default();
        for (id, stored, region) in regions() {
            let function = functions.add(region, Processor::Cpu);
            on_threads.insert(id, function.0);
            if function.index() == roles.len() {
                roles.push(role(functions.symbols.function(function), stored));
            }
        }
        // Only the events tell where a region runs, so each gets a second function for the streams.
        let mut on_streams = IdMap::default();
        if definitions
            .locations
            .values()
            .any(|location| location.kind == LocationKind::Stream)
        {
            for (id, _, region) in regions() {
                on_streams.insert(id, functions.add(region, Processor::Gpu).0);
            }
        }
        let buffer_flush = functions.add(
            Region {
                name: BUFFER_FLUSH,
                ..Region::default()
            },
            Processor::Cpu,
        );
        let measurement_off = functions.add(
            Region {
                name: MEASUREMENT_OFF,
                ..Region::default()
            },
            Processor::Cpu,
        );
        roles.resize(functions.symbols.functions().len(), Role::Plain);
        let symbols = Arc::new(functions.symbols);
        Self {
            symbols,
            undefined,
            buffer_flush,
            measurement_off,
            on_threads,
            on_streams,
            roles,
        }
    }

    #[inline(always)]
    pub fn function(&self, region: u32, is_on_stream: bool) -> FunctionId {
        let functions = if is_on_stream {
            &self.on_streams
        } else {
            &self.on_threads
        };
        functions.get(region).map_or(self.undefined, FunctionId)
    }

    #[inline(always)]
    pub fn role(&self, function: FunctionId) -> Role {
        self.roles[function.index()]
    }

    /// The functions in which a thread only waits for its team or for the tracer. Ascending.
    pub fn idling_functions(&self) -> Vec<FunctionId> {
        let is_idling = |&function: &FunctionId| {
            let waits_for_team = matches!(
                self.role(function),
                Role::ExplicitBarrier | Role::ImplicitBarrier | Role::TeamWait
            );
            waits_for_team || function == self.buffer_flush || function == self.measurement_off
        };
        let functions = (0..self.roles.len()).map(FunctionId::new);
        functions.filter(is_idling).collect()
    }
}

fn describe<'a>(definitions: &'a Definitions, stored: &definitions::Region) -> Region<'a> {
    let paradigm = match stored.paradigm {
        1 => Paradigm::User,
        // The compiler and Kokkos.
        2 | 24 => Paradigm::Program,
        PARADIGM_MPI => Paradigm::Mpi,
        // OmpSs has the same constructs.
        PARADIGM_OPENMP | 9 => Paradigm::OpenMp,
        // CUDA, HMPP, OpenACC, OpenCL, HIP and OpenMP target.
        5 | 8 | 18 | 19 | 23 | 25 => Paradigm::Gpu,
        // Pthreads, the threads of Windows, Qt, ACE and TBB, and MTAPI.
        7 | 14..=17 | 20 => Paradigm::Threads,
        // GASPI, UPC and SHMEM.
        11..=13 => Paradigm::Pgas,
        _ => Paradigm::Unknown,
    };
    let role = match stored.role {
        0 => RegionRole::Unknown,
        // A function, the body of a construct, a task or a kernel.
        1 | 3..=11 | 13 | 19 | 20 | 34 | 40 => RegionRole::Code,
        27 | 38 => RegionRole::FileIo,
        31 => RegionRole::Artificial,
        _ => RegionRole::Runtime,
    };
    let name = definitions.text(stored.name);
    Region {
        name,
        path: definitions.text(stored.file),
        line: stored.line,
        paradigm,
        role,
    }
}

fn role(function: &Function, stored: &definitions::Region) -> Role {
    if function.category == Category::Mpi {
        return match mpi_call(&function.name).as_deref() {
            // Sessions start and end without synchronising, so their calls are not among these.
            Some("init" | "init_thread") => Role::Init,
            Some("finalize") => Role::Finalize,
            Some("mrecv" | "imrecv") => Role::ProbedReceive,
            Some("win_post") => Role::WindowPost,
            Some("win_start") => Role::WindowStart,
            Some("win_complete") => Role::WindowComplete,
            Some("win_wait" | "win_test") => Role::WindowWait,
            _ => Role::Plain,
        };
    }
    match (&*function.name, stored.paradigm, stored.role) {
        (name, ..) if is_task_group(name) => Role::Plain,
        ("EZTrace finalize", ..) => Role::Epilogue,
        ("OpenMP barrier", ..) | (_, PARADIGM_OPENMP, 15) => Role::ExplicitBarrier,
        ("OpenMP implicit barrier", ..) | (_, PARADIGM_OPENMP, 16) => Role::ImplicitBarrier,
        ("OpenMP Task wait", ..) | (_, PARADIGM_OPENMP, 12 | 18 | 22) => Role::TeamWait,
        ("OpenMP Task run", ..) | (_, _, 20 | 34) => Role::Task,
        _ => Role::Plain,
    }
}
