//! Ever coarser copies of each row, made in one pass, so that a wide view reads no events.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::exact::stretches;
use super::tally::{Cell, Tally};
use super::{Frames, Grid, IDLE};
use crate::analysis::names::ShortNames;
use crate::error::Result;
use crate::model::{ContextId, Ticks, Trace, TraceRowId, Tree};
use crate::progress::Progress;

/// The finest copy has a piece for about this many steps, which is also the most that a pixel reads from the file.
const STEPS_PER_PIECE: u64 = 16;
/// A trace with more steps gets pieces of twice the length, and shows them at twice the width.
const MANY_STEPS: u64 = 1 << 25;
/// From one copy to the next.
const COARSENING: Ticks = 4;
/// A row with fewer steps or pieces is not worth a coarser copy.
const FEW: usize = 256;

#[derive(Clone, Copy)]
struct Piece {
    /// It starts where the one before ends.
    end: Ticks,
    cell: Cell,
}

/// What lasts at least `grain` is kept exactly. Shorter things are merged into pieces of about that length.
struct Level {
    grain: Ticks,
    start: Ticks,
    pieces: Vec<Piece>,
}

impl Level {
    fn visit(&self, window: &Range<Ticks>, mut visit: impl FnMut(Range<Ticks>, Cell)) {
        let first = self.pieces.partition_point(|piece| piece.end <= window.start);
        let mut start = first.checked_sub(1).map_or(self.start, |before| self.pieces[before].end);
        for piece in &self.pieces[first..] {
            if start >= window.end {
                break;
            }
            visit(start.max(window.start)..piece.end.min(window.end), piece.cell);
            start = piece.end;
        }
    }
}

struct LevelBuilder<'a, 'tree> {
    level: Level,
    tally: &'a mut Tally<'tree>,
    open: Range<Ticks>,
}

impl<'a, 'tree> LevelBuilder<'a, 'tree> {
    fn new(tally: &'a mut Tally<'tree>, grain: Ticks) -> Self {
        tally.restart();
        Self { level: Level { grain, start: 0, pieces: Vec::new() }, tally, open: 0..0 }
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
            self.level.pieces.push(Piece { end: self.open.end, cell: self.tally.close([IDLE; 2]) });
        }
    }

    fn finish(mut self) -> Level {
        self.close();
        self.level.pieces.shrink_to_fit();
        self.level
    }
}

/// How long the things may be that are merged with their neighbours.
#[derive(Clone, Copy)]
pub struct Blur {
    pub wanted: Ticks,
    /// To spare reading the file.
    pub tolerated: Ticks,
}

pub struct Digest {
    pub trace: Arc<dyn Trace>,
    pub tree: Arc<Tree>,
    pub names: ShortNames,
    pub frames: Frames,
    /// For each row, from fine to coarse.
    levels: Vec<Vec<Level>>,
    /// How many times as long as usual the finest pieces are.
    stretch: Ticks,
}

impl Digest {
    pub fn new(trace: Arc<dyn Trace>, tree: Arc<Tree>, progress: &Progress) -> Result<Self> {
        progress.begin("Reading the timeline", trace.rows().len() as u64);
        let rows = || (0..trace.rows().len()).into_par_iter().map(TraceRowId::new);
        let steps: u64 = rows().map(|row| trace.estimate_steps(row, span_of(&*trace))).sum::<Result<_>>()?;
        let stretch = if steps > MANY_STEPS { 2 } else { 1 };
        let of_row = |tally: &mut Tally<'_>, row| {
            let levels = levels_of(&*trace, row, STEPS_PER_PIECE * stretch as u64, tally, progress)?;
            progress.advance(1).map(|()| levels)
        };
        let levels = rows().map_init(|| Tally::new(&tree), of_row).collect::<Result<_>>()?;
        Ok(Self { names: ShortNames::new([tree.clone()]), frames: Frames::of(&tree), trace, tree, levels, stretch })
    }

    pub fn bytes(&self) -> usize {
        let pieces: usize = self.levels.iter().flatten().map(|level| level.pieces.len()).sum();
        pieces * size_of::<Piece>() + self.tree.count() * 12
    }

    /// The whole run, its last moment included.
    pub fn span(&self) -> Range<Ticks> {
        span_of(&*self.trace)
    }

    /// Visits the row's part of the window in order.
    pub(super) fn visit(
        &self,
        row: TraceRowId,
        window: &Range<Ticks>,
        blur: Blur,
        progress: &Progress,
        mut visit: impl FnMut(Range<Ticks>, Cell),
    ) -> Result<()> {
        let levels = &self.levels[row.index()];
        let finest = levels.first().filter(|level| level.grain / self.stretch <= blur.tolerated);
        let Some(level) = levels.iter().rfind(|level| level.grain <= blur.wanted).or(finest) else {
            return stretches(&*self.trace, row, window.clone(), progress, |span, main| {
                visit(span, Cell { main, brief: IDLE });
                ControlFlow::Continue(())
            });
        };
        level.visit(window, visit);
        progress.check()
    }

    /// A depth that shows the run's structure. Instrumented calls are all worth seeing. Sampled stacks are cut
    /// where the time first spreads over several functions, since below that they differ from sample to sample.
    pub fn telling_depth(&self, progress: &Progress) -> Result<usize> {
        const ROWS: usize = 64;
        const LARGEST_SHARE: f64 = 0.4;
        if !self.trace.is_sampled() {
            return Ok(self.frames.deepest());
        }
        let (span, mut times) = (self.span(), FxHashMap::<ContextId, f64>::default());
        let blur = Grid { window: span.clone(), columns: FEW }.blur(1);
        for row in (0..self.levels.len()).step_by(self.levels.len() / ROWS + 1) {
            self.visit(TraceRowId::new(row), &span, blur, progress, |part, cell| {
                *times.entry(cell.main).or_default() += (part.end - part.start) as f64;
            })?;
        }
        let is_spread = |depth: &usize| {
            let mut by_frame = FxHashMap::<ContextId, f64>::default();
            // What ends above this depth cannot spread any further.
            for (&context, time) in &times {
                *by_frame.entry(self.frames.exactly_at(context, depth + 1)).or_default() += time;
            }
            let total: f64 = times.iter().filter(|(context, _)| **context != IDLE).map(|(_, time)| time).sum();
            by_frame.iter().all(|(&frame, &time)| frame == IDLE || time <= LARGEST_SHARE * total)
        };
        Ok((0..self.frames.deepest().min(64)).find(is_spread).map_or(self.frames.deepest(), |depth| depth + 1))
    }
}

fn span_of(trace: &dyn Trace) -> Range<Ticks> {
    let Range { start, end } = trace.span();
    start..end.max(start).saturating_add(1)
}

fn levels_of(
    trace: &dyn Trace,
    row: TraceRowId,
    steps_per_piece: u64,
    tally: &mut Tally<'_>,
    progress: &Progress,
) -> Result<Vec<Level>> {
    let span = span_of(trace);
    let Some(grain) = finest_grain(trace, row, &span, steps_per_piece)? else { return Ok(Vec::new()) };
    let mut builder = LevelBuilder::new(tally, grain);
    stretches(trace, row, span.clone(), progress, |part, main| {
        builder.add(part, Cell { main, brief: IDLE });
        ControlFlow::Continue(())
    })?;
    let mut levels = vec![builder.finish()];
    while let Some(finer) = levels.last().filter(|level| level.pieces.len() > FEW) {
        let mut builder = LevelBuilder::new(tally, finer.grain.saturating_mul(COARSENING));
        finer.visit(&span, |part, cell| builder.add(part, cell));
        levels.push(builder.finish());
    }
    Ok(levels)
}

/// The shortest grain whose pieces fit the row's allowance. A row that is busy only in bursts gets a finer one.
fn finest_grain(
    trace: &dyn Trace,
    row: TraceRowId,
    span: &Range<Ticks>,
    steps_per_piece: u64,
) -> Result<Option<Ticks>> {
    const SLICES: Ticks = 64;
    let steps = trace.estimate_steps(row, span.clone())?;
    if steps < FEW as u64 {
        return Ok(None);
    }
    let width = (span.end - span.start) / SLICES + 1;
    let starts = (0..SLICES).map(|slice| span.start + slice * width);
    let counts = starts.map(|start| trace.estimate_steps(row, start..start + width)).collect::<Result<Vec<u64>>>()?;
    let pieces = |grain: Ticks| counts.iter().map(|&count| count.min((width / grain) as u64)).sum::<u64>();
    let grains = std::iter::successors(Some(width), |&grain| (grain > 1).then_some(grain - (grain / 8).max(1)));
    Ok(grains.take_while(|&grain| pieces(grain) <= steps / steps_per_piece).last().or(Some(width)))
}
