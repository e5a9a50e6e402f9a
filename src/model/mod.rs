//! What every format is read into: contexts × metrics × ranks, and perhaps a trace.

pub mod communication;
#[cfg(test)]
pub mod fixture;
pub mod formula;
mod index;
mod late_warnings;
mod lazy;
mod losses;
mod metric;
mod rank_costs;
mod ranks;
mod scope;
mod symbols;
mod trace;
mod tree;
pub mod unit;
mod values;

use std::path::PathBuf;
use std::sync::Arc;

pub use index::*;
pub use late_warnings::LateWarnings;
pub use lazy::Lazy;
pub use losses::Losses;
pub use metric::*;
pub use rank_costs::*;
pub use ranks::*;
pub use scope::Scope;
pub use symbols::*;
pub use trace::*;
pub use tree::*;
pub use values::*;

use crate::bytes::RunFiles;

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
    /// A label for each run that the opened path holds. Empty where it holds just this one.
    pub runs: Vec<String>,
    /// Which of `runs` this is.
    pub run: usize,
    /// How many threads ran, where the file says so but has no values for each.
    pub declared_workers: Option<u32>,
    /// No frame encloses MPI's calls, so the values lack what the program did between them.
    pub lacks_time_between_calls: bool,
    /// Further things worth showing, as (label, text): a creator, a configuration.
    pub facts: Vec<(String, String)>,
    /// How many records a trace of events has.
    pub events: Option<u64>,
    pub late_warnings: LateWarnings,
    pub losses: Losses,
}

impl Experiment {
    /// Those of opening, and what reading values has found since.
    pub fn all_warnings(&self) -> impl Iterator<Item = String> {
        self.warnings.iter().cloned().chain(self.origin.late_warnings.so_far())
    }

    pub fn metric(&self, id: MetricId) -> &Metric {
        &self.metrics[id.index()]
    }

    pub fn metric_ids(&self) -> impl Iterator<Item = MetricId> + use<> {
        (0..self.metrics.len()).map(MetricId::new)
    }

    pub fn metric_named(&self, name: &str) -> Option<MetricId> {
        self.metrics.iter().position(|metric| metric.name == name).map(MetricId::new)
    }
}
