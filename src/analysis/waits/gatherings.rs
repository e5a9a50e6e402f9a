//! MPI's collectives, OpenMP's barriers and the forks of teams in one form: several rows, of which some cannot go on
//! before some have arrived.

use super::dependence::Dependences;
use crate::model::communication::{Collective, Communication, Fork, Pattern, TeamArrival};
use crate::model::{ContextId, Ticks, TraceRowId, Tree};

/// One row's part in a gathering.
#[derive(Clone, Copy, Debug)]
pub struct Party {
    pub row: TraceRowId,
    pub context: ContextId,
    /// From when it is ready.
    pub arrival: Ticks,
    /// When it goes on, which cannot be before those that it needs have arrived.
    pub release: Ticks,
    /// When its call returns.
    pub leave: Ticks,
    pub may_wait: bool,
    pub is_needed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Gathering {
    /// The pattern of its waits. `None` for a fork, before which workers are idle.
    pub pattern: Option<Pattern>,
    pub parties: Vec<Party>,
}

impl Gathering {
    /// Whether a party needs only those before it.
    pub fn is_scan(&self) -> bool {
        self.pattern == Some(Pattern::EarlyScan)
    }

    /// Whether those that may wait go on at about the same time.
    pub fn releases_together(&self) -> bool {
        matches!(
            self.pattern,
            Some(
                Pattern::Barrier
                    | Pattern::AllToAll
                    | Pattern::ExplicitTeamBarrier
                    | Pattern::ImplicitTeamBarrier
            )
        )
    }

    /// Visits each party that may wait, with the last to arrive of those that it needs, and with their number.
    /// Of several that arrive last it takes the one with the least `id`.
    pub fn for_each_wait(
        &self,
        id: impl Fn(TraceRowId) -> u64,
        mut visit: impl FnMut(&Party, &Party, usize),
    ) {
        let mut last: Option<&Party> = None;
        let mut needed = 0;
        let mut next = 0;
        for (position, party) in self.parties.iter().enumerate() {
            let end = if self.is_scan() {
                position + 1
            } else {
                self.parties.len()
            };
            for other in self.parties[next..end]
                .iter()
                .filter(|other| other.is_needed)
            {
                needed += 1;
                let is_later = |last: &Party| {
                    other.arrival > last.arrival
                        || (other.arrival == last.arrival && id(other.row) < id(last.row))
                };
                if last.is_none_or(is_later) {
                    last = Some(other);
                }
            }
            next = end;
            if let Some(last) = last
                && party.may_wait
            {
                visit(party, last, needed);
            }
        }
    }
}

/// Numbers a trace's gatherings, and makes each when it is asked for. MPI's come first.
pub struct Gatherings<'a> {
    communication: &'a Communication,
    dependences: Dependences<'a>,
}

impl<'a> Gatherings<'a> {
    pub fn new(communication: &'a Communication, tree: &'a Tree) -> Self {
        Self {
            communication,
            dependences: Dependences::new(communication, tree),
        }
    }

    pub fn count(&self) -> usize {
        let communication = self.communication;
        self.count_of_mpi() + communication.team_barriers.len() + communication.forks.len()
    }

    pub fn count_of_mpi(&self) -> usize {
        self.communication.collectives.len()
    }

    /// Overwrites `gathering`, whose memory is used again. It gets no parties where the records tell of no dependence.
    pub fn read(&self, number: usize, gathering: &mut Gathering) {
        gathering.parties.clear();
        let collectives = &self.communication.collectives;
        let barriers = &self.communication.team_barriers;
        if number < collectives.len() {
            self.read_collective(&collectives.at(number), gathering);
        } else if let Some(threads) = barriers.get(number - collectives.len()) {
            read_barrier(threads, gathering);
        } else {
            read_fork(
                &self.communication.forks[number - collectives.len() - barriers.len()],
                gathering,
            );
        }
    }

    fn read_collective(&self, collective: &Collective, gathering: &mut Gathering) {
        let Some(dependence) = self.dependences.of(collective) else {
            return;
        };
        gathering.pattern = Some(dependence.pattern);
        gathering
            .parties
            .extend(collective.members.iter().map(|member| Party {
                row: member.row,
                context: member.context,
                arrival: member.start,
                release: member.end,
                leave: member.until_leave.after(member.end).unwrap_or(member.end),
                may_wait: dependence.may_wait(member),
                is_needed: dependence.is_needed(member),
            }));
    }
}

fn read_barrier(threads: &[TeamArrival], gathering: &mut Gathering) {
    let is_implicit = threads.iter().all(|thread| thread.is_implicit);
    gathering.pattern = Some(if is_implicit {
        Pattern::ImplicitTeamBarrier
    } else {
        Pattern::ExplicitTeamBarrier
    });
    gathering.parties.extend(threads.iter().map(|thread| {
        Party {
            row: thread.row,
            context: thread.call.context,
            // No thread leaves before all tasks are done.
            arrival: thread
                .tasks
                .last()
                .map_or(thread.call.enter, |task| task.end),
            release: thread.call.leave,
            leave: thread.call.leave,
            may_wait: true,
            is_needed: true,
        }
    }));
}

fn read_fork(fork: &Fork, gathering: &mut Gathering) {
    gathering.pattern = None;
    gathering.parties.push(Party {
        row: fork.master,
        context: ContextId::ROOT,
        arrival: fork.time,
        release: fork.time,
        leave: fork.time,
        may_wait: false,
        is_needed: true,
    });
    gathering
        .parties
        .extend(fork.workers.iter().map(|worker| Party {
            row: worker.row,
            context: ContextId::ROOT,
            arrival: worker.idle_since,
            release: worker.start,
            leave: worker.start,
            may_wait: true,
            is_needed: false,
        }));
}
