//! Which of a run's chosen ranks count in statistics and plots.

use super::peers::{FIRST_TEAM, MASTERS, METRIC_LOCATIONS, PeerSet, RankClasses, STREAMS, WORKERS};
use super::studied_run::{Counting, Run};
use super::values::series_of;
use crate::analysis::metrics::evaluate::evaluate;
use crate::analysis::view::{View, ViewRow};
use crate::error::Result;
use crate::model::{ContextId, Experiment, Measure, MetricId, RankId, RankRole, Team};
use crate::progress::Progress;

impl Run {
    /// The ranks that count in the metric's statistics and plots.
    pub fn rank_classes(&self, metric: MetricId, progress: &Progress) -> Result<RankClasses> {
        match self.counting {
            Counting::Working => self.classes_by_role(metric, Counting::Working, progress),
            Counting::All => {
                let mut ranks = self.ranks_that_hold(metric, progress)?;
                ranks.retain(|&rank| self.experiment.ranks.is_measured(rank));
                Ok(RankClasses::undivided(ranks))
            }
        }
    }

    /// The ranks that the whole program is compared among.
    pub fn counted_ranks(&self, metric: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
        let classes = self.rank_classes(metric, progress)?;
        Ok(classes.ranks(classes.usual()))
    }

    /// The chosen ranks on which the metric can have a value. Threads and streams hold no value of a whole process,
    /// and metric locations hold nothing else.
    pub fn ranks_that_hold(&self, metric: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
        let table = &self.experiment.ranks;
        let is_location = |rank: RankId| table.role(rank) == RankRole::MetricLocation;
        let mut ranks = self.chosen_ranks();
        if !table.ids().any(is_location) {
            return Ok(ranks);
        }
        let has_cost = has_cost(&self.experiment, metric, progress)?;
        let on_locations = table
            .ids()
            .any(|rank| is_location(rank) && has_cost[rank.index()]);
        let elsewhere = table
            .ids()
            .any(|rank| !is_location(rank) && has_cost[rank.index()]);
        ranks.retain(|&rank| {
            if is_location(rank) {
                on_locations
            } else {
                elsewhere || !on_locations
            }
        });
        Ok(ranks)
    }

    /// The number of CPU threads that do the program's work, where it is known.
    pub fn workers(&self, progress: &Progress) -> Result<Option<usize>> {
        if self.experiment.ranks.is_empty() || self.experiment.metrics.is_empty() {
            return Ok(self
                .experiment
                .origin
                .declared_workers
                .map(|count| count as usize));
        }
        Ok(Some(
            self.classes_by_role(MetricId::MAIN, Counting::Working, progress)?
                .working_thread_count(),
        ))
    }

    /// Keeps the kinds of rank apart whatever `counting` is, which only says whether idle ranks count.
    pub fn classes_by_role(
        &self,
        metric: MetricId,
        counting: Counting,
        progress: &Progress,
    ) -> Result<RankClasses> {
        let table = &self.experiment.ranks;
        // A thread that rests during the chosen time range still worked in the run.
        let whole = if table.has_same_ranks(&self.whole.ranks) {
            &self.whole
        } else {
            &self.experiment
        };
        let worked = if whole.main_metric_has_series() {
            has_cost(whole, MetricId::MAIN, progress)?
        } else {
            vec![false; table.len()]
        };
        let has_cost = has_cost(&self.experiment, metric, progress)?;
        let on_gpu = self.experiment.metric(metric).on_gpu;
        let counts = |rank: RankId| match table.role(rank) {
            RankRole::Master | RankRole::Worker => {
                counting == Counting::All || worked[rank.index()] || has_cost[rank.index()]
            }
            RankRole::Stream => has_cost[rank.index()] || on_gpu && worked[rank.index()],
            RankRole::MetricLocation => true,
        };
        let mut ranks = self.ranks_that_hold(metric, progress)?;
        ranks.retain(|&rank| table.is_measured(rank));
        // Where nothing was measured on any of them, none is idler than the others.
        if ranks.iter().any(|&rank| counts(rank)) {
            ranks.retain(|&rank| counts(rank));
        }

        let teams = whole.teams(progress)?;
        let mut members = vec![Vec::new(); FIRST_TEAM + teams.len()];
        for rank in ranks {
            let class = match table.role(rank) {
                RankRole::Master => MASTERS,
                RankRole::Worker => {
                    let team = teams
                        .iter()
                        .position(|team| team.threads.binary_search(&rank).is_ok());
                    team.map_or(WORKERS, |team| FIRST_TEAM + team)
                }
                RankRole::Stream => STREAMS,
                RankRole::MetricLocation => METRIC_LOCATIONS,
            };
            members[class].push(rank);
        }
        let teams_where = |test: fn(&Team) -> bool| {
            let passing = (0..teams.len()).filter(|&team| test(&teams[team]));
            passing
                .map(|team| PeerSet::only(FIRST_TEAM + team))
                .fold(PeerSet::NONE, PeerSet::union)
        };
        let mut classes = RankClasses {
            members,
            helpers: teams_where(|team| team.is_helper),
            of_libraries: teams_where(|team| team.serves_library),
            with_cost: PeerSet::NONE,
        };
        classes.with_cost = classes.classes_where(|rank| has_cost[rank.index()]);
        Ok(classes)
    }

    /// The classes that a row is compared among. `series` has its value on every rank.
    pub fn peers_of(
        &self,
        classes: &RankClasses,
        view: &dyn View,
        row: ViewRow,
        measure: Measure,
        series: &[f64],
        progress: &Progress,
    ) -> Result<PeerSet> {
        if !classes.is_divided() {
            return Ok(classes.usual());
        }
        let mut entered = classes.classes_where(|rank| series[rank.index()].abs() > 0.0);
        let workers = classes.worker_classes();
        if entered.intersection(workers) != workers
            && let Some(main) = self.measure_of_entering(measure)
        {
            let in_main = self.series(view, row, main, progress)?;
            entered = entered.union(
                classes
                    .classes_where(|rank| in_main[rank.index()] > 0.0)
                    .intersection(workers),
            );
        }
        Ok(classes.peers(entered))
    }

    /// A worker can enter a row and have none of a metric there, as when it never waits at a barrier. Its zero then
    /// counts, and the main metric tells so.
    pub(super) fn measure_of_entering(&self, measure: Measure) -> Option<Measure> {
        if measure.metric == MetricId::MAIN || !self.experiment.main_metric_has_series() {
            return None;
        }
        Some(Measure {
            metric: MetricId::MAIN,
            scope: measure.scope,
        })
    }
}

/// For each rank, whether it has any of the metric, or of a formula's inputs.
fn has_cost(run: &Experiment, metric: MetricId, progress: &Progress) -> Result<Vec<bool>> {
    let mut has_cost = vec![false; run.ranks.len()];
    // Evaluating for no rows visits each stored input and computes nothing.
    evaluate(
        &run.metrics,
        Measure::inclusive(metric),
        0,
        &mut |input, _| {
            let totals = series_of(run, input, &[ContextId::ROOT], progress)?;
            has_cost
                .iter_mut()
                .zip(totals)
                .for_each(|(has_cost, total)| *has_cost |= total.abs() > 0.0);
            Ok(Vec::new())
        },
    )?;
    Ok(has_cost)
}
