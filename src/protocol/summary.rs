//! What a study holds, before any value is read, and how many of its ranks count.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::study::{Source, Study};
use crate::analysis::metrics::SharedMetrics;
use crate::analysis::run::{Counting, RunId};
use crate::analysis::statistics::Statistics;
use crate::analysis::table::Scaling;
use crate::error::aliases;
use crate::model::{Metric, Origin};

/// It fails if anything about the study is wrong, so it also tries out a change before that is made.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SummaryOf(pub Study);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub runs: Vec<RunSummary>,
    pub metrics: SharedMetrics,
    pub scaling: Option<Scaling>,
    /// The names of the formulas whose values are amounts, which add up over rows as ratios do not.
    pub additive_formulas: Vec<String>,
}

impl Summary {
    /// Whether the change of this later run has an interval.
    pub fn has_noise(&self, later: usize) -> bool {
        self.runs[0].repetitions > 1 && self.runs[later].repetitions > 1
    }

    /// Whether the runs differ in their processes, or in more threads than a few helpers would explain.
    pub fn differs_in_size(&self) -> bool {
        let Some(first) = self.runs.first() else {
            return false;
        };
        let differs = |run: &RunSummary| {
            let fewer = run.cpu_ranks.min(first.cpu_ranks);
            let more = run.cpu_ranks.max(first.cpu_ranks);
            run.processes != first.processes || 2 * more > 3 * fewer
        };
        self.runs.iter().any(differs)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunSummary {
    pub id: RunId,
    pub label: String,
    pub origin: RunOrigin,
    /// As its file names them, before any is paired.
    pub own_metrics: Vec<Metric>,
    pub contexts: usize,
    /// Of how many runs it is the mean. 1 for a single run.
    pub repetitions: usize,
    /// Of the chosen ranks, where that is known.
    pub processes: Option<usize>,
    /// 0 where the run has no per-rank values.
    pub ranks: usize,
    pub chosen_ranks: usize,
    pub has_rank_choice: bool,
    /// How many of the chosen ranks have no values.
    pub unmeasured_ranks: usize,
    pub counting: Counting,
    /// The file has only sums, and each rank's time is taken from its trace.
    pub has_ranks_from_trace: bool,
    pub is_per_process: bool,
    /// How many of the ranks are CPU threads.
    pub cpu_ranks: usize,
    /// How many are GPU streams.
    pub streams: usize,
    /// The file's own statistics of one context, which tell which ones it has for the top-down view.
    pub stored_statistics: Statistics,
    pub names_source_files: bool,
    pub names_modules: bool,
    pub has_loops: bool,
    pub has_iterations: bool,
    pub knows_nodes: bool,
    pub has_gpu: bool,
    pub trace: Option<TraceFacts>,
}

/// Where a run came from. The fields are those of the model's `Origin`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunOrigin {
    pub format: String,
    pub tool: String,
    pub title: String,
    pub folder: PathBuf,
    pub runs: Vec<String>,
    pub run: usize,
    pub declared_workers: Option<u32>,
    pub facts: Vec<(String, String)>,
    pub events: Option<u64>,
}

impl From<&Origin> for RunOrigin {
    fn from(origin: &Origin) -> Self {
        Self {
            format: origin.format.to_owned(),
            tool: origin.tool.to_owned(),
            title: origin.title.clone(),
            folder: aliases::shown(&origin.folder),
            runs: origin.runs.clone(),
            run: origin.run,
            declared_workers: origin.declared_workers,
            facts: origin.facts.clone(),
            events: origin.events,
        }
    }
}

/// For each run, what is missing or damaged in it. Reading values can add to that, so it is worth asking again.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WarningsOf(pub Study);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TraceFacts {
    pub seconds: f64,
    pub ticks_per_second: u64,
    /// How many threads and streams were traced.
    pub rows: usize,
    pub has_communication: bool,
    pub is_sampled: bool,
}

/// The first run's total of each shared metric, where that is quick to tell.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Totals(pub Study);

/// For each run, how many of the chosen ranks count in the metric's statistics and plots.
/// `None` where the run lacks the metric or its per-rank values.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CountedRanks {
    pub study: Study,
    pub metric: String,
}

/// Each run's number of working CPU threads, where it is known.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WorkersOf(pub Study);

/// For each run that is open, a file that is no longer on disk as it was read. It is meant to be asked now and then.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChangedFiles(pub Vec<Source>);
