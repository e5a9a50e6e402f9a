//! Runs the graph again with other lengths of work. The recorded stalls are dropped, and new ones arise at the points.

use super::graph::{Graph, Needs, Point, Stall, Thread};
use super::schedule::Schedule;
use crate::error::Result;
use crate::model::TraceRowId;
use crate::progress::Progress;

/// By how many ticks a row's work from a mark to the next becomes longer. There are millions, so it has no padding.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub struct Grown {
    pub mark: u32,
    pub ticks: f64,
}

/// Those of one row that are not zero, by ascending mark.
pub type Growth = Vec<Grown>;

/// `ticks` has a number for each of the row's marks.
pub fn sparse_growth(ticks: &[f64]) -> Growth {
    let all = ticks
        .iter()
        .zip(0..)
        .map(|(&ticks, mark)| Grown { mark, ticks });
    let mut growth: Growth = all.filter(|grown| grown.ticks != 0.0).collect();
    growth.shrink_to_fit();
    growth
}

/// The new time of a mark that has not been reached. It delays nobody.
const NOT_REACHED: f64 = f64::NEG_INFINITY;
const POINTS_PER_CHECK: usize = 1 << 16;

/// About how much memory a replay takes.
pub fn bytes(graph: &Graph) -> usize {
    (graph.mark_count() + graph.shared_needs.marks.len()) * size_of::<f64>()
}

/// Returns the new run time in ticks. `growth` is by row. `waited` hears of each new stall.
pub fn replay(
    graph: &Graph,
    schedule: &Schedule,
    growth: &[Growth],
    progress: &Progress,
    mut waited: impl FnMut(TraceRowId, &Point, f64),
) -> Result<f64> {
    let mut times = vec![NOT_REACHED; graph.mark_count()];
    let mut lists = Lists {
        reached: vec![0; graph.shared_needs.starts.len()],
        latest: vec![NOT_REACHED; graph.shared_needs.marks.len()],
    };
    let mut runners: Vec<Runner<'_>> = graph.threads.iter().zip(growth).map(Runner::new).collect();
    for runner in &mut runners {
        runner.run_to_point(&mut times);
    }
    for rows in schedule.0.chunks(POINTS_PER_CHECK) {
        progress.check()?;
        for &row in rows {
            let runner = &mut runners[row.index()];
            let point = &runner.thread.points[runner.next_point];
            let needed = match point.needs {
                Needs::Own { first, count } => latest(
                    &times,
                    &runner.thread.needs[first as usize..][..count as usize],
                ),
                Needs::Shared { list, count } => {
                    lists.latest(graph, &times, list as usize, count as usize)
                }
            };
            if needed > runner.now {
                waited(row, point, needed - runner.now);
                runner.now = needed;
            }
            runner.next_point += 1;
            runner.run_to_point(&mut times);
        }
    }
    Ok(latest(&times, &graph.ends).max(0.0))
}

fn latest(times: &[f64], marks: &[u32]) -> f64 {
    marks
        .iter()
        .map(|&mark| times[mark as usize])
        .fold(NOT_REACHED, f64::max)
}

/// Spares each member of a gathering the look at all others.
struct Lists {
    /// For each shared list of needs, how many of its first marks are known to be reached.
    reached: Vec<u32>,
    /// For each of those, the latest time among it and those before it.
    latest: Vec<f64>,
}

impl Lists {
    fn latest(&mut self, graph: &Graph, times: &[f64], list: usize, count: usize) -> f64 {
        let start = graph.shared_needs.starts[list] as usize;
        let marks = &graph.shared_needs.marks[start..][..count];
        let so_far = &mut self.latest[start..][..count];
        for position in self.reached[list] as usize..count {
            let time = times[marks[position] as usize];
            if time == NOT_REACHED {
                return latest(times, marks);
            }
            so_far[position] = so_far[..position]
                .last()
                .map_or(time, |earlier| earlier.max(time));
            self.reached[list] += 1;
        }
        so_far.last().copied().unwrap_or(NOT_REACHED)
    }
}

/// One row on its way.
struct Runner<'a> {
    thread: &'a Thread,
    /// Those that it has not left behind.
    stalls: &'a [Stall],
    growth: &'a [Grown],
    next_point: usize,
    next_mark: usize,
    /// In ticks since the start of the span.
    now: f64,
}

impl<'a> Runner<'a> {
    fn new((thread, growth): (&'a Thread, &'a Growth)) -> Self {
        Self {
            thread,
            stalls: &thread.stalls,
            growth,
            next_point: 0,
            next_mark: 0,
            now: 0.0,
        }
    }

    fn run_to_point(&mut self, times: &mut [f64]) {
        let end = self.thread.marks_before_point(self.next_point);
        for mark in self.next_mark..end {
            if mark > 0 {
                self.now += self.work_after(mark - 1);
            }
            times[self.thread.first_mark as usize + mark] = self.now;
        }
        self.next_mark = end;
    }

    /// Up to the next mark.
    fn work_after(&mut self, mark: usize) -> f64 {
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
        let mut work = recorded as f64;
        if let [grown, later @ ..] = self.growth
            && grown.mark as usize == mark
        {
            work += grown.ticks;
            self.growth = later;
        }
        work.max(0.0)
    }
}
