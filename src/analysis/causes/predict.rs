//! The run time under scenarios: reads how they change the work between the marks, and replays the run.

use std::ops::Range;

use parking_lot::Mutex;

use super::balance::{Adder, Factors, Means};
use super::graph::Graph;
use super::growth::{Amount, Growth, ScaledWork};
use super::replay::{self, replay};
use super::scenario::{Effects, Scenario};
use super::schedule::Schedule;
use super::visits::{KeptVisits, Visit, Visits};
use super::work::{Work, read_work_of_interest};
use crate::error::Result;
use crate::model::{Interest, PackedList, Ticks, TraceRowId};
use crate::parallel;
use crate::progress::Progress;

/// So many scenarios share a replay, and so many a pass over the events. The ten largest causes have 11 to 21.
const SCENARIOS_PER_REPLAY: usize = 6;
const SCENARIOS_PER_PASS: usize = 4 * SCENARIOS_PER_REPLAY;
/// Scenarios are replayed one after the other if those of a pass would take more than this.
const REPLAY_BYTES: usize = 256 << 20;
/// The rows share this room for their balanced calls, of some seven bytes each. One that has more is read twice.
const MOST_KEPT_PIECES: usize = 24 << 20;

/// In ticks, for each scenario. Only the work in `range` changes.
pub fn predict(
    graph: &Graph,
    schedule: &Schedule,
    scenarios: &[Scenario],
    range: &Range<Ticks>,
    progress: &Progress,
) -> Result<Vec<f64>> {
    let fit_together = replay::bytes(schedule) <= REPLAY_BYTES / SCENARIOS_PER_PASS;
    let mut run_times = Vec::with_capacity(scenarios.len());
    for scenarios in scenarios.chunks(SCENARIOS_PER_PASS) {
        let effects = Effects::of(graph, scenarios);
        let pass = Pass {
            graph,
            effects: &effects,
            interest: effects.interest(graph),
            range: graph.clip(range),
            progress,
        };
        let growth = pass.growth()?;

        progress.begin("Replaying the run", 0);
        if scenarios.len() > 1 && fit_together {
            let run = |first| {
                let weights = effects.weights::<SCENARIOS_PER_REPLAY>(first);
                replay(graph, schedule, &growth, &weights, progress, |_, _, _| {})
            };
            let firsts = (0..scenarios.len()).step_by(SCENARIOS_PER_REPLAY);
            let found = parallel::try_map(firsts, run)?;
            run_times.extend(&found.as_flattened()[..scenarios.len()]);
        } else {
            for position in 0..scenarios.len() {
                let weights = effects.weights::<1>(position);
                run_times.extend(replay(
                    graph,
                    schedule,
                    &growth,
                    &weights,
                    progress,
                    |_, _, _| {},
                )?);
            }
        }
    }
    Ok(run_times)
}

/// Reads what some scenarios do to the work in a range.
struct Pass<'a> {
    graph: &'a Graph,
    effects: &'a Effects,
    interest: Interest,
    range: Range<Ticks>,
    progress: &'a Progress,
}

impl Pass<'_> {
    /// By row.
    fn growth(&self) -> Result<Vec<Growth>> {
        let rows = self.graph.threads.len();
        self.progress.begin("Scaling the work", rows as u64);
        let contexts = self.graph.tree.count();
        let means = Mutex::new(Means::new(contexts));
        let scale = |adder: &mut Adder<'_>, row| {
            self.scale_row(TraceRowId::new(row), MOST_KEPT_PIECES / rows, adder)
        };
        let scaled = parallel::try_map_with(0..rows, || Adder::new(&means, contexts), scale)?;

        let means = means.into_inner();
        self.progress.begin("Balancing", rows as u64);
        let balance = |factors: &mut Factors<'_>, (row, (scaled, kept))| {
            let balanced = self.balance_row(TraceRowId::new(row), kept, factors)?;
            Ok(Growth { scaled, balanced })
        };
        let rows = scaled.into_iter().enumerate();
        parallel::try_map_with(rows, || Factors::new(&means, contexts), balance)
    }

    /// Adds the row's balanced calls to the means, and gives them too if they have at most so many pieces.
    fn scale_row(
        &self,
        row: TraceRowId,
        room: usize,
        adder: &mut Adder<'_>,
    ) -> Result<(PackedList<Amount>, Option<KeptVisits>)> {
        let effects = self.effects;
        let mut scaled = ScaledWork::new(effects.kind_count());
        let mut kept = Some(KeptVisits::default());
        self.read(
            row,
            #[inline(always)]
            |work| {
                if let Some(kind) = effects.kind_of_work(work.context, work.is_useful) {
                    scaled.add(work.piece, kind, work.ticks);
                }
            },
            |visit| {
                adder.add(&visit);
                if let Some(visits) = &mut kept {
                    visits.push(&visit);
                    if visits.piece_count() > room {
                        kept = None;
                    }
                }
            },
        )?;
        if let Some(visits) = &mut kept {
            visits.pack();
        }
        adder.finish_row(row);
        self.progress.advance(1)?;
        Ok((scaled.finish(), kept))
    }

    fn balance_row(
        &self,
        row: TraceRowId,
        kept: Option<KeptVisits>,
        factors: &mut Factors<'_>,
    ) -> Result<PackedList<Amount>> {
        factors.begin_row(row);
        let mut amounts: Vec<Amount> = Vec::new();
        let balance = |visit: Visit<'_>| {
            let change = factors.next(&visit) - 1.0;
            let kind = self.effects.kind_of_balancing(visit.context);
            for &(piece, ticks) in visit.pieces {
                let mark = piece as u32;
                let ticks = ticks as f64 * change;
                match amounts.last_mut() {
                    Some(last) if last.mark == mark && last.kind == kind => last.ticks += ticks,
                    _ => amounts.push(Amount { mark, kind, ticks }),
                }
            }
        };
        match kept {
            Some(visits) => visits.for_each(balance),
            None => self.read(row, |_| {}, balance)?,
        }
        // A call's factor is known only when it ends, and it can span many marks.
        amounts.sort_by_key(|amount| (amount.mark, amount.kind));
        amounts.dedup_by(|later, kept| {
            let is_same = later.mark == kept.mark && later.kind == kept.kind;
            if is_same {
                kept.ticks += later.ticks;
            }
            is_same
        });
        self.progress.advance(1)?;
        Ok(amounts[..].into())
    }

    /// Visits the row's work, cut at its marks, and each of its balanced calls when that ends.
    fn read(
        &self,
        row: TraceRowId,
        mut on_work: impl FnMut(Work),
        mut on_visit: impl FnMut(Visit<'_>),
    ) -> Result<()> {
        let Self {
            graph,
            effects,
            progress,
            ..
        } = *self;
        let range = self.range.clone();
        let mut visits = Visits::new(&graph.tree, &effects.is_balanced);
        let marks = &graph.thread(row).marks;
        read_work_of_interest(
            graph,
            row,
            marks,
            Some(&self.interest),
            progress,
            #[inline(always)]
            |work: Work| {
                let work = work.within(&range);
                visits.add(work, &mut on_visit);
                on_work(work);
            },
        )?;
        visits.finish(on_visit);
        Ok(())
    }
}
