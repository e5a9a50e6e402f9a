//! What both generations of HPCToolkit database say only through the names of functions.

use super::runtime_names::{
    has_mpi_prefix, is_thread_call, mpi_phase, symbol, without_libc_prefix,
};
use crate::model::{Category, Function, Naming, StandIn, base_name};

/// A function with all that its name and load module tell, and as yet no place. `module` is a path, or empty.
pub fn function(name: Box<str>, module: &str) -> Function {
    let stand_in = stand_in(&name);
    let naming = Naming {
        // Such as `<gpu kernel>` or `<omp idle>`.
        is_placeholder: name.starts_with('<') && name.ends_with('>'),
        has_line: name.starts_with("inlined from "),
        // In code without a symbol, the module is part of what names it.
        has_module: !module.is_empty() && stand_in != Some(StandIn::Anonymous),
        is_label: false,
    };
    let module = base_name(module);
    // Code without a symbol is named after its module, which is no function's name.
    let category = category(
        if stand_in == Some(StandIn::Anonymous) {
            ""
        } else {
            &name
        },
        module,
    );
    let mpi_phase = mpi_phase(&name);
    Function {
        name,
        category,
        mpi_phase,
        is_system: is_system(module),
        stand_in,
        naming,
        ..Function::default()
    }
}

/// Whose code a function is, for the profilers that record no load module.
pub fn category_of_symbol(name: &str) -> Category {
    category(name, "")
}

/// Whose code a function is. `module` is the file name of its load module, or empty.
fn category(name: &str, module: &str) -> Category {
    if is_mpi(name, module) {
        Category::Mpi
    } else if is_pgas(name, module) {
        Category::Pgas
    } else if is_gpu_code(name, module) {
        Category::Gpu
    } else if is_openmp(name, module) {
        Category::OpenMp
    } else if is_gpu_runtime(name, module) {
        Category::GpuRuntime
    } else if is_thread_call(name) {
        Category::Threads
    } else if is_io(name, module) {
        Category::Io
    } else {
        Category::Other
    }
}

fn begins(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

fn is_mpi(name: &str, module: &str) -> bool {
    const INTERNALS: &[&str] = &["MPID", "MPIR_", "MPIC_", "MPIU_", "ompi_", "opal_", "mca_"];
    // The progress threads of UCX and PMIx start in their own libraries, below no call of MPI.
    const MODULES: &[&str] = &[
        "libmpi",
        "libfmpich",
        "libopen-pal",
        "libopen-rte",
        "libmca_",
        "mca_",
        "libucs.",
        "libpmix.",
    ];
    has_mpi_prefix(name) || begins(name, INTERNALS) || begins(module, MODULES)
}

fn is_pgas(name: &str, module: &str) -> bool {
    // The kernel has functions named `shmem_…` too.
    (begins(name, &["shmem_", "pshmem_", "gaspi_", "pgaspi_", "gasnet"]) && !is_system(module))
        || begins(
            module,
            &["liboshmem", "libsma.", "libGPI2", "libgasnet", "libupcr"],
        )
}

/// The body of a parallel region (`solve._omp_fn.0`) is the program's own code, not the runtime's.
fn is_openmp(name: &str, module: &str) -> bool {
    const NAMES: &[&str] = &[
        "<omp ", "GOMP_", "gomp_", "__kmp_", "__kmpc_", "omp_get_", "omp_set_", "ompt_",
    ];
    const MODULES: &[&str] = &[
        "libgomp",
        "libomp.",
        "libiomp",
        "libxlsmp",
        "libcraymp",
        "libnvomp",
    ];
    begins(name, NAMES) || begins(module, MODULES)
}

fn is_gpu_code(name: &str, module: &str) -> bool {
    name.starts_with("<gpu ") || module.ends_with(".gpubin") || module.ends_with(".cubin")
}

fn is_gpu_runtime(name: &str, module: &str) -> bool {
    const INTERFACES: &[&str] = &["cuda", "cu", "hip", "ze"];
    const MODULES: &[&str] = &[
        "libcuda",
        "libnvidia-",
        "libamdhip",
        "libhsa",
        "libze_",
        "libOpenCL",
        "libomptarget",
    ];
    let continues_in_capitals = |prefix: &&str| {
        name.strip_prefix(prefix)
            .is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_uppercase()))
    };
    name.starts_with("hsa_")
        || INTERFACES.iter().any(continues_in_capitals)
        || begins(module, MODULES)
}

fn is_io(name: &str, module: &str) -> bool {
    const MODULES: &[&str] = &["libhdf5", "libnetcdf", "libpnetcdf", "libadios"];
    /// Programs use these names too, so they count only in the C library.
    const LIBC_CALLS: &str = "close creat fclose fdatasync fflush fgets fopen fprintf fputs fread fscanf fseek fsync \
        fwrite lseek open openat pread preadv pwrite pwritev read readv write writev";
    if begins(module, MODULES) {
        return true;
    }
    if !is_system(module) || module.starts_with("vmlinux") {
        return false;
    }
    let call = symbol(without_libc_prefix(name))
        .trim_end_matches("_nocancel")
        .trim_end_matches("64");
    LIBC_CALLS.split(' ').any(|listed| listed == call)
}

fn is_system(module: &str) -> bool {
    const NETWORK: &[&str] = &["libucs", "libucp", "libuct", "libfabric", "libpmix"];
    begins(
        module,
        &["libc.", "libc-", "libpthread", "librt", "[vdso]", "vmlinux"],
    ) || begins(module, NETWORK)
}

fn stand_in(name: &str) -> Option<StandIn> {
    if name == "<omp idle>" {
        Some(StandIn::Idle)
    } else if begins(name, &["<gpu copy", "<gpu memset"]) {
        Some(StandIn::GpuCopy)
    } else if begins(name, &["<gpu sync", "<gpu alloc", "<gpu delete"]) {
        Some(StandIn::GpuWait)
    } else if begins(name, &["<unknown procedure>", "~unknown-proc~"]) || name.contains("@0x") {
        Some(StandIn::Anonymous)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runtimes_are_told_from_the_programs_own_code() {
        for (name, module, expected) in [
            ("PMPI_Allreduce", "/bin/app", Category::Mpi),
            ("mpi_waitall_ [app]", "/bin/app", Category::Mpi),
            ("poll_all_queues", "/usr/lib/libmpich.so.12", Category::Mpi),
            ("mpi_setup", "/bin/app", Category::Other),
            ("<omp barrier wait>", "", Category::OpenMp),
            ("solve._omp_fn.0", "/bin/app", Category::Other),
            ("cudaMemcpy", "/bin/app", Category::GpuRuntime),
            (
                "libcuda.so.1@0x2f0",
                "/lib/libcuda.so.1",
                Category::GpuRuntime,
            ),
            (
                "__GI___libc_write [libc.so.6]",
                "/lib/libc.so.6",
                Category::Io,
            ),
            ("ucs_event_set_wait", "/lib/libucs.so.0", Category::Mpi),
            ("write", "/bin/app", Category::Other),
            (
                "pthread_cond_wait@@GLIBC_2.3.2",
                "/lib/libpthread.so.0",
                Category::Threads,
            ),
            ("saxpy", "/tmp/9c.gpubin", Category::Gpu),
            ("cut_edges", "/opt/libmpi/app", Category::Other),
        ] {
            assert_eq!(function(name.into(), module).category, expected, "{name}");
        }
    }

    #[test]
    fn a_name_tells_what_the_profiler_put_into_it() {
        let naming = |name: &str, module| {
            let Naming {
                is_placeholder,
                has_line,
                has_module,
                ..
            } = function(name.into(), module).naming;
            [is_placeholder, has_line, has_module]
        };
        assert_eq!(naming("<gpu kernel>", ""), [true, false, false]);
        assert_eq!(
            naming("inlined from vector.h: 12", ""),
            [false, true, false]
        );
        assert_eq!(naming("solve [app]", "/bin/app"), [false, false, true]);
        assert_eq!(
            naming("<unknown procedure> 0x4c [libc.so]", "/lib/libc.so"),
            [false; 3]
        );
    }
}
