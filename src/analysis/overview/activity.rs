//! Whose time it is: the program's own, or that of a library, a GPU or the measuring tool.

use serde::{Deserialize, Serialize};

use crate::model::{Category, ContextId, Function, GpuClass, StandIn, Tree};

/// What a context's time is spent on. It follows from the categories of the frame and its callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
            Self::Threads => "Thread library and helpers",
            Self::Io => "File I/O",
            Self::Gpu => "GPU",
            Self::GpuRuntime => "GPU runtime on CPU",
            Self::Measurement => "Measurement pauses",
            Self::Idle => "Idle",
        }
    }

    /// The category whose colour it has.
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
        matches!(
            self,
            Self::Computation | Self::Io | Self::Gpu | Self::GpuRuntime
        )
    }

    /// Whether a rank waits in it for other ranks.
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Mpi | Self::Pgas | Self::OpenMp | Self::Threads)
    }

    /// What its time counts as on a GPU stream, whatever the frames there are called.
    pub(super) fn on_stream(self) -> Self {
        if matches!(self, Self::Idle | Self::Measurement) {
            self
        } else {
            Self::Gpu
        }
    }

    /// What its time counts as on a CPU thread, which can only wait for a GPU.
    pub(super) fn on_thread(self) -> Self {
        if self == Self::Gpu {
            Self::GpuRuntime
        } else {
            self
        }
    }

    /// What its time counts as on a library's own thread, which does none of the program's computing.
    pub(super) fn on_library_thread(self) -> Self {
        if self == Self::Computation {
            Self::Threads
        } else {
            self.on_thread()
        }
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

/// Whether it is a collective of NCCL or its like on a GPU, or of Gloo on one of PyTorch's threads.
pub fn is_collective(function: &Function) -> bool {
    match function.category {
        Category::Gpu => GpuClass::of_kernel(&function.name) == GpuClass::Communication,
        _ => function.name.starts_with("gloo:"),
    }
}

/// By context.
pub fn activities(tree: &Tree) -> Vec<Activity> {
    let mut activities = vec![Activity::Computation; tree.count()];
    for context in tree.ids().skip(1) {
        let above = tree
            .parent(context)
            .map_or(Activity::Computation, |parent| activities[parent.index()]);
        activities[context.index()] = if tree.kind(context).is_frame() {
            above.of_callee(tree.function(context))
        } else {
            above
        };
    }
    activities
}

/// The contexts that pass the test and lie below no other that does. Their inclusive costs can be added up.
pub fn outermost(tree: &Tree, is_wanted: impl Fn(ContextId) -> bool) -> Vec<ContextId> {
    let mut found = Vec::new();
    let mut next = 1;
    while next < tree.count() {
        let context = ContextId::new(next);
        if is_wanted(context) {
            found.push(context);
            next = tree.subtree(context).end;
        } else {
            next += 1;
        }
    }
    found
}
