//! Runs the graph again with other lengths of work. The recorded stalls are dropped, and new ones arise at the points.
//!
//! All scenarios take the points in the same order, so one replay serves `N` of them: each time is an array of `N`.

use std::array;

use super::graph::{Graph, MarkId, Needs, Point, Stall, Thread};
use super::growth::{Amount, Growth};
use super::schedule::Schedule;
use crate::error::Result;
use crate::model::{ContextId, PackedIter, PackedList, TraceRowId, prefetch};
use crate::progress::Progress;

/// The new time of a mark that has not been reached. It delays nobody.
const NOT_REACHED: f64 = f64::NEG_INFINITY;
/// So many of a row's marks are fetched from memory at once.
const PREFETCHED: usize = 128;
const POINTS_PER_CHECK: usize = 1 << 16;

/// About how much memory a replay takes for each scenario.
pub fn bytes(schedule: &Schedule) -> usize {
    let counts = schedule
        .remembered_marks
        .iter()
        .chain([&schedule.remembered_places]);
    counts.map(|count| count.next_power_of_two()).sum::<usize>() * size_of::<f64>()
}

/// Returns the new run times in ticks. `growth` is by row, and `weights` by the kind of its amounts. `waited` hears
/// how long each point stalls now.
pub fn replay<const N: usize>(
    graph: &Graph,
    schedule: &Schedule,
    growth: &[Growth],
    weights: &[[f64; N]],
    progress: &Progress,
    mut waited: impl FnMut(TraceRowId, ContextId, [f64; N]),
) -> Result<[f64; N]> {
    let rows = graph
        .threads
        .iter()
        .zip(growth)
        .zip(&schedule.remembered_marks);
    let mut runners: Vec<Runner<'_, N>> = rows
        .map(|((thread, growth), &remembered)| Runner::new(thread, growth, remembered))
        .collect();
    let mut lists = Lists {
        graph,
        places: &schedule.list_places,
        read: vec![0; schedule.list_places.len()],
        latest: Ring::new(schedule.remembered_places),
    };
    for runner in &mut runners {
        runner.run_to_point(weights);
    }
    for rows in schedule.order.chunks(POINTS_PER_CHECK) {
        progress.check()?;
        for &row in rows {
            let Some(point) = runners[row.index()].next_point else {
                continue;
            };
            let needed = match point.needs {
                Needs::Own { first, count } => {
                    let positions = first as usize..first as usize + count as usize;
                    latest(&runners, graph.thread(row).needs.range(positions))
                }
                Needs::Shared { list, count } => {
                    lists.latest(&runners, list as usize, count as usize)
                }
            };
            let runner = &mut runners[row.index()];
            let now = later(runner.now, needed);
            waited(
                row,
                point.context,
                array::from_fn(|lane| now[lane] - runner.now[lane]),
            );
            runner.now = now;
            runner.run_to_point(weights);
        }
    }
    Ok(later(
        latest(&runners, graph.ends.iter().copied()),
        [0.0; N],
    ))
}

/// No time is NaN, so a plain comparison will do, which is one instruction for several.
#[inline(always)]
fn later<const N: usize>(mut times: [f64; N], others: [f64; N]) -> [f64; N] {
    for (time, other) in times.iter_mut().zip(others) {
        *time = if *time > other { *time } else { other };
    }
    times
}

#[inline(always)]
fn latest<const N: usize>(
    runners: &[Runner<'_, N>],
    marks: impl Iterator<Item = MarkId>,
) -> [f64; N] {
    let mut latest = [NOT_REACHED; N];
    for mark in marks {
        if let Some(times) = runners[mark.row.index()].times_at(mark.position) {
            latest = later(latest, times);
        }
    }
    latest
}

/// The times at the latest so many of some positions.
struct Ring<const N: usize>(Box<[[f64; N]]>);

impl<const N: usize> Ring<N> {
    fn new(remembered: usize) -> Self {
        Self(vec![[0.0; N]; remembered.next_power_of_two()].into())
    }

    #[inline(always)]
    fn get(&self, position: usize) -> [f64; N] {
        self.0[position & (self.0.len() - 1)]
    }

    #[inline(always)]
    fn set(&mut self, position: usize, times: [f64; N]) {
        self.0[position & (self.0.len() - 1)] = times;
    }
}

/// Spares each member of a gathering the look at all others.
struct Lists<'a, const N: usize> {
    graph: &'a Graph,
    /// For each shared list of needs, where it starts in `latest`.
    places: &'a [usize],
    /// For each, how many of its first marks were found to be reached.
    read: Vec<u32>,
    /// For each of those marks, the latest time among it and those before it.
    latest: Ring<N>,
}

impl<const N: usize> Lists<'_, N> {
    #[inline(always)]
    fn latest(&mut self, runners: &[Runner<'_, N>], list: usize, count: usize) -> [f64; N] {
        let shared = &self.graph.shared_needs;
        let start = shared.starts[list];
        let place = self.places[list];
        let known = count.min(self.read[list] as usize);
        let mut so_far = match known.checked_sub(1) {
            Some(last) => self.latest.get(place + last),
            None => [NOT_REACHED; N],
        };
        for nth in known..count {
            let mark = shared.marks.at(start + nth);
            let Some(times) = runners[mark.row.index()].times_at(mark.position) else {
                let others = shared.marks.range(start + nth..start + count);
                return later(so_far, latest(runners, others));
            };
            so_far = later(so_far, times);
            self.latest.set(place + nth, so_far);
            self.read[list] += 1;
        }
        so_far
    }
}

/// One row on its way.
struct Runner<'a, const N: usize> {
    thread: &'a Thread,
    /// Those that it has not left behind.
    stalls: &'a [Stall],
    amounts: [Amounts<'a>; 2],
    next_point: Option<Point>,
    later_points: PackedIter<'a, Point>,
    next_mark: usize,
    /// In ticks since the start of the span.
    now: [f64; N],
    /// By mark.
    times: Ring<N>,
}

impl<'a, const N: usize> Runner<'a, N> {
    fn new(thread: &'a Thread, growth: &'a Growth, remembered_marks: usize) -> Self {
        Self {
            thread,
            stalls: &thread.stalls,
            amounts: [&growth.scaled, &growth.balanced].map(Amounts::new),
            next_point: None,
            later_points: thread.points.iter(),
            next_mark: 0,
            now: [0.0; N],
            times: Ring::new(remembered_marks),
        }
    }

    /// `None` until it has reached the mark.
    #[inline(always)]
    fn times_at(&self, mark: u32) -> Option<[f64; N]> {
        if (mark as usize) < self.next_mark {
            Some(self.times.get(mark as usize))
        } else {
            None
        }
    }

    #[inline(always)]
    fn run_to_point(&mut self, weights: &[[f64; N]]) {
        self.next_point = self.later_points.next();
        let end = self.thread.marks_before(self.next_point);
        let mut now = self.now;
        for mark in self.next_mark..end {
            if mark > 0 {
                let work = self.work_after(mark - 1, weights);
                for lane in 0..N {
                    now[lane] += work[lane];
                }
            }
            self.times.set(mark, now);
        }
        self.now = now;
        self.next_mark = end;
    }

    /// Up to the next mark.
    #[inline(always)]
    fn work_after(&mut self, mark: usize, weights: &[[f64; N]]) -> [f64; N] {
        if mark.is_multiple_of(PREFETCHED) {
            let marks = &self.thread.marks[mark..];
            prefetch(&marks[..marks.len().min(PREFETCHED + 1)]);
            prefetch(&self.stalls[..self.stalls.len().min(PREFETCHED / 2)]);
        }
        let piece = self.thread.marks[mark]..self.thread.marks[mark + 1];
        let mut recorded = piece.end - piece.start;
        while let [stall, later @ ..] = self.stalls
            && stall.start < piece.end
        {
            recorded -= stall.overlap(&piece);
            if stall.end > piece.end {
                break;
            }
            self.stalls = later;
        }
        let mut work = [recorded as f64; N];
        for amounts in &mut self.amounts {
            while let Some(amount) = amounts.next_at(mark) {
                let weights = &weights[amount.kind as usize];
                for lane in 0..N {
                    work[lane] += amount.ticks * weights[lane];
                }
            }
        }
        later(work, [0.0; N])
    }
}

/// Those of a list that are still to come.
struct Amounts<'a> {
    next: Option<Amount>,
    later: PackedIter<'a, Amount>,
}

impl<'a> Amounts<'a> {
    fn new(list: &'a PackedList<Amount>) -> Self {
        let mut later = list.iter();
        Self {
            next: later.next(),
            later,
        }
    }

    #[inline(always)]
    fn next_at(&mut self, mark: usize) -> Option<Amount> {
        let amount = self.next.filter(|amount| amount.mark as usize == mark)?;
        self.next = self.later.next();
        Some(amount)
    }
}
