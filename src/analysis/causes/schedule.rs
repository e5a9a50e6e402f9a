//! An order of the points in which each comes after its needs. It is the same for every scenario.
//!
//! It also tells how long a replay in that order must remember each new time. That is seldom more than a few steps of
//! the program, so a replay needs next to no memory.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::graph::{Graph, MarkId, Needs, Point};
use crate::cache::size::vec_bytes;
use crate::cache::{Cached, Retention};
use crate::error::Result;
use crate::model::TraceRowId;
use crate::progress::Progress;

pub struct Schedule {
    /// Each entry stands for the next point of its row.
    pub(super) order: Vec<TraceRowId>,
    /// By row, how many of its latest marks can still be needed.
    pub(super) remembered_marks: Vec<usize>,
    /// Where each shared list of needs starts if they are laid end to end in the order of their first use.
    pub(super) list_places: Vec<usize>,
    /// How many of the latest such places can still be needed.
    pub(super) remembered_places: usize,
}

impl Schedule {
    pub fn of(graph: &Graph, progress: &Progress) -> Result<Self> {
        let rows = graph.threads.len();
        let lists = graph.shared_needs.starts.len();
        let mut scheduler = Scheduler {
            graph,
            rows: vec![RowState::default(); rows],
            lists: vec![ListState::default(); lists],
            places: 0,
            ready: graph.rows().into(),
            schedule: Self {
                order: Vec::with_capacity(graph.point_count()),
                remembered_marks: vec![1; rows],
                list_places: vec![0; lists],
                remembered_places: 1,
            },
        };
        for row in graph.rows() {
            scheduler.pass_marks(row);
        }
        loop {
            while let Some(row) = scheduler.ready.pop_front() {
                progress.check()?;
                scheduler.advance(row);
            }
            // Rows whose times are equal can need each other. The earliest then does without what it lacks.
            let Some((row, point)) = scheduler.earliest_point() else {
                break;
            };
            scheduler.take_point(row, point);
            scheduler.ready.push_back(row);
        }
        for &mark in &graph.ends {
            scheduler.remember(mark);
        }
        Ok(scheduler.schedule)
    }
}

impl Cached for Schedule {
    fn bytes(&self) -> usize {
        vec_bytes(&self.order) + vec_bytes(&self.remembered_marks) + vec_bytes(&self.list_places)
    }

    fn retention(&self) -> Retention {
        Retention::WhileCurrent
    }
}

#[derive(Clone, Default)]
struct RowState {
    taken_points: usize,
    next_point: Option<Point>,
    passed_marks: usize,
    /// The other rows that wait for one of its marks, each after the position of that.
    blocked: BinaryHeap<Reverse<(u32, TraceRowId)>>,
}

#[derive(Clone, Default)]
struct ListState {
    /// So many of its first marks are known to have passed.
    passed: u32,
    /// So many of them a replay has read, and need not read again.
    read: u32,
    has_place: bool,
}

struct Scheduler<'a> {
    graph: &'a Graph,
    rows: Vec<RowState>,
    /// For each shared list of needs.
    lists: Vec<ListState>,
    /// How many those take that have been used.
    places: usize,
    ready: VecDeque<TraceRowId>,
    schedule: Schedule,
}

impl Scheduler<'_> {
    fn advance(&mut self, row: TraceRowId) {
        while let Some(point) = self.rows[row.index()].next_point {
            if let Some(mark) = self.lacking(row, point.needs) {
                self.rows[mark.row.index()]
                    .blocked
                    .push(Reverse((mark.position, row)));
                return;
            }
            self.take_point(row, point);
        }
    }

    fn has_passed(&self, mark: MarkId) -> bool {
        (mark.position as usize) < self.rows[mark.row.index()].passed_marks
    }

    /// A need that has not passed.
    fn lacking(&mut self, row: TraceRowId, needs: Needs) -> Option<MarkId> {
        match needs {
            Needs::Own { first, count } => {
                let mut marks = self
                    .graph
                    .thread(row)
                    .needs
                    .range(first as usize..first as usize + count as usize);
                marks.find(|&mark| !self.has_passed(mark))
            }
            Needs::Shared { list, count } => {
                let shared = &self.graph.shared_needs;
                let list = list as usize;
                while self.lists[list].passed < count {
                    let mark = shared
                        .marks
                        .at(shared.starts[list] + self.lists[list].passed as usize);
                    if !self.has_passed(mark) {
                        return Some(mark);
                    }
                    self.lists[list].passed += 1;
                }
                None
            }
        }
    }

    fn take_point(&mut self, row: TraceRowId, point: Point) {
        match point.needs {
            Needs::Own { first, count } => {
                for mark in self
                    .graph
                    .thread(row)
                    .needs
                    .range(first as usize..first as usize + count as usize)
                {
                    self.remember(mark);
                }
            }
            Needs::Shared { list, count } => self.remember_list(list as usize, count),
        }
        self.schedule.order.push(row);
        self.rows[row.index()].taken_points += 1;
        self.pass_marks(row);
    }

    /// Notes that a replay reads the mark's time now.
    fn remember(&mut self, mark: MarkId) {
        let age = self.rows[mark.row.index()]
            .passed_marks
            .saturating_sub(mark.position as usize);
        let remembered = &mut self.schedule.remembered_marks[mark.row.index()];
        *remembered = age.max(*remembered);
    }

    /// The same for the first so many marks of a list.
    fn remember_list(&mut self, list: usize, count: u32) {
        let shared = &self.graph.shared_needs;
        if !self.lists[list].has_place {
            self.lists[list].has_place = true;
            self.schedule.list_places[list] = self.places;
            self.places += shared.positions(list).len();
        }
        let age = self.places - self.schedule.list_places[list];
        self.schedule.remembered_places = age.max(self.schedule.remembered_places);

        for nth in self.lists[list].read..count {
            let mark = shared.marks.at(shared.starts[list] + nth as usize);
            self.remember(mark);
            if nth == self.lists[list].read && self.has_passed(mark) {
                self.lists[list].read += 1;
            }
        }
    }

    /// Up to that of the row's next point, and wakes those who wait for them.
    fn pass_marks(&mut self, row: TraceRowId) {
        let thread = self.graph.thread(row);
        let state = &mut self.rows[row.index()];
        state.next_point = thread.points.get(state.taken_points);
        state.passed_marks = thread.marks_before(state.next_point);
        while let Some(&Reverse((position, other))) = state.blocked.peek()
            && (position as usize) < state.passed_marks
        {
            state.blocked.pop();
            self.ready.push_back(other);
        }
    }

    /// The earliest of the rows' next points.
    fn earliest_point(&self) -> Option<(TraceRowId, Point)> {
        let states = self.rows.iter().enumerate();
        let next_points =
            states.filter_map(|(row, state)| Some((TraceRowId::new(row), state.next_point?)));
        next_points.min_by_key(|&(row, point)| {
            let thread = self.graph.thread(row);
            (thread.marks[point.mark as usize], thread.id)
        })
    }
}
