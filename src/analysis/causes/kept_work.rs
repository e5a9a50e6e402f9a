//! All work of a trace, kept in memory by context. A prediction then reads only the work that it changes, and no events.

use parking_lot::Mutex;

use super::balance::{Adder, Factors, Means};
use super::graph::Graph;
use super::grouped::{GroupedWork, Grouper};
use super::growth::{Amount, Growth};
use super::replay::replay;
use super::scenario::{Effects, Scenario};
use super::schedule::Schedule;
use super::visits::Visits;
use super::work::read_work;
use crate::cache::Cached;
use crate::error::Result;
use crate::model::{Trace, TraceRowId};
use crate::parallel;
use crate::progress::Progress;

/// A step takes about three bytes here, so this many leave most of the engine's cache to the rest.
const MOST_STEPS: u64 = 64 << 20;

pub struct KeptWork {
    rows: Vec<GroupedWork>,
    /// Of every context.
    means: Means,
}

impl KeptWork {
    pub(super) fn has_room_for(trace: &dyn Trace) -> Result<bool> {
        let mut steps = 0;
        for row in 0..trace.rows().len() {
            steps += trace.estimate_steps(TraceRowId::new(row), trace.span())?;
        }
        Ok(steps <= MOST_STEPS)
    }

    pub(super) fn read(graph: &Graph, progress: &Progress) -> Result<Self> {
        let row_count = graph.threads.len();
        progress.begin("Preparing predictions", row_count as u64);
        let contexts = graph.tree.count();
        let every_context = vec![true; contexts];
        let means = Mutex::new(Means::new(contexts));
        let read_row = |(grouper, adder): &mut (Grouper, Adder<'_>), row| {
            let row = TraceRowId::new(row);
            let mut visits = Visits::new(&graph.tree, &every_context);
            read_work(
                graph,
                row,
                &graph.thread(row).marks,
                progress,
                #[inline(always)]
                |work| {
                    visits.add(work, |visit| grouper.add_visit(&visit));
                    if !work.is_useful && work.ticks > 0 {
                        grouper.add_other(work);
                    }
                },
            )?;
            visits.finish(|visit| grouper.add_visit(&visit));
            let grouped = grouper.finish_row();
            for group in grouped.groups().filter(|group| group.is_useful) {
                group.for_each_visit(|visit| adder.add(&visit));
            }
            adder.finish_row(row);
            progress.advance(1)?;
            Ok(grouped)
        };
        let new_scratch = || (Grouper::new(contexts), Adder::new(&means, contexts));
        let rows = parallel::try_map_with(0..row_count, new_scratch, read_row)?;
        Ok(Self {
            rows,
            means: means.into_inner(),
        })
    }

    /// What `predict` gives for this scenario and the whole run.
    pub fn predict(
        &self,
        graph: &Graph,
        schedule: &Schedule,
        scenario: &Scenario,
        progress: &Progress,
    ) -> Result<f64> {
        progress.begin("Replaying the run", 0);
        let effects = Effects::of(graph, std::slice::from_ref(scenario));
        let weights = effects.weights::<1>(0);
        let new_scaler = || Scaler {
            effects: &effects,
            weights: weights.as_flattened(),
            factors: Factors::new(&self.means, graph.tree.count()),
            by_mark: Vec::new(),
        };
        let scale = |scaler: &mut Scaler<'_>, (row, work)| {
            progress.check()?;
            let row = TraceRowId::new(row);
            Ok(scaler.growth(row, work, graph.thread(row).marks.len()))
        };
        let rows = self.rows.iter().enumerate();
        let growth: Vec<Growth> = parallel::try_map_with(rows, new_scaler, scale)?;
        // The amounts are of one kind, and are weighted already.
        let [run_time] = replay(graph, schedule, &growth, &[[1.0]], progress, |_, _, _| {})?;
        Ok(run_time)
    }
}

impl Cached for KeptWork {
    fn bytes(&self) -> usize {
        let rows = self.rows.iter().map(GroupedWork::heap_bytes);
        rows.sum::<usize>() + self.means.heap_bytes()
    }
}

/// Applies one scenario to one row after the other.
struct Scaler<'a> {
    effects: &'a Effects,
    /// By kind.
    weights: &'a [f64],
    factors: Factors<'a>,
    /// Room for the growth of a row's work after each of its marks.
    by_mark: Vec<f64>,
}

impl Scaler<'_> {
    fn growth(&mut self, row: TraceRowId, work: &GroupedWork, marks: usize) -> Growth {
        self.factors.begin_row(row);
        self.by_mark.clear();
        self.by_mark.resize(marks, 0.0);
        let by_mark = &mut self.by_mark[..];
        for group in work.groups() {
            let kind = self.effects.kind_of_work(group.context, group.is_useful);
            let weight = kind.map_or(0.0, |kind| self.weights[kind as usize]);
            if group.is_useful && self.effects.is_balanced[group.context.index()] {
                let of_balancing =
                    self.weights[self.effects.kind_of_balancing(group.context) as usize];
                group.for_each_visit(|visit| {
                    let weight = weight + of_balancing * (self.factors.next(&visit) - 1.0);
                    for &(mark, ticks) in visit.pieces {
                        by_mark[mark] += weight * ticks as f64;
                    }
                });
            } else if kind.is_some() {
                for (mark, ticks) in group.pieces() {
                    by_mark[mark] += weight * ticks as f64;
                }
            }
        }
        let changed = (0..).zip(&*by_mark).filter(|&(_, &ticks)| ticks != 0.0);
        let amount = |(mark, &ticks)| Amount {
            mark,
            kind: 0,
            ticks,
        };
        Growth {
            scaled: changed.map(amount).collect(),
            ..Growth::default()
        }
    }
}
