//! What is kept of a stretch of time that is too short to draw in full.

use serde::{Deserialize, Serialize};

use super::frames::{IDLE, is_within};
use crate::model::{Category, ContextId, Ticks, Tree};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    /// What took most of the time, within the category that did.
    pub main: ContextId,
    /// The rarest of the rest, or `IDLE`.
    pub brief: ContextId,
}

impl Cell {
    pub fn is_blank(&self) -> bool {
        self.main == IDLE && self.brief == IDLE
    }
}

/// What is known of one context in the row that is being followed.
struct Record {
    context: ContextId,
    /// Its category, or one of its own for no activity.
    class: u8,
    /// How often it occurred since the row's beginning.
    occurrences: u32,
    /// Its occurrences in the open cell.
    hits: u32,
    /// Its time in the open cell.
    time: Ticks,
}

/// Follows one row from cell to cell, and learns on the way what is rare in it.
/// It has a slot for every context of the tree, so one serves many rows.
pub struct Tally<'a> {
    tree: &'a Tree,
    /// By context: the position of its record counted from 1, or 0 if it has none.
    positions: Vec<u32>,
    records: Vec<Record>,
    /// The records that the open cell has touched.
    open: Vec<u32>,
}

impl<'a> Tally<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self {
            tree,
            positions: vec![0; tree.count()],
            records: Vec::new(),
            open: Vec::new(),
        }
    }

    /// Forgets the row.
    pub fn restart(&mut self) {
        for record in self.records.drain(..) {
            self.positions[record.context.index()] = 0;
        }
        self.open.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    #[inline]
    pub fn add(&mut self, context: ContextId, time: Ticks) {
        let slot = &mut self.positions[context.index()];
        if *slot == 0 {
            let class = if context == IDLE {
                0
            } else {
                1 + self.tree.function(context).category as u8
            };
            self.records.push(Record {
                context,
                class,
                occurrences: 0,
                hits: 0,
                time: 0,
            });
            *slot = self.records.len() as u32;
        }
        let position = *slot - 1;
        let record = &mut self.records[position as usize];
        if record.hits == 0 {
            self.open.push(position);
        }
        record.occurrences = record.occurrences.saturating_add(1);
        record.hits = record.hits.saturating_add(1);
        record.time += time;
    }

    /// Closes the open cell. `neighbours` reach into it from cells that show them, so they are not brief.
    pub fn close(&mut self, neighbours: [ContextId; 2]) -> Cell {
        let open = || {
            self.open
                .iter()
                .map(|&position| &self.records[position as usize])
        };
        // The category decides first, or a little MPI would outvote much computing that is spread over many functions.
        let mut classes = [0; 1 + Category::COUNT];
        for record in open() {
            classes[record.class as usize] += record.time;
        }
        let longest = open().max_by_key(|record| (classes[record.class as usize], record.time));
        let main = longest.map_or(IDLE, |record| record.context);
        // A caller of `main` needs no mark: it is running whenever `main` is.
        let is_hidden = |record: &&Record| {
            !is_within(self.tree, main, record.context)
                && (record.hits > 1 || !neighbours.contains(&record.context))
        };
        // Only clear differences in rarity count, or equally common calls would take turns from cell to cell.
        let rarest = open()
            .filter(is_hidden)
            .min_by_key(|record| (record.occurrences.ilog2() / 2, !record.context.0));
        let cell = Cell {
            main,
            brief: rarest.map_or(IDLE, |record| record.context),
        };
        for position in self.open.drain(..) {
            let record = &mut self.records[position as usize];
            record.hits = 0;
            record.time = 0;
        }
        cell
    }
}
