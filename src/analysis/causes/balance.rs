//! How long each call would take if its context were balanced.
//!
//! Where all threads that work in a context call it equally often, each n-th call takes the mean of the n-th calls.
//! That also removes an imbalance that moves from rank to rank. Otherwise each thread's total becomes the mean total.

use std::ops::Range;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::work::Work;
use crate::model::{ContextId, Packable, PackedList, Ticks, TraceRowId, Tree};

/// A call with useful work of its own.
pub struct Visit<'a> {
    pub context: ContextId,
    pub ticks: Ticks,
    /// The same, by the piece between two cuts that they lie in.
    pub pieces: &'a [(usize, Ticks)],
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
        let pieces = &self.pieces[first_piece..];
        ended(Visit {
            context: ContextId::new(subtree.start),
            ticks: pieces.iter().map(|&(_, ticks)| ticks).sum(),
            pieces,
        });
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
        let mut ticks = 0;
        for kept in &self.0 {
            pieces.push((kept.piece, kept.ticks));
            ticks += kept.ticks;
            if kept.ends_visit {
                visit(Visit {
                    context: kept.context,
                    ticks,
                    pieces: &pieces,
                });
                pieces.clear();
                ticks = 0;
            }
        }
    }
}

/// The work of one context, summed over the threads that have any. Whole numbers add up alike in any order.
struct Sums {
    threads: u32,
    total: i128,
    /// On each thread. `None` where they differ in that.
    calls: Option<u64>,
}

/// The sum of the n-th calls in one context.
#[derive(Clone, Copy, Default)]
struct Link {
    ticks: Ticks,
    /// The position of the sum of the calls after these, or 0.
    next: usize,
}

pub struct Means {
    sums: FxHashMap<ContextId, Sums>,
    /// A chain for each context, which starts at its own index with a link that has no calls. Links are added as the
    /// calls come, so ranks that do the same in the same order walk through memory in order.
    links: Vec<Link>,
    /// By row, its own total in each context.
    totals: FxHashMap<TraceRowId, Vec<(ContextId, Ticks)>>,
}

impl Means {
    pub fn new(contexts: usize) -> Self {
        Self {
            sums: FxHashMap::default(),
            links: vec![Link::default(); contexts],
            totals: FxHashMap::default(),
        }
    }

    /// Adds to the link after this one, and gives its position.
    #[inline(always)]
    fn add_after(&mut self, link: usize, ticks: Ticks) -> usize {
        if self.links[link].next == 0 {
            self.links[link].next = self.links.len();
            self.links.push(Link::default());
        }
        let next = self.links[link].next;
        let sum = &mut self.links[next].ticks;
        *sum = sum.saturating_add(ticks);
        next
    }
}

/// How far one row has come in a context.
#[derive(Clone, Copy, Default)]
struct Count {
    calls: u64,
    total: Ticks,
    /// That of its latest call.
    link: usize,
}

/// Adds the calls of one row after the other to the means.
pub struct Adder<'a> {
    means: &'a Mutex<Means>,
    /// They are added many at a time, since the rows take turns for that.
    waiting: Vec<(ContextId, Ticks)>,
    /// By context.
    counts: Vec<Count>,
    /// The contexts that have any calls.
    counted: Vec<ContextId>,
}

impl<'a> Adder<'a> {
    const MOST_WAITING: usize = 4096;

    pub fn new(means: &'a Mutex<Means>, contexts: usize) -> Self {
        Self {
            means,
            waiting: Vec::new(),
            counts: vec![Count::default(); contexts],
            counted: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, visit: &Visit<'_>) {
        self.waiting.push((visit.context, visit.ticks));
        if self.waiting.len() == Self::MOST_WAITING {
            self.add_waiting();
        }
    }

    #[inline(never)]
    fn add_waiting(&mut self) {
        let mut means = self.means.lock();
        for (context, ticks) in self.waiting.drain(..) {
            let count = &mut self.counts[context.index()];
            if count.calls == 0 {
                self.counted.push(context);
                count.link = context.index();
            }
            count.calls += 1;
            count.total += ticks;
            count.link = means.add_after(count.link, ticks);
        }
    }

    /// All calls since the last row's were this one's.
    pub fn finish_row(&mut self, row: TraceRowId) {
        self.add_waiting();
        let mut means = self.means.lock();
        let mut totals = Vec::with_capacity(self.counted.len());
        for context in self.counted.drain(..) {
            let count = std::mem::take(&mut self.counts[context.index()]);
            totals.push((context, count.total));
            let sums = means.sums.entry(context).or_insert(Sums {
                threads: 0,
                total: 0,
                calls: Some(count.calls),
            });
            sums.threads += 1;
            sums.total += i128::from(count.total);
            sums.calls = sums.calls.filter(|&calls| calls == count.calls);
        }
        means.totals.insert(row, totals);
    }
}

#[derive(Clone, Copy)]
enum Target {
    ByVisit {
        /// That of the row's latest call.
        link: usize,
        threads: u32,
    },
    Factor(f64),
}

/// By what the calls of one row after the other are multiplied.
pub struct Factors<'a> {
    means: &'a Means,
    /// By context. Only those in which the row has calls are its own.
    targets: Vec<Target>,
}

impl<'a> Factors<'a> {
    pub fn new(means: &'a Means, contexts: usize) -> Self {
        Self {
            means,
            targets: vec![Target::Factor(1.0); contexts],
        }
    }

    pub fn begin_row(&mut self, row: TraceRowId) {
        for &(context, total) in self.means.totals.get(&row).into_iter().flatten() {
            let sums = &self.means.sums[&context];
            self.targets[context.index()] = match sums.calls {
                Some(_) => Target::ByVisit {
                    link: context.index(),
                    threads: sums.threads,
                },
                None => Target::Factor(sums.total as f64 / f64::from(sums.threads) / total as f64),
            };
        }
    }

    /// To be asked once for each of the row's calls, in order.
    #[inline(always)]
    pub fn next(&mut self, visit: &Visit<'_>) -> f64 {
        match &mut self.targets[visit.context.index()] {
            Target::ByVisit { link, threads } => {
                let links = &self.means.links;
                *link = links[*link].next;
                links[*link].ticks as f64 / (f64::from(*threads) * visit.ticks as f64)
            }
            Target::Factor(factor) => *factor,
        }
    }
}
