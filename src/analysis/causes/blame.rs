//! Why the cause of a stall was late: since the two rows last met, it worked longer somewhere, or stalled itself.

use std::ops::Range;

use super::graph::{Graph, Stall};
use super::hints::Hints;
use super::profile::{Profile, Worked};
use super::tally::Tally;
use crate::error::Result;
use crate::model::{ContextId, Ticks, TraceRowId, prefetch, prefetch_earlier};
use crate::parallel;
use crate::progress::Progress;

const CASES_PER_TASK: usize = 256;
/// A waiter's work is fetched so many cases before its own.
const CASES_AHEAD: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StallId {
    pub row: TraceRowId,
    /// Among the row's stalls.
    pub position: u32,
}

impl StallId {
    pub fn get(self, graph: &Graph) -> Stall {
        graph.stalls(self.row)[self.position as usize]
    }
}

/// A stall with the last meeting of its row and its cause.
#[derive(Clone, Copy)]
pub struct Case {
    pub id: StallId,
    pub stall: Stall,
    pub met: Ticks,
}

impl Case {
    #[inline(always)]
    pub fn new(graph: &Graph, id: StallId, hints: &mut Hints) -> Self {
        let stall = id.get(graph);
        prefetch_earlier(graph.stalls(id.row), id.position as usize);
        let met = graph
            .meetings
            .latest(id.row, stall.cause, stall.start, hints);
        Self {
            id,
            stall,
            met: met.unwrap_or(Ticks::MIN).max(graph.span.start),
        }
    }

    /// The time in which the cause fell behind.
    pub fn of_cause(&self) -> Range<Ticks> {
        self.met..self.stall.end
    }

    fn of_waiter(&self) -> Range<Ticks> {
        self.met..self.stall.start
    }
}

/// The parts of the lateness in some cases, laid end to end.
#[derive(Default)]
pub struct Blame {
    contexts: Vec<ContextId>,
    excess: Vec<Ticks>,
    stalls: Vec<(u32, Ticks)>,
    cases: Vec<Places>,
}

/// Where the parts of one case lie.
#[derive(Clone, Default)]
struct Places {
    contexts: Range<usize>,
    stalls: Range<usize>,
    first_excess: usize,
    total: Ticks,
    is_like_previous: bool,
}

/// Those of one case.
pub struct Parts<'a> {
    /// Those in which the cause worked.
    pub contexts: &'a [ContextId],
    /// For each of them, by how much it worked longer there than the row that waits, or else zero.
    pub excess: &'a [Ticks],
    /// The cause's own stalls, by their position in its row.
    pub stalls: &'a [(u32, Ticks)],
    /// Of the excess and the stalls. It is at least as long as the case's stall.
    pub total: Ticks,
    /// The case before it has the same cause and contexts, as all have that wait in one collective.
    pub is_like_previous: bool,
}

impl Blame {
    #[inline]
    pub fn cases(&self) -> impl Iterator<Item = Parts<'_>> {
        self.cases.iter().map(|places| Parts {
            contexts: &self.contexts[places.contexts.clone()],
            excess: &self.excess[places.first_excess..][..places.contexts.len()],
            stalls: &self.stalls[places.stalls.clone()],
            total: places.total,
            is_like_previous: places.is_like_previous,
        })
    }
}

/// Some cases, with the work that they ask about.
pub struct Batch {
    pub cases: Vec<Case>,
    /// By row.
    profiles: Vec<Profile>,
}

impl Batch {
    /// Each row is read once, from the first time that a case asks about to the last.
    pub fn read(graph: &Graph, cases: Vec<Case>, progress: &Progress) -> Result<Self> {
        let mut cuts = vec![Cuts::default(); graph.threads.len()];
        for case in &cases {
            cuts[{ case.stall.cause }.index()]
                .as_cause
                .add(case.of_cause());
            cuts[case.id.row.index()].as_waiter.add(case.of_waiter());
        }
        let read = |tally: &mut Tally, (row, cuts): (usize, Cuts)| {
            Profile::read(
                graph,
                TraceRowId::new(row),
                cuts.ascending(),
                tally,
                progress,
            )
        };
        let rows = cuts.into_iter().enumerate();
        let profiles = parallel::try_map_with(rows, || Tally::new(graph.tree.count()), read)?;
        Ok(Self { cases, profiles })
    }

    /// Gives `take` the cases in their order, some at a time, with their blame.
    pub fn blame(
        &self,
        graph: &Graph,
        progress: &Progress,
        take: &mut (dyn FnMut(&[Case], Blame) + Send),
    ) -> Result<()> {
        let tasks: Vec<&[Case]> = self.cases.chunks(CASES_PER_TASK).collect();
        let of_task = |comparer: &mut Comparer<'_>, task: usize| {
            progress.check()?;
            Ok(comparer.blame(tasks[task]))
        };
        parallel::try_stream(
            tasks.len(),
            || Comparer::new(graph, &self.profiles),
            of_task,
            |task, blame| take(tasks[task], blame),
        )
    }
}

/// The times that the cases ask about on one row. The cases go back in time, so each of the four lists mostly falls.
#[derive(Clone, Default)]
struct Cuts {
    as_cause: Intervals,
    as_waiter: Intervals,
}

impl Cuts {
    fn ascending(self) -> Vec<Ticks> {
        let (a, b) = (self.as_cause, self.as_waiter);
        let mut cuts = [a.starts, a.ends, b.starts, b.ends].concat();
        // The stable sort merges runs.
        cuts.sort();
        cuts.dedup();
        cuts
    }
}

#[derive(Clone, Default)]
struct Intervals {
    starts: Vec<Ticks>,
    ends: Vec<Ticks>,
}

impl Intervals {
    #[inline]
    fn add(&mut self, interval: Range<Ticks>) {
        // All who wait in one collective ask about the same interval of its cause.
        for (times, time) in [
            (&mut self.starts, interval.start),
            (&mut self.ends, interval.end),
        ] {
            if times.last() != Some(&time) {
                times.push(time);
            }
        }
    }
}

/// Sets the work of causes against that of the rows that wait for them.
struct Comparer<'a> {
    graph: &'a Graph,
    /// By row.
    profiles: &'a [Profile],
    /// By context, its position in `of_cause`. Those in which the cause did not work share position 0.
    positions: Vec<u32>,
    of_cause: Vec<Ticks>,
    cut_hints: Hints,
    stall_hints: Hints,
}

impl<'a> Comparer<'a> {
    fn new(graph: &'a Graph, profiles: &'a [Profile]) -> Self {
        Self {
            graph,
            profiles,
            positions: vec![0; graph.tree.count()],
            of_cause: Vec::new(),
            cut_hints: Hints::default(),
            stall_hints: Hints::default(),
        }
    }

    fn blame(&mut self, cases: &[Case]) -> Blame {
        let mut blame = Blame {
            cases: Vec::with_capacity(cases.len()),
            ..Blame::default()
        };
        let of_waiter = |case: &Case| self.work(case.id.row, &case.of_waiter());
        let of_waiters: Vec<&[Worked]> = cases.iter().map(of_waiter).collect();
        let parts = of_waiters.iter().map(|work| work.len() + 1).sum();
        blame.excess.reserve(parts);
        blame.contexts.reserve(parts);
        let have_same_cause = |a: &Case, b: &Case| {
            ({ a.stall.cause }, a.of_cause()) == ({ b.stall.cause }, b.of_cause())
        };
        for alike in cases.chunk_by(have_same_cause) {
            let cause = alike[0].stall.cause;
            let interval = alike[0].of_cause();
            let thread = self.graph.thread(cause);
            let has_ended = |stall: &Stall| stall.end <= interval.start;
            let near = self.profiles[cause.index()].stalls.clone();
            let ended = self.stall_hints.partition_point(
                cause.index(),
                &thread.stalls[near.clone()],
                has_ended,
            );
            let stalls = thread.stalls_from(near.start + ended, interval.end);
            prefetch_earlier(&thread.stalls, stalls.start);

            // A stall that has had its turn can take no more cost, and counts as work. Only the last can be one.
            let last_turn = thread.stalls[stalls.clone()]
                .last()
                .map(|stall| stall.turn(thread));
            let is_last_settled = |case: &Case| {
                last_turn.is_some_and(|turn| turn < case.stall.turn(self.graph.thread(case.id.row)))
            };
            for cases in alike.chunk_by(|a, b| is_last_settled(a) == is_last_settled(b)) {
                let open_end = stalls.end - usize::from(is_last_settled(&cases[0]));
                let settled = &thread.stalls[open_end..stalls.end];
                self.add(
                    cases,
                    &of_waiters[blame.cases.len()..],
                    stalls.start..open_end,
                    settled,
                    &mut blame,
                );
            }
        }
        blame
    }

    /// For cases that share the cause and the interval, and differ in the work of their waiters. `of_waiters` has
    /// that work, and goes on with that of later cases. `open` has the positions of the cause's stalls that still take
    /// costs.
    fn add(
        &mut self,
        cases: &[Case],
        of_waiters: &[&[Worked]],
        open: Range<usize>,
        settled: &[Stall],
        blame: &mut Blame,
    ) {
        let cause = cases[0].stall.cause;
        let interval = cases[0].of_cause();
        let first_stall = blame.stalls.len();
        let mut in_stalls = 0;
        for position in open {
            let ticks = self.graph.stalls(cause)[position].overlap(&interval);
            blame.stalls.push((position as u32, ticks));
            in_stalls += ticks;
        }

        let first_context = blame.contexts.len();
        self.of_cause.clear();
        self.of_cause.push(0);
        for &Worked { context, ticks } in self.work(cause, &interval) {
            self.add_to_cause(context, ticks, &mut blame.contexts);
        }
        for stall in settled {
            self.add_to_cause(stall.context, stall.overlap(&interval), &mut blame.contexts);
        }

        for (nth, &of_waiter) in of_waiters[..cases.len()].iter().enumerate() {
            if let Some(later) = of_waiters.get(nth + CASES_AHEAD) {
                prefetch(later);
            }
            let start = blame.excess.len();
            blame.excess.extend_from_slice(&self.of_cause);
            let difference = &mut blame.excess[start..];
            let positions = &self.positions[..];
            for &Worked { context, ticks } in of_waiter {
                difference[positions[context.index()] as usize] -= ticks;
            }
            let mut total = in_stalls;
            for ticks in &mut difference[1..] {
                *ticks = (*ticks).max(0);
                total += *ticks;
            }
            blame.cases.push(Places {
                contexts: first_context..blame.contexts.len(),
                stalls: first_stall..blame.stalls.len(),
                first_excess: start + 1,
                total,
                is_like_previous: nth > 0,
            });
        }
        for context in &blame.contexts[first_context..] {
            self.positions[context.index()] = 0;
        }
    }

    #[inline(always)]
    fn add_to_cause(&mut self, context: ContextId, ticks: Ticks, contexts: &mut Vec<ContextId>) {
        let position = &mut self.positions[context.index()];
        if *position == 0 {
            *position = self.of_cause.len() as u32;
            self.of_cause.push(ticks);
            contexts.push(context);
        } else {
            self.of_cause[*position as usize] += ticks;
        }
    }

    #[inline]
    fn work(&mut self, row: TraceRowId, interval: &Range<Ticks>) -> &'a [Worked] {
        self.profiles[row.index()].between(interval, row, &mut self.cut_hints)
    }
}
