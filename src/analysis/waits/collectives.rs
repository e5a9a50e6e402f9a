//! Waits in MPI's collectives, at its start and end, and at OpenMP's barriers.

use super::{Pattern, Wait, Waits, charge};
use crate::model::Ticks;
use crate::model::communication::Operation::*;
use crate::model::communication::{Call, Collective, Communication, Member, RowLog, Series};

pub fn find(communication: &Communication, waits: &mut Waits) {
    for (collective, subject) in communication.collectives.all().iter().zip(0..) {
        if matches!(collective.series, Series::Blocking(_)) && is_analysed(collective) {
            let process = |row| communication.row(row).process;
            let root =
                collective.members.iter().find(|member| collective.root.map(process) == Some(process(member.row)));
            Instance { members: &collective.members, subject, waits }.find(collective, root);
        }
    }
    if let Some(members) = &of_every_process(communication, |log| log.init) {
        Instance { members, subject: Wait::NO_SUBJECT, waits }.complete(Pattern::InitCompletion, |_| true, |_| true);
    }
    if let Some(members) = &of_every_process(communication, |log| log.finalize)
        && let Some(last) = latest(members.iter())
    {
        let mut instance = Instance { members, subject: Wait::NO_SUBJECT, waits };
        members.iter().for_each(|member| instance.charge_until(Pattern::Finalize, member, last));
    }
    team_barriers(communication, waits);
}

pub fn is_analysed(collective: &Collective) -> bool {
    collective.members.len() > 1 && collective.is_complete && !collective.joins_two_groups
}

/// The one that starts last; of several, the first.
pub fn latest<'a>(members: impl Iterator<Item = &'a Member>) -> Option<&'a Member> {
    members.reduce(|last, member| if member.start > last.start { member } else { last })
}

struct Instance<'a> {
    members: &'a [Member],
    subject: u32,
    waits: &'a mut Waits,
}

impl Instance<'_> {
    fn find(&mut self, collective: &Collective, root: Option<&Member>) -> Option<()> {
        let members = self.members.iter();
        let (sends, receives) = (|member: &&Member| member.sent > 0, |member: &&Member| member.received > 0);
        match collective.operation {
            Barrier => {
                self.wait_for(Pattern::Barrier, members.clone(), latest(members)?);
                self.complete(Pattern::BarrierCompletion, |_| true, |_| true);
            }
            AllReduce | AllGather | AllGatherV | AllToAll | ReduceScatter | ReduceScatterBlock => {
                self.wait_for(Pattern::AllToAll, members.clone().filter(receives), latest(members.filter(sends))?);
                self.complete(Pattern::AllToAllCompletion, sends, |member| sends(member) && receives(member));
            }
            Broadcast | Scatter | ScatterV => self.wait_for(Pattern::LateBroadcast, members.filter(receives), root?),
            Reduce | Gather | GatherV => {
                let root = root.filter(receives)?;
                let senders = members.filter(sends).filter(|member| member.row != root.row);
                // The root can start work when the first sender arrives, but cannot end before the last.
                self.charge_until(Pattern::EarlyReduce, root, senders.clone().min_by_key(|member| member.start)?);
                self.waits.violations.collectives += u64::from(root.end < latest(senders)?.start);
            }
            Scan | ExclusiveScan => {
                let mut last = self.members.first()?;
                for member in members {
                    last = latest([last, member].into_iter())?;
                    self.wait_for(
                        Pattern::EarlyScan,
                        Some(member).filter(|it| sends(it) || receives(it)).into_iter(),
                        last,
                    );
                }
            }
            _ => {}
        }
        Some(())
    }

    fn wait_for<'m>(&mut self, pattern: Pattern, waiting: impl Iterator<Item = &'m Member>, late: &Member) {
        for member in waiting {
            self.charge_until(pattern, member, late);
            self.waits.violations.collectives += u64::from(member.end < late.start);
        }
    }

    fn charge_until(&mut self, pattern: Pattern, member: &Member, late: &Member) {
        let (Member { row, context, start, end, .. }, subject) = (*member, self.subject);
        charge(self.waits, Wait { pattern, row, context, start, end: end.min(late.start), late: late.row, subject });
    }

    /// The time after all who are awaited have arrived and the first of those who stay has left.
    fn complete(&mut self, pattern: Pattern, is_awaited: impl Fn(&&Member) -> bool, stays: impl Fn(&&Member) -> bool) {
        let arrived = latest(self.members.iter().filter(is_awaited)).map(|member| member.start);
        let first_end = self.members.iter().filter(&stays).map(|member| member.end).min();
        let Some(start) = arrived.max(first_end) else { return };
        for &Member { row, context, end, .. } in self.members.iter().filter(stays) {
            charge(self.waits, Wait { pattern, row, context, start, end, late: row, subject: self.subject });
        }
    }
}

/// The calls as members of a collective, if every MPI process made one.
fn of_every_process(communication: &Communication, call: fn(&RowLog) -> Option<Call>) -> Option<Vec<Member>> {
    let member = |row| {
        let Call { enter: start, leave: end, context } = call(communication.row(row))?;
        Some(Member { row, context, start, end, sent: 0, received: 0 })
    };
    let mut members: Vec<Member> = communication.row_ids().filter_map(member).collect();
    members.dedup_by_key(|member| communication.row(member.row).process);
    (members.len() == communication.world_size && members.len() > 1).then_some(members)
}

fn team_barriers(communication: &Communication, waits: &mut Waits) {
    for threads in &communication.team_barriers {
        let Some(last) = threads.iter().max_by_key(|thread| thread.call.enter) else { continue };
        for thread in threads {
            let pattern = if thread.is_implicit { Pattern::ImplicitTeamBarrier } else { Pattern::ExplicitTeamBarrier };
            // Tasks run first, and the thread is idle for what remains.
            let start: Ticks = thread.call.enter + thread.in_tasks;
            let (row, context, subject) = (thread.row, thread.call.context, Wait::NO_SUBJECT);
            charge(waits, Wait { pattern, row, context, start, end: last.call.enter, late: last.row, subject });
        }
    }
}
