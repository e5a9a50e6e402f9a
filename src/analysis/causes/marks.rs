//! Collects the moments that points are at or need, and finds their numbers.

use super::extent::Extent;
use super::graph::MarkId;
use super::hints::Hints;
use super::message_needs::{MessageNeed, MessageNeeds};
use crate::analysis::waits::gatherings::{Gathering, Gatherings};
use crate::error::{Error, Result};
use crate::model::communication::Communication;
use crate::model::{PackedList, Ticks, TraceRowId};
use crate::parallel;
use crate::progress::Progress;

pub struct Marks {
    /// Ascending, and within the span. Empty for a row that is no CPU thread with events.
    pub by_row: Vec<Vec<Ticks>>,
}

impl Marks {
    /// Also gives each row's needs of messages, which it has had to find.
    pub fn collect(
        extent: &Extent,
        messages: &MessageNeeds<'_>,
        gatherings: &Gatherings<'_>,
        progress: &Progress,
    ) -> Result<(Self, Vec<PackedList<MessageNeed>>)> {
        let communication = messages.communication;
        let of_row = |row| {
            progress.check()?;
            Ok(OfMessages::find(messages, TraceRowId::new(row)))
        };
        let rows = 0..communication.rows.len();
        let (by_row, of_messages) = parallel::join(
            || of_gatherings(communication, gatherings, progress),
            || parallel::try_map(rows, of_row),
        );
        let mut by_row = by_row?;
        let mut own = Vec::new();
        let mut needs = Vec::new();
        for found in of_messages? {
            for (row, time) in found.on_other_rows {
                by_row[row.index()].push(time);
            }
            own.push(found.own);
            needs.push(found.needs);
        }
        for &(row, time) in &extent.ends {
            by_row[row.index()].push(time);
        }

        let mut is_thread = vec![false; by_row.len()];
        for &row in extent.processes.iter().flat_map(|process| &process.threads) {
            is_thread[row.index()] = true;
            by_row[row.index()].extend(communication.row(row).idle_from);
        }
        let rows = by_row.iter_mut().zip(own).zip(is_thread);
        parallel::for_each(rows, |((times, own), is_thread)| {
            if is_thread {
                times.extend(own);
                put_in_order(times, extent);
            } else {
                *times = Vec::new();
            }
        });
        if by_row.iter().any(|times| times.len() > u32::MAX as usize) {
            return Err(Error::new(
                "a thread has over four billion calls that depend on others",
            ));
        }
        Ok((Self { by_row }, needs))
    }

    pub fn has_row(&self, row: TraceRowId) -> bool {
        !self.by_row[row.index()].is_empty()
    }

    pub fn searcher(&self) -> Searcher<'_> {
        Searcher {
            marks: self,
            hints: Hints::default(),
        }
    }
}

/// What one row's messages need, and their marks.
struct OfMessages {
    needs: PackedList<MessageNeed>,
    own: Vec<Ticks>,
    /// Those that the other rows do not know of.
    on_other_rows: Vec<(TraceRowId, Ticks)>,
}

impl OfMessages {
    fn find(messages: &MessageNeeds<'_>, row: TraceRowId) -> Self {
        let log = messages.communication.row(row);
        let needs = messages.of(row);
        let mut own: Vec<Ticks> = log.sends.iter().map(|send| send.started).collect();
        let calls = needs.chunk_by(|a, b| a.call == b.call);
        own.extend(calls.map(|of_call| log.calls.at(of_call[0].call as usize).enter));
        let elsewhere = needs.iter().filter(|need| !need.is_at_send);
        Self {
            own,
            on_other_rows: elsewhere.map(|need| (need.row, need.time)).collect(),
            needs: needs[..].into(),
        }
    }
}

/// By row.
fn of_gatherings(
    communication: &Communication,
    gatherings: &Gatherings<'_>,
    progress: &Progress,
) -> Result<Vec<Vec<Ticks>>> {
    let mut by_row = vec![Vec::new(); communication.rows.len()];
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
    Ok(by_row)
}

fn put_in_order(times: &mut Vec<Ticks>, extent: &Extent) {
    times.retain(|time| extent.span.contains(time));
    times.extend([extent.span.start, extent.span.end]);
    // They are a few ascending runs, which the stable sort merges.
    times.sort();
    times.dedup();
    times.shrink_to_fit();
}

/// Finds marks quickly that lie near those that it found before.
pub struct Searcher<'a> {
    marks: &'a Marks,
    hints: Hints,
}

impl Searcher<'_> {
    pub fn has_row(&self, row: TraceRowId) -> bool {
        self.marks.has_row(row)
    }

    /// Among the row's marks. A time outside the span has the nearest.
    #[inline]
    pub fn position(&mut self, row: TraceRowId, time: Ticks) -> u32 {
        let times = &self.marks.by_row[row.index()];
        let earlier = self
            .hints
            .partition_point(row.index(), times, |&mark| mark < time);
        earlier.min(times.len() - 1) as u32
    }

    #[inline]
    pub fn id(&mut self, row: TraceRowId, time: Ticks) -> MarkId {
        MarkId {
            row,
            position: self.position(row, time),
        }
    }
}
