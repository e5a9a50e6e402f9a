//! What both generations of HPCToolkit database say only through the names of functions and metrics.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::formula::{Expression, Operand, Operator};
use crate::model::{Category, Companion, Content, Metric, MetricId, StandIn, base_name, unit};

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

pub fn stand_in(name: &str) -> Option<StandIn> {
    let is_anonymous =
        name.starts_with("<unknown procedure>") || name.starts_with("~unknown-proc~") || name.contains("@0x");
    if name == "<omp idle>" { Some(StandIn::Idle) } else { is_anonymous.then_some(StandIn::Anonymous) }
}

/// A stored metric with all that its name tells: unit, GPU group, and whether it is an accumulator.
pub fn metric(name: &str) -> Metric {
    let group = gpu_group(name);
    Metric {
        name: name.to_owned(),
        unit: unit::split_suffix(name).1.to_owned(),
        group: group.map(str::to_owned),
        on_gpu: group.is_some(),
        hidden: is_accumulator(name),
        ..Metric::default()
    }
}

/// The heading for a GPU metric; `None` for any other.
pub fn gpu_group(metric: &str) -> Option<&'static str> {
    Some(match metric.split([':', ' ']).next()? {
        "GPUOP" => "GPU operations",
        "GKER" => "GPU kernels",
        "GXCOPY" | "GICOPY" => "GPU copies",
        "GMEM" | "GMSET" => "GPU memory",
        "GSYNC" => "GPU synchronisation",
        "GINS" | "GBR" | "GGMEM" | "GLMEM" => "GPU instructions",
        "GSAMP" => "GPU sampling",
        "GCTR" => "GPU counters",
        _ => return None,
    })
}

/// Registers, shared memory and the other resources of a kernel are stored summed over its launches, as
/// `GKER:…_ACUMU`. That total means nothing, so it is hidden, and what is shown is a formula that divides it by
/// the number of launches on each row.
pub fn is_accumulator(metric: &str) -> bool {
    metric.starts_with("GKER:") && metric.contains("_ACUMU")
}

/// Appends the per-launch formulas that the database does not bring itself: one for each kernel resource, the
/// occupancy and the mean time of a launch. Call it once the metrics are in their final order.
pub fn add_per_launch_metrics(metrics: &mut Vec<Metric>) {
    let with_values = metrics.iter().enumerate().rev().filter(|(_, metric)| metric.has_values());
    let ids: FxHashMap<&str, MetricId> = with_values.map(|(at, metric)| (&*metric.name, MetricId::new(at))).collect();
    let stored = |name: &str| Some(Expression::Operand(Operand::Row(*ids.get(name)?)));
    let ratio =
        |above: &str, below: &str| Some(Expression::Apply(Operator::Divide, vec![stored(above)?, stored(below)?]));
    let per_launch = |name: &str| ratio(name, "GKER:COUNT");
    let occupancy = ratio("GKER:FGP_ACT_ACUMU", "GKER:FGP_MAX_ACUMU")
        .map(|share| Expression::Apply(Operator::Multiply, vec![Expression::Number(100.0), share]));

    let mut wanted = vec![
        ("GKER:PER_LAUNCH (sec)".to_owned(), "GPU kernel: mean time of a launch", per_launch("GKER (sec)")),
        ("GKER:OCC_THR".to_owned(), "GPU kernel: theoretical occupancy, in percent", occupancy),
    ];
    for Metric { name, .. } in metrics.iter().filter(|metric| is_accumulator(&metric.name)) {
        wanted.push((name.replace("_ACUMU", ""), "GPU kernel: mean over launches", per_launch(name)));
    }
    let without_unit = |name: &str| unit::split_suffix(name).0.to_owned();
    let mut taken: FxHashSet<String> = metrics.iter().map(|metric| without_unit(&metric.name)).collect();
    for (name, description, formula) in wanted {
        if formula.is_some() && taken.insert(without_unit(&name)) {
            let content = Content::Formula { inclusive: formula.clone(), exclusive: formula };
            metrics.push(Metric { content, description: description.to_owned(), ..metric(&name) });
        }
    }
}

/// A heading, and under it the names and the short titles of some metrics. The first is the one that the others explain.
type Family = (&'static str, &'static [(&'static str, &'static str)]);

const KERNELS: Family = (
    "Kernels",
    &[
        ("GKER", "Time"),
        ("GKER:COUNT", "Launches"),
        ("GKER:PER_LAUNCH", "Per launch"),
        ("GKER:OCC_THR", "Occupancy (%)"),
    ],
);
const COPIES: Family = (
    "Copies",
    &[
        ("GXCOPY", "Time"),
        ("GXCOPY:H2D", "To GPU"),
        ("GXCOPY:D2H", "From GPU"),
        ("GXCOPY:D2D", "GPU to GPU"),
        ("GXCOPY:COUNT", "Count"),
    ],
);
const STALLS: Family = (
    "Stalls",
    &[
        ("GINS:STL_ANY", "All"),
        ("GINS:STL_GMEM", "Memory"),
        ("GINS:STL_IDEP", "Dependency"),
        ("GINS:STL_IFET", "Fetch"),
        ("GINS:STL_SYNC", "Barrier"),
        ("GINS:STL_PIPE", "Busy pipe"),
        ("GINS:STL_MTHR", "Memory queue"),
        ("GINS:STL_CMEM", "Constants"),
        ("GINS:STL_TMEM", "Textures"),
        ("GINS:STL_NSEL", "Not selected"),
        ("GINS:STL_SLP", "Sleep"),
        ("GINS:STL_OTHR", "Other"),
    ],
);

/// Says which GPU metrics are read together. Beside a main metric of the CPU go the GPU's times alone.
pub fn add_companions(metrics: &mut [Metric]) {
    let with_values =
        |base: &str| metrics.iter().find(|metric| unit::split_suffix(&metric.name).0 == base && metric.has_values());
    let companions_of = |(position, own): (usize, &Metric)| -> Vec<Companion> {
        let (families, most): (&[Family], usize) = match unit::split_suffix(&own.name).0 {
            "GPUOP" | "GKER" => (&[KERNELS, COPIES], usize::MAX),
            "GXCOPY" => (&[COPIES, KERNELS], usize::MAX),
            "GINS" | "GINS:STL_ANY" => (&[STALLS], usize::MAX),
            _ if position == MetricId::MAIN.index() && !own.on_gpu => (&[KERNELS, COPIES], 1),
            _ => (&[], 0),
        };
        let members = families
            .iter()
            .flat_map(|&(heading, members)| members.iter().take(most).map(move |member| (heading, member)));
        let found = members.filter_map(|(heading, &(base, title))| {
            Some(Companion { metric: with_values(base)?.name.clone(), heading, title })
        });
        found.filter(|companion| companion.metric != own.name).collect()
    };
    let all: Vec<_> = metrics.iter().enumerate().map(companions_of).collect();
    metrics.iter_mut().zip(all).for_each(|(metric, companions)| metric.companions = companions);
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
    fn kernel_resources_are_shown_per_launch() {
        let mut metrics = Vec::from(["cycles", "GKER:COUNT", "GKER:THR_REG_ACUMU"].map(metric));
        add_per_launch_metrics(&mut metrics);
        add_per_launch_metrics(&mut metrics);
        let shown: Vec<_> = metrics.iter().filter(|metric| !metric.hidden).map(|metric| &metric.name).collect();
        assert_eq!(shown, ["cycles", "GKER:COUNT", "GKER:THR_REG"]);
        let Content::Formula { inclusive: Some(formula), .. } = &metrics[3].content else { panic!("no formula") };
        assert_eq!(formula.evaluate(&|operand| [0.0, 4.0, 128.0][operand.metric().index()]), 32.0);
        assert!(metrics[3].on_gpu && !metrics[0].on_gpu);
    }
}
