//! Collects the moments that points are at or need, and finds their numbers.

use rayon::prelude::*;

use super::extent::Extent;
use super::graph::MarkId;
use super::message_needs::MessageNeeds;
use crate::analysis::waits::gatherings::{Gathering, Gatherings};
use crate::error::{Error, Result};
use crate::model::{Ticks, TraceRowId};
use crate::progress::Progress;

pub struct Marks {
    /// Ascending, and within the span. Empty for a row that is no CPU thread with events.
    pub by_row: Vec<Vec<Ticks>>,
    /// The number of each row's first mark.
    pub firsts: Vec<MarkId>,
}

impl Marks {
    pub fn collect(
        extent: &Extent,
        messages: &MessageNeeds<'_>,
        gatherings: &Gatherings<'_>,
        progress: &Progress,
    ) -> Result<Self> {
        let communication = messages.communication;
        let of_row = |row| {
            progress.check()?;
            Ok(of_messages(messages, TraceRowId::new(row)))
        };
        let found: Vec<_> = (0..communication.rows.len())
            .into_par_iter()
            .map(of_row)
            .collect::<Result<_>>()?;
        let (mut by_row, on_other_rows): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        for (row, time) in on_other_rows
            .into_iter()
            .flatten()
            .chain(extent.ends.iter().copied())
        {
            by_row[row.index()].push(time);
        }

        let mut gathering = Gathering::default();
        for number in 0..gatherings.count() {
            progress.check()?;
            gatherings.read(number, &mut gathering);
            for party in &gathering.parties {
                by_row[party.row.index()].push(party.arrival);
            }
            gathering.for_each_wait(
                |row| communication.row(row).location,
                |party, last, _| {
                    if last.arrival > party.release {
                        by_row[last.row.index()].push(party.release);
                    }
                },
            );
        }

        let mut is_thread = vec![false; by_row.len()];
        for &row in extent.processes.iter().flat_map(|process| &process.threads) {
            is_thread[row.index()] = true;
            by_row[row.index()].extend(communication.row(row).idle_from);
        }
        by_row
            .par_iter_mut()
            .zip(is_thread)
            .for_each(|(times, is_thread)| {
                if is_thread {
                    put_in_order(times, extent);
                } else {
                    *times = Vec::new();
                }
            });
        Self::numbered(by_row)
    }

    fn numbered(by_row: Vec<Vec<Ticks>>) -> Result<Self> {
        let mut firsts = Vec::with_capacity(by_row.len());
        let mut count = 0;
        for times in &by_row {
            firsts.push(count as MarkId);
            count += times.len();
        }
        if count > MarkId::MAX as usize {
            return Err(Error::new(
                "the trace has over four billion calls that depend on others",
            ));
        }
        Ok(Self { by_row, firsts })
    }

    pub fn has_row(&self, row: TraceRowId) -> bool {
        !self.by_row[row.index()].is_empty()
    }

    pub fn searcher(&self) -> Searcher<'_> {
        Searcher {
            marks: self,
            last_found: vec![0; self.by_row.len()],
        }
    }
}

/// The row's own marks for its messages, and those on other rows that these do not know of.
fn of_messages(
    messages: &MessageNeeds<'_>,
    row: TraceRowId,
) -> (Vec<Ticks>, Vec<(TraceRowId, Ticks)>) {
    let log = messages.communication.row(row);
    let needs = messages.of(row);
    let mut own: Vec<Ticks> = log.sends.iter().map(|send| send.started).collect();
    let calls = needs.chunk_by(|a, b| a.call == b.call);
    own.extend(calls.map(|of_call| log.calls.at(of_call[0].call as usize).enter));
    let elsewhere = needs.iter().filter(|need| !need.is_at_send);
    (own, elsewhere.map(|need| (need.row, need.time)).collect())
}

fn put_in_order(times: &mut Vec<Ticks>, extent: &Extent) {
    times.retain(|time| extent.span.contains(time));
    times.extend([extent.span.start, extent.span.end]);
    // They are a few ascending runs, which the stable sort merges.
    times.sort();
    times.dedup();
    times.shrink_to_fit();
}

/// Finds marks quickly that lie just after those that it found before.
pub struct Searcher<'a> {
    marks: &'a Marks,
    /// By row.
    last_found: Vec<u32>,
}

impl Searcher<'_> {
    pub fn has_row(&self, row: TraceRowId) -> bool {
        self.marks.has_row(row)
    }

    /// Among the row's marks. A time outside the span has the nearest.
    pub fn position(&mut self, row: TraceRowId, time: Ticks) -> u32 {
        const NEARBY: usize = 16;
        let times = &self.marks.by_row[row.index()];
        let last_found = &mut self.last_found[row.index()];
        let start = (*last_found as usize).saturating_sub(2);
        let nearby = &times[start..times.len().min(start + NEARBY)];
        let position = match nearby.iter().position(|&mark| mark == time) {
            Some(distance) => start + distance,
            None => times
                .partition_point(|&mark| mark < time)
                .min(times.len() - 1),
        };
        *last_found = position as u32;
        *last_found
    }

    pub fn id(&mut self, row: TraceRowId, time: Ticks) -> MarkId {
        self.marks.firsts[row.index()] + self.position(row, time)
    }
}
