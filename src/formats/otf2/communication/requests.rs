//! The requests that tie the start of a non-blocking operation to its completion, which another thread of the
//! process may record.

use super::pending::{Finished, Started};
use super::recorder::Recorder;
use crate::model::Ticks;
use crate::model::communication::Partner;
use crate::order::OrderBy;

impl Recorder<'_> {
    #[inline(always)]
    pub fn finish_request(&mut self, request: u64, now: Ticks, finished: Finished) {
        match (self.requests.open.remove(request), finished) {
            (Some((_, Started::Send { position })), Finished::Send { call }) => {
                self.log.sends.at_mut(position).call = call
            }
            (Some((_, Started::Send { position })), Finished::Cancelled) => {
                self.requests.cancelled_sends.push(position)
            }
            (Some((time, started)), _) => self.backdate(time, started, finished),
            (None, _) => self.requests.unstarted.push((request, now, finished)),
        }
    }

    /// Gives a receive or a collective the time of its request.
    #[inline(always)]
    fn backdate(&mut self, time: Ticks, started: Started, finished: Finished) {
        match (started, finished) {
            (
                Started::Receive {
                    posted,
                    length,
                    posting,
                },
                Finished::Receive { position },
            ) => {
                let receive = self.log.receives.at_mut(position);
                receive.posted = posted;
                receive.posting = length;
                if position < self.receive_order.postings.len() {
                    *self.receive_order.postings.at_mut(position) = posting;
                }
            }
            (Started::Collective, Finished::Collective { series, position }) => {
                if let Some(parts) = self.parts.get_mut(series) {
                    parts.at_mut(position).member.start = time;
                }
            }
            _ => {}
        }
    }

    fn drop_cancelled_sends(&mut self) {
        let cancelled = &mut self.requests.cancelled_sends;
        cancelled.order();
        cancelled.dedup();
        if !cancelled.is_empty() {
            let kept = (0..self.log.sends.len()).filter(|at| cancelled.binary_search(at).is_err());
            self.log.sends = kept.map(|at| self.log.sends.at(at)).collect();
        }
    }
}

/// A request that the thread which started it did not finish.
struct LeftOpen {
    request: u64,
    time: Ticks,
    thread: usize,
    started: Started,
    is_finished_elsewhere: bool,
}

/// Joins the requests that one thread of a process started and another finished, then drops the cancelled sends.
/// Returns how many receives no thread finished.
pub fn settle(threads: &mut [Recorder<'_>]) -> u64 {
    let mut left_open = Vec::new();
    for (thread, recorder) in threads.iter_mut().enumerate() {
        let requests = &mut recorder.requests;
        for (request, (time, started)) in requests.unfinished.drain(..).chain(requests.open.drain())
        {
            left_open.push(LeftOpen {
                request,
                time,
                thread,
                started,
                is_finished_elsewhere: false,
            });
        }
    }
    left_open.order_by_key(|open| (open.request, open.time, open.thread));

    let mut sends_of_others = Vec::new();
    for finisher in 0..threads.len() {
        for (request, now, finished) in std::mem::take(&mut threads[finisher].requests.unstarted) {
            let earlier =
                left_open.partition_point(|open| (open.request, open.time) <= (request, now));
            let Some(open) = left_open[..earlier]
                .last_mut()
                .filter(|open| open.request == request)
            else {
                continue;
            };
            open.is_finished_elsewhere = true;
            match (open.started, finished) {
                (Started::Send { position }, Finished::Send { call }) => {
                    sends_of_others.push((finisher, call, open.thread, position))
                }
                (Started::Send { position }, Finished::Cancelled) => {
                    threads[open.thread].requests.cancelled_sends.push(position)
                }
                _ => threads[finisher].backdate(open.time, open.started, finished),
            }
        }
    }
    threads.iter_mut().for_each(Recorder::drop_cancelled_sends);
    for (finisher, call, starter, position) in sends_of_others {
        if let Err(dropped_before) = threads[starter]
            .requests
            .cancelled_sends
            .binary_search(&position)
        {
            let send = Partner::new(threads[starter].row(), position - dropped_before);
            threads[finisher].log.sends_of_others.push((send, call));
        }
    }

    let is_receive = |started| {
        matches!(
            started,
            Started::Receive { .. } | Started::ProbedReceive { .. }
        )
    };
    left_open
        .iter()
        .filter(|open| is_receive(open.started) && !open.is_finished_elsewhere)
        .count() as u64
}
