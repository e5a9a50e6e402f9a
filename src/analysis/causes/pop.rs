//! The times from which POP's efficiencies of a trace follow.

use super::analysed::AnalysedTrace;
use super::graph::Graph;
use super::growth::{Growth, ScaledWork};
use super::replay::replay;
use super::work::{Work, read_work_of_interest};
use crate::error::Result;
use crate::model::{ContextId, Experiment, Interest, RankId, Ticks, TraceRowId};
use crate::parallel;
use crate::progress::Progress;

/// In seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct PopTimes {
    /// For a region, the longest time that a master spends in it.
    pub run_time: f64,
    /// The same if the work in MPI's calls took no time.
    pub ideal_run_time: f64,
    /// Each master's time outside MPI's calls.
    pub outside_mpi: Vec<(RankId, f64)>,
    /// The useful work of each CPU thread that has events.
    pub useful: Vec<(RankId, f64)>,
}

/// One row's ticks in the region.
#[derive(Default)]
struct RowTimes {
    all: Ticks,
    outside_mpi: Ticks,
    work_outside_mpi: Ticks,
    useful: Ticks,
    /// With an ideal network, in the region or not.
    growth: Growth,
}

/// Of the whole run, or of the contexts of the unfiltered tree that `region` marks. It reads every event.
/// `None` without a trace that records communication.
pub fn pop_times(
    whole: &Experiment,
    region: Option<Vec<bool>>,
    progress: &Progress,
) -> Result<Option<PopTimes>> {
    let Some(trace) = AnalysedTrace::of(whole) else {
        return Ok(None);
    };
    let graph = trace.graph(progress)?;
    let schedule = trace.schedule(progress)?;
    let has_region = region.is_some();
    let is_inside = region.unwrap_or_else(|| vec![true; graph.tree.count()]);

    let sort_of_work = |context: ContextId| {
        (
            graph.is_mpi(context),
            graph.is_useful(context),
            is_inside[context.index()],
        )
    };
    let interest = Interest::new(&graph.tree, |callee, caller| {
        sort_of_work(callee) != sort_of_work(caller)
    });

    progress.begin("Measuring efficiency", graph.threads.len() as u64);
    let of_row = |row| {
        row_times(
            &graph,
            TraceRowId::new(row),
            &is_inside,
            &interest,
            progress,
        )
    };
    let mut times: Vec<RowTimes> = parallel::try_map(0..graph.threads.len(), of_row)?;
    let growth: Vec<Growth> = times
        .iter_mut()
        .map(|row| std::mem::take(&mut row.growth))
        .collect();
    let mut ideal_inside: Vec<f64> = times
        .iter()
        .map(|row| row.work_outside_mpi as f64)
        .collect();
    let waited = |row: TraceRowId, context: ContextId, [ticks]: [f64; 1]| {
        if is_inside[context.index()] {
            ideal_inside[row.index()] += ticks;
        }
    };
    // The one kind of amount is the work in MPI, all of which goes.
    let [mut ideal_run_time] = replay(&graph, &schedule, &growth, &[[-1.0]], progress, waited)?;

    let rows = graph.rows();
    let masters = || rows.iter().filter(|&&row| graph.thread(row).is_master);
    let mut run_time = graph.run_time();
    if has_region {
        run_time = masters()
            .map(|row| times[row.index()].all)
            .max()
            .unwrap_or(0);
        ideal_run_time = masters()
            .map(|row| ideal_inside[row.index()])
            .fold(0.0, f64::max);
    }
    let entry = |row: &TraceRowId, ticks: Ticks| (RankId(row.0), graph.seconds(ticks as f64));
    Ok(Some(PopTimes {
        run_time: graph.seconds(run_time as f64),
        // Ranks can come to a region further apart than they did, and wait there for what happened outside.
        ideal_run_time: graph.seconds(ideal_run_time.min(run_time as f64)),
        outside_mpi: masters()
            .map(|row| entry(row, times[row.index()].outside_mpi))
            .collect(),
        useful: rows
            .iter()
            .map(|row| entry(row, times[row.index()].useful))
            .collect(),
    }))
}

fn row_times(
    graph: &Graph,
    row: TraceRowId,
    is_inside: &[bool],
    interest: &Interest,
    progress: &Progress,
) -> Result<RowTimes> {
    let thread = graph.thread(row);
    let mut times = RowTimes::default();
    let mut in_mpi = ScaledWork::new(1);
    read_work_of_interest(
        graph,
        row,
        &thread.marks,
        Some(interest),
        progress,
        #[inline(always)]
        |work: Work| {
            let is_mpi = graph.is_mpi[work.context.index()];
            if is_mpi {
                in_mpi.add(work.piece, 0, work.ticks);
            }
            if is_inside[work.context.index()] {
                times.all += work.ticks;
                times.work_outside_mpi += if is_mpi { 0 } else { work.ticks };
                times.useful += if work.is_useful { work.ticks } else { 0 };
            }
        },
    )?;
    times.outside_mpi = times.work_outside_mpi;
    for stall in &thread.stalls {
        let context = stall.context;
        if is_inside[context.index()] {
            times.all += stall.end - stall.start;
            if !graph.is_mpi[context.index()] {
                times.outside_mpi += stall.end - stall.start;
            }
        }
    }
    times.growth.scaled = in_mpi.finish();
    progress.advance(1)?;
    Ok(times)
}
