//! An experiment over a part of its run, recomputed from its trace.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::causes::with_trace_metrics_in;
use crate::error::{Error, Result};
use crate::model::unit::{self, Dimension};
use crate::model::{
    Content, ContextId, CostColumn, CostList, Experiment, Metric, MetricId, RankCosts, RankId,
    RankKind, RankTable, Step, Ticks, Trace, TraceRowId, cost_list, sampled_costs,
};
use crate::parallel;
use crate::progress::Progress;

/// A range in seconds, in the trace's ticks. One that touches an end of the trace is open there.
pub fn ticks(trace: &dyn Trace, seconds: Range<f64>) -> Range<Ticks> {
    let in_ticks = |time: f64| (time * trace.ticks_per_second() as f64).round() as Ticks;
    let from = in_ticks(seconds.start);
    let to = in_ticks(seconds.end);
    let start = if from <= 0 { Ticks::MIN } else { from };
    let end = if to >= trace.span().end {
        Ticks::MAX
    } else {
        to
    };
    start..end
}

pub fn cut(whole: &Experiment, seconds: Range<f64>, progress: &Progress) -> Result<Experiment> {
    let trace = whole.trace.as_deref().ok_or_else(|| {
        Error::new("a time range needs a trace, and this run has only a profile").advise(
            "Leave the range out, or record with `hpcrun -t` or SCOREP_ENABLE_TRACING=true.",
        )
    })?;
    let range = ticks(trace, seconds.clone());
    if range.start >= trace.span().end {
        let length = trace.span().end as f64 / trace.ticks_per_second() as f64;
        return Err(Error::new(format!(
            "the range starts at {} s, but the trace ends at {length:.6} s",
            seconds.start
        ))
        .advise("Give seconds from the trace's start."));
    }
    match trace.values_in(range.clone(), progress)? {
        Some(own) => Ok(with_trace_metrics_in(whole, own, range)),
        None => from_samples(whole, trace, &range, progress),
    }
}

/// How many ticks of the range the row spends in each context, not counting what that calls.
pub fn durations(trace: &dyn Trace, row: TraceRowId, range: &Range<Ticks>) -> Result<CostList> {
    let mut sums = FxHashMap::<ContextId, f64>::default();
    let mut last = None;
    trace.steps(row, range.start.max(trace.span().start), &mut |step| {
        if let Some(Step {
            time,
            context: Some(context),
        }) = last.replace(step)
        {
            *sums.entry(context).or_default() += step
                .time
                .min(range.end)
                .saturating_sub(time.max(range.start))
                .max(0) as f64;
        }
        if step.time < range.end {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    Ok(cost_list(sums))
}

/// Samples of the call stack give time and nothing else. That of threads takes the main metric's place
/// if it is a time, and that of GPU streams gets a metric of its own.
fn from_samples(
    whole: &Experiment,
    trace: &dyn Trace,
    range: &Range<Ticks>,
    progress: &Progress,
) -> Result<Experiment> {
    let rows: Vec<TraceRowId> = (0..trace.rows().len()).map(TraceRowId::new).collect();
    progress.begin("Reading the time range", rows.len() as u64);
    let read = |&row: &TraceRowId| {
        progress
            .advance(1)
            .and_then(|()| sampled_costs(trace, row, range, f64::INFINITY))
    };
    let costs: Vec<CostList> = parallel::try_map(rows.iter(), read)?;

    let mut part = whole.clone();
    let mut ranks: Vec<RankId> = rows.iter().map_while(|&row| trace.rank_of(row)).collect();
    if ranks.len() < rows.len() {
        part.ranks = Arc::new(trace.rows().clone());
        ranks = trace.rows().ids().collect();
    } else if rows.len() < whole.ranks.len() {
        let traced: FxHashSet<RankId> = ranks.iter().copied().collect();
        part.ranks = Arc::new(
            RankTable::clone(&whole.ranks).with_unmeasured(|rank| !traced.contains(&rank)),
        );
        let traced = traced.len();
        let all = whole.ranks.len();
        part.warnings.push(format!(
            "Only {traced} of {all} ranks have a trace; the time range leaves out the others"
        ));
    }
    let kind = |row: &TraceRowId| trace.rows().coordinates(RankId(row.0)).kind;
    part.metrics = sampled_metrics(
        &whole.metrics,
        rows.iter().any(|row| kind(row) == RankKind::Gpu),
    );
    let column = |metric: &Metric| CostColumn {
        by_rank: if metric.has_values() {
            vec![Vec::new(); part.ranks.len()]
        } else {
            Vec::new()
        },
        per_unit: trace.ticks_per_second() as f64
            * unit::conversion(&metric.unit, "s").unwrap_or(1.0),
    };
    let mut columns: Vec<CostColumn> = part.metrics.iter().map(column).collect();
    for ((row, rank), costs) in rows.iter().zip(ranks).zip(costs) {
        let metric = if kind(row) == RankKind::Gpu {
            columns.len() - 1
        } else {
            0
        };
        let list = &mut columns[metric].by_rank[rank.index()];
        *list = cost_list(list.drain(..).chain(costs));
    }
    part.values = Arc::new(RankCosts {
        tree: whole.tree.clone(),
        columns,
    });
    if !part.ranks.has_same_ranks(&whole.ranks) {
        // These are other ranks than the run's, and their teams must be found before a filter hides any frame.
        part.teams(progress)?;
    }
    Ok(part)
}

fn sampled_metrics(measured: &[Metric], has_streams: bool) -> Vec<Metric> {
    let traced = |name: &str, unit: &str| Metric {
        name: name.into(),
        unit: unit.into(),
        description:
            "Elapsed time in the chosen range, by the gaps between the samples of the trace.".into(),
        ..Metric::default()
    };
    let is_time = |main: &&Metric| {
        !main.on_gpu && unit::parse(&main.unit).is_some_and(|(it, _)| it == Dimension::Time)
    };
    let main = measured.first().filter(is_time);
    let unknown = |metric: &Metric| Metric {
        content: Content::Unavailable("the trace gives only time for a part of the run".into()),
        parent: metric
            .parent
            .map(|parent| MetricId(parent.0 + u32::from(main.is_none()))),
        ..metric.clone()
    };
    let first = main.map_or_else(
        || traced("traced time", "s"),
        |main| traced(&main.name, &main.unit),
    );
    let replaced = usize::from(main.is_some());
    let mut metrics = vec![first];
    metrics.extend(measured.iter().skip(replaced).map(unknown));
    if has_streams {
        metrics.push(Metric {
            on_gpu: true,
            ..traced("traced GPU time", "s")
        });
    }
    metrics
}
