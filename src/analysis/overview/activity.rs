//! Whose time it is: the program's own, or that of MPI, OpenMP or a GPU.

use super::{Place, costliest};
use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{Category, Content, ContextId, Measure, MetricId, RankKind, StandIn, Tree, base_name};
use crate::progress::Progress;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Computation,
    Mpi,
    OpenMp,
    Gpu,
    /// The part of `Gpu` that CPU threads spend, where the run tells them from GPU streams.
    GpuRuntime,
    Idle,
}

impl Activity {
    const ALL: [Self; 6] = [Self::Computation, Self::Mpi, Self::OpenMp, Self::Gpu, Self::GpuRuntime, Self::Idle];

    /// Its key in CSV and JSON.
    pub fn name(self) -> &'static str {
        ["computation", "mpi", "openmp", "gpu", "gpu_runtime", "idle"][self as usize]
    }

    #[cfg(feature = "gui")]
    pub fn category(self) -> Option<Category> {
        [
            Some(Category::Other),
            Some(Category::Mpi),
            Some(Category::OpenMp),
            Some(Category::Gpu),
            Some(Category::Gpu),
            None,
        ][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Computation", "MPI", "OpenMP runtime", "GPU", "GPU runtime on CPU", "Idle"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Share {
    pub activity: Activity,
    pub value: f64,
    pub share: f64,
    /// MPI's most costly call, or the frame of another activity that has the most exclusive cost.
    pub largest: Option<Place>,
}

/// By context. What MPI and a GPU's runtime call is theirs too. OpenMP's runtime calls back into the
/// program, so it keeps only its calls into the system.
pub fn activities(tree: &Tree) -> Vec<Activity> {
    const SYSTEM: [&str; 6] = ["libc.", "libc-", "libpthread", "librt", "[vdso]", "vmlinux"];
    let symbols = tree.symbols();
    let is_system = |module| SYSTEM.iter().any(|start| base_name(symbols.module(module)).starts_with(start));
    let mut activities = vec![Activity::Computation; tree.count()];
    for context in tree.ids().skip(1) {
        let above = tree.parent(context).map_or(Activity::Computation, |parent| activities[parent.index()]);
        let function = tree.function(context);
        activities[context.index()] = match (above, function.category) {
            _ if !tree.kind(context).is_frame() => above,
            _ if function.stand_in == Some(StandIn::Idle) => Activity::Idle,
            (Activity::Mpi, _) | (Activity::Computation | Activity::OpenMp, Category::Mpi) => Activity::Mpi,
            (Activity::Gpu, _) | (_, Category::Gpu) => Activity::Gpu,
            (_, Category::OpenMp) => Activity::OpenMp,
            (Activity::OpenMp, _) if is_system(function.module) => Activity::OpenMp,
            _ => Activity::Computation,
        };
    }
    activities
}

/// The contexts at which an activity begins.
pub fn entries<'a>(
    tree: &'a Tree,
    activities: &'a [Activity],
    activity: Activity,
) -> impl Iterator<Item = ContextId> + 'a {
    let is_in = move |context: ContextId| activities[context.index()] == activity;
    tree.ids().filter(move |&context| is_in(context) && tree.parent(context).is_some_and(|parent| !is_in(parent)))
}

/// The run on its GPU streams, and on its CPU threads. A thread that waits for a kernel runs beside it, so their
/// sum is no time of the GPU.
fn device_and_host(run: &Run, metric: MetricId) -> Option<[Run; 2]> {
    let ranks = &run.experiment.ranks;
    let is_stream = |&rank: &_| ranks.coordinates(rank).kind == RankKind::Gpu;
    (run.has_series(metric) && ranks.ids().any(|rank| is_stream(&rank))).then(|| {
        let sides: (Vec<_>, Vec<_>) = run.chosen_ranks().into_iter().partition(is_stream);
        <[_; 2]>::from(sides).map(|chosen| Run { chosen: Some(chosen), ..run.clone() })
    })
}

/// The activities that have any cost. There are none where all of it is computation.
pub fn shares(run: &Run, metric: MetricId, progress: &Progress) -> Result<Vec<Share>> {
    let tree = &run.experiment.tree;
    let activities = activities(tree);
    let total = run.total(metric, progress)?;
    let is_idle_part = |&id: &MetricId| {
        let part = run.experiment.metric(id);
        part.is_idle && part.parent == Some(metric) && matches!(part.content, Content::Stored)
    };
    let idle = run.experiment.metric_ids().find(is_idle_part);
    // A resting thread is charged to the context of its master, but is not in MPI when that is.
    let busy = |run: &Run, measure: Measure, contexts: &[ContextId]| -> Result<Vec<f64>> {
        let values = run.context_values(measure, contexts, progress)?;
        let Some(metric) = idle else { return Ok(values) };
        let idle = run.context_values(Measure { metric, ..measure }, contexts, progress)?;
        Ok(values.iter().zip(idle).map(|(value, idle)| value - idle).collect())
    };
    let mut shares = Vec::new();
    let sides = device_and_host(run, metric);
    for &activity in &Activity::ALL[1..] {
        let (marked, side) = match (activity, &sides) {
            (Activity::Gpu, Some([device, _])) => (Activity::Gpu, device),
            (Activity::GpuRuntime, Some([_, host])) => (Activity::Gpu, host),
            _ => (activity, run),
        };
        let is_part = |&context: &ContextId| activities[context.index()] == marked && tree.kind(context).is_frame();
        let frames: Vec<ContextId> = tree.ids().filter(is_part).collect();
        let own = busy(side, Measure::exclusive(metric), &frames)?;
        let resting = idle.filter(|_| activity == Activity::Idle).map_or(Ok(0.0), |idle| run.total(idle, progress))?;
        let value = resting + own.iter().sum::<f64>();
        // MPI's frames are its internals below the call, while OpenMP's and a GPU's enclose other activities.
        let largest = if activity == Activity::Mpi {
            let calls: Vec<ContextId> = entries(tree, &activities, activity).collect();
            costliest(calls.iter().copied().zip(busy(run, Measure::inclusive(metric), &calls)?))
        } else {
            costliest(frames.into_iter().zip(own))
        };
        if value > 0.0 && total > 0.0 {
            shares.push(Share {
                activity,
                value,
                share: value / total,
                largest: largest.map(|(context, _)| Place::of(run, context)),
            });
        }
    }
    if !shares.is_empty() {
        let value = (total - shares.iter().map(|share| share.value).sum::<f64>()).max(0.0);
        shares.insert(0, Share { activity: Activity::Computation, value, share: value / total, largest: None });
    }
    Ok(shares)
}
