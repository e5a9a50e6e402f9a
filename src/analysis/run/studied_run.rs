//! A run with all that the user has chosen for it.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::analysis::filter::ContextMap;
use crate::analysis::names::ShortNames;
use crate::analysis::waits::{self, Waits};
use crate::error::Result;
use crate::model::{ContextId, Experiment, RankId, RankRole, Values};
use crate::parallel;
use crate::progress::Progress;

/// Names a run for as long as it is open, wherever it stands in a comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunId(pub u64);

/// Which ranks count in statistics and plots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Counting {
    /// For each row, the ranks that could have done its work.
    #[default]
    Working,
    All,
}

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
    /// The outermost contexts of the region of interest in the unfiltered tree, ascending. No other has any cost.
    pub region: Option<Arc<[ContextId]>>,
    /// `None` where every rank is chosen.
    pub chosen: Option<Vec<RankId>>,
    pub counting: Counting,
    /// Sums over ranks are divided by the number of processes.
    pub per_process: bool,
    /// Shared by all runs of a study, so that a function reads the same in each.
    pub names: Arc<ShortNames>,
}

impl Run {
    /// The experiment with every rank and no filter.
    pub fn plain(experiment: Experiment) -> Self {
        Self {
            id: RunId::default(),
            label: experiment.origin.title.clone(),
            whole: Arc::new(experiment.clone()),
            names: Arc::new(ShortNames::new([experiment.tree.clone()])),
            experiment,
            filtered: None,
            region: None,
            chosen: None,
            counting: Counting::default(),
            per_process: false,
        }
    }

    /// The context that holds the cost of one of the unfiltered tree.
    pub fn shown(&self, unfiltered: ContextId) -> ContextId {
        self.filtered
            .as_ref()
            .map_or(unfiltered, |map| map.shown(unfiltered))
    }

    pub fn unfiltered(&self, shown: ContextId) -> ContextId {
        self.filtered
            .as_ref()
            .map_or(shown, |map| map.sources(shown)[0])
    }

    /// Every wait of the whole run, where its trace has any. Unless they are cached, it reads every event.
    pub fn waits(&self, progress: &Progress) -> Result<Option<Arc<Waits>>> {
        let Some(trace) = &self.whole.trace else {
            return Ok(None);
        };
        waits::find(&**trace, &self.whole.tree, progress)
    }

    /// Of how many runs it is the mean. 1 for a single run.
    pub fn repetition_count(&self) -> usize {
        self.experiment.origin.repetitions.0.len().max(1)
    }

    /// What `read` finds in each repetition, with the same choices. A single run is its own only repetition.
    pub fn each_repetition<T: Send>(
        &self,
        read: impl Fn(&Self) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        /// Each may have to be opened again, and only so many are open at once.
        const AT_ONCE: usize = 16;
        let repetitions = &self.experiment.origin.repetitions.0;
        if repetitions.is_empty() {
            return Ok(vec![read(self)?]);
        }
        let mut template = self.clone();
        template.experiment.origin.repetitions.0 = Vec::new();
        let read_one = |values: &Arc<dyn Values>| {
            let mut own = template.clone();
            own.experiment.values = values.clone();
            read(&own)
        };
        let mut found = Vec::new();
        for batch in repetitions.chunks(AT_ONCE) {
            let of_batch: Vec<Result<T>> = parallel::map(batch, read_one);
            for own in of_batch {
                found.push(own?);
            }
        }
        Ok(found)
    }

    /// By context of the unfiltered tree, whether it lies in the region of interest. `None` without one.
    pub fn contexts_in_region(&self) -> Option<Vec<bool>> {
        let tops = self.region.as_deref()?;
        let tree = &self.whole.tree;
        let mut is_inside = vec![false; tree.count()];
        for &top in tops {
            is_inside[tree.subtree(top)].fill(true);
        }
        Some(is_inside)
    }

    pub fn chosen_ranks(&self) -> Vec<RankId> {
        self.chosen
            .clone()
            .unwrap_or_else(|| self.experiment.ranks.ids().collect())
    }

    /// The chosen ranks whose role passes the test and whose values are known. Ascending.
    pub fn ranks_in_role(&self, is_wanted: impl Fn(RankRole) -> bool) -> Vec<RankId> {
        let table = &self.experiment.ranks;
        let mut ranks = self.chosen_ranks();
        ranks.retain(|&rank| is_wanted(table.role(rank)) && table.is_measured(rank));
        ranks
    }

    /// The number of chosen processes that have values, where it is known.
    pub fn processes(&self) -> Option<usize> {
        let table = &self.experiment.ranks;
        if table.is_empty() {
            return self
                .experiment
                .origin
                .declared_workers
                .map(|count| count as usize);
        }
        let measured = self.ranks_in_role(|_| true);
        let processes: FxHashSet<u32> = measured
            .iter()
            .map(|&rank| table.coordinates(rank).process)
            .collect();
        Some(processes.len())
    }
}
