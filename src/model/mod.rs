//! What every format is read into: contexts × metrics × ranks, and perhaps a trace.

pub mod communication;
mod computed;
#[cfg(test)]
pub mod fixture;
pub mod formula;
mod gpu;
mod index;
mod late_warnings;

mod losses;
mod metric;
mod natural_order;
mod packed;
mod parameters;
mod prefetch;
mod preview;
mod rank_costs;
mod ranks;
mod reserve;
mod samples;
mod scope;
mod symbols;
mod teams;
mod ticks;
mod trace;
mod tree;
pub mod unit;
mod values;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use crate::bytes::RunFiles;
use crate::cache::Cache;
use crate::cache::size::vec_bytes;
use crate::error::Result;
use crate::progress::Progress;

pub use computed::with_computed;
pub use gpu::*;
pub use index::*;
pub use late_warnings::LateWarnings;

pub use losses::Losses;
pub use metric::*;
pub use natural_order::natural_order;
pub use packed::*;
pub use parameters::*;
pub use prefetch::{prefetch, prefetch_at, prefetch_earlier};
pub use preview::{PreviewLane, TracePreview};
pub use rank_costs::*;
pub use ranks::*;
pub use reserve::reserve_in_proportion;
pub use samples::{sampled_costs, visit_charged_gaps};
pub use scope::Scope;
pub use symbols::*;
pub use teams::MOST_TEAMS;
pub use ticks::Ticks;
pub use trace::*;
pub use tree::*;
pub use values::*;

/// One run of a program. Its large parts are shared, so a variant of it is cheap to make.
#[derive(Clone)]
pub struct Experiment {
    pub origin: Origin,
    pub tree: Arc<Tree>,
    /// In display order. The main metric comes first.
    pub metrics: Vec<Metric>,
    /// Empty where the run has no per-rank values.
    pub ranks: Arc<RankTable>,
    pub values: Arc<dyn Values>,
    pub trace: Option<Arc<dyn Trace>>,
    /// What is missing or damaged but did not stop the run from opening.
    pub warnings: Vec<String>,
}

/// All the measurements at a path, read in one pass.
pub trait Measurements: std::fmt::Debug + Send + Sync {
    /// The one at this position in `Origin::runs`, without reading the files again.
    fn experiment(self: Arc<Self>, position: usize) -> Experiment;
}

/// Where an experiment came from.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The name that `info` reports, such as `hpctoolkit-xml`.
    pub format: &'static str,
    /// The profiler's name, for people: `HPCToolkit`.
    pub tool: &'static str,
    /// The program or the experiment, as the file names it.
    pub title: String,
    /// Relative source paths start here.
    pub folder: PathBuf,
    /// What it was read from. They tell whether that has changed on disk since.
    pub files: RunFiles,
    /// Keeps what is computed from the run. It is empty for a run that no engine opened.
    pub cache: Weak<Cache>,
    /// A label for each run that the opened path holds. Empty where it holds just this one.
    pub runs: Vec<String>,
    /// Which of `runs` this is.
    pub run: usize,
    /// Where `runs` are measurements of their own, and not several reports of one measurement.
    pub measurements: Option<Arc<dyn Measurements>>,
    /// Empty unless the experiment is the mean of several runs.
    pub repetitions: Repetitions,
    /// The nodes that those ran on. The rank table has only the first one's.
    pub other_hosts: BTreeSet<String>,
    /// How many threads ran, where the file says so but has no values for each.
    pub declared_workers: Option<u32>,
    /// No frame encloses MPI's calls, so the values lack what the program did between them.
    pub lacks_time_between_calls: bool,
    /// The run has several processes, but their calls of MPI were not measured, and are part of their callers' time.
    pub lacks_mpi_calls: bool,
    /// Worker threads wait inside what looks like their work.
    pub lacks_barriers_of_workers: bool,
    pub shared_work: SharedWork,
    /// The statistics that the file stores are over all threads, among which can be helpers and idle ones.
    pub stored_statistics_mix_threads: bool,
    /// The file has no values for each rank, so they are estimated from the samples of its trace.
    pub has_ranks_from_trace: bool,
    /// Further things worth showing, as (label, text): a creator, a configuration.
    pub facts: Vec<(String, String)>,
    /// What the file's metadata says of the run. A study adds what its name says, and its size.
    pub parameters: Parameters,
    /// How many records a trace of events has.
    pub events: Option<u64>,
    pub late_warnings: LateWarnings,
    pub losses: Losses,
}

impl Experiment {
    /// The bytes that a clone takes, since it shares only the large parts.
    pub fn clone_bytes(&self) -> usize {
        let metrics: usize = self.metrics.iter().map(Metric::heap_bytes).sum();
        let facts = self
            .origin
            .facts
            .iter()
            .flat_map(|(label, text)| [label, text]);
        let texts = self.warnings.iter().chain(&self.origin.runs).chain(facts);
        vec_bytes(&self.metrics)
            + metrics
            + self.origin.parameters.heap_bytes()
            + texts
                .map(|text| size_of::<String>() + text.len())
                .sum::<usize>()
    }

    /// Those of opening, and what reading values has found since.
    pub fn all_warnings(&self) -> impl Iterator<Item = String> {
        self.warnings
            .iter()
            .cloned()
            .chain(self.origin.late_warnings.so_far())
    }

    pub fn metric(&self, id: MetricId) -> &Metric {
        &self.metrics[id.index()]
    }

    pub fn metric_ids(&self) -> impl Iterator<Item = MetricId> + use<> {
        (0..self.metrics.len()).map(MetricId::new)
    }

    /// Whether the main metric has a stored value on each rank, and so tells which threads worked, and where.
    pub fn main_metric_has_series(&self) -> bool {
        let is_per_rank =
            |main: &Metric| matches!(main.content, Content::Stored) && !main.summary_only;
        !self.ranks.is_empty() && self.metrics.first().is_some_and(is_per_rank)
    }

    /// The threads that have another job than their master. The first call decides, so it must be made on the
    /// experiment as it was read, not on a filtered one.
    pub fn teams(&self, progress: &Progress) -> Result<&[Team]> {
        if let Some(teams) = self.ranks.teams.get() {
            return Ok(teams);
        }
        if !self.main_metric_has_series() {
            return Ok(&[]);
        }
        let found = teams::find(&self.tree, &self.ranks, &*self.values, progress)?;
        Ok(self.ranks.teams.get_or_init(|| found))
    }

    pub fn metric_named(&self, name: &str) -> Option<MetricId> {
        self.metrics
            .iter()
            .position(|metric| metric.name == name)
            .map(MetricId::new)
    }
}
