//! Each process's k-th collective on a communicator or window belongs to the k-th instance.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::pending::{AwaitsLeave, Finished, Part, Started};
use super::recorder::Recorder;
use super::small_map::SmallMap;
use crate::formats::otf2::archive::Archive;
use crate::formats::otf2::fields::{Fields, UNDEFINED};
use crate::formats::otf2::local::IdKind;
use crate::formats::otf2::records::id;
use crate::model::communication::Operation::{self, *};
use crate::model::communication::{
    Collective, Collectives, CommunicatorId, Member, Series, ShortSpan, WindowId,
};
use crate::model::{PackedList, Ticks, TraceRowId};
use crate::order::OrderBy;

/// In the order of their codes.
#[rustfmt::skip]
const OPERATIONS: [Operation; 23] = [
    Barrier, Broadcast, Gather, GatherV, Scatter, ScatterV, AllGather, AllGatherV, AllToAll, AllToAllV, AllToAllW,
    AllReduce, Reduce, ReduceScatter, Scan, ExclusiveScan, ReduceScatterBlock, Create, Destroy, Allocate, Deallocate,
    CreateAndAllocate, DestroyAndDeallocate,
];
/// On an inter-communicator: the recording process is the root.
const ROOT_IS_SELF: u32 = UNDEFINED - 1;

fn operation_of(code: u8) -> Operation {
    OPERATIONS
        .get(usize::from(code))
        .copied()
        .unwrap_or(Unknown)
}

impl Recorder<'_> {
    pub fn record_collective(
        &mut self,
        now: Ticks,
        kind: u8,
        fields: &mut Fields<'_>,
    ) -> Option<()> {
        match kind {
            id::COLLECTIVE_BEGIN => self.collective_begin = Some(now),
            id::RMA_COLLECTIVE_BEGIN => self.rma_collective_begin = Some(now),
            id::COLLECTIVE_REQUEST => self.requests.start(fields.c64()?, now, Started::Collective),
            _ => self.end_collective(now, kind, fields)?,
        }
        Some(())
    }

    fn end_collective(&mut self, end: Ticks, kind: u8, fields: &mut Fields<'_>) -> Option<()> {
        let operation = fields.u8()?;
        let (series, begin) = if kind == id::RMA_COLLECTIVE_END {
            let _sync_level = fields.c32()?;
            let window = WindowId(self.global(IdKind::Window, fields)?);
            if operation_of(operation) == Barrier {
                self.fence(window, end);
            }
            (Series::Rma(window), self.rma_collective_begin.take())
        } else {
            let communicator = CommunicatorId(self.global(IdKind::Communicator, fields)?);
            match kind {
                id::COLLECTIVE_END => {
                    (Series::Blocking(communicator), self.collective_begin.take())
                }
                _ => (Series::NonBlocking(communicator), None),
            }
        };
        let root = fields.c32()?;
        let sent = fields.c64()?;
        let received = fields.c64()?;
        let start = begin.unwrap_or_else(|| self.call_start(end));
        let member = Member {
            row: self.row(),
            context: self.context(),
            start,
            end,
            until_leave: ShortSpan::ZERO,
            sent,
            received,
        };
        let parts = self.parts.get_or_default(series);
        let position = parts.len();
        parts.push(Part {
            member,
            operation,
            root,
        });
        if kind == id::COLLECTIVE_END {
            self.await_leave(AwaitsLeave::Collective { series, position });
        }
        if kind == id::COLLECTIVE_COMPLETE {
            self.finish_request(
                fields.c64()?,
                end,
                Finished::Collective { series, position },
            );
        }
        Some(())
    }
}

/// `parts` has an entry for each row.
pub fn assemble(archive: &Archive, parts: Vec<SmallMap<Series, PackedList<Part>>>) -> Collectives {
    let mut by_series: BTreeMap<Series, BTreeMap<u32, PackedList<Part>>> = BTreeMap::new();
    for (mut of_row, &process) in parts.into_iter().zip(&archive.system.processes) {
        for (series, mut parts) in of_row.drain() {
            let of_process = by_series
                .entry(series)
                .or_default()
                .entry(process)
                .or_default();
            std::mem::swap(of_process, &mut parts);
            of_process.extend(&parts);
            of_process.pack();
        }
    }
    let mut all = Collectives::default();
    for (series, by_process) in by_series {
        add_instances(archive, series, by_process, &mut all);
    }
    all.finish();
    all
}

fn add_instances(
    archive: &Archive,
    series: Series,
    by_process: BTreeMap<u32, PackedList<Part>>,
    all: &mut Collectives,
) {
    let definitions = &archive.definitions;
    let system = &archive.system;
    let id = match series {
        Series::Blocking(id) | Series::NonBlocking(id) => id.0,
        Series::Rma(window) => definitions
            .windows
            .get(&window.0)
            .map_or(UNDEFINED, |window| window.communicator),
    };
    let communicator = definitions.communicators.get(&id);
    let groups = communicator
        .into_iter()
        .flat_map(|it| [Some(it.group), it.other_group])
        .flatten();
    let groups: Vec<_> = groups
        .filter_map(|group| definitions.groups.get(&group))
        .collect();
    let listed: Vec<Option<TraceRowId>> = groups
        .iter()
        .flat_map(|group| system.members(group))
        .collect();
    let ranks: FxHashMap<Option<u32>, usize> = listed
        .iter()
        .enumerate()
        .map(|(rank, row)| (row.map(|row| system.process(row)), rank))
        .collect();
    let is_self = matches!(groups[..], [only] if only.is_self);

    let mut lanes: Vec<(Option<usize>, PackedList<Part>)> = by_process
        .into_iter()
        .map(|(process, parts)| (ranks.get(&Some(process)).copied(), parts))
        .collect();
    lanes.order_by_key(|&(rank, _)| rank);
    for (_, parts) in &mut lanes {
        match series {
            Series::NonBlocking(_) => parts.sort_by_key(|part| part.member.start),
            _ => parts.sort_by_key(|part| part.member.end),
        }
    }
    let has_every_process =
        is_self || lanes.len() == ranks.len() && lanes.iter().all(|(rank, _)| rank.is_some());
    let root_of = |part: &Part| match part.root {
        ROOT_IS_SELF => Some(system.main_row(part.member.row)),
        root if root >= ROOT_IS_SELF - 1 => None,
        root => system.peer(definitions, id, root, part.member.row),
    };
    let mut parts: Vec<Part> = Vec::new();
    for together in lanes.chunks(if is_self { 1 } else { lanes.len() }) {
        let mut remaining: Vec<_> = together.iter().map(|(_, parts)| parts).collect();
        for nth in 0.. {
            remaining.retain(|of_process| nth < of_process.len());
            parts.clear();
            parts.extend(remaining.iter().map(|of_process| of_process.at(nth)));
            let Some(operation) = parts.first().map(|part| operation_of(part.operation)) else {
                break;
            };
            all.push(&Collective {
                series,
                operation,
                root: parts.iter().find_map(root_of),
                members: parts.iter().map(|part| part.member).collect(),
                is_complete: has_every_process
                    && remaining.len() == together.len()
                    && parts
                        .iter()
                        .all(|part| operation_of(part.operation) == operation),
                joins_two_groups: groups.len() == 2,
            });
        }
    }
}
