//! Whose time a region of a Cube report or an OTF2 trace is.
//!
//! The region's paradigm and role decide. Its name counts only where they are missing or known to mislead.

use super::region::{Paradigm, Processor, Region, RegionRole};
use super::runtime_names::{has_mpi_prefix, is_mpi_call, is_thread_call};

use crate::model::Category;

/// The frame for the time in which the tracer wrote its buffer to disk.
pub const BUFFER_FLUSH: &str = "TRACE BUFFER FLUSH";
/// The frame for the time in which the program had switched recording off.
pub const MEASUREMENT_OFF: &str = "MEASUREMENT OFF";

pub fn category(region: &Region<'_>, processor: Processor) -> Category {
    if is_pause(region) {
        return Category::Measurement;
    }
    if processor == Processor::Gpu {
        return Category::Gpu;
    }
    let name = region.name;
    match (region.paradigm, region.role) {
        // Score-P 1 gives this paradigm to its root `PARALLEL`, and other writers give it to `main`.
        (Paradigm::Mpi, _) if has_mpi_prefix(name) => Category::Mpi,
        (Paradigm::Mpi, _) | (_, RegionRole::Artificial) => Category::Other,
        (Paradigm::Io, _) | (_, RegionRole::FileIo) => Category::Io,
        (Paradigm::Pgas, _) => Category::Pgas,
        // A task group has the role of a barrier, but spans the construct's body.
        (Paradigm::OpenMp, _) if is_task_group(name) => Category::Other,
        (Paradigm::OpenMp, RegionRole::Runtime) => Category::OpenMp,
        (Paradigm::OpenMp, RegionRole::Unknown) if is_openmp_runtime(name) => Category::OpenMp,
        (Paradigm::Threads, RegionRole::Runtime) => Category::Threads,
        (Paradigm::Threads, _) if is_thread_call(name) => Category::Threads,
        // An NVTX range, which the user put around host code.
        (Paradigm::Gpu, RegionRole::Code) => Category::Other,
        (Paradigm::Gpu, _) => Category::GpuRuntime,
        (Paradigm::Unknown, _) if has_mpi_prefix(name) => Category::Mpi,
        (Paradigm::Unknown | Paradigm::User, _) => category_by_name(name),
        (Paradigm::Program | Paradigm::OpenMp | Paradigm::Threads, _) => Category::Other,
    }
}

pub fn is_task_group(name: &str) -> bool {
    name.starts_with("!$omp taskgroup")
}

/// Time that is the measuring tool's own, or in which it recorded nothing.
fn is_pause(region: &Region<'_>) -> bool {
    match region.name {
        BUFFER_FLUSH | MEASUREMENT_OFF | "EZTrace finalize" => true,
        // Score-P empties the buffer in which the GPU's driver records.
        "BUFFER FLUSH" => region.paradigm == Paradigm::Gpu,
        _ => false,
    }
}

fn category_by_name(name: &str) -> Category {
    if is_mpi_call(name) {
        Category::Mpi
    } else if is_openmp_runtime(name) {
        Category::OpenMp
    } else if is_thread_call(name) {
        Category::Threads
    } else {
        Category::Other
    }
}

/// Synchronisation and task management. The body of a parallel region or a loop is the program's own work.
fn is_openmp_runtime(name: &str) -> bool {
    const SCORE_P: [&str; 14] = [
        "!$omp barrier",
        "!$omp implicit barrier",
        "!$omp ibarrier",
        "!$omp critical @",
        "!$omp atomic",
        "!$omp flush",
        "!$omp ordered @",
        "!$omp taskwait",
        "!$omp create task",
        "omp_destroy_",
        "omp_init_",
        "omp_set_",
        "omp_test_",
        "omp_unset_",
    ];
    const EZTRACE: [&str; 6] = [
        "OpenMP barrier",
        "OpenMP implicit barrier",
        "OpenMP Task create",
        "OpenMP Task wait",
        "OpenMP Set Lock",
        "OpenMP Set Nest Lock",
    ];
    SCORE_P.iter().any(|start| name.starts_with(start)) || EZTRACE.contains(&name)
}
