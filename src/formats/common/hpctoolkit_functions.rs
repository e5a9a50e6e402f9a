//! What both generations of HPCToolkit database say only through the names of functions.

use crate::model::{Category, Function, Naming, StandIn, base_name};

/// A function with all that its name tells, and as yet no place or category. `module` is a path, or empty.
pub fn function(name: Box<str>, module: &str) -> Function {
    let stand_in = stand_in(&name);
    let naming = Naming {
        // Such as `<gpu kernel>` or `<omp idle>`.
        is_placeholder: name.starts_with('<') && name.ends_with('>'),
        has_line: name.starts_with("inlined from "),
        // In code without a symbol, the module is part of what names it.
        has_module: !module.is_empty() && stand_in != Some(StandIn::Anonymous),
    };
    Function { name, stand_in, naming, ..Function::default() }
}

/// Whose code a function is. `module` is its load module's path, or empty.
///
/// The body of a parallel region (`solve._omp_fn.0`) is the program's own code, not the runtime's.
pub fn category(name: &str, module: &str) -> Category {
    const MPI_NAMES: &[&str] = &["MPI_", "PMPI_", "MPIX_", "MPID", "MPIR_", "MPIC_", "MPIU_", "ompi_", "opal_", "mca_"];
    const MPI_MODULES: &[&str] = &["libmpi", "libfmpich", "libopen-pal", "libopen-rte", "libmca_", "mca_"];
    const OPENMP_NAMES: &[&str] = &["<omp ", "GOMP_", "gomp_", "__kmp_", "__kmpc_", "omp_get_", "omp_set_", "ompt_"];
    const OPENMP_MODULES: &[&str] = &["libgomp", "libomp.", "libiomp", "libxlsmp", "libcraymp", "libnvomp"];
    const GPU_NAMES: &[&str] = &["<gpu ", "hsa_"];
    const GPU_INTERFACES: &[&str] = &["cuda", "cu", "hip", "ze"];
    const GPU_MODULES: &[&str] = &["libcuda", "libamdhip", "libhsa-", "libze_", "libOpenCL", "libomptarget"];

    let module = base_name(module);
    let begins = |text: &str, prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
    let symbol = name.split(' ').next().unwrap_or(name);
    let is_fortran_binding = begins(name, &["mpi_", "pmpi_"]) && symbol.ends_with('_');
    let continues_in_capitals = |prefix: &&str| {
        name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_uppercase()))
    };
    if begins(name, MPI_NAMES) || is_fortran_binding || begins(module, MPI_MODULES) {
        Category::Mpi
    } else if begins(name, OPENMP_NAMES) || begins(module, OPENMP_MODULES) {
        Category::OpenMp
    } else if begins(name, GPU_NAMES)
        || GPU_INTERFACES.iter().any(continues_in_capitals)
        || begins(module, GPU_MODULES)
        || [".gpubin", ".cubin"].iter().any(|ending| module.ends_with(ending))
    {
        Category::Gpu
    } else {
        Category::Other
    }
}

fn stand_in(name: &str) -> Option<StandIn> {
    let is_anonymous =
        name.starts_with("<unknown procedure>") || name.starts_with("~unknown-proc~") || name.contains("@0x");
    if name == "<omp idle>" { Some(StandIn::Idle) } else { is_anonymous.then_some(StandIn::Anonymous) }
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
            ("cudaMemcpy", "/bin/app", Category::Gpu),
            ("saxpy", "/tmp/9c.gpubin", Category::Gpu),
            ("cut_edges", "/opt/libmpi/app", Category::Other),
        ] {
            assert_eq!(category(name, module), expected, "{name}");
        }
    }

    #[test]
    fn a_name_tells_what_the_profiler_put_into_it() {
        let naming = |name: &str, module| {
            let Naming { is_placeholder, has_line, has_module } = function(name.into(), module).naming;
            [is_placeholder, has_line, has_module]
        };
        assert_eq!(naming("<gpu kernel>", ""), [true, false, false]);
        assert_eq!(naming("inlined from vector.h: 12", ""), [false, true, false]);
        assert_eq!(naming("solve [app]", "/bin/app"), [false, false, true]);
        assert_eq!(naming("<unknown procedure> 0x4c [libc.so]", "/lib/libc.so"), [false; 3]);
    }
}
