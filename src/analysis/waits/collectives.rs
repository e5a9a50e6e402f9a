//! Waits in MPI's collectives, at its start and end, and at OpenMP's barriers.

use super::dependence::{Dependence, Dependences};
use crate::model::communication::{
    Call, Communication, Member, Pattern, RowLog, ShortSpan, TeamArrival, Wait, Waits,
};
use crate::model::{Ticks, Tree};

pub fn find(communication: &Communication, tree: &Tree, waits: &mut Waits) {
    let dependences = Dependences::new(communication, tree);
    for (collective, subject) in communication.collectives.iter().zip(0..) {
        if let Some(dependence) = dependences.of(&collective) {
            Instance { subject, waits }.find(&collective.members, dependence);
        }
    }

    let mut instance = Instance {
        subject: Wait::NO_SUBJECT,
        waits,
    };
    if let Some(members) = of_every_process(communication, |log| log.init)
        && let Some(last) = latest(members.iter())
    {
        instance.complete(Pattern::InitCompletion, members.iter(), last);
    }
    if let Some(members) = of_every_process(communication, |log| log.finalize)
        && let Some(last) = latest(members.iter())
    {
        for member in &members {
            instance.charge_until(Pattern::Finalize, member, last);
        }
    }

    for threads in &communication.team_barriers {
        if let Some(last) = threads.iter().max_by_key(|thread| thread.call.enter) {
            for thread in threads {
                wait_at_team_barrier(thread, last, waits);
            }
        }
    }
}

/// The one that starts last; of several, the first.
pub fn latest<'a>(members: impl Iterator<Item = &'a Member>) -> Option<&'a Member> {
    members.reduce(|last, member| {
        if member.start > last.start {
            member
        } else {
            last
        }
    })
}

/// Charges the waits of one collective.
struct Instance<'a> {
    subject: u32,
    waits: &'a mut Waits,
}

impl Instance<'_> {
    fn find(&mut self, members: &[Member], dependence: Dependence) -> Option<()> {
        let pattern = dependence.pattern;
        if pattern == Pattern::EarlyScan {
            let mut last = members.first()?;
            for member in members {
                if member.start > last.start {
                    last = member;
                }
                if dependence.may_wait(member) {
                    self.wait_for(pattern, [member], last);
                }
            }
            return Some(());
        }

        let last = latest(members.iter().filter(|member| dependence.is_needed(member)))?;
        let waiting = members.iter().filter(|member| dependence.may_wait(member));
        self.wait_for(pattern, waiting.clone(), last);
        let completion = match pattern {
            Pattern::Barrier => Pattern::BarrierCompletion,
            Pattern::AllToAll => Pattern::AllToAllCompletion,
            _ => return Some(()),
        };
        self.complete(
            completion,
            waiting.filter(|member| dependence.is_needed(member)),
            last,
        );
        Some(())
    }

    fn wait_for<'m>(
        &mut self,
        pattern: Pattern,
        waiting: impl IntoIterator<Item = &'m Member>,
        late: &Member,
    ) {
        for member in waiting {
            self.charge_until(pattern, member, late);
            if member.end < late.start {
                self.waits.violations.collectives += 1;
            }
        }
    }

    fn charge_until(&mut self, pattern: Pattern, member: &Member, late: &Member) {
        let Member {
            row,
            context,
            start,
            end,
            ..
        } = *member;
        let end = end.min(late.start);
        self.waits.charge(Wait {
            pattern,
            row,
            context,
            start,
            end,
            late: late.row,
            subject: self.subject,
        });
    }

    /// The time after `last` has arrived and the first of the members has left.
    fn complete<'m>(
        &mut self,
        pattern: Pattern,
        members: impl Iterator<Item = &'m Member> + Clone,
        last: &Member,
    ) {
        let Some(first_end) = members.clone().map(|member| member.end).min() else {
            return;
        };
        let start = first_end.max(last.start);
        for &Member {
            row, context, end, ..
        } in members
        {
            self.waits.charge(Wait {
                pattern,
                row,
                context,
                start,
                end,
                late: row,
                subject: self.subject,
            });
        }
    }
}

/// The calls as members of a collective, if every MPI process made one.
fn of_every_process(
    communication: &Communication,
    call: fn(&RowLog) -> Option<Call>,
) -> Option<Vec<Member>> {
    let member = |row| {
        let Call {
            enter: start,
            leave: end,
            context,
        } = call(communication.row(row))?;
        Some(Member {
            row,
            context,
            start,
            end,
            until_leave: ShortSpan::ZERO,
            sent: 0,
            received: 0,
        })
    };
    let mut members: Vec<Member> = communication.row_ids().filter_map(member).collect();
    members.dedup_by_key(|member| communication.row(member.row).process);
    if members.len() < 2 || members.len() != communication.world_size {
        return None;
    }
    Some(members)
}

/// The thread waits until the last one comes, less the time of its tasks. The wait is laid into the gaps between
/// these, so that no time range shows it waiting while it works.
fn wait_at_team_barrier(thread: &TeamArrival, last: &TeamArrival, waits: &mut Waits) {
    let pattern = if thread.is_implicit {
        Pattern::ImplicitTeamBarrier
    } else {
        Pattern::ExplicitTeamBarrier
    };
    let in_tasks: Ticks = thread.tasks.iter().map(|task| task.end - task.start).sum();
    let mut remaining = last.call.enter - thread.call.enter - in_tasks;
    let mut start = thread.call.enter;
    let mut charge_gap = |start, end| {
        let Call { context, .. } = thread.call;
        let wait = Wait {
            pattern,
            row: thread.row,
            context,
            start,
            end,
            late: last.row,
            subject: Wait::NO_SUBJECT,
        };
        waits.charge(wait);
    };
    for task in &thread.tasks {
        if remaining <= task.start - start {
            break;
        }
        charge_gap(start, task.start);
        remaining -= task.start - start;
        start = task.end;
    }
    charge_gap(start, start + remaining);
}
