//! Who ran where: the order of the locations, their coordinates, and the ranks of communicators.

use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::{Definitions, Group, LocationGroup, LocationKind, PARADIGM_MPI};
use crate::formats::common::nodes::Nodes;
use crate::model::{Coordinates, RankId, RankKind, RankTable, TraceRowId};
use crate::order::OrderBy;

pub struct System {
    /// The ids of the rows, by group and id, and then those of the metric sources.
    pub locations: Vec<u64>,
    /// Each row's location group.
    pub processes: Vec<u32>,
    /// Each paradigm's locations.
    lists: FxHashMap<u8, Vec<Option<TraceRowId>>>,
    /// The first group of each inter-communicator, with each of its processes.
    first_groups: FxHashSet<(u32, u32)>,
}

impl System {
    pub fn new(definitions: &Definitions) -> Self {
        let mut sorted: Vec<(bool, u32, u64)> = (definitions.locations.iter())
            .map(|(&id, location)| {
                (
                    location.kind == LocationKind::MetricSource,
                    location.group,
                    id,
                )
            })
            .collect();
        sorted.order();
        let rows = &sorted[..sorted.partition_point(|&(is_source, ..)| !is_source)];
        let numbered = || {
            rows.iter()
                .enumerate()
                .map(|(row, &(_, group, id))| (group, id, TraceRowId::new(row)))
        };
        let by_id: FxHashMap<u64, TraceRowId> = numbered().map(|(_, id, row)| (id, row)).collect();
        let first_of_group: FxHashMap<u64, TraceRowId> = numbered()
            .rev()
            .map(|(group, _, row)| (group.into(), row))
            .collect();
        let lists = definitions.paradigm_lists.iter().map(|(&paradigm, list)| {
            let rows = if list.names_groups {
                &first_of_group
            } else {
                &by_id
            };
            (
                paradigm,
                list.members
                    .iter()
                    .map(|member| rows.get(member).copied())
                    .collect(),
            )
        });
        let mut system = Self {
            first_groups: FxHashSet::default(),
            lists: lists.collect(),
            processes: rows.iter().map(|&(_, group, _)| group).collect(),
            locations: sorted.iter().map(|&(.., id)| id).collect(),
        };
        system.first_groups = system.first_groups_of(definitions);
        system
    }

    fn first_groups_of(&self, definitions: &Definitions) -> FxHashSet<(u32, u32)> {
        let between_two = definitions
            .communicators
            .values()
            .filter(|it| it.other_group.is_some());
        let ids: FxHashSet<u32> = between_two.map(|communicator| communicator.group).collect();
        let groups = ids
            .into_iter()
            .filter_map(|id| Some((id, definitions.groups.get(&id)?)));
        groups
            .flat_map(|(id, group)| {
                self.members(group)
                    .flatten()
                    .map(move |row| (id, self.process(row)))
            })
            .collect()
    }

    pub fn world(&self) -> &[Option<TraceRowId>] {
        self.lists.get(&PARADIGM_MPI).map_or(&[], Vec::as_slice)
    }

    fn listed(&self, group: &Group, position: u64) -> Option<TraceRowId> {
        *self
            .lists
            .get(&group.paradigm)?
            .get(usize::try_from(position).ok()?)?
    }

    /// By rank. A self group lists nobody.
    pub fn members<'a>(
        &'a self,
        group: &'a Group,
    ) -> impl Iterator<Item = Option<TraceRowId>> + 'a {
        group
            .members
            .iter()
            .map(|&position| self.listed(group, position))
    }

    /// The row that `rank` means in an event of `own` on the communicator.
    pub fn peer(
        &self,
        definitions: &Definitions,
        communicator: u32,
        rank: u32,
        own: TraceRowId,
    ) -> Option<TraceRowId> {
        let communicator = definitions.communicators.get(&communicator)?;
        let mut group = definitions.groups.get(&communicator.group)?;
        if let Some(other) = communicator.other_group
            && (group.is_self
                || self
                    .first_groups
                    .contains(&(communicator.group, self.process(own))))
        {
            group = definitions.groups.get(&other)?;
        }
        if group.is_self {
            return Some(self.main_row(own));
        }
        let position = if group.has_global_ranks {
            rank.into()
        } else {
            *group.members.get(rank as usize)?
        };
        self.listed(group, position)
    }

    /// The thread that forks the team, unless that is `own` or not known.
    pub fn team_master(
        &self,
        definitions: &Definitions,
        team: u32,
        own: TraceRowId,
    ) -> Option<TraceRowId> {
        let group = definitions
            .groups
            .get(&definitions.communicators.get(&team)?.group)?;
        self.members(group)
            .next()
            .flatten()
            .filter(|&master| master != own)
    }

    pub fn process(&self, row: TraceRowId) -> u32 {
        self.processes[row.index()]
    }

    /// The first row of the same process.
    pub fn main_row(&self, row: TraceRowId) -> TraceRowId {
        TraceRowId::new(
            self.processes
                .partition_point(|&process| process < self.process(row)),
        )
    }

    pub fn rank_table(&self, definitions: &Definitions) -> RankTable {
        let ids = &self.locations[..self.processes.len()];
        let world = self
            .world()
            .iter()
            .zip(0..)
            .filter_map(|(row, rank)| Some((self.process((*row)?), rank)));
        let mut numbers: FxHashMap<u32, u32> = world.collect();
        let mut next_number = self.world().len() as u32..;
        let mut thread_counts: FxHashMap<(u32, RankKind), u32> = FxHashMap::default();
        let creators = creators(definitions);
        let mut nodes = Nodes::default();
        let mut coordinates = Vec::with_capacity(ids.len());
        for location in ids.iter().map(|id| &definitions.locations[id]) {
            let group = creators
                .get(&location.group)
                .copied()
                .unwrap_or(location.group);
            let process = *numbers
                .entry(group)
                .or_insert_with(|| next_number.next().unwrap_or(0));
            let kind = if location.kind == LocationKind::Stream {
                RankKind::Gpu
            } else {
                RankKind::Cpu
            };
            let count = thread_counts.entry((process, kind)).or_default();
            let node =
                node_name(definitions, group).map(|name| nodes.number(name, || name.to_owned()));
            coordinates.push(Coordinates {
                node,
                process,
                thread: *count,
                kind,
            });
            *count += 1;
        }
        let labels: Vec<String> = ids.iter().map(|&id| label(definitions, id)).collect();
        // MPI's list of locations names each process's master thread, which need not have the lowest id.
        let listed: FxHashSet<RankId> = self
            .world()
            .iter()
            .flatten()
            .map(|row| RankId(row.0))
            .collect();
        RankTable::new(coordinates, nodes.names)
            .with_masters(|_, threads| {
                threads
                    .iter()
                    .copied()
                    .find(|thread| listed.contains(thread))
            })
            .with_devices(|stream| {
                let group = definitions.locations[&ids[stream.index()]].group;
                let group = definitions.location_groups.get(&group)?;
                group
                    .is_accelerator
                    .then(|| definitions.text(group.name).to_owned())
            })
            .labelled(move |rank| labels[rank.index()].clone())
    }
}

/// For each accelerator context, the process that made it. Where the trace names none, that is the process
/// defined before it, preferably on the same node.
fn creators(definitions: &Definitions) -> FxHashMap<u32, u32> {
    let mut groups: Vec<(u32, &LocationGroup)> = definitions
        .location_groups
        .iter()
        .map(|(&id, it)| (id, it))
        .collect();
    groups.order_by_key(|&(id, _)| id);
    let mut previous = groups
        .iter()
        .find(|(_, group)| !group.is_accelerator)
        .map(|&(id, _)| id);
    let mut previous_on_node: FxHashMap<Option<&str>, u32> = FxHashMap::default();
    let mut creators = FxHashMap::default();
    for (id, group) in groups {
        let node = node_name(definitions, id);
        if definitions.location_groups.contains_key(&group.creator) {
            creators.insert(id, group.creator);
        } else if !group.is_accelerator {
            previous = Some(id);
            previous_on_node.insert(node, id);
        } else if let Some(process) = previous_on_node.get(&node).copied().or(previous) {
            creators.insert(id, process);
        }
    }
    creators
}

/// `MPI Rank 3 / Master thread`.
pub fn label(definitions: &Definitions, location: u64) -> String {
    let Some(location) = definitions.locations.get(&location) else {
        return format!("location {location}");
    };
    let group = definitions
        .location_groups
        .get(&location.group)
        .map_or("", |group| definitions.text(group.name));
    format!("{group} / {}", definitions.text(location.name))
}

/// The nearest system node of the class `node` above a process, or else the one that holds it.
fn node_name(definitions: &Definitions, group: u32) -> Option<&str> {
    const DEEPEST_SYSTEM_TREE: usize = 32;
    let holder = definitions
        .nodes
        .get(&definitions.location_groups.get(&group)?.node)?;
    let above = std::iter::successors(Some(holder), |node| definitions.nodes.get(&node.parent));
    let node = above
        .take(DEEPEST_SYSTEM_TREE)
        .find(|node| definitions.text(node.class) == "node");
    Some(definitions.text(node.unwrap_or(holder).name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::otf2::fields::UNDEFINED;

    #[test]
    fn a_context_belongs_to_its_creator_or_else_to_the_process_before_it() {
        let mut definitions = Definitions::default();
        let groups = [
            (UNDEFINED, false),
            (UNDEFINED, false),
            (0, true),
            (UNDEFINED, true),
        ];
        for (id, (creator, is_accelerator)) in (0..).zip(groups) {
            let group = LocationGroup {
                name: UNDEFINED,
                node: UNDEFINED,
                creator,
                is_accelerator,
            };
            definitions.location_groups.insert(id, group);
        }
        assert_eq!(
            creators(&definitions),
            FxHashMap::from_iter([(2, 0), (3, 1)])
        );
    }
}
