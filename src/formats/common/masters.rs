//! The master threads of a format whose thread numbers can repeat within a process.

use std::sync::Arc;

use crate::error::Result;
use crate::model::{ContextId, Experiment, Measure, MetricId, RankId, RankRole, RankTable};
use crate::progress::Progress;

/// A forked child has its parent's process number, and a thread 0 of its own. The one that costs the most is taken
/// for the master.
pub fn with_costliest_masters(
    mut experiment: Experiment,
    progress: &Progress,
) -> Result<Experiment> {
    if !experiment.main_metric_has_series() || !has_rival_masters(&experiment.ranks) {
        return Ok(experiment);
    }
    let totals = experiment.values.series(
        Measure::inclusive(MetricId::MAIN),
        &[ContextId::ROOT],
        progress,
    )?;
    let costliest = |table: &RankTable, threads: &[RankId]| {
        let lowest = table.coordinates(threads[0]).thread;
        let rivals = threads
            .iter()
            .copied()
            .take_while(|&thread| table.coordinates(thread).thread == lowest);
        rivals.reduce(|best, next| {
            if totals[next.index()] > totals[best.index()] {
                next
            } else {
                best
            }
        })
    };
    experiment.ranks = Arc::new(RankTable::clone(&experiment.ranks).with_masters(costliest));
    Ok(experiment)
}

/// The table must be sorted by process and thread.
fn has_rival_masters(table: &RankTable) -> bool {
    table.ids().zip(table.ids().skip(1)).any(|(rank, next)| {
        let own = table.coordinates(rank);
        let other = table.coordinates(next);
        table.role(rank) == RankRole::Master
            && table.role(next) == RankRole::Worker
            && own.process == other.process
            && own.thread == other.thread
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Coordinates;
    use crate::model::fixture::experiment;

    #[test]
    fn of_two_threads_with_the_lowest_number_the_costlier_is_the_master() {
        let threads = [0, 0, 1].map(|thread| Coordinates {
            thread,
            ..Coordinates::default()
        });
        let forked = Experiment {
            ranks: Arc::new(RankTable::new(threads, Vec::new())),
            ..experiment("main 1 5 9")
        };
        let ranks = with_costliest_masters(forked, &Progress::default())
            .unwrap()
            .ranks;
        let roles: Vec<RankRole> = ranks.ids().map(|rank| ranks.role(rank)).collect();
        assert_eq!(
            roles,
            [RankRole::Worker, RankRole::Master, RankRole::Worker]
        );
    }
}
