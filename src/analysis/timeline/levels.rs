//! Ever coarser copies of one row of a trace.

use std::ops::{ControlFlow, Range};

use super::frames::IDLE;
use super::stretches::stretches;
use super::tally::{Cell, Tally};
use crate::cache::size::vec_bytes;
use crate::error::Result;
use crate::model::{Ticks, Trace, TraceRowId};
use crate::progress::Progress;

/// Each level's grain is this many times that of the level before.
const COARSENING: Ticks = 4;
/// A row with fewer steps or pieces is not worth a coarser copy.
const FEW_PIECES: usize = 256;

#[derive(Clone, Copy)]
struct Piece {
    /// It starts where the one before ends.
    end: Ticks,
    cell: Cell,
}

/// What lasts at least `grain` is kept exactly. Shorter things are merged into pieces of about that length.
pub struct Level {
    pub grain: Ticks,
    start: Ticks,
    pieces: Vec<Piece>,
}

impl Level {
    pub fn heap_bytes(&self) -> usize {
        vec_bytes(&self.pieces)
    }

    /// Visits the pieces in the window, cut to it.
    pub fn visit(&self, window: &Range<Ticks>, mut visit: impl FnMut(Range<Ticks>, Cell)) {
        let first = self
            .pieces
            .partition_point(|piece| piece.end <= window.start);
        let mut start = first
            .checked_sub(1)
            .map_or(self.start, |before| self.pieces[before].end);
        for piece in &self.pieces[first..] {
            if start >= window.end {
                break;
            }
            visit(
                start.max(window.start)..piece.end.min(window.end),
                piece.cell,
            );
            start = piece.end;
        }
    }
}

struct LevelBuilder<'a, 'tree> {
    level: Level,
    tally: &'a mut Tally<'tree>,
    /// The time that the unfinished piece covers.
    open: Range<Ticks>,
}

impl<'a, 'tree> LevelBuilder<'a, 'tree> {
    fn new(tally: &'a mut Tally<'tree>, grain: Ticks) -> Self {
        tally.restart();
        Self {
            level: Level {
                grain,
                start: 0,
                pieces: Vec::new(),
            },
            tally,
            open: 0..0,
        }
    }

    #[inline]
    fn add(&mut self, span: Range<Ticks>, cell: Cell) {
        if span.end - span.start >= self.level.grain {
            self.close();
        }
        if self.tally.is_empty() {
            self.open.start = span.start;
        }
        self.open.end = span.end;
        self.tally.add(cell.main, span.end - span.start);
        if cell.brief != IDLE {
            self.tally.add(cell.brief, 0);
        }
        if self.open.end - self.open.start >= self.level.grain {
            self.close();
        }
    }

    fn close(&mut self) {
        if self.level.pieces.is_empty() {
            self.level.start = self.open.start;
        }
        if !self.tally.is_empty() {
            self.level.pieces.push(Piece {
                end: self.open.end,
                cell: self.tally.close([IDLE; 2]),
            });
        }
    }

    fn finish(mut self) -> Level {
        self.close();
        self.level.pieces.shrink_to_fit();
        self.level
    }
}

/// The row's levels over `span`, from fine to coarse. A row with few steps gets none.
pub fn levels_of(
    trace: &dyn Trace,
    row: TraceRowId,
    span: &Range<Ticks>,
    steps_per_piece: u64,
    tally: &mut Tally<'_>,
    progress: &Progress,
) -> Result<Vec<Level>> {
    let steps = trace.estimate_steps(row, span.clone())?;
    if steps < FEW_PIECES as u64 {
        return Ok(Vec::new());
    }
    let grain = finest_grain(trace, row, span, steps / steps_per_piece)?;
    let mut builder = LevelBuilder::new(tally, grain);
    stretches(trace, row, span.clone(), progress, |part, main| {
        builder.add(part, Cell { main, brief: IDLE });
        ControlFlow::Continue(())
    })?;
    let mut levels = vec![builder.finish()];
    while let Some(finer) = levels.last()
        && finer.pieces.len() > FEW_PIECES
    {
        let mut builder = LevelBuilder::new(tally, finer.grain.saturating_mul(COARSENING));
        finer.visit(span, |part, cell| builder.add(part, cell));
        levels.push(builder.finish());
    }
    Ok(levels)
}

/// The shortest grain that gives at most `most_pieces`. A row that is busy only in bursts gets a finer one.
fn finest_grain(
    trace: &dyn Trace,
    row: TraceRowId,
    span: &Range<Ticks>,
    most_pieces: u64,
) -> Result<Ticks> {
    const SLICES: Ticks = 64;
    let width = (span.end - span.start) / SLICES + 1;
    let mut steps_by_slice = Vec::new();
    for slice in 0..SLICES {
        let start = span.start + slice * width;
        steps_by_slice.push(trace.estimate_steps(row, start..start + width)?);
    }
    let pieces = |grain: Ticks| {
        steps_by_slice
            .iter()
            .map(|&steps| steps.min((width / grain) as u64))
            .sum::<u64>()
    };
    let mut grain = width;
    while grain > 1 {
        let finer = grain - (grain / 8).max(1);
        if pieces(finer) > most_pieces {
            break;
        }
        grain = finer;
    }
    Ok(grain)
}
