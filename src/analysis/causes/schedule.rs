//! An order of the points in which each comes after its needs. It is the same for every scenario.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::graph::{Graph, MarkId, Needs};
use crate::cache::size::vec_bytes;
use crate::cache::{Cached, Retention};
use crate::error::Result;
use crate::model::TraceRowId;
use crate::progress::Progress;

/// Each entry stands for the next point of its row.
pub struct Schedule(pub(super) Vec<TraceRowId>);

impl Schedule {
    pub fn of(graph: &Graph, progress: &Progress) -> Result<Self> {
        let mut scheduler = Scheduler {
            graph,
            next_points: vec![0; graph.threads.len()],
            next_marks: vec![0; graph.threads.len()],
            has_passed: vec![false; graph.mark_count()],
            passed_of_lists: vec![0; graph.shared_needs.starts.len()],
            blocked: vec![BinaryHeap::new(); graph.threads.len()],
            ready: graph.rows().into(),
            order: Vec::with_capacity(graph.point_count()),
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
            let Some(row) = scheduler.earliest_row() else {
                return Ok(Self(scheduler.order));
            };
            scheduler.take_point(row);
            scheduler.ready.push_back(row);
        }
    }
}

impl Cached for Schedule {
    fn bytes(&self) -> usize {
        vec_bytes(&self.0)
    }

    fn retention(&self) -> Retention {
        Retention::WhileCurrent
    }
}

struct Scheduler<'a> {
    graph: &'a Graph,
    /// By row.
    next_points: Vec<usize>,
    next_marks: Vec<usize>,
    /// By mark.
    has_passed: Vec<bool>,
    /// For each shared list of needs, how many of its first marks have passed.
    passed_of_lists: Vec<u32>,
    /// By row, the other rows that wait for one of its marks.
    blocked: Vec<BinaryHeap<Reverse<(MarkId, TraceRowId)>>>,
    ready: VecDeque<TraceRowId>,
    order: Vec<TraceRowId>,
}

impl Scheduler<'_> {
    fn advance(&mut self, row: TraceRowId) {
        let threads = &self.graph.threads;
        while let Some(point) = threads[row.index()]
            .points
            .get(self.next_points[row.index()])
        {
            if let Some(mark) = self.lacking(row, point.needs) {
                let owner = threads.partition_point(|thread| thread.first_mark <= mark) - 1;
                self.blocked[owner].push(Reverse((mark, row)));
                return;
            }
            self.take_point(row);
        }
    }

    /// A need that has not passed.
    fn lacking(&mut self, row: TraceRowId, needs: Needs) -> Option<MarkId> {
        match needs {
            Needs::Own { first, count } => {
                let marks = &self.graph.thread(row).needs[first as usize..][..count as usize];
                marks
                    .iter()
                    .copied()
                    .find(|&mark| !self.has_passed[mark as usize])
            }
            Needs::Shared { list, count } => {
                let shared = &self.graph.shared_needs;
                let marks = &shared.marks[shared.starts[list as usize] as usize..];
                let passed = &mut self.passed_of_lists[list as usize];
                while *passed < count {
                    let mark = marks[*passed as usize];
                    if !self.has_passed[mark as usize] {
                        return Some(mark);
                    }
                    *passed += 1;
                }
                None
            }
        }
    }

    fn take_point(&mut self, row: TraceRowId) {
        self.order.push(row);
        self.next_points[row.index()] += 1;
        self.pass_marks(row);
    }

    /// Up to that of the row's next point, and wakes those who wait for them.
    fn pass_marks(&mut self, row: TraceRowId) {
        let thread = self.graph.thread(row);
        let end = thread.marks_before_point(self.next_points[row.index()]);
        let start = std::mem::replace(&mut self.next_marks[row.index()], end);
        self.has_passed[thread.first_mark as usize..][start..end].fill(true);
        let blocked = &mut self.blocked[row.index()];
        while let Some(&Reverse((mark, other))) = blocked.peek()
            && self.has_passed[mark as usize]
        {
            blocked.pop();
            self.ready.push_back(other);
        }
    }

    /// The row whose next point is the earliest.
    fn earliest_row(&self) -> Option<TraceRowId> {
        let rows = self.graph.threads.iter().zip(&self.next_points).enumerate();
        let next_points = rows.filter_map(|(row, (thread, &next))| {
            let point = thread.points.get(next)?;
            Some((
                thread.marks[point.mark as usize],
                thread.id,
                TraceRowId::new(row),
            ))
        });
        next_points.min().map(|(.., row)| row)
    }
}
