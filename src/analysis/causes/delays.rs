//! Delay costs, by the method of Böhme and others: all waiting is charged to the work that began it.
//!
//! Each stall is shared among the parts of its cause's lateness. Excess work keeps its share as a short-term cost.
//! A stall of the cause takes its share along, and so to other work as a long-term cost. That needs the stalls in
//! order from the end of the run. They are taken in batches, so that only the work of two is in memory.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::blame::{Batch, Blame, Case, Parts, StallId};
use super::graph::Graph;
use super::hints::Hints;
use crate::cache::size::nested_bytes;
use crate::cache::{Cached, Retention};
use crate::error::Result;
use crate::model::{ContextId, Ticks, TraceRowId, prefetch_at};
use crate::order::OrderBy;
use crate::parallel;
use crate::progress::Progress;

/// A batch has about so many stalls for each row, since each batch starts a search in each row's file.
const BATCH_PER_ROW: usize = 512;
const SMALLEST_BATCH: usize = 1 << 14;

/// The waiting that one context causes on one row, in ticks.
#[derive(Clone, Copy, Debug)]
pub(super) struct DelayCost {
    pub short: f64,
    pub long: f64,
    /// The part of `short` in which the row's own workers had no team.
    pub idle: f64,
    /// The most that one stall added to the two costs, and that stall.
    pub largest: f64,
    pub costliest: StallId,
}

pub struct Delays {
    /// By row, then by context.
    pub(super) costs: Vec<Vec<(ContextId, DelayCost)>>,
}

impl Delays {
    /// The costs of the waiting in `range`, whenever its causes were.
    pub(super) fn find(graph: &Graph, range: &Range<Ticks>, progress: &Progress) -> Result<Self> {
        let mut batches = Batches::new(graph, range.end);
        progress.begin(
            "Finding the causes of waits",
            batches.remaining.iter().sum::<usize>() as u64,
        );
        let mut ledger = Ledger {
            range: graph.clip(range),
            handed: batches.remaining.iter().copied().map(Handed::new).collect(),
            accounts: Accounts::new(graph.threads.len(), graph.tree.count()),
            positions: Vec::new(),
        };
        let mut read_next = || Batch::read(graph, batches.next(), progress);
        let mut batch = read_next()?;
        while !batch.cases.is_empty() {
            // The settling is serial, so it runs beside the reading for the next batch.
            let mut settle = |cases: &[Case], blame: Blame| ledger.settle_all(cases, &blame);
            let (settled, next) =
                parallel::join(|| batch.blame(graph, progress, &mut settle), &mut read_next);
            settled?;
            progress.advance(batch.cases.len() as u64)?;
            batch = next?;
        }

        Ok(Self {
            costs: ledger.accounts.by_row(graph.threads.len()),
        })
    }

    /// All waiting that the contexts which pass the test cause, in ticks.
    pub fn total(&self, is_wanted: impl Fn(ContextId) -> bool) -> f64 {
        let costs = self
            .costs
            .iter()
            .flatten()
            .filter(|(context, _)| is_wanted(*context));
        costs.fold(0.0, |sum, (_, cost)| sum + cost.short + cost.long)
    }
}

impl Cached for Delays {
    fn bytes(&self) -> usize {
        nested_bytes(&self.costs)
    }

    fn retention(&self) -> Retention {
        Retention::WhileCurrent
    }
}

/// Hands out the stalls in their turn.
struct Batches<'a> {
    graph: &'a Graph,
    /// By their threads' ids.
    rows: Vec<TraceRowId>,
    /// By row, how many of its stalls are still to come.
    remaining: Vec<usize>,
    /// Ascending. A batch has the stalls that end at or after the last of these.
    bounds: Vec<Ticks>,
}

impl<'a> Batches<'a> {
    /// Of the stalls that start before `end`.
    fn new(graph: &'a Graph, end: Ticks) -> Self {
        const SAMPLES_PER_BATCH: usize = 256;
        let threads = graph.threads.iter();
        let remaining: Vec<usize> = threads
            .clone()
            .map(|it| it.stalls.partition_point(|stall| stall.start < end))
            .collect();
        let size = SMALLEST_BATCH.max(BATCH_PER_ROW * remaining.len());
        let stride = size.div_ceil(SAMPLES_PER_BATCH);
        let stalls = threads
            .zip(&remaining)
            .flat_map(|(thread, &count)| &thread.stalls[..count]);
        let mut samples: Vec<Ticks> = stalls.step_by(stride).map(|stall| stall.end).collect();
        samples.sort_unstable();
        let mut bounds = vec![Ticks::MIN];
        bounds.extend(samples.iter().step_by(size / stride).skip(1));
        bounds.dedup();
        let mut rows = graph.rows();
        rows.order_by_key(|&row| graph.thread(row).id);
        Self {
            graph,
            rows,
            remaining,
            bounds,
        }
    }

    /// Empty once there are no more.
    fn next(&mut self) -> Vec<Case> {
        let graph = self.graph;
        let mut in_turn = Vec::new();
        while in_turn.is_empty()
            && let Some(bound) = self.bounds.pop()
        {
            for &row in &self.rows {
                let remaining = &mut self.remaining[row.index()];
                while let Some(stall) = graph.stalls(row)[..*remaining].last()
                    && stall.end >= bound
                {
                    *remaining -= 1;
                    let position = *remaining as u32;
                    in_turn.push((stall.lateness(), StallId { row, position }));
                }
            }
        }
        // It merges the rows' runs, and leaves those that tie in the order of the rows.
        in_turn.sort_by_key(|&(lateness, _)| Reverse(lateness));
        in_turn
            .par_iter()
            .map_init(Hints::default, |hints, &(_, id)| {
                Case::new(graph, id, hints)
            })
            .collect()
    }
}

/// The waiting that each of a row's stalls has caused in turn. Only those that are soon to be settled have any.
struct Handed {
    /// How many of the row's stalls are still to be settled.
    unsettled: usize,
    /// From the latest of these backwards.
    ticks: VecDeque<f64>,
}

impl Handed {
    fn new(unsettled: usize) -> Self {
        Self {
            unsettled,
            ticks: VecDeque::new(),
        }
    }

    #[inline]
    fn add(&mut self, position: usize, ticks: f64) {
        // A stall after the range has no turn.
        let Some(distance) = self.unsettled.checked_sub(position + 1) else {
            return;
        };
        while self.ticks.len() <= distance {
            self.ticks.push_back(0.0);
        }
        self.ticks[distance] += ticks;
    }

    /// That of the latest stall, which is settled now.
    #[inline]
    fn take(&mut self) -> f64 {
        self.unsettled -= 1;
        self.ticks.pop_front().unwrap_or(0.0)
    }
}

struct Ledger {
    range: Range<Ticks>,
    /// By row.
    handed: Vec<Handed>,
    accounts: Accounts,
    /// Room for the accounts of some cases' contexts.
    positions: Vec<usize>,
}

impl Ledger {
    fn settle_all(&mut self, cases: &[Case], blame: &Blame) {
        // All accounts are found first, so that they have arrived in the cache when they are needed.
        let mut positions = std::mem::take(&mut self.positions);
        positions.clear();
        for (case, parts) in cases.iter().zip(blame.cases()) {
            if !parts.is_like_previous {
                let cause = case.stall.cause;
                let position = |&context: &ContextId| self.accounts.position(cause, context);
                positions.extend(parts.contexts.iter().map(position));
            }
        }
        let mut own = 0..0;
        for (case, parts) in cases.iter().zip(blame.cases()) {
            if !parts.is_like_previous {
                own = own.end..own.end + parts.contexts.len();
            }
            self.settle(case, &parts, &positions[own.clone()]);
        }
        self.positions = positions;
    }

    /// `accounts` has the position of the cause's account for each context of the parts.
    #[inline(always)]
    fn settle(&mut self, case: &Case, parts: &Parts<'_>, accounts: &[usize]) {
        let own = case.stall.overlap(&self.range) as f64;
        let handed = self.handed[case.id.row.index()].take();
        let total = parts.total as f64;
        if own + handed == 0.0 || total == 0.0 {
            return;
        }
        // For each tick of excess.
        let short = own / total;
        let long = handed / total;
        let costs = &mut self.accounts.costs[..];
        for (&position, &ticks) in accounts.iter().zip(parts.excess) {
            let ticks = ticks as f64;
            let cost = &mut costs[position];
            cost.short += short * ticks;
            cost.long += long * ticks;
            // Without a share it can only displace one that had none either.
            if (short + long) * ticks >= cost.largest {
                cost.largest = (short + long) * ticks;
                cost.costliest = case.id;
            }
        }
        if case.stall.is_idle() {
            let idle = &mut self.accounts.idle;
            idle.resize(costs.len(), 0.0);
            for (&position, &ticks) in accounts.iter().zip(parts.excess) {
                idle[position] += short * ticks as f64;
            }
        }
        let of_cause = &mut self.handed[{ case.stall.cause }.index()];
        for &(position, ticks) in parts.stalls {
            of_cause.add(position as usize, (short + long) * ticks as f64);
        }
    }
}

/// The costs of each row and context. Ranks do the same things at the same time, so those of one context on
/// neighbouring rows lie side by side, in a tile, and are fetched together.
struct Accounts {
    /// A power of two.
    tile_rows: usize,
    /// The position of each tile in `costs`, by its first row and its context.
    tiles: FxHashMap<(u32, ContextId), usize>,
    /// By context, the first row and the position of the tile that was used last.
    latest_tiles: Vec<Option<(u32, usize)>>,
    costs: Vec<Account>,
    /// Beside `costs`, as far as any has idle time.
    idle: Vec<f64>,
}

/// The fields of a `DelayCost` that every stall changes. Two fill a cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Account {
    short: f64,
    long: f64,
    largest: f64,
    costliest: StallId,
}

impl Accounts {
    const MOST_TILE_ROWS: usize = 64;
    /// A cache line between tiles. At a stride of a power of two, a row's accounts would evict each other.
    const GAP: usize = 2;

    fn new(rows: usize, contexts: usize) -> Self {
        Self {
            tile_rows: rows.next_power_of_two().min(Self::MOST_TILE_ROWS),
            tiles: FxHashMap::default(),
            latest_tiles: vec![None; contexts],
            costs: Vec::new(),
            idle: Vec::new(),
        }
    }

    /// It also starts to fetch the account.
    #[inline(always)]
    fn position(&mut self, row: TraceRowId, context: ContextId) -> usize {
        let in_tile = row.index() & (self.tile_rows - 1);
        let first_row = row.0 - in_tile as u32;
        let tile = match self.latest_tiles[context.index()] {
            Some((first, tile)) if first == first_row => tile,
            _ => self.find_tile(context, first_row),
        };
        prefetch_at(self.costs.as_ptr().wrapping_add(tile + in_tile));
        tile + in_tile
    }

    #[inline(never)]
    fn find_tile(&mut self, context: ContextId, first_row: u32) -> usize {
        let tile = *self.tiles.entry((first_row, context)).or_insert_with(|| {
            let tile = self.costs.len();
            self.costs
                .resize(tile + self.tile_rows + Self::GAP, Account::default());
            tile
        });
        self.latest_tiles[context.index()] = Some((first_row, tile));
        tile
    }

    /// For each row the contexts that have any, in order.
    fn by_row(self, rows: usize) -> Vec<Vec<(ContextId, DelayCost)>> {
        let mut tiles: Vec<_> = self.tiles.into_iter().collect();
        tiles.sort_unstable();
        parallel::map(0..rows, |row| {
            let in_tile = row & (self.tile_rows - 1);
            let first_row = (row - in_tile) as u32;
            let start = tiles.partition_point(|&((first, _), _)| first < first_row);
            let end = tiles.partition_point(|&((first, _), _)| first <= first_row);
            let mut costs = Vec::with_capacity(end - start);
            for &((_, context), tile) in &tiles[start..end] {
                let account = self.costs[tile + in_tile];
                if account.largest > 0.0 {
                    let cost = DelayCost {
                        short: account.short,
                        long: account.long,
                        idle: self.idle.get(tile + in_tile).copied().unwrap_or(0.0),
                        largest: account.largest,
                        costliest: account.costliest,
                    };
                    costs.push((context, cost));
                }
            }
            costs.shrink_to_fit();
            costs
        })
    }
}
