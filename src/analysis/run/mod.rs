//! One run as it is studied: cut to a time range, filtered, and restricted to some ranks.

mod counting;
mod row_sets;
mod statistics;
mod values;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::filter::ContextMap;
use super::waits::Waits;
use crate::error::Result;
use crate::model::{ContextId, Experiment, RankId};
use crate::progress::Progress;
pub use counting::{Counted, Counting};
pub use values::read_cells;

/// Names a run for as long as it is open, wherever it stands in a comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RunId(pub u64);

#[derive(Clone)]
pub struct Run {
    pub id: RunId,
    /// A short name that tells it from the other runs.
    pub label: String,
    /// What the views show: cut to the time range, filtered, and with the user's formulas.
    pub experiment: Experiment,
    /// The whole run, unfiltered. It has the trace, whose contexts `shown` translates.
    pub whole: Arc<Experiment>,
    pub filtered: Option<Arc<ContextMap>>,
    /// `None` where every rank is chosen.
    pub chosen: Option<Vec<RankId>>,
    pub counting: Counting,
    /// Sums over ranks are divided by the number of processes.
    pub per_process: bool,
}

impl Run {
    /// The experiment with every rank and no filter.
    pub fn plain(experiment: Experiment) -> Self {
        Self {
            id: RunId::default(),
            label: experiment.origin.title.clone(),
            whole: Arc::new(experiment.clone()),
            experiment,
            filtered: None,
            chosen: None,
            counting: Counting::default(),
            per_process: false,
        }
    }

    /// The context that holds the cost of one of the unfiltered tree.
    pub fn shown(&self, unfiltered: ContextId) -> ContextId {
        self.filtered.as_ref().map_or(unfiltered, |map| map.shown(unfiltered))
    }

    pub fn unfiltered(&self, shown: ContextId) -> ContextId {
        self.filtered.as_ref().map_or(shown, |map| map.sources(shown)[0])
    }

    /// Every wait of the whole run, where its trace has any. The first call reads every event.
    pub fn waits(&self, progress: &Progress) -> Result<Option<&Waits>> {
        let Some(trace) = &self.whole.trace else { return Ok(None) };
        super::waits::find(&**trace, &self.whole.tree, progress)
    }

    pub fn chosen_ranks(&self) -> Vec<RankId> {
        self.chosen.clone().unwrap_or_else(|| self.experiment.ranks.ids().collect())
    }

    /// The number of chosen processes, where it is known.
    pub fn processes(&self) -> Option<usize> {
        let ranks = &self.experiment.ranks;
        if ranks.is_empty() {
            return self.experiment.origin.declared_workers.map(|count| count as usize);
        }
        Some(self.chosen_ranks().iter().map(|&rank| ranks.coordinates(rank).process).collect::<FxHashSet<_>>().len())
    }
}
