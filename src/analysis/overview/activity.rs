//! Whose time it is: the program's own, or that of MPI, OpenMP or a GPU.

use super::{Place, costliest};
use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{Category, Content, ContextId, Function, Measure, MetricId, StandIn, Tree};
use crate::progress::Progress;

/// What a context's time is spent on. It follows from the categories of the frame and its callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Computation,
    Mpi,
    Pgas,
    OpenMp,
    Threads,
    Io,
    Gpu,
    GpuRuntime,
    Measurement,
    Idle,
}

impl Activity {
    /// In the order in which they are shown.
    pub const ALL: [Self; 10] = [
        Self::Computation,
        Self::Mpi,
        Self::Pgas,
        Self::OpenMp,
        Self::Threads,
        Self::Io,
        Self::Gpu,
        Self::GpuRuntime,
        Self::Measurement,
        Self::Idle,
    ];

    /// Its key in CSV and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Computation => "computation",
            Self::Mpi => "mpi",
            Self::Pgas => "pgas",
            Self::OpenMp => "openmp",
            Self::Threads => "threads",
            Self::Io => "io",
            Self::Gpu => "gpu",
            Self::GpuRuntime => "gpu_runtime",
            Self::Measurement => "measurement",
            Self::Idle => "idle",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Computation => "Computation",
            Self::Mpi => "MPI",
            Self::Pgas => "SHMEM and PGAS",
            Self::OpenMp => "OpenMP runtime",
            Self::Threads => "Thread library",
            Self::Io => "File I/O",
            Self::Gpu => "GPU",
            Self::GpuRuntime => "GPU runtime on CPU",
            Self::Measurement => "Measurement pauses",
            Self::Idle => "Idle",
        }
    }

    /// The category whose colour it has.
    #[cfg(feature = "gui")]
    pub fn category(self) -> Option<Category> {
        match self {
            Self::Computation => Some(Category::Other),
            Self::Mpi => Some(Category::Mpi),
            Self::Pgas => Some(Category::Pgas),
            Self::OpenMp => Some(Category::OpenMp),
            Self::Threads => Some(Category::Threads),
            Self::Io => Some(Category::Io),
            Self::Gpu => Some(Category::Gpu),
            Self::GpuRuntime => Some(Category::GpuRuntime),
            Self::Measurement => Some(Category::Measurement),
            Self::Idle => None,
        }
    }

    /// Whether it is the program's work, of which too much on one rank makes the others wait.
    pub fn is_work(self) -> bool {
        matches!(self, Self::Computation | Self::Io | Self::Gpu | Self::GpuRuntime)
    }

    /// Whether a rank waits in it for other ranks.
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Mpi | Self::Pgas | Self::OpenMp | Self::Threads)
    }

    /// The activity of a function that is called during this one.
    fn of_callee(self, function: &Function) -> Self {
        if function.stand_in == Some(StandIn::Idle) {
            return Self::Idle;
        }
        match (self, function.category) {
            (_, Category::Measurement) => Self::Measurement,
            (Self::Gpu, _) | (_, Category::Gpu) => Self::Gpu,
            // What these libraries call is theirs too.
            (Self::Mpi | Self::Pgas | Self::GpuRuntime, _) => self,
            (_, Category::Mpi) => Self::Mpi,
            (Self::Io, _) => self,
            // Thread runtimes call back into the program, so they keep only their calls into the system.
            (Self::OpenMp | Self::Threads | Self::Idle, _) if function.is_system => self,
            (_, Category::Pgas) => Self::Pgas,
            (_, Category::OpenMp) => Self::OpenMp,
            (_, Category::Threads) => Self::Threads,
            (_, Category::GpuRuntime) => Self::GpuRuntime,
            (_, Category::Io) => Self::Io,
            (_, Category::Other) => Self::Computation,
        }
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

/// By context.
pub fn activities(tree: &Tree) -> Vec<Activity> {
    let mut activities = vec![Activity::Computation; tree.count()];
    for context in tree.ids().skip(1) {
        let above = tree.parent(context).map_or(Activity::Computation, |parent| activities[parent.index()]);
        activities[context.index()] =
            if tree.kind(context).is_frame() { above.of_callee(tree.function(context)) } else { above };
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
    for &activity in &Activity::ALL[1..] {
        let is_part = |&context: &ContextId| activities[context.index()] == activity && tree.kind(context).is_frame();
        let frames: Vec<ContextId> = tree.ids().filter(is_part).collect();
        let own = busy(run, Measure::exclusive(metric), &frames)?;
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
