//! Which members of an MPI collective can wait, and for which others.

use crate::model::communication::Operation::*;
use crate::model::communication::{Collective, Communication, Member, Pattern, Series};
use crate::model::{TraceRowId, Tree};

/// Some of a collective's members.
#[derive(Clone, Copy)]
enum Who {
    All,
    /// Those that send or receive.
    TakingPart,
    Senders,
    Receivers,
    Root(TraceRowId),
    SendersButRoot(TraceRowId),
    ReceiversButRoot(TraceRowId),
}

impl Who {
    fn includes(self, member: &Member) -> bool {
        match self {
            Self::All => true,
            Self::TakingPart => member.sent > 0 || member.received > 0,
            Self::Senders => member.sent > 0,
            Self::Receivers => member.received > 0,
            Self::Root(root) => member.row == root,
            Self::SendersButRoot(root) => member.sent > 0 && member.row != root,
            Self::ReceiversButRoot(root) => member.received > 0 && member.row != root,
        }
    }
}

/// In a scan, a member needs only those up to its own rank.
#[derive(Clone, Copy)]
pub struct Dependence {
    pub pattern: Pattern,
    waiting: Who,
    needed: Who,
}

impl Dependence {
    pub fn may_wait(&self, member: &Member) -> bool {
        self.waiting.includes(member)
    }

    pub fn is_needed(&self, member: &Member) -> bool {
        self.needed.includes(member)
    }
}

pub struct Dependences<'a> {
    communication: &'a Communication,
    tree: &'a Tree,
    /// By function. In such a collective a member needs only its neighbours, whom the records do not name.
    is_neighbourhood: Vec<bool>,
}

impl<'a> Dependences<'a> {
    pub fn new(communication: &'a Communication, tree: &'a Tree) -> Self {
        let functions = tree.symbols().functions().iter();
        Self {
            communication,
            tree,
            is_neighbourhood: functions
                .map(|function| function.name.starts_with("MPI_Neighbor_"))
                .collect(),
        }
    }

    /// `None` where the records do not tell.
    pub fn of(&self, collective: &Collective) -> Option<Dependence> {
        if !matches!(collective.series, Series::Blocking(_)) || !is_analysed(collective) {
            return None;
        }
        let function = self.tree.site(collective.members[0].context).function;
        if self.is_neighbourhood[function.index()] {
            return None;
        }
        let dependence = |pattern, waiting, needed| {
            Some(Dependence {
                pattern,
                waiting,
                needed,
            })
        };
        match collective.operation {
            Barrier => dependence(Pattern::Barrier, Who::All, Who::All),
            AllReduce | AllGather | AllGatherV | AllToAll | ReduceScatter | ReduceScatterBlock => {
                if all_overlap(&collective.members) {
                    // Nobody left before the last one came: the library held them together, whatever they sent.
                    dependence(Pattern::AllToAll, Who::TakingPart, Who::TakingPart)
                } else {
                    dependence(Pattern::AllToAll, Who::Receivers, Who::Senders)
                }
            }
            Broadcast | Scatter | ScatterV => {
                let root = self.root_of(collective)?.row;
                dependence(
                    Pattern::LateBroadcast,
                    Who::ReceiversButRoot(root),
                    Who::Root(root),
                )
            }
            Reduce | Gather | GatherV => {
                let root = self
                    .root_of(collective)
                    .filter(|root| root.received > 0)?
                    .row;
                dependence(
                    Pattern::EarlyReduce,
                    Who::Root(root),
                    Who::SendersButRoot(root),
                )
            }
            Scan | ExclusiveScan => dependence(Pattern::EarlyScan, Who::TakingPart, Who::All),
            _ => None,
        }
    }

    /// Any thread of the root process may have made the call.
    fn root_of<'c>(&self, collective: &'c Collective) -> Option<&'c Member> {
        let process_of = |row| self.communication.row(row).process;
        let process = process_of(collective.root?);
        let mut members = collective.members.iter();
        members.find(|member| process_of(member.row) == process)
    }
}

pub fn is_analysed(collective: &Collective) -> bool {
    collective.members.len() > 1 && collective.is_complete && !collective.joins_two_groups
}

fn all_overlap(members: &[Member]) -> bool {
    let taking_part = || {
        members
            .iter()
            .filter(|member| Who::TakingPart.includes(member))
    };
    let last_start = taking_part().map(|member| member.start).max();
    let first_end = taking_part().map(|member| member.end).min();
    first_end > last_start
}
