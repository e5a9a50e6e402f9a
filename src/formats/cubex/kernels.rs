//! Score-P adds a kernel's registers, threads and memory up over its launches. They are shown per launch.

use std::sync::Arc;

use super::sums::Sums;
use super::values::Source;
use crate::error::Result;
use crate::model::formula::{Expression, Operand, Operator};
use crate::model::{
    Content, ContextId, CostColumn, CostList, Lazy, Measure, Metric, MetricId, OverLaunches, RankCosts, Scope, Tree,
};
use crate::progress::Progress;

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
        if let Source::Sum(sums) = &sources[position] { Some((position, sums.clone())) } else { None }
    };
    let (Some((_, visits)), Some((_, marker))) = (summed("visits"), summed(MARKER)) else { return };
    if metrics.iter().any(|metric| metric.name == LAUNCHES || metric.name.ends_with(".per_launch")) {
        return;
    }
    let found: Vec<_> = RESOURCES.iter().filter_map(|&(name, title)| Some((summed(name)?.0, title))).collect();

    let launches = metrics.len();
    metrics.push(Metric {
        name: LAUNCHES.into(),
        title: Some("Kernel launches".into()),
        description: "The visits of GPU kernels".into(),
        group: Some("GPU kernels".into()),
        on_gpu: true,
        ..Metric::default()
    });
    sources.push(Source::Launches(Box::new(Launches { tree: tree.clone(), visits, marker, counts: Lazy::default() })));
    for (position, title) in found {
        let operands = [position, launches].map(|at| Expression::Operand(Operand::Row(MetricId::new(at))));
        let (sum, formula) = (&mut metrics[position], Some(Expression::Apply(Operator::Divide, operands.into())));
        let mean = Metric {
            name: format!("{}.per_launch", sum.name),
            title: Some(title.into()),
            description: "GPU kernel: mean over launches".into(),
            content: Content::Formula { inclusive: formula.clone(), exclusive: formula },
            over_launches: Some(OverLaunches::Mean),
            ..sum.clone()
        };
        (sum.hidden, sum.over_launches) = (true, Some(OverLaunches::Sum));
        metrics.push(mean);
        sources.push(Source::Constant(f64::NAN));
    }
}

/// Visits alone will not do: a kernel shares its name, and so its row, with the stub that launches it.
pub struct Launches {
    tree: Arc<Tree>,
    visits: Sums,
    marker: Sums,
    counts: Lazy<RankCosts>,
}

impl Launches {
    /// Who holds the counts, and under which measure.
    pub fn source(&self, scope: Scope, progress: &Progress) -> Result<(&RankCosts, Measure)> {
        Ok((self.counts.get(progress, || self.count(progress))?, Measure { metric: MetricId::MAIN, scope }))
    }

    fn count(&self, progress: &Progress) -> Result<RankCosts> {
        let mut by_rank = vec![CostList::new(); self.marker.rows.width()];
        let (marks, quiet) = (self.marker.column(Scope::Exclusive, None, progress)?, progress.quiet());
        for context in self.tree.ids().filter(|context| marks[context.index()] != 0.0) {
            progress.check()?;
            let of = |sums: &Sums, context: ContextId| sums.series(Scope::Exclusive, &[context], &quiet);
            let cells = of(&self.marker, context)?.into_iter().zip(of(&self.visits, context)?);
            for (list, (mark, visits)) in by_rank.iter_mut().zip(cells).filter(|(_, cell)| cell.0 != 0.0) {
                list.push((context, if mark.is_nan() { f64::NAN } else { visits }));
            }
        }
        Ok(RankCosts { tree: self.tree.clone(), columns: vec![CostColumn { by_rank, per_unit: 1.0 }] })
    }
}
