//! The opened trace. JSON has no index to seek by, so the slices stay in memory, at about 50 bytes each.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::model::communication::{Call, CounterTrack};
use crate::model::{
    ContextId, CostColumn, CostList, GpuLog, Metric, MetricId, RankCosts, RankId, RankRole,
    RankTable, Step, Ticks, Trace, TraceRowId, Tree, Values, cost_list,
};
use crate::parallel;
use crate::progress::Progress;

const TICKS_PER_SECOND: u64 = 1_000_000_000;

pub struct SliceTrace {
    pub tree: Arc<Tree>,
    pub ranks: Arc<RankTable>,
    /// For each row, by start, a parent before its children. Streams have none.
    pub calls: Vec<Vec<Call>>,
    pub gpu: Arc<GpuLog>,
    pub counters: Vec<CounterTrack>,
    /// For each row. They are made when they are first needed.
    pub steps: Vec<OnceLock<Steps>>,
    pub epoch: u64,
    pub length: Ticks,
}

/// In the order of the columns of `SliceTrace::values`.
pub fn metrics(has_streams: bool) -> Vec<Metric> {
    let metric = |name: &str, title: &str, unit: &str, description: &str| Metric {
        name: name.into(),
        title: Some(title.into()),
        unit: unit.into(),
        description: description.into(),
        ..Metric::default()
    };
    let time = if has_streams {
        "Time on CPU threads, and on GPU streams for the work that they launched."
    } else {
        "Time between the start and the end of a slice."
    };
    let mut metrics = vec![
        metric("time", "Time", "s", time),
        metric("visits", "Visits", "", "Number of slices."),
    ];
    if has_streams {
        let description =
            "The part of the time that is spent on GPU streams, in kernels and copies.";
        metrics.push(Metric {
            on_gpu: true,
            parent: Some(MetricId::MAIN),
            ..metric("gpu_time", "GPU time", "s", description)
        });
    }
    metrics
}

impl SliceTrace {
    /// The time that is spent in the range, and the visits that begin in it.
    pub fn values(&self, range: &Range<Ticks>, progress: &Progress) -> Result<Arc<dyn Values>> {
        let rows = (0..self.ranks.len()).map(TraceRowId::new);
        let costs: Vec<(CostList, CostList)> = parallel::try_map(rows, |row| {
            progress.check().map(|()| self.costs_of(row, range))
        })?;
        let (times, visits): (Vec<CostList>, Vec<CostList>) = costs.into_iter().unzip();
        let in_seconds = |by_rank| CostColumn {
            by_rank,
            per_unit: TICKS_PER_SECOND as f64,
        };
        let on_stream = |rank: RankId| match self.ranks.role(rank) {
            RankRole::Stream => times[rank.index()].clone(),
            _ => CostList::new(),
        };
        let gpu_times = self.ranks.ids().map(on_stream).collect();
        let counts = CostColumn {
            by_rank: visits,
            per_unit: 1.0,
        };
        Ok(Arc::new(RankCosts {
            tree: self.tree.clone(),
            columns: vec![in_seconds(times), counts, in_seconds(gpu_times)],
        }))
    }

    /// The row's own time and its visits.
    fn costs_of(&self, row: TraceRowId, range: &Range<Ticks>) -> (CostList, CostList) {
        let is_stream = self.ranks.role(RankId(row.0)) == RankRole::Stream;
        let mut sums: FxHashMap<ContextId, (i128, u32)> = FxHashMap::default();
        for call in self.slices(row).take_while(|call| call.enter < range.end) {
            let enter = call.enter;
            let leave = call.leave;
            if leave < range.start {
                continue;
            }
            let (ticks, visits) = sums.entry(call.context).or_default();
            *ticks += i128::from(leave.min(range.end) - enter.max(range.start));
            *visits += u32::from(enter >= range.start);
        }
        let mut own_ticks: FxHashMap<ContextId, i128> = FxHashMap::default();
        for (&context, &(ticks, _)) in &sums {
            *own_ticks.entry(context).or_default() += ticks;
            // A GPU's operation runs beside the call that launched it, and not within.
            if !is_stream && let Some(parent) = self.tree.parent(context) {
                *own_ticks.entry(parent).or_default() -= ticks;
            }
        }
        own_ticks.remove(&ContextId::ROOT);
        let times = own_ticks
            .into_iter()
            .map(|(context, ticks)| (context, ticks as f64));
        let visits = sums
            .into_iter()
            .map(|(context, (_, visits))| (context, f64::from(visits)));
        (cost_list(times), cost_list(visits))
    }

    /// The calls of a thread, or the operations of a stream.
    fn slices(&self, row: TraceRowId) -> impl Iterator<Item = Call> {
        let operations = self.gpu.operations(row).iter().map(|operation| Call {
            enter: operation.start,
            leave: operation.end,
            context: operation.context,
        });
        self.calls[row.index()].iter().copied().chain(operations)
    }

    fn steps_of(&self, row: TraceRowId) -> &Steps {
        self.steps[row.index()].get_or_init(|| Steps::of(self.slices(row)))
    }
}

/// From each time on, the row is in the context at the same position. The root stands for none.
#[derive(Default)]
pub struct Steps {
    times: Vec<Ticks>,
    contexts: Vec<ContextId>,
}

impl Steps {
    /// Where slices overlap, the row is in the one that began last.
    fn of(slices: impl Iterator<Item = Call>) -> Self {
        let mut steps = Self::default();
        let most_steps = 2 * slices.size_hint().0;
        steps.times.reserve_exact(most_steps);
        steps.contexts.reserve_exact(most_steps);
        let mut open = Vec::new();
        for slice in slices {
            steps.leave_until(slice.enter, &mut open);
            steps.push(slice.enter, slice.context);
            open.push(slice);
        }
        steps.leave_until(Ticks::MAX, &mut open);
        steps
    }

    fn leave_until(&mut self, time: Ticks, open: &mut Vec<Call>) {
        while let Some(ended) = open.pop_if(|call| call.leave <= time) {
            while open.pop_if(|call| call.leave <= ended.leave).is_some() {}
            let context = open.last().map_or(ContextId::ROOT, |call| call.context);
            self.push(ended.leave, context);
        }
    }

    fn push(&mut self, time: Ticks, context: ContextId) {
        self.times.push(time);
        self.contexts.push(context);
    }

    /// How many lie at or before the time.
    fn count_until(&self, time: Ticks) -> usize {
        self.times.partition_point(|&other| other <= time)
    }
}

impl Trace for SliceTrace {
    fn rows(&self) -> &RankTable {
        &self.ranks
    }

    fn rank_of(&self, row: TraceRowId) -> Option<RankId> {
        Some(RankId(row.0))
    }

    fn ticks_per_second(&self) -> u64 {
        TICKS_PER_SECOND
    }

    fn epoch(&self) -> u64 {
        self.epoch
    }

    fn span(&self) -> Range<Ticks> {
        0..self.length
    }

    fn is_sampled(&self) -> bool {
        false
    }

    fn estimate_steps(&self, row: TraceRowId, range: Range<Ticks>) -> Result<u64> {
        let steps = self.steps_of(row);
        let before = steps.count_until(range.start.saturating_sub(1));
        Ok(steps.count_until(range.end).saturating_sub(before) as u64)
    }

    fn steps(
        &self,
        row: TraceRowId,
        from: Ticks,
        visit: &mut dyn FnMut(Step) -> ControlFlow<()>,
    ) -> Result<()> {
        let steps = self.steps_of(row);
        let first = steps.count_until(from).saturating_sub(1);
        for (&time, &context) in steps.times[first..].iter().zip(&steps.contexts[first..]) {
            let context = (context != ContextId::ROOT).then_some(context);
            if visit(Step { time, context }).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn counters(&self) -> &[CounterTrack] {
        &self.counters
    }

    fn gpu_log(&self) -> Option<Arc<GpuLog>> {
        Some(self.gpu.clone())
    }

    fn values_in(
        &self,
        range: Range<Ticks>,
        progress: &Progress,
    ) -> Result<Option<Arc<dyn Values>>> {
        self.values(&range, progress).map(Some)
    }
}
