//! What the paradigm, role and name of a report's region mean.

use super::anchor;
use crate::formats::common::region::{Paradigm, Region, RegionRole};
use crate::formats::common::region_kinds::{BUFFER_FLUSH, MEASUREMENT_OFF};

pub fn describe(region: &anchor::Region) -> Region<'_> {
    Region {
        name: &region.name,
        path: &region.file,
        line: region.line,
        paradigm: paradigm(region),
        role: role(region),
    }
}

/// Whether a root is the one that Score-P names after the executable.
pub fn is_program(region: &anchor::Region) -> bool {
    const OTHER_ROOTS: [&str; 7] = [
        "KERNELS",
        "THREADS",
        "TASKS",
        "task_root",
        "PER PROCESS METRICS",
        BUFFER_FLUSH,
        MEASUREMENT_OFF,
    ];
    region.paradigm == "measurement"
        && region.role == "artificial"
        && !OTHER_ROOTS.contains(&&*region.name)
}

/// Whether the region and all below it run on a GPU. Score-P puts that under `KERNELS`, and once made roots of it.
pub fn is_device_code(region: &anchor::Region, is_root: bool) -> bool {
    let is_kernel = region.role == "kernel"
        || region.paradigm.ends_with("_KERNEL")
        || region.file.ends_with("_KERNEL");
    match (paradigm(region), role(region)) {
        (_, RegionRole::Artificial) if region.name == "KERNELS" => true,
        (Paradigm::Gpu, RegionRole::Code) => is_kernel || is_root,
        _ => is_kernel,
    }
}

fn paradigm(region: &anchor::Region) -> Paradigm {
    // A group may follow, as in `hip:HIP_API`.
    match region.paradigm.split(':').next().unwrap_or_default() {
        "" | "unknown" | "sampling" | "libwrap" => Paradigm::Unknown,
        "user" => Paradigm::User,
        "mpi" => Paradigm::Mpi,
        "shmem" | "gaspi" | "upc" => Paradigm::Pgas,
        "openmp" | "omp" | "ompss" => Paradigm::OpenMp,
        "pthread" | "orphan thread" => Paradigm::Threads,
        "cuda" | "hip" | "opencl" | "openacc" | "openmp_target" | "openmp target"
        | "openmp-target" => Paradigm::Gpu,
        "io" => Paradigm::Io,
        _ => Paradigm::Program,
    }
}

fn role(region: &anchor::Region) -> RegionRole {
    match &*region.role {
        "" | "unknown" => RegionRole::Unknown,
        "artificial" => RegionRole::Artificial,
        "file io" | "file_io" | "file io metadata" | "file_io metadata" => RegionRole::FileIo,
        "wrapper" | "barrier" | "implicit barrier" | "critical" | "atomic" | "flush"
        | "ordered" | "task create" | "taskwait" | "task wait" | "thread create"
        | "thread wait" | "rma" | "data transfer" | "allocate" | "deallocate" | "reallocate"
        | "kernel launch" | "cancel" => RegionRole::Runtime,
        _ => RegionRole::Code,
    }
}
