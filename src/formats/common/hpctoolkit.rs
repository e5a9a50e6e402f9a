//! What both generations of HPCToolkit database say only through the names of metrics.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::formula::{Expression, Operand, Operator};
use crate::model::{Companion, Content, GpuMeasure, Metric, MetricId, OverLaunches, unit};

/// A stored metric with all that its name tells: unit, GPU group, and whether it is an accumulator.
pub fn metric(name: &str) -> Metric {
    let group = gpu_group(name);
    Metric {
        name: name.to_owned(),
        unit: unit_of(name).to_owned(),
        group: group.map(str::to_owned),
        on_gpu: group.is_some(),
        hidden: is_accumulator(name),
        gpu_measure: gpu_measure(name),
        over_launches: match name.strip_prefix("GKER:") {
            None | Some("COUNT") => None,
            Some(_) => Some(if is_accumulator(name) {
                OverLaunches::Sum
            } else {
                OverLaunches::Mean
            }),
        },
        ..Metric::default()
    }
}

fn gpu_measure(name: &str) -> Option<GpuMeasure> {
    Some(match unit::split_suffix(name) {
        ("GKER", _) => GpuMeasure::KernelTime,
        ("GXCOPY" | "GICOPY" | "GMSET", _) => GpuMeasure::CopyTime,
        ("GKER:COUNT" | "GXCOPY:COUNT" | "GICOPY:COUNT" | "GMSET:COUNT", _) => GpuMeasure::Count,
        ("GKER:FGP_ACT_ACUMU", _) => GpuMeasure::ActiveWarps,
        ("GKER:FGP_MAX_ACUMU", _) => GpuMeasure::MostWarps,
        // There is one for each direction, or each kind of memory.
        (kind, "B") if kind.starts_with("GXCOPY:") || kind.starts_with("GMSET:") => {
            GpuMeasure::Bytes
        }
        _ => return None,
    })
}

/// The unit that a metric's name ends in. Linux's clock events have none there, and count nanoseconds.
pub fn unit_of(name: &str) -> &str {
    const CLOCKS: [&str; 4] = [
        "cpu-clock",
        "task-clock",
        "PERF_COUNT_SW_CPU_CLOCK",
        "PERF_COUNT_SW_TASK_CLOCK",
    ];
    let (event, unit) = unit::split_suffix(name);
    // Modifiers and a sampling rate may follow: `perf::cpu-clock:u@f200`.
    let event = event
        .strip_prefix("perf::")
        .unwrap_or(event)
        .split([':', '@'])
        .next()
        .unwrap_or(event);
    if unit.is_empty() && CLOCKS.iter().any(|clock| clock.eq_ignore_ascii_case(event)) {
        "ns"
    } else {
        unit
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
    let with_values = metrics
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, metric)| metric.has_values());
    let ids: FxHashMap<&str, MetricId> = with_values
        .map(|(at, metric)| (&*metric.name, MetricId::new(at)))
        .collect();
    let stored = |name: &str| Some(Expression::Operand(Operand::Row(*ids.get(name)?)));
    let ratio = |above: &str, below: &str| {
        Some(Expression::Apply(
            Operator::Divide,
            vec![stored(above)?, stored(below)?],
        ))
    };
    let per_launch = |name: &str| ratio(name, "GKER:COUNT");
    let occupancy = ratio("GKER:FGP_ACT_ACUMU", "GKER:FGP_MAX_ACUMU")
        .map(|share| Expression::Apply(Operator::Multiply, vec![Expression::Number(100.0), share]));

    let mut wanted = vec![
        (
            "GKER:PER_LAUNCH (sec)".to_owned(),
            "GPU kernel: mean time of a launch",
            per_launch("GKER (sec)"),
        ),
        (
            "GKER:OCC_THR".to_owned(),
            "GPU kernel: theoretical occupancy, in percent",
            occupancy,
        ),
    ];
    for Metric { name, .. } in metrics.iter().filter(|metric| is_accumulator(&metric.name)) {
        wanted.push((
            name.replace("_ACUMU", ""),
            "GPU kernel: mean over launches",
            per_launch(name),
        ));
    }
    let without_unit = |name: &str| unit::split_suffix(name).0.to_owned();
    let mut taken: FxHashSet<String> = metrics
        .iter()
        .map(|metric| without_unit(&metric.name))
        .collect();
    for (name, description, formula) in wanted {
        if formula.is_some() && taken.insert(without_unit(&name)) {
            let content = Content::Formula {
                inclusive: formula.clone(),
                exclusive: formula,
            };
            metrics.push(Metric {
                content,
                description: description.to_owned(),
                ..metric(&name)
            });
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
    let with_values = |base: &str| {
        metrics
            .iter()
            .find(|metric| unit::split_suffix(&metric.name).0 == base && metric.has_values())
    };
    let companions_of = |(position, own): (usize, &Metric)| -> Vec<Companion> {
        let (families, most): (&[Family], usize) = match unit::split_suffix(&own.name).0 {
            "GPUOP" | "GKER" => (&[KERNELS, COPIES], usize::MAX),
            "GXCOPY" => (&[COPIES, KERNELS], usize::MAX),
            "GINS" | "GINS:STL_ANY" => (&[STALLS], usize::MAX),
            _ if position == MetricId::MAIN.index() && !own.on_gpu => (&[KERNELS, COPIES], 1),
            _ => (&[], 0),
        };
        let members = families.iter().flat_map(|&(heading, members)| {
            members
                .iter()
                .take(most)
                .map(move |member| (heading, member))
        });
        let found = members.filter_map(|(heading, &(base, title))| {
            Some(Companion {
                metric: with_values(base)?.name.clone(),
                heading: heading.into(),
                title: title.into(),
            })
        });
        found
            .filter(|companion| companion.metric != own.name)
            .collect()
    };
    let all: Vec<_> = metrics.iter().enumerate().map(companions_of).collect();
    metrics
        .iter_mut()
        .zip(all)
        .for_each(|(metric, companions)| metric.companions = companions);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernel_resources_are_shown_per_launch() {
        let mut metrics = Vec::from(["cycles", "GKER:COUNT", "GKER:THR_REG_ACUMU"].map(metric));
        add_per_launch_metrics(&mut metrics);
        add_per_launch_metrics(&mut metrics);
        let shown: Vec<_> = metrics
            .iter()
            .filter(|metric| !metric.hidden)
            .map(|metric| &metric.name)
            .collect();
        assert_eq!(shown, ["cycles", "GKER:COUNT", "GKER:THR_REG"]);
        let Content::Formula {
            inclusive: Some(formula),
            ..
        } = &metrics[3].content
        else {
            panic!("no formula")
        };
        assert_eq!(
            formula.evaluate(&|operand| [0.0, 4.0, 128.0][operand.metric().index()]),
            32.0
        );
        assert!(metrics[3].on_gpu && !metrics[0].on_gpu);
    }

    #[test]
    fn linuxs_clocks_count_nanoseconds() {
        let names = [
            "cpu-clock",
            "perf::task-clock:u@f300",
            "CPUTIME (sec)",
            "perf::cycles",
        ];
        assert_eq!(names.map(unit_of), ["ns", "ns", "sec", ""]);
    }
}
