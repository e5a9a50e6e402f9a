//! Which lines keep a value in any metric once their calls have moved out, and so get a row.

use super::block::Block;
use super::deductions::remainder;
use super::meta::StoredMetric;
use crate::error::Result;
use crate::parallel;
use crate::progress::Progress;

const CHUNK: usize = 1 << 14;

/// What a value in the summary says of the line that holds it.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    None,
    OwnCost,
    Inclusive,
}

pub struct LineCosts<'a> {
    summary: &'a Block<'a>,
    /// By summary id.
    evidence: Vec<Evidence>,
    /// By position in the summary. One parallel pass is faster than a scattered read for each line.
    has_own_cost: Vec<bool>,
    /// Some metric is stored by thread alone, so the summary rules out no line.
    keeps_all: bool,
    /// Every metric has an exclusive scope, so a line without own cost holds only that of its children.
    own_cost_shows: bool,
}

impl<'a> LineCosts<'a> {
    pub fn new(
        metrics: &[StoredMetric],
        summary: &'a Block<'a>,
        progress: &Progress,
    ) -> Result<Self> {
        let mut evidence = vec![Evidence::None; 1 << 16];
        let mut keeps_all = false;
        let mut own_cost_shows = true;
        for StoredMetric {
            in_summary,
            in_threads,
            ..
        } in metrics
        {
            keeps_all |= in_summary.is_empty() && !in_threads.is_empty();
            if let Some(id) = in_summary.execution {
                evidence[usize::from(id)] = Evidence::Inclusive;
                own_cost_shows &= in_summary.exclusive().is_some();
            }
            for id in [in_summary.function, in_summary.lexical]
                .into_iter()
                .flatten()
            {
                evidence[usize::from(id)] = Evidence::OwnCost;
            }
        }
        let shows_own_cost = |position| {
            summary
                .values_at(position)
                .iter()
                .any(|(id, _)| evidence[usize::from(id)] == Evidence::OwnCost)
        };
        let mut has_own_cost = vec![false; summary.count()];
        let chunks = has_own_cost.chunks_mut(CHUNK).enumerate();
        parallel::try_for_each(chunks, |(chunk, flags)| {
            flags
                .iter_mut()
                .zip(chunk * CHUNK..)
                .for_each(|(flag, position)| *flag = shows_own_cost(position));
            progress.check()
        })?;
        Ok(Self {
            summary,
            evidence,
            has_own_cost,
            keeps_all,
            own_cost_shows,
        })
    }

    /// `calls` gives the ids of the children that move out, and `has_only_calls` whether there are no others.
    #[inline]
    pub fn keeps_cost<Ids: Iterator<Item = u32>>(
        &self,
        line: u32,
        has_only_calls: impl Fn() -> bool,
        calls: impl Fn() -> Ids,
    ) -> bool {
        let Some(position) = self.summary.position(line) else {
            return self.keeps_all;
        };
        if self.keeps_all || self.has_own_cost[position] {
            return true;
        }
        let is_left = |(id, value): (u16, f64)| {
            self.evidence[usize::from(id)] == Evidence::Inclusive
                && remainder(
                    value,
                    calls().map(|call| self.summary.context(call).get(id)).sum(),
                ) != 0.0
        };
        !(self.own_cost_shows && has_only_calls())
            && self.summary.values_at(position).iter().any(is_left)
    }
}
