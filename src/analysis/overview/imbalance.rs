//! The functions that are spread the least evenly, and the ranks that cause it.

use serde::{Deserialize, Serialize};

use super::conclusion::Place;
use super::costly::Costly;
use super::ranks::{PeerGroups, Peers};
use crate::analysis::run::Run;
use crate::analysis::statistics::{Statistic, Statistics};
use crate::analysis::view::{View, ViewRow};
use crate::error::Result;
use crate::model::{Category, ContextId, Measure, MetricId, RankId, Tree};
use crate::order::OrderBy;
use crate::progress::Progress;

const LISTED: usize = 4;
/// An imbalance that loses less than this share of the longest rank's total is noise.
pub const LEAST_LOSS: f64 = 0.005;
/// Where values are stored by context, the search goes from the most costly function down until it has read so many.
const SEARCHED_VALUES: usize = 20_000_000;
/// Where they are stored by rank, one pass covers every function, and is made if there are at most so many.
const SCANNED_VALUES: usize = 200_000_000;
/// How many functions are then read one by one, which such a file makes slow.
const SHORTLIST: usize = 16;
/// A thread with less than this share of the longest one's total is taken to have another job.
const LEAST_TOTAL: f64 = 0.5;
/// The same in a run whose tree shows no threads. Only a helper that was never sampled can hide there.
const LEAST_TOTAL_OF_PROCESS: f64 = 0.01;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Imbalances {
    /// The worst first.
    pub worst: Vec<Imbalance>,
    /// How many of the most costly functions were searched, where that is not all.
    pub searched: Option<usize>,
    /// There are no two CPU threads to compare.
    pub has_only_streams: bool,
    /// Nothing was searched: only statistics over all threads are known, and some threads hardly ran.
    pub has_unlike_threads: bool,
}

/// Of a function's exclusive cost.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Imbalance {
    pub place: Place,
    pub statistics: Statistics,
    pub peers: Peers,
    /// 0 where the run has no per-rank values.
    pub peer_count: usize,
    /// The ranks that are nearer to the maximum than to the mean, the slowest first.
    pub slow_ranks: Vec<SlowRank>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlowRank {
    pub rank: RankId,
    pub short_label: String,
    pub node: Option<String>,
}

/// `functions` has the most costly first. `None` where no spread over ranks is known.
pub fn imbalances(
    run: &Run,
    flat: &dyn View,
    metric: MetricId,
    functions: &[Costly],
    progress: &Progress,
) -> Result<Option<Imbalances>> {
    let search = Search {
        run,
        flat,
        measure: Measure::exclusive(metric),
        progress,
    };
    let groups = if run.has_series(metric) {
        Some(PeerGroups::of(run, metric, progress)?)
    } else {
        None
    };
    let (ranked, searched) = match &groups {
        Some(groups) => search.among_peers(functions, groups)?,
        None => (search.by_stored_statistics(functions)?, functions.len()),
    };
    // A lone thread's stored minimum and maximum are equal, which shows no balance.
    let is_alone = groups.is_none()
        && run.processes() == Some(1)
        && ranked.iter().all(|found| loss(&found.1) == 0.0);
    if ranked.is_empty() || is_alone {
        return Ok(None);
    }
    let totals = run.statistics(flat, &[ViewRow::ROOT], Measure::inclusive(metric), progress)?[0];
    let longest = totals.max;
    let mixes_threads = groups.is_none() && run.experiment.origin.stored_statistics_mix_threads;
    let least_total = if mixes_threads && shows_only_processes(&run.whole.tree) {
        LEAST_TOTAL_OF_PROCESS
    } else {
        LEAST_TOTAL
    };
    if mixes_threads && totals.min < least_total * longest {
        return Ok(Some(Imbalances {
            worst: Vec::new(),
            searched: None,
            has_only_streams: false,
            has_unlike_threads: true,
        }));
    }
    let notable = ranked
        .into_iter()
        .filter(|(_, statistics)| loss(statistics) > (LEAST_LOSS * longest).max(0.0));
    let worst = notable
        .take(LISTED)
        .map(|(function, statistics)| search.explain(function, statistics, groups.as_ref()));
    Ok(Some(Imbalances {
        worst: worst.collect::<Result<_>>()?,
        searched: if searched < functions.len() {
            Some(searched)
        } else {
            None
        },
        has_unlike_threads: false,
        has_only_streams: groups.is_some_and(|groups| groups.compares_only_streams()),
    }))
}

/// Whether it is the tree of an MPI program in which all that ran started in one place, and nothing is OpenMP's.
fn shows_only_processes(tree: &Tree) -> bool {
    let has = |category| {
        tree.ids()
            .any(|context| tree.function(context).category == category)
    };
    // Samples whose stack could not be unwound are collected under a top frame of their own.
    let is_start = |&top: &ContextId| !tree.name(top).contains("partial call paths");
    let starts = tree.children(ContextId::ROOT).filter(is_start).count();
    starts == 1 && has(Category::Mpi) && !has(Category::OpenMp)
}

/// Without a mean, half the band between the extremes stands in for the lost time.
fn loss(statistics: &Statistics) -> f64 {
    if statistics.mean.is_nan() {
        (statistics.max - statistics.min) / 2.0
    } else {
        statistics.get(Statistic::Lost)
    }
}

/// The functions whose loss is known, the largest first.
type Ranked = Vec<(Costly, Statistics)>;

fn rank_by_loss(functions: &[Costly], statistics: Vec<Statistics>) -> Ranked {
    let mut ranked: Ranked = functions
        .iter()
        .copied()
        .zip(statistics)
        .filter(|found| !loss(&found.1).is_nan())
        .collect();
    ranked.order_by(|a, b| loss(&b.1).total_cmp(&loss(&a.1)));
    ranked
}

struct Search<'a> {
    run: &'a Run,
    flat: &'a dyn View,
    measure: Measure,
    progress: &'a Progress,
}

impl Search<'_> {
    fn by_stored_statistics(&self, functions: &[Costly]) -> Result<Ranked> {
        let rows: Vec<ViewRow> = functions.iter().map(|function| function.row).collect();
        Ok(rank_by_loss(
            functions,
            self.run
                .statistics(self.flat, &rows, self.measure, self.progress)?,
        ))
    }

    /// Also gives how many of the functions were searched.
    fn among_peers(
        &self,
        functions: &[Costly],
        groups: &PeerGroups<'_>,
    ) -> Result<(Ranked, usize)> {
        let experiment = &self.run.experiment;
        let is_rank_major = experiment.values.is_rank_major();
        let ranks = experiment.ranks.len();
        if is_rank_major && experiment.tree.count().saturating_mul(ranks) <= SCANNED_VALUES {
            let rows: Vec<ViewRow> = functions.iter().map(|function| function.row).collect();
            let scanned = self.run.statistics_among(
                &groups.classes,
                self.flat,
                &rows,
                self.measure,
                self.progress,
            )?;
            return Ok((
                self.refine(rank_by_loss(functions, scanned), groups)?,
                functions.len(),
            ));
        }
        let read = functions.iter().scan(0, |read, function| {
            *read += function.context_count * ranks;
            Some(*read)
        });
        let affordable = read.take_while(|&read| read <= SEARCHED_VALUES).count();
        let count = if is_rank_major {
            affordable.min(SHORTLIST)
        } else {
            affordable
        }
        .max(LISTED)
        .min(functions.len());
        Ok((self.one_by_one(&functions[..count], groups)?, count))
    }

    /// A finding leaves out libraries' threads, and the streams that have another job. That only lowers a loss, so the search ends at the
    /// first function that cannot be listed.
    fn refine(&self, bounds: Ranked, groups: &PeerGroups<'_>) -> Result<Ranked> {
        let mut ranked = Ranked::new();
        for batch in bounds.chunks(LISTED).take(SHORTLIST) {
            if ranked
                .get(LISTED - 1)
                .is_some_and(|(_, last)| loss(last) >= loss(&batch[0].1))
            {
                break;
            }
            ranked.extend(self.one_by_one(
                &batch.iter().map(|found| found.0).collect::<Vec<_>>(),
                groups,
            )?);
            ranked.order_by(|a, b| loss(&b.1).total_cmp(&loss(&a.1)));
        }
        Ok(ranked)
    }

    fn one_by_one(&self, functions: &[Costly], groups: &PeerGroups<'_>) -> Result<Ranked> {
        let rows: Vec<ViewRow> = functions.iter().map(|function| function.row).collect();
        let examine = |position: usize, series: Vec<f64>| {
            let (_, peers) = self.peers(&functions[position], &series, groups)?;
            Ok(if peers.len() > 1 {
                Statistics::of(&series, &peers)
            } else {
                Statistics::UNKNOWN
            })
        };
        Ok(rank_by_loss(
            functions,
            self.run
                .examine_series(self.flat, &rows, self.measure, self.progress, examine)?,
        ))
    }

    fn series(&self, function: &Costly) -> Result<Vec<f64>> {
        self.run.series(
            self.flat,
            function.row,
            self.measure,
            &self.progress.quiet(),
        )
    }

    fn peers(
        &self,
        function: &Costly,
        series: &[f64],
        groups: &PeerGroups<'_>,
    ) -> Result<(Peers, Vec<RankId>)> {
        groups.of_row(
            self.flat,
            function.row,
            self.measure,
            series,
            &self.progress.quiet(),
        )
    }

    fn explain(
        &self,
        function: Costly,
        statistics: Statistics,
        groups: Option<&PeerGroups<'_>>,
    ) -> Result<Imbalance> {
        let place = Place::of(self.run, function.hottest_context);
        let Some(groups) = groups else {
            return Ok(Imbalance {
                place,
                statistics,
                peers: Peers::Ranks,
                peer_count: 0,
                slow_ranks: Vec::new(),
            });
        };
        let series = self.series(&function)?;
        let (peers, ranks) = self.peers(&function, &series, groups)?;
        let halfway = statistics.mean.midpoint(statistics.max);
        let mut slow: Vec<RankId> = ranks
            .iter()
            .copied()
            .filter(|rank| series[rank.index()] > halfway)
            .collect();
        slow.order_by(|a, b| series[b.index()].total_cmp(&series[a.index()]));
        let table = &self.run.experiment.ranks;
        let describe = |rank| SlowRank {
            rank,
            short_label: table.short_label(rank),
            node: table.node_name(rank).map(str::to_owned),
        };
        Ok(Imbalance {
            place,
            statistics,
            peers,
            peer_count: ranks.len(),
            slow_ranks: slow.into_iter().map(describe).collect(),
        })
    }
}
