//! How much went from whom to whom, and which collectives ran.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::sizes::SizeHistogram;
use crate::model::communication::{
    Collective, Communication, Member, Operation, RmaAccess, Series,
};
use crate::model::{ContextId, FunctionId, RankId, RankTable, Ticks, TraceRowId, Tree};

/// What starts in a range of time and in a region of the code, and involves one of some rows.
pub struct Traffic<'a> {
    pub communication: &'a Communication,
    pub table: &'a RankTable,
    /// By row.
    pub is_chosen: Vec<bool>,
    /// By context. `None` without a region of interest.
    pub is_in_region: Option<Vec<bool>>,
    pub range: Range<Ticks>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flow {
    pub count: u64,
    /// Sent or put.
    pub bytes: u64,
    pub bytes_got: u64,
}

impl Flow {
    pub fn add(&mut self, other: Self) {
        self.count += other.count;
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.bytes_got = self.bytes_got.saturating_add(other.bytes_got);
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Messages {
    pub matched: u64,
    pub unmatched_sends: u64,
    pub unmatched_receives: u64,
    /// By the MPI ranks of sender and receiver. Every send counts, matched or not.
    pub pairs: BTreeMap<(u32, u32), Flow>,
    /// Of the same sends.
    pub sizes: SizeHistogram,
}

/// All instances of one operation, by one function, on one communicator or window.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CollectiveTotal {
    pub count: u64,
    /// Those that lack a member.
    pub incomplete: u64,
    pub most_members: usize,
    pub bytes_sent: u64,
    /// Over all members.
    pub ticks: f64,
    /// The member that took longest.
    pub longest: Option<Member>,
}

impl Traffic<'_> {
    fn involves(&self, rows: [TraceRowId; 2], time: Ticks) -> bool {
        self.range.contains(&time) && rows.iter().any(|row| self.is_chosen[row.index()])
    }

    fn is_inside(&self, context: ContextId) -> bool {
        let region = self.is_in_region.as_ref();
        region.is_none_or(|is_inside| is_inside[context.index()])
    }

    fn counts(&self, member: &Member) -> bool {
        self.is_chosen[member.row.index()] && self.is_inside(member.context)
    }

    pub fn messages(&self) -> Messages {
        let mut messages = Messages::default();
        let process = |row: TraceRowId| self.table.coordinates(RankId(row.0)).process;
        for (row, log) in self.communication.row_ids().zip(&self.communication.rows) {
            let mut flows = vec![Flow::default(); log.channels.len()];
            for (send, partner) in log.sends.iter().zip(&log.send_partners) {
                let partner = partner.get().map(|(receiver, _)| receiver);
                let receiver = partner.unwrap_or(log.channels[send.channel as usize].peer);
                if self.involves([row, receiver], send.time) && self.is_inside(send.context) {
                    flows[send.channel as usize].add(Flow {
                        count: 1,
                        bytes: send.bytes,
                        bytes_got: 0,
                    });
                    messages.sizes.add(send.bytes);
                    *if partner.is_some() {
                        &mut messages.matched
                    } else {
                        &mut messages.unmatched_sends
                    } += 1;
                }
            }
            for (channel, flow) in log
                .channels
                .iter()
                .zip(flows)
                .filter(|(_, flow)| flow.count > 0)
            {
                messages
                    .pairs
                    .entry((process(row), process(channel.peer)))
                    .or_default()
                    .add(flow);
            }
            let unmatched = (0..log.receives.len())
                .filter(|&at| log.receive_partners.at(at).get().is_none())
                .map(|at| log.receives.at(at));
            let counted = unmatched
                .filter(|it| self.involves([row, log.channels[it.channel as usize].peer], it.time))
                .filter(|it| self.is_inside(log.calls.at(it.call as usize).context));
            messages.unmatched_receives += counted.count() as u64;
        }
        messages
    }

    fn each_access(&self) -> impl Iterator<Item = &RmaAccess> {
        self.communication.rows.iter().flat_map(move |log| {
            log.accesses.iter().filter(move |access| {
                self.involves([access.origin, access.target], access.start)
                    && self.is_inside(log.calls.at(access.call as usize).context)
            })
        })
    }

    /// By origin and target.
    pub fn accesses(&self) -> BTreeMap<(TraceRowId, TraceRowId), Flow> {
        let mut flows: FxHashMap<_, Flow> = FxHashMap::default();
        for access in self.each_access() {
            let flow = Flow {
                count: 1,
                bytes: access.bytes_put,
                bytes_got: access.bytes_got,
            };
            flows
                .entry((access.origin, access.target))
                .or_default()
                .add(flow);
        }
        flows.into_iter().collect()
    }

    /// An access that both puts and gets has the size of both together.
    pub fn access_sizes(&self) -> SizeHistogram {
        let mut sizes = SizeHistogram::default();
        for access in self.each_access() {
            sizes.add(access.bytes_put.saturating_add(access.bytes_got));
        }
        sizes
    }

    /// By earliest start.
    pub fn collectives(&self) -> impl Iterator<Item = Collective> {
        self.communication.collectives.iter().filter(|collective| {
            let has_chosen = collective.members.iter().any(|member| self.counts(member));
            has_chosen && self.range.contains(&collective.span().start)
        })
    }

    /// Bytes and time are those of the chosen members in the region.
    pub fn collective_totals(
        &self,
        tree: &Tree,
    ) -> BTreeMap<(Series, Operation, FunctionId), CollectiveTotal> {
        let mut totals: BTreeMap<_, CollectiveTotal> = BTreeMap::new();
        for collective in self.collectives() {
            let function = tree.site(collective.members[0].context).function;
            let total = totals
                .entry((collective.series, collective.operation, function))
                .or_default();
            total.count += 1;
            total.incomplete += u64::from(!collective.is_complete);
            total.most_members = total.most_members.max(collective.members.len());
            for member in collective
                .members
                .iter()
                .filter(|member| self.counts(member))
            {
                total.bytes_sent = total.bytes_sent.saturating_add(member.sent);
                total.ticks += (member.end - member.start) as f64;
                if total
                    .longest
                    .is_none_or(|longest| longest.end - longest.start < member.end - member.start)
                {
                    total.longest = Some(*member);
                }
            }
        }
        totals
    }
}
