//! The levels of every row of a trace. They are made in one pass, so that a wide view reads no events.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::frames::{Frames, IDLE};
use super::grid::{Blur, Grid};
use super::levels::{Level, levels_of};
use super::stretches::stretches;
use super::tally::{Cell, Tally};
use crate::analysis::names::ShortNames;
use crate::cache::size::nested_bytes;
use crate::error::Result;
use crate::model::{ContextId, RankId, Ticks, Trace, TraceRowId, Tree};
use crate::parallel;
use crate::progress::Progress;

/// The finest level has a piece for about this many steps, which is also the most that a pixel reads from the file.
const STEPS_PER_PIECE: u64 = 16;
/// A trace with more steps gets pieces of twice the length, and shows them at twice the width.
const MANY_STEPS: u64 = 1 << 25;

pub struct TraceSummary {
    pub trace: Arc<dyn Trace>,
    pub tree: Arc<Tree>,
    pub names: ShortNames,
    pub frames: Frames,
    /// For each row, from fine to coarse.
    levels: Vec<Vec<Level>>,
    /// How many times as long as usual the finest pieces are.
    coarseness: Ticks,
}

impl TraceSummary {
    pub fn new(trace: Arc<dyn Trace>, tree: Arc<Tree>, progress: &Progress) -> Result<Self> {
        progress.begin("Reading the timeline", trace.rows().len() as u64);
        let span = span_of(&*trace);
        let rows = || (0..trace.rows().len()).map(TraceRowId::new);
        let steps = parallel::try_map(rows(), |row| trace.estimate_steps(row, span.clone()))?;
        let steps: u64 = steps.iter().sum();
        let coarseness = if steps > MANY_STEPS { 2 } else { 1 };
        let of_row = |tally: &mut Tally<'_>, row| {
            let levels = levels_of(
                &*trace,
                row,
                &span,
                STEPS_PER_PIECE * coarseness as u64,
                tally,
                progress,
            )?;
            progress.advance(1)?;
            Ok(levels)
        };
        let levels = parallel::try_map_with(rows(), || Tally::new(&tree), of_row)?;
        Ok(Self {
            names: ShortNames::new([tree.clone()]),
            frames: Frames::of(&tree),
            trace,
            tree,
            levels,
            coarseness,
        })
    }

    /// Without the trace and the tree, which belong to the opened run, and without `names`, which grow.
    pub fn heap_bytes(&self) -> usize {
        let pieces: usize = self.levels.iter().flatten().map(Level::heap_bytes).sum();
        nested_bytes(&self.levels) + pieces + self.frames.heap_bytes()
    }

    /// The whole run, its last moment included.
    pub fn span(&self) -> Range<Ticks> {
        span_of(&*self.trace)
    }

    /// `3`, `p3.t1` or `p3.gpu0`.
    pub fn row_label(&self, row: TraceRowId) -> String {
        self.trace.rows().short_label(RankId(row.0))
    }

    /// By its label for people, or by that for programs.
    pub fn is_row_called(&self, row: TraceRowId, label: &str) -> bool {
        self.row_label(row) == label || self.trace.rows().dotted_label(RankId(row.0)) == label
    }

    pub fn frame_name(&self, frame: ContextId) -> String {
        if frame == IDLE {
            "No activity".into()
        } else {
            self.names.context_in_list(&self.tree, frame)
        }
    }

    /// Visits the row's part of the window in order: from the coarsest level that is fine enough, or else from the
    /// steps in the file.
    pub(super) fn visit(
        &self,
        row: TraceRowId,
        window: &Range<Ticks>,
        blur: Blur,
        progress: &Progress,
        mut visit: impl FnMut(Range<Ticks>, Cell),
    ) -> Result<()> {
        let levels = &self.levels[row.index()];
        let wanted = levels.iter().rfind(|level| level.grain <= blur.wanted);
        let tolerated = levels
            .first()
            .filter(|finest| finest.grain / self.coarseness <= blur.tolerated);
        if let Some(level) = wanted.or(tolerated) {
            level.visit(window, visit);
            return progress.check();
        }
        stretches(&*self.trace, row, window.clone(), progress, |span, main| {
            visit(span, Cell { main, brief: IDLE });
            ControlFlow::Continue(())
        })
    }

    /// A depth that shows the run's structure. Instrumented calls are all worth seeing. Sampled stacks are cut
    /// where the time first spreads over several functions, since below that they differ from sample to sample.
    pub fn default_depth(&self, progress: &Progress) -> Result<usize> {
        const MOST_DEPTH: usize = 64;
        const LARGEST_SHARE: f64 = 0.4;
        let deepest = self.frames.deepest();
        if !self.trace.is_sampled() {
            return Ok(deepest);
        }
        let times = self.rough_times(progress)?;
        let total: f64 = times
            .iter()
            .filter(|(context, _)| **context != IDLE)
            .map(|(_, time)| time)
            .sum();
        for depth in 1..=deepest.min(MOST_DEPTH) {
            // A stack that ends above this depth counts as `IDLE`, since it cannot spread any further.
            let mut by_frame = FxHashMap::<ContextId, f64>::default();
            for (&context, time) in &times {
                *by_frame
                    .entry(self.frames.exactly_at(context, depth))
                    .or_default() += time;
            }
            if by_frame
                .iter()
                .all(|(&frame, &time)| frame == IDLE || time <= LARGEST_SHARE * total)
            {
                return Ok(depth);
            }
        }
        Ok(deepest)
    }

    /// The time in each context, from a coarse view of some of the rows.
    fn rough_times(&self, progress: &Progress) -> Result<FxHashMap<ContextId, f64>> {
        const ROWS: usize = 64;
        let grid = Grid {
            window: self.span(),
            columns: 256,
        };
        let mut times = FxHashMap::default();
        for row in (0..self.levels.len()).step_by(self.levels.len() / ROWS + 1) {
            self.visit(
                TraceRowId::new(row),
                &grid.window,
                grid.blur(1),
                progress,
                |part, cell| {
                    *times.entry(cell.main).or_default() += (part.end - part.start) as f64;
                },
            )?;
        }
        Ok(times)
    }
}

fn span_of(trace: &dyn Trace) -> Range<Ticks> {
    let Range { start, end } = trace.span();
    start..end.max(start).saturating_add(1)
}
