//! The sums that the tables of kernels, of their callers and of idle time are made of.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::analysis::overview::{Activity, activities};
use crate::model::{ContextId, FunctionId, GpuClass, Kind, StandIn, Tree};

/// What was not measured is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    pub count: Option<u64>,
    pub bytes: Option<u64>,
    /// The occupancy times the weight of its measurements, and that weight.
    weighted_occupancy: [f64; 2],
}

impl Cost {
    pub fn of_seconds(seconds: f64) -> Self {
        Self {
            seconds,
            ..Self::default()
        }
    }

    pub fn with_occupancy(mut self, occupancy: f64, weight: f64) -> Self {
        self.weighted_occupancy = [occupancy * weight, weight];
        self
    }

    pub fn add(&mut self, other: &Self) {
        let sum =
            |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(u64::saturating_add);
        self.seconds += other.seconds;
        self.count = sum(self.count, other.count);
        self.bytes = sum(self.bytes, other.bytes);
        self.weighted_occupancy[0] += other.weighted_occupancy[0];
        self.weighted_occupancy[1] += other.weighted_occupancy[1];
    }

    /// The seconds of one operation.
    pub fn mean(&self) -> Option<f64> {
        let count = self.count.filter(|&count| count > 0)?;
        Some(self.seconds / count as f64)
    }

    /// The share of the GPU's warps that are active, as a mean over time.
    pub fn occupancy(&self) -> Option<f64> {
        let [weighted, weight] = self.weighted_occupancy;
        (weight > 0.0).then(|| weighted / weight)
    }
}

/// What a row of a table is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Function(FunctionId),
    /// What is in no function, with the words for it.
    Other(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub cost: Cost,
    /// The context that has the most of it, and its seconds.
    pub largest: (ContextId, f64),
}

/// Kernels of one name are kept apart by class.
#[derive(Clone, Debug, Default)]
pub struct CostTable(pub BTreeMap<(Subject, Option<GpuClass>), Entry>);

impl CostTable {
    /// Each context must come once.
    pub fn add(
        &mut self,
        subject: Subject,
        class: Option<GpuClass>,
        context: ContextId,
        cost: &Cost,
    ) {
        let entry = self.0.entry((subject, class)).or_insert(Entry {
            cost: Cost::default(),
            largest: (context, cost.seconds),
        });
        entry.cost.add(cost);
        if cost.seconds > entry.largest.1 {
            entry.largest = (context, cost.seconds);
        }
    }

    /// Each frame's cost goes to its function, and that of the root to `rest`.
    pub fn of_frames(tree: &Tree, costs: &BTreeMap<ContextId, Cost>, rest: &'static str) -> Self {
        let mut table = Self::default();
        for (&frame, cost) in costs {
            table.add(Subject::of(tree, frame, rest), None, frame, cost);
        }
        table
    }
}

impl Subject {
    pub fn of(tree: &Tree, frame: ContextId, of_root: &'static str) -> Self {
        if frame == ContextId::ROOT {
            Self::Other(of_root)
        } else {
            Self::Function(tree.site(frame).function)
        }
    }
}

/// For each context, the frames that stand for it in the tables. The root means that there is none.
pub struct Frames {
    /// Its innermost function, other than an inlined one.
    pub innermost: Vec<ContextId>,
    /// The innermost that runs on a CPU. In a library, that is the call into it.
    pub on_host: Vec<ContextId>,
    /// The innermost that is not the GPU's, or its runtime's.
    pub launcher: Vec<ContextId>,
}

impl Frames {
    pub fn of(tree: &Tree) -> Self {
        let activities = activities(tree);
        let roots = vec![ContextId::ROOT; tree.count()];
        let mut frames = Self {
            innermost: roots.clone(),
            on_host: roots.clone(),
            launcher: roots,
        };
        for context in tree.ids() {
            let Some(parent) = tree.parent(context) else {
                continue;
            };
            let is_function = tree.kind(context).is_procedure()
                && tree.function(context).stand_in != Some(StandIn::Program);
            let activity = activities[context.index()];
            let is_within_library =
                activity != Activity::Computation && activity == activities[parent.index()];
            let set = |list: &mut [ContextId], is_own: bool| {
                list[context.index()] = if is_function && is_own {
                    context
                } else {
                    list[parent.index()]
                };
            };
            set(&mut frames.innermost, tree.kind(context) != Kind::Inlined);
            set(
                &mut frames.on_host,
                activity != Activity::Gpu && !is_within_library,
            );
            set(
                &mut frames.launcher,
                !matches!(activity, Activity::Gpu | Activity::GpuRuntime),
            );
        }
        frames
    }
}
