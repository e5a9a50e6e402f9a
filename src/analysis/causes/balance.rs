//! How long each call would take if its context were balanced.
//!
//! Where all threads that work in a context call it equally often, each n-th call takes the mean of the n-th calls.
//! That also removes an imbalance that moves from rank to rank. Otherwise each thread's total becomes the mean total.

use std::ops::Range;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::work::{Work, read_work_of_interest};
use crate::error::Result;
use crate::model::{ContextId, Interest, Ticks, TraceRowId, Tree};
use crate::progress::Progress;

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

/// The work of one context, summed over the threads that have any. Whole numbers add up alike in any order.
struct Sums {
    threads: u32,
    total: i128,
    /// For each n-th call. `None` where the threads differ in their numbers of calls.
    by_visit: Option<Vec<Ticks>>,
}

impl Sums {
    fn add(&mut self, visits: &[Ticks], total: Ticks) {
        self.threads += 1;
        self.total += i128::from(total);
        match &mut self.by_visit {
            Some(sums) if sums.len() == visits.len() => {
                for (sum, &ticks) in sums.iter_mut().zip(visits) {
                    *sum = sum.saturating_add(ticks);
                }
            }
            _ => self.by_visit = None,
        }
    }
}

#[derive(Default)]
pub struct Means {
    sums: FxHashMap<ContextId, Sums>,
    /// By row, its own total in each context.
    totals: FxHashMap<TraceRowId, Vec<(ContextId, Ticks)>>,
}

impl Means {
    /// `is_balanced` is by context. Unless it is false for all, this reads every event.
    pub fn find(
        graph: &Graph,
        range: &Range<Ticks>,
        is_balanced: &[bool],
        progress: &Progress,
    ) -> Result<Self> {
        let means = Mutex::new(Self::default());
        if !is_balanced.contains(&true) {
            return Ok(means.into_inner());
        }
        let interest = Interest::new(&graph.tree, is_balanced.to_vec());
        let rows = graph.rows();
        progress.begin("Balancing", rows.len() as u64);
        rows.par_iter().try_for_each(|&row| {
            let mut lengths: FxHashMap<ContextId, Vec<Ticks>> = FxHashMap::default();
            let mut note =
                |visit: Visit<'_>| lengths.entry(visit.context).or_default().push(visit.ticks);
            let mut visits = Visits::new(&graph.tree, is_balanced);
            read_work_of_interest(
                graph,
                row,
                &[range.start, range.end],
                Some(&interest),
                progress,
                |work| visits.add(work, &mut note),
            )?;
            visits.finish(&mut note);
            means.lock().add_row(row, lengths);
            progress.advance(1)
        })?;
        Ok(means.into_inner())
    }

    fn add_row(&mut self, row: TraceRowId, lengths: FxHashMap<ContextId, Vec<Ticks>>) {
        let totals = self.totals.entry(row).or_default();
        for (context, visits) in lengths {
            let total = visits.iter().sum();
            totals.push((context, total));
            let sums = self.sums.entry(context).or_insert_with(|| Sums {
                threads: 0,
                total: 0,
                by_visit: Some(vec![0; visits.len()]),
            });
            sums.add(&visits, total);
        }
    }

    pub fn of_row(&self, row: TraceRowId) -> Factors<'_> {
        let target = |&(context, total): &(ContextId, Ticks)| {
            let sums = &self.sums[&context];
            let threads = f64::from(sums.threads);
            let target = match &sums.by_visit {
                Some(sums) => Target::ByVisit {
                    sums: sums.iter(),
                    threads,
                },
                None => Target::Factor(sums.total as f64 / threads / total as f64),
            };
            (context, target)
        };
        Factors(
            self.totals
                .get(&row)
                .into_iter()
                .flatten()
                .map(target)
                .collect(),
        )
    }
}

enum Target<'a> {
    ByVisit {
        /// Of the calls that are still to come.
        sums: std::slice::Iter<'a, Ticks>,
        threads: f64,
    },
    Factor(f64),
}

/// By what one row's calls are multiplied.
pub struct Factors<'a>(FxHashMap<ContextId, Target<'a>>);

impl Factors<'_> {
    /// To be asked once for each of the row's calls, in order.
    pub fn next(&mut self, visit: &Visit<'_>) -> f64 {
        match self.0.get_mut(&visit.context) {
            Some(Target::ByVisit { sums, threads }) => sums
                .next()
                .map_or(1.0, |&sum| sum as f64 / *threads / visit.ticks as f64),
            Some(Target::Factor(factor)) => *factor,
            None => 1.0,
        }
    }
}
