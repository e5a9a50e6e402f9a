//! Ranks gathered by process or node, and the choice of ranks that a set of them stands for.

use rustc_hash::FxHashMap;

use serde::{Deserialize, Serialize};

use super::choice::{NumberSet, RankChoice};
use crate::error::{Error, Result};
use crate::model::{Coordinates, RankId, RankKind, RankTable};
use crate::order::OrderBy;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Grouping {
    /// Every thread and stream by itself
    #[default]
    Rank,
    /// The threads of a process together
    Process,
    /// The threads on a node together
    Node,
}

impl Grouping {
    pub fn noun(self) -> &'static str {
        ["rank", "process", "node"][self as usize]
    }
}

/// Sets of ranks, none of them empty.
#[derive(Clone, Debug, Default)]
pub struct Groups {
    members: Vec<RankId>,
    /// Where each group ends among the members.
    ends: Vec<u32>,
}

impl Groups {
    /// Processes and nodes come in ascending order, and single ranks in the order given.
    pub fn new(table: &RankTable, mut members: Vec<RankId>, grouping: Grouping) -> Result<Self> {
        let key = |&rank: &RankId| match grouping {
            Grouping::Rank => Some(rank.0),
            Grouping::Process => Some(table.coordinates(rank).process),
            Grouping::Node => table.coordinates(rank).node,
        };
        if members.iter().any(|rank| key(rank).is_none()) {
            return Err(
                Error::new("this run does not record on which node each rank ran")
                    .advise("Group by process instead."),
            );
        }
        if grouping != Grouping::Rank {
            members.order_by_key(key);
        }
        let sizes = members
            .chunk_by(|a, b| key(a) == key(b))
            .map(|group| group.len() as u32);
        let ends = sizes.scan(0, |end, size| {
            *end += size;
            Some(*end)
        });
        Ok(Self {
            ends: ends.collect(),
            members,
        })
    }

    /// A rank may be in several of these sets.
    pub fn of_sets(sets: impl Iterator<Item = Vec<RankId>>) -> Self {
        let mut groups = Self::default();
        for set in sets {
            groups.members.extend(set);
            groups.ends.push(groups.members.len() as u32);
        }
        groups
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn members(&self, group: usize) -> &[RankId] {
        let start = if group == 0 { 0 } else { self.ends[group - 1] };
        &self.members[start as usize..self.ends[group] as usize]
    }

    pub fn all_members(&self) -> &[RankId] {
        &self.members
    }
}

/// Where each rank ran but for its node, and how many ranks before it share that. It pairs the ranks of different runs.
pub fn places(table: &RankTable, ranks: &[RankId]) -> Vec<(u32, RankKind, u32, u32)> {
    let mut seen = FxHashMap::default();
    let place = |&rank: &RankId| {
        let Coordinates {
            process,
            kind,
            thread,
            ..
        } = table.coordinates(rank);
        let earlier = *seen
            .entry((process, kind, thread))
            .and_modify(|count| *count += 1)
            .or_insert(0);
        (process, kind, thread, earlier)
    };
    ranks.iter().map(place).collect()
}

/// Whether a position means the same process and thread in both.
pub fn have_same_layout(one: &RankTable, other: &RankTable) -> bool {
    let place = |table: &RankTable, rank| Coordinates {
        node: None,
        ..table.coordinates(rank)
    };
    one.len() == other.len() && one.ids().all(|rank| place(one, rank) == place(other, rank))
}

/// The simplest choice that holds the ranks picked in any of the runs. `None` where none is picked.
pub fn choice_of(picked: &[(&RankTable, Vec<RankId>)]) -> Option<RankChoice> {
    let all = || {
        picked
            .iter()
            .flat_map(|(table, ranks)| ranks.iter().map(|&rank| (rank, table.coordinates(rank))))
    };
    all().next()?;
    let positions: NumberSet = all().map(|(rank, _)| rank.0).collect();
    let processes = Some(all().map(|(_, place)| place.process).collect());
    let threads = Some(all().map(|(_, place)| place.thread).collect());
    let by_process = RankChoice {
        processes,
        ..RankChoice::default()
    };
    let by_thread = RankChoice {
        threads,
        ..RankChoice::default()
    };
    let by_both = RankChoice {
        threads: by_thread.threads.clone(),
        ..by_process.clone()
    };
    let first = picked[0].0;
    if !picked[1..]
        .iter()
        .all(|(table, _)| have_same_layout(first, table))
    {
        return Some(by_both);
    }
    let by_position = RankChoice {
        positions: Some(positions),
        ..RankChoice::default()
    };
    let wanted = by_position.apply(first, first.len());
    let is_exact = |choice: &RankChoice| choice.apply(first, first.len()) == wanted;
    Some(
        [by_process, by_thread, by_both]
            .into_iter()
            .find(is_exact)
            .unwrap_or(by_position),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn two_by_two() -> RankTable {
        let place = |rank: u32| Coordinates {
            process: rank / 2,
            thread: rank % 2,
            ..Coordinates::default()
        };
        RankTable::new((0..4).map(place), Vec::new())
    }

    #[test]
    fn picked_ranks_are_named_as_simply_as_is_exact() {
        let table = two_by_two();
        let sets = |ranks: &[u32]| {
            let choice =
                choice_of(&[(&table, ranks.iter().copied().map(RankId).collect())]).unwrap();
            [choice.positions, choice.processes, choice.threads]
                .map(|set| set.map_or(String::new(), |set| set.to_string()))
        };
        assert_eq!(sets(&[2, 3]), ["", "1", ""]);
        assert_eq!(sets(&[1, 3]), ["", "", "1"]);
        assert_eq!(sets(&[2]), ["", "1", "0"]);
        assert_eq!(sets(&[1, 2]), ["1-2", "", ""]);
    }

    #[test]
    fn nodes_are_not_invented() {
        let table = two_by_two();
        assert!(Groups::new(&table, table.ids().collect(), Grouping::Node).is_err());
        assert_eq!(
            Groups::new(&table, table.ids().collect(), Grouping::Process)
                .unwrap()
                .members(1),
            [RankId(2), RankId(3)]
        );
    }
}
