//! The branches of the hierarchy of time, and the one on which a region's time lies.

use crate::formats::common::runtime_names::mpi_call;
use crate::formats::cubex::anchor::Region;
use crate::model::{Category, Function, StandIn};

/// In pre-order, as (depth, name, title). The names are those that `cube_remap2` gives.
pub const BRANCHES: &[(usize, &str, &str)] = &[
    (0, "total_time", "Time with idle threads"),
    (1, "execution", "Execution"),
    (2, "comp", "Computation"),
    (3, "io_time", "File I/O"),
    (3, "cuda_kernel_executions", "CUDA kernels"),
    (3, "hip_kernel_executions", "HIP kernels"),
    (3, "opencl_kernel_executions", "OpenCL kernels"),
    (3, "omp_target_kernel_executions", "OpenMP target kernels"),
    (2, "mpi", "MPI"),
    (3, "mpi_management", "MPI management"),
    (4, "mpi_init_exit", "MPI start and end"),
    (4, "mpi_mgmt_comm", "MPI communicators"),
    (4, "mpi_mgmt_file", "MPI file management"),
    (4, "mpi_mgmt_win", "MPI windows"),
    (3, "mpi_synchronization", "MPI synchronisation"),
    (4, "mpi_sync_collective", "MPI barriers"),
    (
        4,
        "mpi_rma_synchronization",
        "MPI one-sided synchronisation",
    ),
    (5, "mpi_rma_sync_active", "MPI active target"),
    (5, "mpi_rma_sync_passive", "MPI passive target"),
    (3, "mpi_communication", "MPI communication"),
    (4, "mpi_point2point", "MPI point-to-point"),
    (4, "mpi_collective", "MPI collectives"),
    (4, "mpi_rma_communication", "MPI one-sided"),
    (3, "mpi_io", "MPI file I/O"),
    (4, "mpi_io_individual", "MPI individual I/O"),
    (4, "mpi_io_collective", "MPI collective I/O"),
    (3, "mpi_request_handling", "MPI requests"),
    (4, "mpi_request_start", "MPI request start"),
    (4, "mpi_request_completion", "MPI request completion"),
    (2, "shmem_time", "SHMEM"),
    (2, "omp_time", "OpenMP"),
    (3, "omp_synchronization", "OpenMP synchronisation"),
    (4, "omp_barrier", "OpenMP barriers"),
    (5, "omp_ebarrier", "OpenMP explicit barriers"),
    (5, "omp_ibarrier", "OpenMP implicit barriers"),
    (4, "omp_critical", "OpenMP critical and atomic"),
    (4, "omp_lock_api", "OpenMP locks"),
    (4, "omp_ordered", "OpenMP ordered"),
    (4, "omp_taskwait", "OpenMP task waits"),
    (3, "omp_flush", "OpenMP flushes"),
    (3, "omp_target_time", "OpenMP target runtime"),
    (2, "pthread_time", "Pthreads"),
    (3, "pthread_management", "Pthread management"),
    (3, "pthread_synchronization", "Pthread synchronisation"),
    (4, "pthread_lock_api", "Pthread mutexes"),
    (4, "pthread_conditional", "Pthread conditions"),
    (2, "openacc_time", "OpenACC runtime"),
    (2, "opencl_time", "OpenCL runtime"),
    (2, "cuda_time", "CUDA runtime"),
    (2, "hip_time", "HIP runtime"),
    (1, "overhead", "Measurement overhead"),
    (1, "omp_idle_threads", "Idle threads"),
    (2, "omp_limited_parallelism", "Limited parallelism"),
    (1, "idle_gpus", "Idle GPUs"),
];

/// The name of the deepest branch that holds the region's time. It refines the function's category.
pub fn branch_of(region: &Region, function: &Function) -> &'static str {
    if function.stand_in == Some(StandIn::Idle) {
        return "idle_gpus";
    }
    let paradigm = region.paradigm.split(':').next().unwrap_or_default();
    let is_target = paradigm.starts_with("openmp");
    match (function.category, paradigm) {
        (Category::Other, _) => "comp",
        (Category::Io, _) => "io_time",
        (Category::Measurement, _) => "overhead",
        (Category::Mpi, _) => mpi_branch(region),
        (Category::Pgas, _) => "shmem_time",
        (Category::OpenMp, _) => openmp_branch(region),
        (Category::Threads, _) => pthread_branch(&region.name),
        (Category::Gpu, "cuda") => "cuda_kernel_executions",
        (Category::Gpu, "hip") => "hip_kernel_executions",
        (Category::Gpu, "opencl") => "opencl_kernel_executions",
        (Category::Gpu, _) if is_target => "omp_target_kernel_executions",
        (Category::Gpu, _) => "comp",
        (Category::GpuRuntime, "hip") => "hip_time",
        (Category::GpuRuntime, "opencl") => "opencl_time",
        (Category::GpuRuntime, "openacc") => "openacc_time",
        (Category::GpuRuntime, _) if is_target => "omp_target_time",
        (Category::GpuRuntime, _) => "cuda_time",
    }
}

/// The name comes before the role, since versions of Score-P differ in the role that they give `MPI_Wait`.
fn mpi_branch(region: &Region) -> &'static str {
    let call = mpi_call(&region.name).unwrap_or_default();
    let (family, rest) = call.split_once('_').unwrap_or((&call, ""));
    let verb = rest.split('_').next().unwrap_or_default();
    match (family, verb) {
        _ if rest.ends_with("errhandler") => "mpi",
        ("init" | "initialized" | "finalize" | "finalized" | "session", _) => "mpi_init_exit",
        ("cart" | "cartdim" | "comm" | "dims" | "dist" | "graph" | "graphdims", _)
        | ("intercomm" | "topo", _)
        | ("open" | "close", "port")
        | ("lookup" | "publish" | "unpublish", "name") => "mpi_mgmt_comm",
        ("file", "read" | "write" | "iread" | "iwrite") => {
            if rest.contains("_all") || rest.contains("_ordered") {
                "mpi_io_collective"
            } else {
                "mpi_io_individual"
            }
        }
        ("file", _) | ("register", "datarep") => "mpi_mgmt_file",
        ("win", "fence" | "post" | "start" | "complete" | "wait" | "test") => "mpi_rma_sync_active",
        ("win", "lock" | "unlock" | "flush" | "sync") => "mpi_rma_sync_passive",
        ("win", _) => "mpi_mgmt_win",
        ("start" | "startall", _) => "mpi_request_start",
        ("test", "cancelled") => "mpi_request_handling",
        ("wait" | "waitall" | "waitany" | "waitsome" | "cancel" | "request", _)
        | ("test" | "testall" | "testany" | "testsome", _) => "mpi_request_completion",
        _ => match &*region.role {
            "barrier" => "mpi_sync_collective",
            "point2point" => "mpi_point2point",
            "one2all" | "all2one" | "all2all" | "other collective" => "mpi_collective",
            "rma" | "atomic" => "mpi_rma_communication",
            _ => "mpi",
        },
    }
}

fn openmp_branch(region: &Region) -> &'static str {
    match &*region.role {
        "barrier" => "omp_ebarrier",
        "implicit barrier" => "omp_ibarrier",
        "critical" | "atomic" => "omp_critical",
        "wrapper" if region.name.contains("_lock") => "omp_lock_api",
        "ordered" => "omp_ordered",
        "taskwait" | "task wait" => "omp_taskwait",
        "flush" => "omp_flush",
        _ => "omp_time",
    }
}

fn pthread_branch(name: &str) -> &'static str {
    if name.starts_with("pthread_mutex_") {
        "pthread_lock_api"
    } else if name.starts_with("pthread_cond_") {
        "pthread_conditional"
    } else {
        "pthread_management"
    }
}
