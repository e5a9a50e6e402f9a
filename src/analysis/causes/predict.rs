//! The run time under scenarios: reads how they change the work between the marks, and replays the run.

use std::ops::Range;

use rayon::prelude::*;

use super::balance::{Means, Visit, Visits};
use super::graph::Graph;
use super::replay::{self, Growth, replay, sparse_growth};
use super::scenario::{Effects, Scenario};
use super::schedule::Schedule;
use super::work::read_work_of_interest;
use crate::error::Result;
use crate::model::{Ticks, TraceRowId};
use crate::progress::Progress;

/// So many scenarios share a pass over the events.
const SCENARIOS_PER_PASS: usize = 16;
/// Replays run side by side while they fit into this.
const REPLAY_BYTES: usize = 256 << 20;

/// In ticks, for each scenario. Only the work in `range` changes.
pub fn predict(
    graph: &Graph,
    schedule: &Schedule,
    scenarios: &[Scenario],
    range: &Range<Ticks>,
    progress: &Progress,
) -> Result<Vec<f64>> {
    let side_by_side = (REPLAY_BYTES / replay::bytes(graph).max(1)).max(1);
    let mut run_times = Vec::with_capacity(scenarios.len());
    for scenarios in scenarios.chunks(SCENARIOS_PER_PASS) {
        let growth = growth(graph, scenarios, &graph.clip(range), progress)?;
        progress.begin("Replaying the run", scenarios.len() as u64);
        let run = |growth: &Vec<Growth>| {
            let run_time = replay(graph, schedule, growth, progress, |_, _, _| {})?;
            progress.advance(1)?;
            Ok(run_time)
        };
        for together in growth.chunks(side_by_side) {
            run_times.extend(together.par_iter().map(run).collect::<Result<Vec<f64>>>()?);
        }
    }
    Ok(run_times)
}

/// By scenario, then by row.
fn growth(
    graph: &Graph,
    scenarios: &[Scenario],
    range: &Range<Ticks>,
    progress: &Progress,
) -> Result<Vec<Vec<Growth>>> {
    let effects = Effects::of(graph, scenarios);
    let means = Means::find(graph, range, &effects.is_balanced, progress)?;
    progress.begin("Scaling the work", graph.threads.len() as u64);
    let of_row = |row| {
        let growth = growth_of_row(
            graph,
            TraceRowId::new(row),
            range,
            &effects,
            &means,
            scenarios.len(),
            progress,
        )?;
        progress.advance(1)?;
        Ok(growth)
    };
    let rows: Vec<Vec<Growth>> = (0..graph.threads.len())
        .into_par_iter()
        .map(of_row)
        .collect::<Result<_>>()?;
    let mut by_scenario = vec![Vec::with_capacity(rows.len()); scenarios.len()];
    for of_row in rows {
        for (list, growth) in by_scenario.iter_mut().zip(of_row) {
            list.push(growth);
        }
    }
    Ok(by_scenario)
}

/// By scenario.
fn growth_of_row(
    graph: &Graph,
    row: TraceRowId,
    range: &Range<Ticks>,
    effects: &Effects,
    means: &Means,
    scenarios: usize,
    progress: &Progress,
) -> Result<Vec<Growth>> {
    let marks = &graph.thread(row).marks;
    // By scenario, then by mark. A call's factor is known only when it ends, and it can span many marks.
    let mut grown = vec![0.0; scenarios * marks.len()];
    let mut factors = means.of_row(row);
    let mut balance = |grown: &mut [f64], visit: Visit<'_>| {
        let factor = factors.next(&visit);
        for effect in effects
            .on(visit.context)
            .iter()
            .filter(|effect| effect.is_balanced)
        {
            for &(piece, ticks) in visit.pieces {
                grown[effect.scenario * marks.len() + piece] +=
                    ticks as f64 * (factor * effect.useful_factor - 1.0);
            }
        }
    };
    let mut visits = Visits::new(&graph.tree, &effects.is_balanced);
    read_work_of_interest(
        graph,
        row,
        marks,
        Some(&effects.interest),
        progress,
        |work| {
            let work = work.within(range);
            visits.add(work, |visit| balance(&mut grown, visit));
            for effect in effects.on(work.context) {
                let factor = match (work.is_useful, effect.is_balanced) {
                    (true, true) => continue,
                    (true, false) => effect.useful_factor,
                    (false, _) => effect.other_factor,
                };
                grown[effect.scenario * marks.len() + work.piece] +=
                    work.ticks as f64 * (factor - 1.0);
            }
        },
    )?;
    visits.finish(|visit| balance(&mut grown, visit));

    let of_scenario =
        |scenario: usize| sparse_growth(&grown[scenario * marks.len()..][..marks.len()]);
    Ok((0..scenarios).map(of_scenario).collect())
}
