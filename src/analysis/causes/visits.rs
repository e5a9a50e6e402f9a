//! A row's work, by the calls that it belongs to.

use std::ops::Range;

use super::work::Work;
use crate::model::{ContextId, Packable, PackedList, Ticks, Tree};

/// A call with useful work of its own.
pub struct Visit<'a> {
    pub context: ContextId,
    pub ticks: Ticks,
    /// The same, by the piece between two cuts that they lie in.
    pub pieces: &'a [(usize, Ticks)],
}

impl<'a> Visit<'a> {
    #[inline(always)]
    pub fn of(context: ContextId, pieces: &'a [(usize, Ticks)]) -> Self {
        Self {
            context,
            ticks: pieces.iter().map(|&(_, ticks)| ticks).sum(),
            pieces,
        }
    }
}

/// Joins a row's stretches of work into the calls that they belong to.
pub struct Visits<'a> {
    tree: &'a Tree,
    /// By context.
    is_wanted: &'a [bool],
    /// The subtree of each open call, and where its pieces start. The outermost is first.
    open: Vec<(Range<usize>, usize)>,
    pieces: Vec<(usize, Ticks)>,
}

impl<'a> Visits<'a> {
    pub fn new(tree: &'a Tree, is_wanted: &'a [bool]) -> Self {
        Self {
            tree,
            is_wanted,
            open: Vec::new(),
            pieces: Vec::new(),
        }
    }

    /// Gives `ended` the calls that end before this work.
    #[inline(always)]
    pub fn add(&mut self, work: Work, mut ended: impl FnMut(Visit<'_>)) {
        let context = work.context.index();
        while self
            .open
            .last()
            .is_some_and(|(subtree, _)| !subtree.contains(&context))
        {
            self.close(&mut ended);
        }
        if !(self.is_wanted[context] && work.is_useful && work.ticks > 0) {
            return;
        }
        let is_open = self
            .open
            .last()
            .is_some_and(|(subtree, _)| subtree.start == context);
        if !is_open {
            self.open
                .push((self.tree.subtree(work.context), self.pieces.len()));
        }
        match self.pieces.last_mut() {
            Some((piece, ticks)) if is_open && *piece == work.piece => *ticks += work.ticks,
            _ => self.pieces.push((work.piece, work.ticks)),
        }
    }

    pub fn finish(mut self, mut ended: impl FnMut(Visit<'_>)) {
        while !self.open.is_empty() {
            self.close(&mut ended);
        }
    }

    fn close(&mut self, ended: &mut impl FnMut(Visit<'_>)) {
        let Some((subtree, first_piece)) = self.open.pop() else {
            return;
        };
        let context = ContextId::new(subtree.start);
        ended(Visit::of(context, &self.pieces[first_piece..]));
        self.pieces.truncate(first_piece);
    }
}

/// A row's calls, kept so that it need not be read again once the means are known.
#[derive(Default)]
pub struct KeptVisits(PackedList<KeptPiece>);

#[derive(Clone, Copy)]
struct KeptPiece {
    context: ContextId,
    piece: usize,
    ticks: Ticks,
    ends_visit: bool,
}

impl Packable for KeptPiece {
    type Fields = [i64; 4];

    #[inline(always)]
    fn to_fields(self) -> [i64; 4] {
        [
            self.context.0.into(),
            self.piece as i64,
            self.ticks,
            self.ends_visit.into(),
        ]
    }

    #[inline(always)]
    fn from_fields([context, piece, ticks, ends_visit]: [i64; 4]) -> Self {
        Self {
            context: ContextId(context as u32),
            piece: piece as usize,
            ticks,
            ends_visit: ends_visit != 0,
        }
    }
}

impl KeptVisits {
    #[inline(always)]
    pub fn push(&mut self, visit: &Visit<'_>) {
        for (nth, &(piece, ticks)) in visit.pieces.iter().enumerate() {
            self.0.push(KeptPiece {
                context: visit.context,
                piece,
                ticks,
                ends_visit: nth + 1 == visit.pieces.len(),
            });
        }
    }

    pub fn pack(&mut self) {
        self.0.pack();
    }

    pub fn piece_count(&self) -> usize {
        self.0.len()
    }

    pub fn for_each(&self, mut visit: impl FnMut(Visit<'_>)) {
        let mut pieces = Vec::new();
        for kept in &self.0 {
            pieces.push((kept.piece, kept.ticks));
            if kept.ends_visit {
                visit(Visit::of(kept.context, &pieces));
                pieces.clear();
            }
        }
    }
}
