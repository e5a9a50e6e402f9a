//! The lines of a timeline from top to bottom: the rows by node and process, some folded and some left out.
//!
//! ```text
//! node  process  thread
//! a     0        0        a line for one row
//!                1        …and rows 0.2 and 0.3, which are idle, go with it undrawn
//!       1        all      a line for a folded process
//! b     all               a line for a folded node
//! ```

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::arrangement::{Arrangement, Group};
use crate::cache::size::vec_bytes;
use crate::model::{RankId, RankTable, TraceRowId};
use crate::order::OrderBy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Row,
    FoldedProcess,
    FoldedNode,
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub kind: LineKind,
    /// Its first position in `Lineup::rows`.
    start: u32,
    /// How many rows it draws. They come before those that it only stands for.
    drawn: u32,
}

/// Where a row is among the lines. One that is not drawn lies in the gap above `line`.
#[derive(Clone, Copy, Default)]
struct Place {
    line: u32,
    is_drawn: bool,
}

#[derive(Default)]
pub struct Lineup {
    /// All chosen rows, line by line.
    pub rows: Vec<TraceRowId>,
    pub lines: Vec<Line>,
    /// By row.
    places: Vec<Place>,
    /// The chosen rows lie on several nodes.
    pub has_nodes: bool,
    /// Some process has several rows to draw.
    pub has_teams: bool,
}

/// Rows that stay together when the lines are put in order.
pub struct Block {
    pub rows: Vec<TraceRowId>,
    kind: LineKind,
}

/// The rows by node, in the order of the nodes' first processes, and then by process.
fn by_node(table: &RankTable, rows: &[TraceRowId]) -> Vec<Vec<Vec<TraceRowId>>> {
    let coordinates = |row: &TraceRowId| table.coordinates(RankId(row.0));
    let mut sorted = rows.to_vec();
    sorted.order_by_key(|row| coordinates(row).process);
    let mut positions = FxHashMap::default();
    let mut nodes: Vec<Vec<Vec<TraceRowId>>> = Vec::new();
    for process in sorted.chunk_by(|a, b| coordinates(a).process == coordinates(b).process) {
        let node = coordinates(&process[0]).node;
        let position = *positions.entry(node).or_insert(nodes.len());
        if position == nodes.len() {
            nodes.push(Vec::new());
        }
        nodes[position].push(process.to_vec());
    }
    nodes
}

pub fn node_of(table: &RankTable, row: TraceRowId) -> Group {
    Group::Node(table.node_name(RankId(row.0)).unwrap_or("?").to_owned())
}

pub fn process_of(table: &RankTable, row: TraceRowId) -> Group {
    Group::Process(table.coordinates(RankId(row.0)).process)
}

impl Lineup {
    /// `chosen` is ascending. `order` gets the blocks by rank, and may put them in another order.
    pub fn new(
        table: &RankTable,
        chosen: &[TraceRowId],
        is_drawn: impl Fn(TraceRowId) -> bool,
        arrangement: &Arrangement,
        order: impl FnOnce(&mut Vec<Block>),
    ) -> Self {
        let nodes = by_node(table, chosen);
        let drawn_count = |rows: &[TraceRowId]| rows.iter().filter(|&&row| is_drawn(row)).count();
        let mut lineup = Self {
            has_nodes: nodes.len() > 1,
            has_teams: nodes.iter().flatten().any(|rows| drawn_count(rows) > 1),
            ..Self::default()
        };
        let mut blocks = Vec::new();
        for processes in nodes {
            if arrangement.is_folded(&node_of(table, processes[0][0])) && lineup.has_nodes {
                blocks.push(Block {
                    rows: processes.concat(),
                    kind: LineKind::FoldedNode,
                });
                continue;
            }
            for rows in processes {
                let mut kind = LineKind::Row;
                if drawn_count(&rows) > 1 && arrangement.is_folded(&process_of(table, rows[0])) {
                    kind = LineKind::FoldedProcess;
                }
                blocks.push(Block { rows, kind });
            }
        }
        if let [only] = &blocks[..]
            && only.kind == LineKind::Row
        {
            let alone = |&row: &TraceRowId| Block {
                rows: vec![row],
                kind: LineKind::Row,
            };
            blocks = only.rows.iter().map(alone).collect();
        }
        order(&mut blocks);
        lineup.add_lines(blocks, is_drawn);
        lineup.find_places(table.len());
        lineup
    }

    fn add_lines(&mut self, blocks: Vec<Block>, is_drawn: impl Fn(TraceRowId) -> bool) {
        let mut undrawn = Vec::new();
        for block in blocks {
            let (drawn, others): (Vec<_>, Vec<_>) =
                block.rows.iter().partition(|&&row| is_drawn(row));
            let per_line = match block.kind {
                LineKind::Row => 1,
                _ => drawn.len().max(1),
            };
            for rows in drawn.chunks(per_line) {
                self.lines.push(Line {
                    kind: block.kind,
                    start: self.rows.len() as u32,
                    drawn: rows.len() as u32,
                });
                self.rows.extend(rows);
            }
            undrawn.extend(others);
            if !self.lines.is_empty() {
                self.rows.append(&mut undrawn);
            }
        }
    }

    fn find_places(&mut self, row_count: usize) {
        let mut known = vec![None; row_count];
        for (position, line) in self.lines.iter().enumerate() {
            for (index, row) in self.rows_in(position..position + 1).iter().enumerate() {
                let is_drawn = index < line.drawn as usize;
                let line = position as u32 + u32::from(!is_drawn);
                known[row.index()] = Some(Place { line, is_drawn });
            }
        }
        // A row that is not chosen lies below the row before it.
        let mut gap = Place::default();
        for place in known {
            self.places.push(place.unwrap_or(gap));
            if let Some(place) = place {
                gap.line = place.line + u32::from(place.is_drawn);
            }
        }
    }

    pub fn heap_bytes(&self) -> usize {
        vec_bytes(&self.rows) + vec_bytes(&self.lines) + vec_bytes(&self.places)
    }

    /// The line's first position in `rows`.
    pub fn start_of(&self, line: usize) -> usize {
        let start = self.lines.get(line).map(|line| line.start as usize);
        start.unwrap_or(self.rows.len())
    }

    /// Drawn or not.
    pub fn rows_in(&self, lines: Range<usize>) -> &[TraceRowId] {
        &self.rows[self.start_of(lines.start)..self.start_of(lines.end)]
    }

    /// Never empty.
    pub fn drawn_in(&self, line: usize) -> &[TraceRowId] {
        &self.rows[self.start_of(line)..][..self.lines[line].drawn as usize]
    }

    pub fn draws(&self, row: TraceRowId) -> bool {
        self.places.get(row.index()).is_some_and(|it| it.is_drawn)
    }
}

/// The lines that a picture shows. Its methods count them from the first in view.
#[derive(Clone)]
pub struct LinesInView {
    pub lineup: Arc<Lineup>,
    pub positions: Range<usize>,
}

impl LinesInView {
    pub fn count(&self) -> usize {
        self.positions.len()
    }

    pub fn kind(&self, line: usize) -> LineKind {
        self.lineup.lines[self.positions.start + line].kind
    }

    pub fn drawn_in(&self, line: usize) -> &[TraceRowId] {
        self.lineup.drawn_in(self.positions.start + line)
    }

    /// From top to bottom.
    pub fn drawn(&self, lines: Range<usize>) -> impl Iterator<Item = TraceRowId> {
        lines.flat_map(|line| self.drawn_in(line)).copied()
    }

    /// Drawn or not.
    pub fn rows(&self) -> &[TraceRowId] {
        self.lineup.rows_in(self.positions.clone())
    }

    /// The row's line. For a row that is not in view it is empty, and lies where the row would be.
    pub fn edges(&self, row: TraceRowId) -> Range<usize> {
        let place = self.lineup.places[row.index()];
        let Range { start, end } = self.positions;
        let inside = |line: u32| (line as usize).clamp(start, end) - start;
        inside(place.line)..inside(place.line + u32::from(place.is_drawn))
    }

    pub fn shows(&self, row: TraceRowId) -> bool {
        !self.edges(row).is_empty()
    }

    pub fn is_folded(&self, row: TraceRowId) -> bool {
        self.edges(row).any(|line| self.kind(line) != LineKind::Row)
    }
}
