//! Rows of a trace as lanes of pixels. Where rows outnumber lanes, several share one, and every one is read.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::digest::Blur;
use super::tally::{Cell, Tally};
use super::{Digest, IDLE};
use crate::error::Result;
use crate::model::{ContextId, Ticks, TraceRowId};
use crate::progress::Progress;

/// A window of time, cut into columns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    pub window: Range<Ticks>,
    pub columns: usize,
}

impl Grid {
    /// A column's width, rounded down.
    pub fn grain(&self) -> Ticks {
        (self.window.end - self.window.start) / self.columns as Ticks
    }

    /// Many rows are read more coarsely, which keeps the cost near that of the pixels.
    pub fn blur(&self, rows: usize) -> Blur {
        let wanted = self.grain().saturating_mul((rows / 512).clamp(1, 16) as Ticks);
        Blur { wanted, tolerated: wanted.saturating_mul((rows / 16).clamp(1, 4) as Ticks) }
    }

    fn column_ends(&self) -> Vec<Ticks> {
        let (length, columns) = (i128::from(self.window.end - self.window.start), self.columns as i128);
        (1..=columns).map(|column| self.window.start + (length * column / columns) as Ticks).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lanes {
    pub columns: usize,
    /// Lane by lane.
    pub cells: Vec<Cell>,
}

impl Lanes {
    pub fn count(&self) -> usize {
        self.cells.len() / self.columns.max(1)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunks(self.columns.max(1))
    }

    /// The positions of the rows that share a lane.
    pub fn rows_of(lane: usize, lanes: usize, rows: usize) -> Range<usize> {
        (lane * rows).div_ceil(lanes)..((lane + 1) * rows).div_ceil(lanes)
    }

    /// One frame per cell, for lanes too thin to show two. The brief one wins where it would be missed: against
    /// no activity, where few lanes have it at that moment, or where it is among the rarest in the picture.
    pub fn flattened(&self) -> Vec<ContextId> {
        let mut in_column = vec![FxHashMap::<ContextId, usize>::default(); self.columns];
        for (column, cell) in self.iter().flat_map(|lane| lane.iter().enumerate()) {
            let present = [cell.main, cell.brief].into_iter().filter(|&frame| frame != IDLE);
            present.for_each(|frame| *in_column[column].entry(frame).or_default() += 1);
        }
        let mut overall = FxHashMap::<ContextId, usize>::default();
        in_column.iter().flatten().for_each(|(&frame, count)| *overall.entry(frame).or_default() += count);
        let (few_lanes, few_cells) = ((self.count() / 50).max(1), self.cells.len() / 200);
        let shown = |(column, cell): (usize, &Cell)| {
            let stands_out = || in_column[column][&cell.brief] <= few_lanes || overall[&cell.brief] <= few_cells;
            if cell.brief != IDLE && (cell.main == IDLE || stands_out()) { cell.brief } else { cell.main }
        };
        self.iter().flat_map(|lane| lane.iter().enumerate()).map(shown).collect()
    }
}

impl Digest {
    /// The rows in at most `most_lanes` lanes. `shown` gives the frame to draw for a context.
    pub fn lanes(
        &self,
        rows: &[TraceRowId],
        most_lanes: usize,
        grid: &Grid,
        shown: &(impl Fn(ContextId) -> ContextId + Sync),
        progress: &Progress,
    ) -> Result<Lanes> {
        let (count, ends) = (rows.len().min(most_lanes), grid.column_ends());
        let blur = grid.blur(rows.len());
        let of_lane = |tally: &mut Tally<'_>, lane| {
            let mut of_row = |&row: &TraceRowId| {
                let mut lane = LaneBuilder::new(grid.window.start, &ends, tally);
                self.visit(row, &grid.window, blur, progress, |span, cell| lane.add(span, cell, shown))?;
                Ok(lane.finish(grid.window.end))
            };
            match &rows[Lanes::rows_of(lane, count, rows.len())] {
                [only] => of_row(only),
                several => vote(several.iter().map(of_row), grid.columns),
            }
        };
        let lanes = (0..count).into_par_iter().map_init(|| Tally::new(&self.tree), of_lane);
        let lanes: Vec<Vec<Cell>> = lanes.collect::<Result<_>>()?;
        Ok(Lanes { columns: grid.columns, cells: lanes.concat() })
    }

    /// One row with a lane for each depth of its call stack in the window.
    pub fn call_stack(&self, row: TraceRowId, grid: &Grid, progress: &Progress) -> Result<Lanes> {
        const MOST_LEVELS: usize = 96;
        let mut height = 1;
        self.visit(row, &grid.window, grid.blur(1), progress, |_, cell| {
            height = height.max(self.frames.height(cell.main)).max(self.frames.height(cell.brief));
        })?;
        let of_depth = |depth| self.lanes(&[row], 1, grid, &|context| self.frames.exactly_at(context, depth), progress);
        let levels: Vec<Lanes> = (0..height.min(MOST_LEVELS)).into_par_iter().map(of_depth).collect::<Result<_>>()?;
        Ok(Lanes { columns: grid.columns, cells: levels.into_iter().flat_map(|level| level.cells).collect() })
    }
}

struct LaneBuilder<'a, 'tree> {
    ends: &'a [Ticks],
    cells: Vec<Cell>,
    tally: &'a mut Tally<'tree>,
    reached: Ticks,
}

impl<'a, 'tree> LaneBuilder<'a, 'tree> {
    fn new(start: Ticks, ends: &'a [Ticks], tally: &'a mut Tally<'tree>) -> Self {
        tally.restart();
        Self { ends, cells: Vec::with_capacity(ends.len()), tally, reached: start }
    }

    #[inline]
    fn add(&mut self, span: Range<Ticks>, cell: Cell, shown: &impl Fn(ContextId) -> ContextId) {
        if span.start > self.reached {
            self.extend_to(span.start, IDLE);
        }
        if cell.brief != IDLE {
            self.tally.add(shown(cell.brief), 0);
        }
        self.extend_to(span.end, shown(cell.main));
    }

    fn finish(mut self, end: Ticks) -> Vec<Cell> {
        self.extend_to(end, IDLE);
        self.cells
    }

    #[inline]
    fn extend_to(&mut self, time: Ticks, frame: ContextId) {
        while let Some(&end) = self.ends.get(self.cells.len()) {
            let goes_on = time > end;
            if goes_on && self.tally.is_empty() {
                self.cells.push(Cell { main: frame, brief: IDLE });
            } else {
                self.tally.add(frame, time.min(end) - self.reached);
                if time < end {
                    break;
                }
                let before = self.cells.last().map_or(IDLE, |cell| cell.main);
                self.cells.push(self.tally.close([before, if goes_on { frame } else { IDLE }]));
            }
            self.reached = end;
            if !goes_on {
                break;
            }
        }
        self.reached = time;
    }
}

/// What most rows are doing. The brief frame is what the fewest are doing, or else the rarest of their own.
fn vote(rows: impl Iterator<Item = Result<Vec<Cell>>>, columns: usize) -> Result<Vec<Cell>> {
    /// Votes as the main frame, and as the brief one.
    type Votes = (ContextId, [u32; 2]);
    let mut votes: Vec<Vec<Votes>> = vec![Vec::new(); columns];
    for row in rows {
        for (votes, cell) in votes.iter_mut().zip(row?) {
            for (role, frame) in
                [cell.main, cell.brief].into_iter().enumerate().take(1 + usize::from(cell.brief != IDLE))
            {
                let position = votes.iter().position(|&(known, _)| known == frame).unwrap_or_else(|| {
                    votes.push((frame, [0; 2]));
                    votes.len() - 1
                });
                votes[position].1[role] += 1;
            }
        }
    }
    let decide = |votes: &Vec<Votes>| {
        let main = votes.iter().max_by_key(|(_, [main, _])| *main).map_or(IDLE, |&(frame, _)| frame);
        let others = votes.iter().filter(|&&(frame, _)| frame != main && frame != IDLE);
        let brief = others.min_by_key(|(_, [main, brief])| (*main == 0, main + brief));
        Cell { main, brief: brief.map_or(IDLE, |&(frame, _)| frame) }
    };
    Ok(votes.iter().map(decide).collect())
}
