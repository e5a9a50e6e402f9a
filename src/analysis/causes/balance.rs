//! How long each call would take if its context were balanced.
//!
//! Where all threads that work in a context call it equally often, each n-th call takes the mean of the n-th calls.
//! That also removes an imbalance that moves from rank to rank. Otherwise each thread's total becomes the mean total.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::visits::Visit;
use crate::cache::size::{map_bytes, vec_bytes};
use crate::model::{ContextId, Ticks, TraceRowId};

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

    pub fn heap_bytes(&self) -> usize {
        let totals = map_bytes(&self.totals) + self.totals.values().map(vec_bytes).sum::<usize>();
        map_bytes(&self.sums) + vec_bytes(&self.links) + totals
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
