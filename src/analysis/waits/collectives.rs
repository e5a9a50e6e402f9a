//! Waits in MPI's collectives, at its start and end, and at OpenMP's barriers.

use crate::model::communication::Operation::*;
use crate::model::communication::{
    Call, Collective, Communication, Member, Pattern, RowLog, Series, TeamArrival, Wait, Waits,
};
use crate::model::{Ticks, Tree};

pub fn find(communication: &Communication, tree: &Tree, waits: &mut Waits) {
    // In a neighbourhood collective a member needs only its neighbours, whom the records do not name.
    let functions = tree.symbols().functions();
    let is_neighbourhood: Vec<bool> = functions
        .iter()
        .map(|it| it.name.starts_with("MPI_Neighbor_"))
        .collect();
    for (collective, subject) in communication.collectives.all().iter().zip(0..) {
        if !matches!(collective.series, Series::Blocking(_)) || !is_analysed(collective) {
            continue;
        }
        if !is_neighbourhood[tree.site(collective.members[0].context).function.index()] {
            Instance { subject, waits }.find(collective, root_of(communication, collective));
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

pub fn is_analysed(collective: &Collective) -> bool {
    collective.members.len() > 1 && collective.is_complete && !collective.joins_two_groups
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

/// Any thread of the root process may have made the call.
fn root_of<'a>(communication: &Communication, collective: &'a Collective) -> Option<&'a Member> {
    let process = communication.row(collective.root?).process;
    collective
        .members
        .iter()
        .find(|member| communication.row(member.row).process == process)
}

fn sends(member: &&Member) -> bool {
    member.sent > 0
}

fn receives(member: &&Member) -> bool {
    member.received > 0
}

/// Charges the waits of one collective.
struct Instance<'a> {
    subject: u32,
    waits: &'a mut Waits,
}

impl Instance<'_> {
    fn find(&mut self, collective: &Collective, root: Option<&Member>) -> Option<()> {
        let members = collective.members.iter();
        match collective.operation {
            Barrier => {
                let last = latest(members.clone())?;
                self.wait_for(Pattern::Barrier, members.clone(), last);
                self.complete(Pattern::BarrierCompletion, members, last);
            }
            AllReduce | AllGather | AllGatherV | AllToAll | ReduceScatter | ReduceScatterBlock => {
                self.all_to_all(&collective.members)?;
            }
            Broadcast | Scatter | ScatterV => {
                self.wait_for(Pattern::LateBroadcast, members.filter(receives), root?)
            }
            Reduce | Gather | GatherV => {
                let root = root.filter(receives)?;
                let last_sender = latest(
                    members
                        .filter(sends)
                        .filter(|member| member.row != root.row),
                )?;
                self.wait_for(Pattern::EarlyReduce, [root], last_sender);
            }
            Scan | ExclusiveScan => {
                let mut last = collective.members.first()?;
                for member in members {
                    if member.start > last.start {
                        last = member;
                    }
                    if sends(&member) || receives(&member) {
                        self.wait_for(Pattern::EarlyScan, [member], last);
                    }
                }
            }
            _ => {}
        }
        Some(())
    }

    fn all_to_all(&mut self, members: &[Member]) -> Option<()> {
        let taking_part = members
            .iter()
            .filter(|member| sends(member) || receives(member));
        let last = latest(taking_part.clone())?;
        if taking_part.clone().all(|member| member.end > last.start) {
            // Nobody left before the last one came: the library held them together, whatever they sent.
            self.wait_for(Pattern::AllToAll, taking_part.clone(), last);
            self.complete(Pattern::AllToAllCompletion, taking_part, last);
        } else {
            let last_sender = latest(members.iter().filter(sends))?;
            self.wait_for(
                Pattern::AllToAll,
                members.iter().filter(receives),
                last_sender,
            );
            self.complete(
                Pattern::AllToAllCompletion,
                members.iter().filter(sends).filter(receives),
                last_sender,
            );
        }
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
