//! Gives a thread its points and stalls. Those of messages are found row by row, and merged with the others later.

use std::cmp::Reverse;

use super::extent::Extent;
use super::graph::{MarkId, Needs, Point, Stall, Thread};
use super::marks::Searcher;
use super::message_needs::MessageNeed;
use crate::model::communication::Communication;
use crate::model::{Ticks, TraceRowId};

/// Those of one row's messages.
pub struct MessagePoints {
    /// It has only their needs, points and stalls.
    pub thread: Thread,
    /// With whom and when the row meets by waiting.
    pub meetings: Vec<(TraceRowId, Ticks)>,
}

impl MessagePoints {
    pub fn of(
        communication: &Communication,
        extent: &Extent,
        searcher: &mut Searcher<'_>,
        row: TraceRowId,
        needs: &[MessageNeed],
    ) -> Self {
        let mark_of = |need: &MessageNeed| searcher.id(need.row, need.time);
        let needed: Vec<MarkId> = needs.iter().map(mark_of).collect();
        let mut thread = Thread {
            needs: needed[..].into(),
            ..Thread::default()
        };
        let mut meetings = Vec::new();
        let mut first = 0;
        for of_call in needs.chunk_by(|a, b| a.call == b.call) {
            let call = communication.row(row).calls.at(of_call[0].call as usize);
            // Of equal ones `min_by_key` takes the first.
            let earliness =
                |need: &&MessageNeed| (Reverse(need.time), communication.row(need.row).location);
            let last = of_call.iter().min_by_key(earliness).unwrap_or(&of_call[0]);
            let stall = Stall {
                start: call.enter,
                end: last.time,
                cause: last.row,
                context: call.context,
                pattern: Some(last.pattern()),
            };
            let count = of_call.len() as u32;
            let mark = searcher.position(row, call.enter);
            let needs = Needs::Own { first, count };
            if add_point(&mut thread, extent, mark, stall, needs) {
                meetings.push((last.row, call.leave.min(last.leave)));
            }
            first += count;
        }
        Self { thread, meetings }
    }
}

/// `stall` leads from the point to its latest need. Returns whether any time of the span lies between them.
pub fn add_point(
    thread: &mut Thread,
    extent: &Extent,
    mark: u32,
    stall: Stall,
    needs: Needs,
) -> bool {
    if stall.start > extent.span.end {
        return false;
    }
    thread.points.push(Point {
        mark,
        context: stall.context,
        needs,
    });
    let start = extent.clamp(stall.start);
    let end = extent.clamp(stall.end);
    if start < end {
        thread.stalls.push(Stall {
            start,
            end,
            ..stall
        });
    }
    start < end
}

/// Adds the points of the thread's messages to its others, and puts all in order. Of two at one mark, a message's
/// comes first.
pub fn merge(thread: &mut Thread, mut of_messages: Thread) {
    let earlier_needs = of_messages.needs.len() as u32;
    of_messages.needs.extend(&thread.needs);
    thread.needs = of_messages.needs;
    thread.needs.pack();

    let mut points = Vec::with_capacity(of_messages.points.len() + thread.points.len());
    points.extend(&of_messages.points);
    points.extend(thread.points.iter().map(|mut point| {
        if let Needs::Own { first, .. } = &mut point.needs {
            *first += earlier_needs;
        }
        point
    }));
    points.sort_by_key(|point: &Point| point.mark);
    thread.points = points[..].into();

    thread.stalls = [&of_messages.stalls[..], &thread.stalls].concat();
    thread.stalls.sort_by_key(|stall| stall.start);
    // Where one waiting call lies inside another, the time counts once.
    let mut busy_until = Ticks::MIN;
    thread.stalls.retain_mut(|stall| {
        stall.start = stall.start.max(busy_until);
        busy_until = busy_until.max(stall.end);
        stall.start < stall.end
    });
    thread.stalls.shrink_to_fit();
}
