//! The ranks of one or more runs as one tree: the machine, its nodes, their processes, and their threads and streams.
//!
//! The parts are in pre-order and the leaves are sorted, so a part's ranks are a range of leaves.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::groups::places;
use crate::cache::size::vec_bytes;
use crate::model::{RankAxis, RankId, RankKind, RankTable};
use crate::order::OrderBy;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    clap::ValueEnum,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    #[value(skip)]
    Machine,
    Node,
    Process,
    /// Threads and GPU streams
    Thread,
}

/// Why the tree has no nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NoNodes {
    NotRecorded,
    PlacedDifferently,
}

impl NoNodes {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::NotRecorded => "Nodes are not recorded, so the tree starts at processes.",
            Self::PlacedDifferently => {
                "The runs spread their processes differently over nodes, so the tree starts at processes."
            }
        }
    }
}

/// The ranks of one run that go into the tree.
#[derive(Clone, Copy)]
pub struct RunRanks<'a> {
    pub table: &'a RankTable,
    pub ranks: &'a [RankId],
}

/// A thread or a stream that any of the runs has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leaf {
    /// Position among the tree's nodes; 0 where it has none.
    pub node: u32,
    pub process: u32,
    pub kind: RankKind,
    pub thread: u32,
    /// How many ranks of its run have the same numbers and come before it.
    earlier: u32,
}

pub struct Part {
    pub level: Level,
    pub depth: u8,
    leaves: Range<u32>,
    /// The first part after its subtree.
    end: u32,
}

impl Part {
    pub fn leaves(&self) -> Range<usize> {
        self.leaves.start as usize..self.leaves.end as usize
    }
}

pub struct Machine {
    /// The first is the whole machine.
    pub parts: Vec<Part>,
    pub leaves: Vec<Leaf>,
    /// For each run and leaf.
    pub ranks: Vec<Vec<Option<RankId>>>,
    pub nodes: Result<Nodes, NoNodes>,
}

pub struct Nodes {
    /// A node that the runs call differently has all its names.
    pub names: Vec<String>,
    /// For each run, the tree's node for each of its own.
    shared: Vec<FxHashMap<u32, u32>>,
}

impl Nodes {
    /// Two jobs seldom get the same nodes, so nodes pair by the processes on them.
    fn pair(runs: &[RunRanks<'_>]) -> Result<Self, NoNodes> {
        let mut names: Vec<Vec<String>> = Vec::new();
        let mut shared = Vec::new();
        let mut of_process = FxHashMap::default();
        for (position, run) in runs.iter().enumerate() {
            let mut own_nodes = FxHashMap::default();
            let mut taken = FxHashMap::default();
            for &rank in run.ranks {
                let place = run.table.coordinates(rank);
                let own = place.node.ok_or(NoNodes::NotRecorded)?;
                let node = if position == 0 {
                    let node = own_nodes.get(&own).copied().unwrap_or(names.len() as u32);
                    of_process.entry(place.process).or_insert(node);
                    node
                } else {
                    let known = of_process.get(&place.process);
                    *known.ok_or(NoNodes::PlacedDifferently)?
                };
                let earlier = own_nodes.insert(own, node);
                if earlier.unwrap_or(node) != node || *taken.entry(node).or_insert(own) != own {
                    return Err(NoNodes::PlacedDifferently);
                }
                if earlier.is_none() {
                    names.resize(names.len().max(node as usize + 1), Vec::new());
                    let name = run.table.node_name(rank);
                    names[node as usize].push(name.map_or(own.to_string(), str::to_owned));
                }
            }
            shared.push(own_nodes);
        }
        let joined = |mut names: Vec<String>| {
            names.dedup();
            names.join(" / ")
        };
        Ok(Self {
            names: names.into_iter().map(joined).collect(),
            shared,
        })
    }

    fn of(&self, run: usize, own: Option<u32>) -> Option<u32> {
        self.shared[run].get(&own?).copied()
    }
}

impl Machine {
    pub fn new(runs: &[RunRanks<'_>]) -> Self {
        let nodes = Nodes::pair(runs);
        let mut by_run = Vec::new();
        for (position, run) in runs.iter().enumerate() {
            let leaf = |((process, kind, thread, earlier), &rank): (_, &RankId)| {
                let own = run.table.coordinates(rank).node;
                let node = nodes
                    .as_ref()
                    .ok()
                    .and_then(|nodes| nodes.of(position, own));
                Leaf {
                    node: node.unwrap_or(0),
                    process,
                    kind,
                    thread,
                    earlier,
                }
            };
            let places = places(run.table, run.ranks).into_iter();
            by_run.push(places.zip(run.ranks).map(leaf).collect::<Vec<_>>());
        }
        let mut leaves = by_run.concat();
        leaves.order();
        leaves.dedup();
        let mut ranks = vec![vec![None; leaves.len()]; runs.len()];
        for (position, own) in by_run.iter().enumerate() {
            for (leaf, &rank) in own.iter().zip(runs[position].ranks) {
                ranks[position][leaves.partition_point(|other| other < leaf)] = Some(rank);
            }
        }

        let mut levels = vec![Level::Machine];
        if nodes.is_ok() {
            levels.push(Level::Node);
        }
        levels.push(Level::Process);
        let shares_process = |pair: &[Leaf]| pair[0].process == pair[1].process;
        if runs.iter().any(|run| run.table.axis() == RankAxis::Hybrid)
            || leaves
                .iter()
                .any(|leaf| leaf.thread > 0 || leaf.kind != RankKind::Cpu)
            || leaves.windows(2).any(shares_process)
        {
            levels.push(Level::Thread);
        }
        Self {
            parts: parts(&leaves, &levels),
            leaves,
            ranks,
            nodes,
        }
    }

    pub fn heap_bytes(&self) -> usize {
        let ranks: usize = self.ranks.iter().map(vec_bytes).sum();
        vec_bytes(&self.parts) + vec_bytes(&self.leaves) + ranks
    }

    pub fn children(&self, part: usize) -> impl Iterator<Item = usize> {
        let end = self.parts[part].end as usize;
        let within = move |next: usize| (next < end).then_some(next);
        std::iter::successors(within(part + 1), move |&child| {
            within(self.parts[child].end as usize)
        })
    }

    pub fn has_children(&self, part: usize) -> bool {
        self.parts[part].end as usize > part + 1
    }

    pub fn first_leaf(&self, part: usize) -> Leaf {
        self.leaves[self.parts[part].leaves.start as usize]
    }

    /// The ranks of a run that the tree has in this part.
    pub fn members(&self, part: usize, run: usize) -> Vec<RankId> {
        let ranks = &self.ranks[run][self.parts[part].leaves()];
        ranks.iter().flatten().copied().collect()
    }

    /// Those of the `candidates` that ran in this part. They need not be in the tree: a process has its idle threads.
    pub fn ranks_within(&self, part: usize, run: usize, candidates: RunRanks<'_>) -> Vec<RankId> {
        let level = self.parts[part].level;
        if level == Level::Thread {
            return self.members(part, run);
        }
        let leaf = self.first_leaf(part);
        let is_within = |rank: &RankId| {
            let place = candidates.table.coordinates(*rank);
            let is_on_node = match &self.nodes {
                Ok(nodes) => nodes.of(run, place.node) == Some(leaf.node),
                Err(_) => true,
            };
            match level {
                Level::Machine => true,
                Level::Node => is_on_node,
                Level::Process | Level::Thread => is_on_node && place.process == leaf.process,
            }
        };
        candidates.ranks.iter().copied().filter(is_within).collect()
    }
}

fn parts(leaves: &[Leaf], levels: &[Level]) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    // The parts that hold the last leaf, by depth.
    let mut open: Vec<usize> = Vec::new();
    for (position, leaf) in leaves.iter().enumerate() {
        if let Some(before) = position.checked_sub(1).map(|before| leaves[before]) {
            let is_shared = |level: &&Level| match level {
                Level::Machine => true,
                Level::Node => before.node == leaf.node,
                Level::Process => before.process == leaf.process,
                Level::Thread => false,
            };
            open.truncate(levels.iter().take_while(is_shared).count());
        }
        for &level in &levels[open.len()..] {
            parts.push(Part {
                level,
                depth: open.len() as u8,
                leaves: position as u32..position as u32,
                end: 0,
            });
            open.push(parts.len() - 1);
        }
        let end = parts.len() as u32;
        for &part in &open {
            parts[part].leaves.end += 1;
            parts[part].end = end;
        }
    }
    parts
}
