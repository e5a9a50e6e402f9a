//! The functions that cost the most, and those that are spread the least evenly.

use rayon::prelude::*;

use super::activity::{Activity, activities};
use super::ranks::{Peers, master_threads};
use super::{Place, costliest};
use crate::analysis::run::Run;
use crate::analysis::statistics::{Statistic, Statistics};
use crate::analysis::view::{View, ViewRow};
use crate::error::Result;
use crate::model::{ContextId, Measure, MetricId, RankId, RankKind, Scope};
use crate::progress::Progress;

const HOTTEST: usize = 8;
const MOST_UNEVEN: usize = 4;
/// The search for imbalance goes from the most costly function down, until it has read so many values.
const SEARCHED_VALUES: usize = 20_000_000;
/// An imbalance that loses less than this share of the longest rank's total is noise.
const LEAST_LOSS: f64 = 0.005;

#[derive(Clone, Debug, Default)]
pub struct Functions {
    pub total: f64,
    pub hottest: Vec<HotFunction>,
    /// How many functions' own cost is not known.
    pub unknown: usize,
    /// `None` where nothing is known about the spread over ranks.
    pub imbalances: Option<Vec<Imbalance>>,
    /// How many of the most costly functions were searched for imbalance, where that is not all.
    pub searched: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct HotFunction {
    pub place: Place,
    /// Exclusive, over all its contexts.
    pub value: f64,
    /// NaN for a metric whose values are no parts of the total.
    pub share: f64,
}

/// Of a function's exclusive cost.
#[derive(Clone, Debug)]
pub struct Imbalance {
    pub place: Place,
    pub statistics: Statistics,
    pub peers: Peers,
    /// 0 where the run has no per-rank values.
    pub peer_count: usize,
    /// The ranks that are nearer to the maximum than to the mean, the slowest first, as (label, node).
    pub slow_ranks: Vec<(String, Option<String>)>,
}

impl Imbalance {
    /// Lost time; without a mean, half the band between the extremes stands in for it.
    fn weight(&self) -> f64 {
        let Statistics { min, mean, max, .. } = self.statistics;
        if mean.is_nan() { (max - min) / 2.0 } else { self.statistics.get(Statistic::Lost) }
    }
}

struct Candidate {
    row: ViewRow,
    value: f64,
    hottest_context: ContextId,
    context_count: usize,
}

/// `flat` is the run's flat view by function.
pub fn functions(run: &Run, flat: &dyn View, metric: MetricId, progress: &Progress) -> Result<Functions> {
    let (tree, measure) = (&run.experiment.tree, Measure::exclusive(metric));
    let rows = flat.children(ViewRow::ROOT)?;
    let costs = run.context_values(measure, &tree.ids().collect::<Vec<_>>(), progress)?;
    let values = run.values(flat, &rows.iter().copied().map(Some).collect::<Vec<_>>(), measure, progress)?;
    let mut contexts = Vec::new();
    let mut candidates: Vec<Candidate> =
        (rows.into_iter().zip(values.iter().copied()).filter(|&(_, value)| value > 0.0))
            .map(|(row, value)| {
                contexts.clear();
                flat.contexts(row, Scope::Exclusive, &mut contexts);
                let hottest = costliest(contexts.iter().map(|&context| (context, costs[context.index()])));
                Candidate {
                    row,
                    value,
                    hottest_context: hottest.map_or(flat.anchor(row).context, |found| found.0),
                    context_count: contexts.len(),
                }
            })
            .collect();
    candidates.sort_by(|a, b| {
        b.value.total_cmp(&a.value).then_with(|| tree.name(a.hottest_context).cmp(&tree.name(b.hottest_context)))
    });

    let total = run.total(metric, progress)?;
    let whole = if run.experiment.metric(metric).is_additive() && total > 0.0 { total } else { f64::NAN };
    let hot = |found: &Candidate| HotFunction {
        place: Place::of(run, found.hottest_context),
        value: found.value,
        share: found.value / whole,
    };
    let hottest = candidates.iter().take(HOTTEST).map(hot).collect();

    // Ranks that wait in MPI or OpenMP suffer from an imbalance; those that compute longer cause it.
    let activities = activities(tree);
    candidates
        .retain(|found| matches!(activities[found.hottest_context.index()], Activity::Computation | Activity::Gpu));
    let mut read = 0;
    let affordable = candidates.iter().take_while(|found| {
        read += found.context_count * run.experiment.ranks.len();
        read <= SEARCHED_VALUES
    });
    let searched = affordable.count().max(MOST_UNEVEN).min(candidates.len());
    Ok(Functions {
        total,
        hottest,
        unknown: values.iter().filter(|value| value.is_nan()).count(),
        imbalances: imbalances(run, flat, metric, &candidates[..searched], progress)?,
        searched: (searched < candidates.len()).then_some(searched),
    })
}

fn imbalances(
    run: &Run,
    flat: &dyn View,
    metric: MetricId,
    candidates: &[Candidate],
    progress: &Progress,
) -> Result<Option<Vec<Imbalance>>> {
    let measure = Measure::exclusive(metric);
    let unranked = |found: &Candidate, statistics| Imbalance {
        place: Place::of(run, found.hottest_context),
        statistics,
        peers: Peers::Ranks,
        peer_count: 0,
        slow_ranks: Vec::new(),
    };
    let mut found: Vec<Imbalance> = if run.has_series(metric) {
        let groups = PeerGroups::of(run, flat, metric, progress)?;
        progress.begin("Reading ranks", candidates.len() as u64);
        let quiet = progress.quiet();
        let examine = |found: &Candidate| {
            progress.advance(1)?;
            let series = run.series(flat, found.row, measure, &quiet)?;
            let (peers, ranks) = groups.that_run(&series);
            Ok(Imbalance { peers, peer_count: ranks.len(), ..unranked(found, Statistics::of(&series, ranks)) })
        };
        let mut found: Vec<(Imbalance, ViewRow)> =
            candidates.par_iter().map(|found| Ok((examine(found)?, found.row))).collect::<Result<_>>()?;
        found.retain(|(imbalance, _)| imbalance.peer_count > 1 && !imbalance.weight().is_nan());
        found.sort_by(|a, b| b.0.weight().total_cmp(&a.0.weight()));
        let name_ranks = |(imbalance, row): (Imbalance, ViewRow)| {
            let series = run.series(flat, row, measure, &quiet)?;
            Ok(Imbalance {
                slow_ranks: slow_ranks(run, &series, groups.that_run(&series).1, imbalance.statistics),
                ..imbalance
            })
        };
        found.into_iter().take(MOST_UNEVEN).map(name_ranks).collect::<Result<_>>()?
    } else {
        let rows: Vec<ViewRow> = candidates.iter().map(|found| found.row).collect();
        candidates
            .iter()
            .zip(run.statistics(flat, &rows, measure, progress)?)
            .map(|(found, statistics)| unranked(found, statistics))
            .collect()
    };
    found.retain(|imbalance| !imbalance.weight().is_nan());
    if found.is_empty() {
        return Ok(None);
    }
    let longest = run.statistics(flat, &[ViewRow::ROOT], Measure::inclusive(metric), progress)?[0].max;
    found.retain(|imbalance| imbalance.weight() > (LEAST_LOSS * longest).max(0.0));
    found.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
    found.truncate(MOST_UNEVEN);
    Ok(Some(found))
}

fn slow_ranks(run: &Run, series: &[f64], peers: &[RankId], statistics: Statistics) -> Vec<(String, Option<String>)> {
    let halfway = statistics.mean.midpoint(statistics.max);
    let mut slow: Vec<RankId> = peers.iter().copied().filter(|rank| series[rank.index()] > halfway).collect();
    slow.sort_by(|a, b| series[b.index()].total_cmp(&series[a.index()]));
    let ranks = &run.experiment.ranks;
    slow.into_iter().map(|rank| (ranks.short_label(rank), ranks.node_name(rank).map(str::to_owned))).collect()
}

struct PeerGroups {
    counted: Vec<RankId>,
    masters: Vec<RankId>,
    /// The counted CPU threads that are no masters.
    workers: Vec<RankId>,
    streams: Vec<RankId>,
}

impl PeerGroups {
    fn of(run: &Run, flat: &dyn View, metric: MetricId, progress: &Progress) -> Result<Self> {
        let totals = run.series(flat, ViewRow::ROOT, Measure::inclusive(metric), progress)?;
        let main = if run.has_series(MetricId::MAIN) { MetricId::MAIN } else { metric };
        let masters = master_threads(run, &run.series(flat, ViewRow::ROOT, Measure::inclusive(main), progress)?);
        let is_stream = |rank: &RankId| run.experiment.ranks.coordinates(*rank).kind == RankKind::Gpu;
        let counted: Vec<RankId> =
            run.counted_ranks(metric, progress)?.into_iter().filter(|rank| !is_stream(rank)).collect();
        let workers = counted.iter().copied().filter(|rank| masters.binary_search(rank).is_err()).collect();
        let streams =
            run.chosen_ranks().into_iter().filter(|rank| is_stream(rank) && totals[rank.index()] != 0.0).collect();
        Ok(Self { counted, masters, workers, streams })
    }

    fn that_run(&self, series: &[f64]) -> (Peers, &[RankId]) {
        let runs_on = |ranks: &[RankId]| ranks.iter().any(|rank| series[rank.index()] > 0.0);
        if !runs_on(&self.counted) && runs_on(&self.streams) {
            (Peers::GpuStreams, &self.streams)
        } else if !self.workers.is_empty() && !runs_on(&self.workers) {
            (Peers::MasterThreads, &self.masters)
        } else {
            (Peers::Ranks, &self.counted)
        }
    }
}
