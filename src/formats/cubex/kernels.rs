//! Score-P adds a kernel's registers, threads and memory up over its launches. They are shown per launch.

use std::sync::Arc;

use super::launches::Launches;
use super::values::Source;
use crate::model::formula::{Expression, Operand, Operator};
use crate::model::{Content, Metric, MetricId, OverLaunches, Tree};

const LAUNCHES: &str = "kernel_launches";
/// No launch has none of it.
const MARKER: &str = "threads_per_block";
const RESOURCES: [(&str, &str); 7] = [
    ("blocks_per_grid", "Blocks per grid"),
    (MARKER, "Threads per block"),
    ("threads_per_kernel", "Threads per kernel"),
    ("static_shared_mem", "Static shared memory"),
    ("dynamic_shared_mem", "Dynamic shared memory"),
    ("local_mem_total", "Local memory"),
    ("registers_per_thread", "Registers per thread"),
];

pub fn is_resource(name: &str) -> bool {
    RESOURCES.iter().any(|resource| resource.0 == name)
}

/// Appends the number of launches and each resource's mean, and hides the stored sums behind those.
pub fn add_per_launch(metrics: &mut Vec<Metric>, sources: &mut Vec<Source>, tree: &Arc<Tree>) {
    let summed = |name: &str| {
        let position = metrics.iter().position(|metric| metric.name == name)?;
        if let Source::Sum(sums) = &sources[position] {
            Some((position, sums.clone()))
        } else {
            None
        }
    };
    let Some((_, visits)) = summed("visits") else {
        return;
    };
    let Some((_, marker)) = summed(MARKER) else {
        return;
    };
    if metrics
        .iter()
        .any(|metric| metric.name == LAUNCHES || metric.name.ends_with(".per_launch"))
    {
        return;
    }
    let found: Vec<_> = RESOURCES
        .iter()
        .filter_map(|&(name, title)| Some((summed(name)?.0, title)))
        .collect();

    let launches = metrics.len();
    metrics.push(Metric {
        name: LAUNCHES.into(),
        title: Some("Kernel launches".into()),
        description: "The visits of GPU kernels".into(),
        group: Some("GPU kernels".into()),
        on_gpu: true,
        ..Metric::default()
    });
    sources.push(Source::Launches(Box::new(Launches::new(
        tree.clone(),
        visits,
        marker,
    ))));
    for (position, title) in found {
        let operands =
            [position, launches].map(|at| Expression::Operand(Operand::Row(MetricId::new(at))));
        let formula = Some(Expression::Apply(Operator::Divide, operands.into()));
        let sum = &mut metrics[position];
        let mean = Metric {
            name: format!("{}.per_launch", sum.name),
            title: Some(title.into()),
            description: "GPU kernel: mean over launches".into(),
            content: Content::Formula {
                inclusive: formula.clone(),
                exclusive: formula,
            },
            over_launches: Some(OverLaunches::Mean),
            ..sum.clone()
        };
        sum.hidden = true;
        sum.over_launches = Some(OverLaunches::Sum);
        metrics.push(mean);
        sources.push(Source::Constant(f64::NAN));
    }
}
