//! Rows of a trace as lanes of pixels. Where rows outnumber lanes, several share one, and every one is read.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::frames::{Frames, IDLE};
use super::grid::Grid;
use super::lineup::{LineKind, LinesInView};
use super::summary::TraceSummary;
use super::tally::{Cell, Tally};
use crate::error::Result;
use crate::model::{ContextId, Ticks, TraceRowId, Tree};
use crate::order::OrderBy;
use crate::parallel;
use crate::progress::Progress;

/// A folded line is cut into so many stripes, which two, three, four or six rows share evenly.
pub const SHARE_STRIPES: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lanes {
    pub columns: usize,
    /// Lane by lane.
    pub cells: Vec<Cell>,
    /// For each lane of a folded line, ascending: its position, and the frames of its stripes from the top.
    /// In each column a frame has stripes in proportion to the rows that are in it.
    pub shares: Vec<(usize, Vec<ContextId>)>,
}

impl Lanes {
    pub fn count(&self) -> usize {
        self.cells.len() / self.columns.max(1)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunks(self.columns.max(1))
    }

    pub fn shares_of(&self, lane: usize) -> Option<&[ContextId]> {
        let position = self.shares.binary_search_by_key(&lane, |(lane, _)| *lane);
        Some(&self.shares[position.ok()?].1)
    }

    /// The positions of the rows that share a lane.
    pub fn rows_of(lane: usize, lanes: usize, rows: usize) -> Range<usize> {
        (lane * rows).div_ceil(lanes)..((lane + 1) * rows).div_ceil(lanes)
    }

    /// Such a picture, as of a GPU that is seldom used, looks like a fault unless its specks are widened and explained.
    pub fn is_nearly_blank(&self) -> bool {
        let most = self.cells.len() / 500;
        !self.cells.is_empty()
            && self
                .cells
                .iter()
                .filter(|cell| !cell.is_blank())
                .nth(most)
                .is_none()
    }

    /// One frame per cell, for lanes too thin to show two. The brief one wins where it would be missed: against
    /// no activity, where few lanes have it at that moment, or where it is among the rarest in the picture.
    pub fn flattened(&self) -> Vec<ContextId> {
        let cells = || self.iter().flat_map(|lane| lane.iter().enumerate());
        let mut in_column = vec![FxHashMap::<ContextId, usize>::default(); self.columns];
        for (column, cell) in cells() {
            for frame in [cell.main, cell.brief] {
                if frame != IDLE {
                    *in_column[column].entry(frame).or_default() += 1;
                }
            }
        }
        let mut overall = FxHashMap::<ContextId, usize>::default();
        for (&frame, count) in in_column.iter().flatten() {
            *overall.entry(frame).or_default() += count;
        }
        let few_lanes = (self.count() / 50).max(1);
        let few_cells = self.cells.len() / 200;
        let shown = |(column, cell): (usize, &Cell)| {
            let stands_out =
                || in_column[column][&cell.brief] <= few_lanes || overall[&cell.brief] <= few_cells;
            if cell.brief != IDLE && (cell.main == IDLE || stands_out()) {
                cell.brief
            } else {
                cell.main
            }
        };
        cells().map(shown).collect()
    }
}

/// The positions of each run of neighbours that have the same key, with that key.
pub fn equal_runs<T, K: PartialEq>(
    items: &[T],
    key: impl Fn(&T) -> K + Copy,
) -> impl Iterator<Item = (Range<usize>, K)> {
    let mut end = 0;
    items
        .chunk_by(move |a, b| key(a) == key(b))
        .map(move |run| {
            let start = end;
            end += run.len();
            (start..end, key(&run[0]))
        })
}

impl TraceSummary {
    /// The rows in at most `most_lanes` lanes. `shown` gives the frame to draw for a context.
    pub fn lanes(
        &self,
        rows: &[TraceRowId],
        most_lanes: usize,
        grid: &Grid,
        shown: &(impl Fn(ContextId) -> ContextId + Sync),
        progress: &Progress,
    ) -> Result<Lanes> {
        let count = rows.len().min(most_lanes);
        let of_lane = |lane| {
            (
                rows[Lanes::rows_of(lane, count, rows.len())].to_vec(),
                false,
            )
        };
        self.read_lanes((0..count).map(of_lane).collect(), grid, shown, progress)
    }

    /// The lines in a picture that is so many pixels high. Folded ones get their shares if there is room for them.
    pub fn lines(
        &self,
        lines: &LinesInView,
        pixels: usize,
        grid: &Grid,
        shown: &(impl Fn(ContextId) -> ContextId + Sync),
        progress: &Progress,
    ) -> Result<Lanes> {
        let count = lines.count().min(pixels);
        let has_room = pixels >= lines.count() * SHARE_STRIPES;
        let of_lane = |lane| {
            let rows = lines.drawn(Lanes::rows_of(lane, count, lines.count()));
            (
                rows.collect(),
                has_room && lines.kind(lane) != LineKind::Row,
            )
        };
        self.read_lanes((0..count).map(of_lane).collect(), grid, shown, progress)
    }

    /// Each lane comes with its rows, and with whether it is to have shares.
    fn read_lanes(
        &self,
        lanes: Vec<(Vec<TraceRowId>, bool)>,
        grid: &Grid,
        shown: &(impl Fn(ContextId) -> ContextId + Sync),
        progress: &Progress,
    ) -> Result<Lanes> {
        let ends = grid.column_ends();
        let blur = grid.blur(lanes.iter().map(|(rows, _)| rows.len()).sum());
        let of_lane = |tally: &mut Tally<'_>, (rows, has_shares): &(Vec<TraceRowId>, bool)| {
            let mut of_row = |&row: &TraceRowId| {
                let mut lane = LaneBuilder::new(grid.window.start, &ends, tally);
                self.visit(row, &grid.window, blur, progress, |span, cell| {
                    lane.add(span, cell, shown)
                })?;
                Ok(lane.finish(grid.window.end))
            };
            if let [only] = &rows[..] {
                return Ok((of_row(only)?, None));
            }
            let votes = count_votes(rows.iter().map(of_row), grid.columns)?;
            let cells: Vec<Cell> = votes.iter().map(|votes| decide(votes)).collect();
            let shares = has_shares.then(|| shares(&self.tree, votes, &cells));
            Ok((cells, shares))
        };
        let read = parallel::try_map_with(lanes.iter(), || Tally::new(&self.tree), of_lane)?;
        let mut lanes = Lanes {
            columns: grid.columns,
            cells: Vec::with_capacity(read.len() * grid.columns),
            shares: Vec::new(),
        };
        for (lane, (cells, shares)) in read.into_iter().enumerate() {
            lanes.cells.extend(cells);
            lanes.shares.extend(shares.map(|shares| (lane, shares)));
        }
        Ok(lanes)
    }

    /// One row with a lane for each depth of its call stack in the window.
    pub fn call_stack(
        &self,
        row: TraceRowId,
        frames: &Frames,
        grid: &Grid,
        progress: &Progress,
    ) -> Result<Lanes> {
        const MOST_LEVELS: usize = 96;
        let mut height = 1;
        self.visit(row, &grid.window, grid.blur(1), progress, |_, cell| {
            height = height
                .max(frames.height(cell.main))
                .max(frames.height(cell.brief));
        })?;
        let of_depth = |depth| {
            self.lanes(
                &[row],
                1,
                grid,
                &|context| frames.exactly_at(context, depth),
                progress,
            )
        };
        let levels: Vec<Lanes> = parallel::try_map(0..height.min(MOST_LEVELS), of_depth)?;
        Ok(Lanes {
            columns: grid.columns,
            cells: levels.into_iter().flat_map(|level| level.cells).collect(),
            shares: Vec::new(),
        })
    }
}

/// Fills one row's cells from left to right.
struct LaneBuilder<'a, 'tree> {
    /// Where each column ends.
    ends: &'a [Ticks],
    cells: Vec<Cell>,
    tally: &'a mut Tally<'tree>,
    reached: Ticks,
}

impl<'a, 'tree> LaneBuilder<'a, 'tree> {
    fn new(start: Ticks, ends: &'a [Ticks], tally: &'a mut Tally<'tree>) -> Self {
        tally.restart();
        Self {
            ends,
            cells: Vec::with_capacity(ends.len()),
            tally,
            reached: start,
        }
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
                self.cells.push(Cell {
                    main: frame,
                    brief: IDLE,
                });
            } else {
                self.tally.add(frame, time.min(end) - self.reached);
                if time < end {
                    break;
                }
                let before = self.cells.last().map_or(IDLE, |cell| cell.main);
                self.cells.push(
                    self.tally
                        .close([before, if goes_on { frame } else { IDLE }]),
                );
            }
            self.reached = end;
            if !goes_on {
                break;
            }
        }
        self.reached = time;
    }
}

/// In how many rows a frame is the main one of a column, and in how many the brief one.
#[derive(Clone)]
struct Votes {
    frame: ContextId,
    as_main: u32,
    as_brief: u32,
}

/// For each column.
fn count_votes(
    rows: impl Iterator<Item = Result<Vec<Cell>>>,
    columns: usize,
) -> Result<Vec<Vec<Votes>>> {
    let mut by_column: Vec<Vec<Votes>> = vec![Vec::new(); columns];
    for row in rows {
        for (votes, cell) in by_column.iter_mut().zip(row?) {
            votes_for(votes, cell.main).as_main += 1;
            if cell.brief != IDLE {
                votes_for(votes, cell.brief).as_brief += 1;
            }
        }
    }
    Ok(by_column)
}

/// Joins rows into one cell. Its main frame is what most rows are doing. Its brief frame is what the fewest are
/// doing, or else the rarest of their own brief frames.
fn decide(votes: &[Votes]) -> Cell {
    let main = votes
        .iter()
        .max_by_key(|votes| votes.as_main)
        .map_or(IDLE, |votes| votes.frame);
    let others = votes
        .iter()
        .filter(|votes| votes.frame != main && votes.frame != IDLE);
    let rarest = others.min_by_key(|votes| (votes.as_main == 0, votes.as_main + votes.as_brief));
    Cell {
        main,
        brief: rarest.map_or(IDLE, |votes| votes.frame),
    }
}

/// Stripe by stripe, with no activity on top. A brief frame that would get no stripe takes the last.
fn shares(tree: &Tree, by_column: Vec<Vec<Votes>>, cells: &[Cell]) -> Vec<ContextId> {
    let columns = cells.len();
    let mut stripes = vec![IDLE; SHARE_STRIPES * columns];
    for (column, mut votes) in by_column.into_iter().enumerate() {
        votes.order_by_key(|&Votes { frame, .. }| {
            let category = tree.function(frame).category as u8;
            (frame != IDLE, category, tree.site(frame).function)
        });
        let rows: usize = votes.iter().map(|votes| votes.as_main as usize).sum();
        let mut own = [IDLE; SHARE_STRIPES];
        let mut rows_above = 0;
        let mut first = 0;
        for votes in &votes {
            rows_above += votes.as_main as usize;
            let end = (rows_above * SHARE_STRIPES + rows / 2) / rows;
            own[first..end].fill(votes.frame);
            first = end;
        }
        let brief = cells[column].brief;
        if brief != IDLE && !own.contains(&brief) {
            own[SHARE_STRIPES - 1] = brief;
        }
        for (stripe, frame) in own.into_iter().enumerate() {
            stripes[stripe * columns + column] = frame;
        }
    }
    stripes
}

#[inline]
fn votes_for(votes: &mut Vec<Votes>, frame: ContextId) -> &mut Votes {
    let position = votes
        .iter()
        .position(|votes| votes.frame == frame)
        .unwrap_or(votes.len());
    if position == votes.len() {
        votes.push(Votes {
            frame,
            as_main: 0,
            as_brief: 0,
        });
    }
    &mut votes[position]
}
