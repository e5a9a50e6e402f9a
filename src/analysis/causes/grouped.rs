//! A row's work in groups that each have one context.

use super::tally::Tally;
use super::visits::Visit;
use super::work::Work;
use crate::model::{ContextId, Packable, PackedIter, PackedList, Ticks};

/// So many pieces are grouped at a time, which bounds the memory for that. A context can thus have several groups.
const PIECES_AT_ONCE: usize = 1 << 17;

/// The useful work of each context is in the order of its calls.
#[derive(Default)]
pub struct GroupedWork {
    headings: PackedList<Heading>,
    /// Those of one group after the other.
    pieces: PackedList<Piece>,
}

#[derive(Clone, Copy)]
struct Heading {
    key: u32,
    pieces: u32,
}

/// The root alone has work of both sorts.
fn key(context: ContextId, is_useful: bool) -> u32 {
    2 * context.0 + u32::from(is_useful)
}

impl Packable for Heading {
    type Fields = [i64; 2];

    #[inline(always)]
    fn to_fields(self) -> [i64; 2] {
        [self.key.into(), self.pieces.into()]
    }

    #[inline(always)]
    fn from_fields([key, pieces]: [i64; 2]) -> Self {
        Self {
            key: key as u32,
            pieces: pieces as u32,
        }
    }
}

/// The work of one call between a mark and the next.
#[derive(Clone, Copy, Default)]
struct Piece {
    ticks: Ticks,
    mark: u32,
    ends_visit: bool,
}

impl Packable for Piece {
    type Fields = [i64; 2];

    /// The flag would take a byte as a field of its own.
    #[inline(always)]
    fn to_fields(self) -> [i64; 2] {
        [
            self.mark.into(),
            2 * self.ticks + i64::from(self.ends_visit),
        ]
    }

    #[inline(always)]
    fn from_fields([mark, ticks_and_flag]: [i64; 2]) -> Self {
        Self {
            ticks: ticks_and_flag >> 1,
            mark: mark as u32,
            ends_visit: ticks_and_flag & 1 == 1,
        }
    }
}

impl GroupedWork {
    pub fn groups(&self) -> impl Iterator<Item = Group<'_>> {
        let mut end = 0;
        self.headings.iter().map(move |heading| {
            let start = end;
            end += heading.pieces as usize;
            Group {
                context: ContextId(heading.key / 2),
                is_useful: heading.key % 2 == 1,
                pieces: self.pieces.range(start..end),
            }
        })
    }

    pub fn heap_bytes(&self) -> usize {
        self.headings.heap_bytes() + self.pieces.heap_bytes()
    }
}

pub struct Group<'a> {
    pub context: ContextId,
    pub is_useful: bool,
    pieces: PackedIter<'a, Piece>,
}

impl Group<'_> {
    /// Each as the position of the mark before it, and its length.
    #[inline(always)]
    pub fn pieces(self) -> impl Iterator<Item = (usize, Ticks)> {
        self.pieces.map(|piece| (piece.mark as usize, piece.ticks))
    }

    /// The group must be of useful work.
    #[inline(always)]
    pub fn for_each_visit(self, mut visit: impl FnMut(Visit<'_>)) {
        let mut earlier = Vec::new();
        for piece in self.pieces {
            let own = (piece.mark as usize, piece.ticks);
            // Most calls cross no mark.
            if piece.ends_visit && earlier.is_empty() {
                visit(Visit::of(self.context, &[own]));
                continue;
            }
            earlier.push(own);
            if piece.ends_visit {
                visit(Visit::of(self.context, &earlier));
                earlier.clear();
            }
        }
    }
}

/// Groups the work of one row after the other.
pub struct Grouper {
    row: GroupedWork,
    /// Those that are not in `row` yet, each after its key.
    waiting: Vec<(u32, Piece)>,
    /// How many of them each key has.
    counts: Tally,
    /// By key, where its next piece goes in `sorted`.
    positions: Vec<u32>,
    sorted: Vec<Piece>,
}

impl Grouper {
    pub fn new(contexts: usize) -> Self {
        Self {
            row: GroupedWork::default(),
            waiting: Vec::new(),
            counts: Tally::new(2 * contexts),
            positions: vec![0; 2 * contexts],
            sorted: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn add_visit(&mut self, visit: &Visit<'_>) {
        for (nth, &(mark, ticks)) in visit.pieces.iter().enumerate() {
            let piece = Piece {
                ticks,
                mark: mark as u32,
                ends_visit: nth + 1 == visit.pieces.len(),
            };
            self.waiting.push((key(visit.context, true), piece));
        }
        self.group_if_full();
    }

    /// Work that is not useful is never balanced, so its calls need not be told apart.
    #[inline(always)]
    pub fn add_other(&mut self, work: Work) {
        let piece = Piece {
            ticks: work.ticks,
            mark: work.piece as u32,
            ends_visit: false,
        };
        self.waiting.push((key(work.context, false), piece));
        self.group_if_full();
    }

    pub fn finish_row(&mut self) -> GroupedWork {
        self.group_waiting();
        self.row.headings.pack();
        self.row.pieces.pack();
        std::mem::take(&mut self.row)
    }

    #[inline(always)]
    fn group_if_full(&mut self) {
        if self.waiting.len() >= PIECES_AT_ONCE {
            self.group_waiting();
        }
    }

    /// A counting sort, which keeps the order within each key.
    #[inline(never)]
    fn group_waiting(&mut self) {
        for &(key, _) in &self.waiting {
            self.counts.add(key, 1);
        }
        let mut start = 0;
        for (key, count) in self.counts.drain() {
            let pieces = count as u32;
            self.row.headings.push(Heading { key, pieces });
            self.positions[key as usize] = start;
            start += pieces;
        }
        self.sorted.resize(self.waiting.len(), Piece::default());
        for (key, piece) in self.waiting.drain(..) {
            let position = &mut self.positions[key as usize];
            self.sorted[*position as usize] = piece;
            *position += 1;
        }
        self.row.pieces.extend_from_slice(&self.sorted);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_context_keeps_its_calls_whole_and_in_order_across_groups() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut grouper = Grouper::new(5);
        for _row in 0..2 {
            let mut added = vec![Vec::new(); 5];
            for mark in 0..PIECES_AT_ONCE {
                let context = random.usize(..5);
                let marks = mark..mark + random.usize(1..4);
                let pieces: Vec<_> = marks.map(|mark| (mark, random.i64(1..1 << 40))).collect();
                grouper.add_visit(&Visit::of(ContextId::new(context), &pieces));
                added[context].push(pieces);
            }
            let row = grouper.finish_row();
            assert!(row.groups().count() >= 10);
            let mut found = vec![Vec::new(); 5];
            for group in row.groups() {
                group.for_each_visit(|visit| {
                    found[visit.context.index()].push(visit.pieces.to_vec())
                });
            }
            assert_eq!(found, added);
        }
    }
}
