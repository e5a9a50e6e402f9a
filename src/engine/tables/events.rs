//! The tables of a trace: its calls and its messages, in nanoseconds from its start.

use std::ops::{ControlFlow, Range};

use super::block::{BLOCK_ROWS, block_of, number};
use crate::analysis::run::Run;
use crate::analysis::time_range;
use crate::error::{Error, Result};
use crate::model::communication::Message;
use crate::model::{ContextId, RankId, Ticks, Trace, TraceRowId, Tree};
use crate::progress::Progress;
use crate::protocol::tables::{Cursor, Share, TableBlock, TableBlockOf, TableColumn};

/// The part of a trace that one file covers.
struct Part<'a> {
    run: &'a Run,
    trace: &'a dyn Trace,
    rows: Vec<TraceRowId>,
    range: Range<Ticks>,
}

impl<'a> Part<'a> {
    fn new(request: &TableBlockOf, run: &'a Run, share: Share) -> Result<Self> {
        let trace = run
            .whole
            .trace
            .as_deref()
            .ok_or_else(|| Error::new("this run has no trace"))?;
        let range = match request.study.time {
            Some(time) => time_range::ticks(trace, time.from..time.to),
            None => Ticks::MIN..Ticks::MAX,
        };
        let mut part = Self {
            run,
            trace,
            rows: Vec::new(),
            range,
        };
        let is_chosen = |&row: &TraceRowId| match &run.chosen {
            Some(chosen) => part
                .rank(row)
                .is_some_and(|rank| chosen.binary_search(&rank).is_ok()),
            None => true,
        };
        let rows: Vec<TraceRowId> = (0..trace.rows().len())
            .map(TraceRowId::new)
            .filter(is_chosen)
            .collect();
        part.rows = share.of(&rows).to_vec();
        Ok(part)
    }

    fn rank(&self, row: TraceRowId) -> Option<RankId> {
        // A time range takes the trace's rows for its ranks where the profile lacks some.
        if self.run.experiment.ranks.len() != self.run.whole.ranks.len() {
            return Some(RankId::new(row.index()));
        }
        self.trace.rank_of(row)
    }

    fn rank_number(&self, row: TraceRowId) -> Option<i64> {
        number(self.rank(row)?.index())
    }

    fn nanoseconds(&self, time: Ticks) -> Option<i64> {
        const BILLION: u64 = 1_000_000_000;
        match self.trace.ticks_per_second() {
            BILLION => Some(time),
            rate => (i128::from(time) * i128::from(BILLION))
                .checked_div(rate.into())?
                .try_into()
                .ok(),
        }
    }

    fn next(&self, cursor: Cursor) -> Option<Cursor> {
        if cursor.outer < self.rows.len() {
            Some(cursor)
        } else {
            None
        }
    }
}

struct Call {
    row: TraceRowId,
    context: ContextId,
    time: Range<Ticks>,
}

/// Turns one row's steps into calls, each when it ends.
struct Stack<'a> {
    tree: &'a Tree,
    row: TraceRowId,
    /// From the outermost, each with its start.
    open: Vec<(ContextId, Ticks)>,
    calls: &'a mut Vec<Call>,
}

impl Stack<'_> {
    fn move_to(&mut self, context: Option<ContextId>, time: Ticks) {
        let holds = |frame: ContextId| {
            context.is_some_and(|inner| self.tree.subtree(frame).contains(&inner.index()))
        };
        while let Some((frame, start)) = self.open.pop_if(|(frame, _)| !holds(*frame)) {
            self.calls.push(Call {
                row: self.row,
                context: frame,
                time: start..time,
            });
        }
        let Some(context) = context else { return };
        let kept = self.open.len();
        let innermost = self.open.last().map(|&(frame, _)| frame);
        for above in std::iter::once(context).chain(self.tree.ancestors(context)) {
            if Some(above) == innermost {
                break;
            }
            if self.tree.kind(above).is_frame() {
                self.open.push((above, time));
            }
        }
        self.open[kept..].reverse();
    }
}

pub fn calls(
    request: &TableBlockOf,
    run: &Run,
    share: Share,
    progress: &Progress,
) -> Result<TableBlock> {
    let part = Part::new(request, run, share)?;
    let mut cursor = request.cursor.clone();
    let mut calls = Vec::new();
    while let Some(&row) = part.rows.get(cursor.outer)
        && calls.len() < BLOCK_ROWS
    {
        progress.check()?;
        cursor.stack = read_calls(&part, row, cursor.stack.take(), &mut calls)?;
        if cursor.stack.is_none() {
            cursor.outer += 1;
        }
    }
    let columns = vec![
        TableColumn::integers("rank", calls.iter().map(|call| part.rank_number(call.row))),
        TableColumn::integers(
            "context",
            calls.iter().map(|call| number(call.context.index())),
        ),
        TableColumn::integers(
            "start_ns",
            calls.iter().map(|call| part.nanoseconds(call.time.start)),
        ),
        TableColumn::integers(
            "end_ns",
            calls.iter().map(|call| part.nanoseconds(call.time.end)),
        ),
    ];
    Ok(block_of(request, columns, part.next(cursor)))
}

type Paused = Option<(Ticks, Vec<(ContextId, Ticks)>)>;

/// Goes on where it was paused, until the block is full or the row ends. A time range cuts the calls at its ends.
fn read_calls(
    part: &Part<'_>,
    row: TraceRowId,
    paused: Paused,
    calls: &mut Vec<Call>,
) -> Result<Paused> {
    let tree = &*part.run.experiment.tree;
    let start = part.range.start.max(part.trace.span().start);
    let (mut reached, open) = paused.clone().unwrap_or((start, Vec::new()));
    if open
        .iter()
        .any(|(context, _)| context.index() >= tree.count())
    {
        return Err(Error::new(
            "the request names a context that the run does not have",
        ));
    }
    // Reading starts at the last step of a moment, so a row that starts in this one is read from before it.
    let from = if paused.is_none() && start == part.trace.span().start {
        Ticks::MIN
    } else {
        reached
    };
    let mut stack = Stack {
        tree,
        row,
        open,
        calls,
    };
    let mut is_paused = false;
    part.trace.steps(row, from, &mut |step| {
        if step.time > reached && stack.calls.len() >= BLOCK_ROWS {
            is_paused = true;
            return ControlFlow::Break(());
        }
        reached = step.time.clamp(reached, part.range.end.max(reached));
        if step.time >= part.range.end {
            return ControlFlow::Break(());
        }
        stack.move_to(step.context.map(|context| part.run.shown(context)), reached);
        ControlFlow::Continue(())
    })?;
    if is_paused {
        return Ok(Some((reached, stack.open)));
    }
    stack.move_to(None, reached);
    Ok(None)
}

/// A message belongs to its sender's file, or to its receiver's if no send is recorded.
pub fn messages(
    request: &TableBlockOf,
    run: &Run,
    share: Share,
    progress: &Progress,
) -> Result<TableBlock> {
    let part = Part::new(request, run, share)?;
    let communication = part.trace.communication(progress)?;
    let communication =
        communication.ok_or_else(|| Error::new("this trace records no messages"))?;
    let mut cursor = request.cursor.clone();
    let mut messages: Vec<Message> = Vec::new();
    while let Some(&row) = part.rows.get(cursor.outer)
        && messages.len() < BLOCK_ROWS
    {
        let log = communication.row(row);
        let message = match cursor.inner.checked_sub(log.sends.len()) {
            None => Some(communication.sent_message(row, cursor.inner)),
            Some(position) if position < log.receives.len() => {
                match log.receive_partners.at(position).get() {
                    Some(_) => None,
                    None => Some(communication.received_message(row, position)),
                }
            }
            Some(_) => {
                cursor = Cursor {
                    outer: cursor.outer + 1,
                    ..Cursor::default()
                };
                continue;
            }
        };
        cursor.inner += 1;
        let is_in_range = |message: &Message| {
            message
                .sent
                .or(message.received)
                .is_some_and(|time| part.range.contains(&time))
        };
        messages.extend(message.filter(is_in_range));
    }
    let all = || messages.iter();
    let columns = vec![
        TableColumn::integers(
            "sender",
            all().map(|message| part.rank_number(message.sender)),
        ),
        TableColumn::integers(
            "receiver",
            all().map(|message| part.rank_number(message.receiver)),
        ),
        TableColumn::integers(
            "send_ns",
            all().map(|message| part.nanoseconds(message.sent?)),
        ),
        TableColumn::integers(
            "receive_ns",
            all().map(|message| part.nanoseconds(message.received?)),
        ),
        TableColumn::integers("bytes", all().map(|message| message.bytes?.try_into().ok())),
    ];
    Ok(block_of(request, columns, part.next(cursor)))
}
