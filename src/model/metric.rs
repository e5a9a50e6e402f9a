//! What was measured, and how its values may be combined.

use serde::{Deserialize, Serialize};

use super::formula::Expression;
use super::{MetricId, Scope};

/// How several values of a metric become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Combine {
    #[default]
    Sum,
    Min,
    Max,
    /// Several values have no joint one.
    Never,
}

impl Combine {
    /// An unknown (NaN) makes a sum unknown, while an extreme is that of the known values.
    #[inline]
    pub fn fold(self, mut values: impl Iterator<Item = f64>) -> f64 {
        match self {
            Self::Sum => values.fold(0.0, |sum, value| sum + value),
            Self::Min => values.fold(f64::NAN, f64::min),
            Self::Max => values.fold(f64::NAN, f64::max),
            Self::Never => match (values.next(), values.next()) {
                (Some(only), None) => only,
                _ => f64::NAN,
            },
        }
    }
}

/// Where a metric's numbers come from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Content {
    /// From the experiment's `Values`.
    #[default]
    Stored,
    /// Declared, but zero everywhere. `Values` is never asked.
    Empty,
    /// Evaluated on each row's combined values. A scope without an expression is unknown.
    Formula {
        inclusive: Option<Expression>,
        exclusive: Option<Expression>,
    },
    /// It cannot be computed, for the reason given.
    Unavailable(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Metric {
    /// Unique in its experiment; the name on the command line.
    pub name: String,
    /// A friendlier name, where the file has one.
    pub title: Option<String>,
    /// As the file spells it; empty where it has none.
    pub unit: String,
    pub description: String,
    pub content: Content,
    pub over_contexts: Combine,
    pub over_ranks: Combine,
    /// Only its values over all ranks are known, even if the run has a rank table.
    pub summary_only: bool,
    /// The metric whose value includes this one.
    pub parent: Option<MetricId>,
    /// A heading in the metric chooser, such as "GPU kernels".
    pub group: Option<String>,
    /// An input to formulas, or hidden by the file: the window does not show it unasked.
    pub hidden: bool,
    /// The window offers only this scope.
    pub only_scope: Option<Scope>,
    /// It measures GPU work, so GPU streams count in its statistics.
    pub on_gpu: bool,
    /// It is time spent waiting for another rank.
    pub is_wait: bool,
    /// It is time in which threads had no work, charged to the contexts that their master was in.
    pub is_idle: bool,
    /// It is the part of parallel regions' exclusive time that goes into starting and ending their threads.
    pub is_thread_management: bool,
    /// It takes a long pass over the data, so the window and text output compute it only when asked.
    pub costly: bool,
    /// The run has no callers, so a function's inclusive value includes those of some of its siblings, and the
    /// inclusive values of several contexts have no sum. The root's is the sum of the exclusive values.
    pub has_overlaps: bool,
    /// It only divides up metrics that the file stores. Output of all metrics has it only when it is named, and its
    /// name gives way to any other.
    pub is_breakdown: bool,
    /// It is a resource of GPU kernels, such as registers, which only has a meaning for one launch.
    pub over_launches: Option<OverLaunches>,
    /// Its part in the table of kernels and copies.
    pub gpu_measure: Option<GpuMeasure>,
    /// What the window shows beside it.
    pub companions: Vec<Companion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OverLaunches {
    /// As it is stored. It only feeds the mean.
    Sum,
    Mean,
}

/// What a metric says about the operations of a GPU. The metrics that say the same add up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GpuMeasure {
    KernelTime,
    CopyTime,
    Count,
    Bytes,
    /// Summed over launches. Their ratio is the occupancy.
    ActiveWarps,
    MostWarps,
}

/// A metric that explains another, as the number of launches explains the time in kernels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Companion {
    /// Its name.
    pub metric: String,
    /// Above its column and those of its neighbours, such as "Kernels".
    pub heading: String,
    /// Above its own column, such as "Launches".
    pub title: String,
}

impl Metric {
    pub fn heap_bytes(&self) -> usize {
        let texts = [&self.name, &self.unit, &self.description]
            .into_iter()
            .chain(&self.title)
            .chain(&self.group);
        texts.map(String::len).sum::<usize>() + size_of_val(&self.companions[..])
    }

    pub fn title(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.name)
    }

    pub fn has_values(&self) -> bool {
        matches!(self.content, Content::Stored | Content::Formula { .. })
    }

    /// Whether a value is a share of the total.
    pub fn is_additive(&self) -> bool {
        self.over_contexts == Combine::Sum && !matches!(self.content, Content::Formula { .. })
    }
}
