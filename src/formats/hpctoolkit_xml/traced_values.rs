//! Each thread's time from its trace, for a database that has traces but no per-thread values.
//!
//! That is what hpcprof-mpi writes by default. The sums over all threads stay those of `experiment.xml`.

use std::ops::Range;
use std::sync::{Arc, Weak};

use crate::cache::{Cache, Memo};
use crate::error::Result;
use crate::model::{
    Combine, Content, ContextId, CostColumn, CostList, Experiment, Measure, MetricId, RankCosts,
    RankId, StoredStatistics, Ticks, Trace, TraceRowId, Tree, Values, sampled_costs, unit,
    visit_charged_gaps,
};
use crate::parallel;
use crate::progress::Progress;

const WHOLE_RUN: Range<Ticks> = Ticks::MIN..Ticks::MAX;
/// Traces that span less than this share of the total time lack some threads.
const LEAST_COVERAGE: f64 = 0.8;
/// Gaps that add up to more than this multiple of the total hold time in which threads slept.
const MOST_EXCESS: f64 = 1.02;

/// The main metric's total, if the traces can stand in for its per-thread values. `spans` has the ticks from the
/// first to the last sample of each traced CPU thread.
pub fn total_to_divide(
    experiment: &Experiment,
    trace: &dyn Trace,
    spans: &[Ticks],
    progress: &Progress,
) -> Result<Option<Total>> {
    let Some(main) = experiment.metrics.first() else {
        return Ok(None);
    };
    let Some(seconds_per_unit) = unit::conversion(&main.unit, "s") else {
        return Ok(None);
    };
    let is_summed_time =
        matches!(main.content, Content::Stored) && main.over_ranks == Combine::Sum && !main.on_gpu;
    let has_threads_to_compare = spans.iter().filter(|&&span| span > 0).count() > 1;
    if !experiment.ranks.is_empty() || !is_summed_time || !has_threads_to_compare {
        return Ok(None);
    }
    let ticks_per_unit = trace.ticks_per_second() as f64 * seconds_per_unit;
    let ticks = experiment
        .values
        .column(Measure::inclusive(MetricId::MAIN), None, progress)?[0]
        * ticks_per_unit;
    // With some of the threads for all, a value per process would divide the whole sum by too few.
    let spanned: f64 = spans.iter().map(|&span| span as f64).sum();
    let is_complete = match experiment.origin.declared_workers {
        Some(count) => trace.rows().len() >= count as usize,
        None => spanned >= LEAST_COVERAGE * ticks,
    };
    Ok(if is_complete && ticks > 0.0 {
        Some(Total {
            ticks,
            ticks_per_unit,
        })
    } else {
        None
    })
}

/// The main metric over all threads.
pub struct Total {
    ticks: f64,
    ticks_per_unit: f64,
}

/// Makes the trace's rows the experiment's ranks. Their samples are read when a rank's value is first needed.
pub fn attach(
    experiment: &mut Experiment,
    trace: Arc<dyn Trace>,
    total: Total,
    cache: &Weak<Cache>,
) {
    experiment.ranks = Arc::new(trace.rows().clone());
    experiment.metrics[MetricId::MAIN.index()].summary_only = false;
    experiment.origin.declared_workers = None;
    experiment.origin.has_ranks_from_trace = true;
    experiment.origin.facts.push((
        "Each rank's time".into(),
        "from the samples of its trace".into(),
    ));
    experiment.values = Arc::new(TracedValues {
        summaries: experiment.values.clone(),
        tree: experiment.tree.clone(),
        trace,
        total,
        by_rank: Memo::new(cache),
    });
}

struct TracedValues {
    summaries: Arc<dyn Values>,
    tree: Arc<Tree>,
    trace: Arc<dyn Trace>,
    total: Total,
    /// Of the main metric alone.
    by_rank: Memo<RankCosts>,
}

impl TracedValues {
    fn by_rank(&self, progress: &Progress) -> Result<Arc<RankCosts>> {
        self.by_rank.get(progress, || {
            let mut by_rank = self.read_threads(f64::INFINITY, progress)?;
            let charged: f64 = by_rank.iter().flatten().map(|&(_, ticks)| ticks).sum();
            if charged > MOST_EXCESS * self.total.ticks {
                by_rank = self.read_threads(self.longest_gap(progress)?, progress)?;
            }
            let column = CostColumn {
                by_rank,
                per_unit: self.total.ticks_per_unit,
            };
            Ok(RankCosts {
                tree: self.tree.clone(),
                columns: vec![column],
            })
        })
    }

    fn is_thread(&self, rank: RankId) -> bool {
        self.trace.rows().role(rank).is_thread()
    }

    fn read_threads(&self, longest_gap: f64, progress: &Progress) -> Result<Vec<CostList>> {
        let ranks: Vec<RankId> = self.trace.rows().ids().collect();
        progress.begin(
            "Reading each rank's time from its trace",
            ranks.len() as u64,
        );
        let read = |rank: RankId| {
            progress.advance(1)?;
            if !self.is_thread(rank) {
                return Ok(CostList::new());
            }
            sampled_costs(&*self.trace, TraceRowId(rank.0), &WHOLE_RUN, longest_gap)
        };
        parallel::try_map(ranks, read)
    }

    /// A timer of CPU time stands still while its thread sleeps, so the longest gaps are then not all work. This is
    /// the length to which they must be cut for all gaps to add up to the total.
    fn longest_gap(&self, progress: &Progress) -> Result<f64> {
        // The gaps by the power of two of their length, to bound the memory.
        let mut counts = [0.0; Ticks::BITS as usize];
        let mut sums = [0.0; Ticks::BITS as usize];
        for rank in self.trace.rows().ids().filter(|&rank| self.is_thread(rank)) {
            progress.check()?;
            visit_charged_gaps(&*self.trace, TraceRowId(rank.0), &WHOLE_RUN, |_, ticks| {
                counts[ticks.ilog2() as usize] += 1.0;
                sums[ticks.ilog2() as usize] += ticks as f64;
            })?;
        }
        let mut remaining_count: f64 = counts.iter().sum();
        let mut remaining_ticks = self.total.ticks;
        for (count, sum) in counts.into_iter().zip(sums) {
            let equal_share = remaining_ticks / remaining_count;
            if count > 0.0 && sum / count >= equal_share {
                return Ok(equal_share);
            }
            remaining_count -= count;
            remaining_ticks -= sum;
        }
        Ok(f64::INFINITY)
    }
}

impl Values for TracedValues {
    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        if ranks.is_some() && measure.metric == MetricId::MAIN {
            return self.by_rank(progress)?.column(measure, ranks, progress);
        }
        self.summaries.column(measure, ranks, progress)
    }

    fn cells(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Option<Vec<f64>>> {
        self.summaries.cells(measure, contexts, ranks, progress)
    }

    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        if measure.metric != MetricId::MAIN {
            return self.summaries.series(measure, contexts, progress);
        }
        self.by_rank(progress)?.series(measure, contexts, progress)
    }

    fn is_rank_major(&self) -> bool {
        true
    }

    fn rank_column(&self, measure: Measure, rank: RankId, column: &mut [f64]) -> Result<()> {
        if measure.metric != MetricId::MAIN {
            return self.summaries.rank_column(measure, rank, column);
        }
        self.by_rank(&Progress::default())?
            .rank_column(measure, rank, column)
    }

    fn stored_statistics(&self, measure: Measure, context: ContextId) -> Option<StoredStatistics> {
        self.summaries.stored_statistics(measure, context)
    }
}
