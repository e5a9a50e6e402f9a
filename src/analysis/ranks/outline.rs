//! One row's values on the machine's tree, and the lines that its folds leave in sight.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::machine::{Level, Machine};
use crate::cache::size::vec_bytes;
use crate::model::RankKind;
use crate::order::OrderBy;

/// Unless the user says otherwise, levels are open for as long as that makes no more lines than this.
const LINES_AT_FIRST: usize = 24;

/// A node or a process, named so that it survives a new measurement.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Branch {
    Node(String),
    Process(u32),
}

/// What the user has opened and closed. Saved views store it as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Folds {
    /// The last level that is shown, where no branch says otherwise. `None` takes as many as fit.
    pub down_to: Option<Level>,
    pub opened: BTreeSet<Branch>,
    pub closed: BTreeSet<Branch>,
}

impl Folds {
    pub fn down_to(level: Option<Level>) -> Self {
        Self {
            down_to: level,
            ..Self::default()
        }
    }

    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub fn set(&mut self, branch: Branch, is_open: bool) {
        if is_open {
            self.closed.remove(&branch);
            self.opened.insert(branch);
        } else {
            self.opened.remove(&branch);
            self.closed.insert(branch);
        }
    }
}

/// Which parts are listed, and in what order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Outline {
    pub folds: Folds,
    /// Otherwise the part with the highest rank comes first.
    pub in_order: bool,
    /// At most so many children of each part.
    pub top: Option<usize>,
}

/// NaN marks what is unknown. The mean and the extremes are those of the ranks whose values are known.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartValue {
    pub ranks: usize,
    /// Over all its ranks, as the metric combines.
    pub total: f64,
    pub min: f64,
    pub mean: f64,
    pub max: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MachineLine {
    pub part: usize,
    pub level: Level,
    pub depth: usize,
    /// `Node n17`, `Process 3`, `GPU stream 0`
    pub name: String,
    pub node: Option<String>,
    pub process: Option<u32>,
    pub thread: Option<u32>,
    pub is_stream: bool,
    /// `None` for what cannot be folded.
    pub branch: Option<Branch>,
    pub is_open: bool,
    /// For each run. `None` where it has no rank here.
    pub values: Vec<Option<PartValue>>,
}

impl MachineLine {
    /// Its word in CSV and JSON.
    pub fn level_name(&self) -> &'static str {
        match self.level {
            Level::Machine => "machine",
            Level::Node => "node",
            Level::Process => "process",
            Level::Thread if self.is_stream => "stream",
            Level::Thread => "thread",
        }
    }
}

/// The parts in sight, from the top.
pub struct Listing {
    pub parts: Vec<u32>,
    /// How many children of open parts `top` leaves out.
    pub unlisted: usize,
    /// The level down to which parts are shown unless they were folded singly.
    pub down_to: Level,
}

pub struct MachineValues {
    pub machine: Machine,
    /// For each run and leaf.
    pub by_leaf: Vec<Vec<f64>>,
    /// For each run and part.
    pub totals: Vec<Vec<f64>>,
}

impl MachineValues {
    pub fn heap_bytes(&self) -> usize {
        let values = self.by_leaf.iter().chain(&self.totals);
        self.machine.heap_bytes() + values.map(vec_bytes).sum::<usize>()
    }

    fn value(&self, part: usize, run: usize) -> Option<PartValue> {
        let leaves = self.machine.parts[part].leaves();
        let ranks = self.machine.ranks[run][leaves.clone()]
            .iter()
            .flatten()
            .count();
        if ranks == 0 {
            return None;
        }
        let values = &self.by_leaf[run][leaves];
        let known = || values.iter().copied().filter(|value| !value.is_nan());
        Some(PartValue {
            ranks,
            total: self.totals[run][part],
            min: known().fold(f64::NAN, f64::min),
            mean: known().sum::<f64>() / known().count() as f64,
            max: known().fold(f64::NAN, f64::max),
        })
    }

    /// Its largest value in any run, and its largest mean. What is unknown is lower than any number.
    fn height(&self, part: usize) -> [f64; 2] {
        let mut height = [f64::NEG_INFINITY; 2];
        for value in (0..self.totals.len()).filter_map(|run| self.value(part, run)) {
            height = [height[0].max(value.max), height[1].max(value.mean)];
        }
        height
    }

    fn node_name(&self, part: usize) -> Option<&String> {
        let nodes = self.machine.nodes.as_ref().ok()?;
        nodes.names.get(self.machine.first_leaf(part).node as usize)
    }

    fn branch(&self, part: usize) -> Option<Branch> {
        if !self.machine.has_children(part) {
            return None;
        }
        match self.machine.parts[part].level {
            Level::Node => self.node_name(part).cloned().map(Branch::Node),
            Level::Process => Some(Branch::Process(self.machine.first_leaf(part).process)),
            Level::Machine | Level::Thread => None,
        }
    }

    /// It depends on the machine alone, so that the tree keeps its shape while the selection moves.
    fn usual_depth(&self) -> Level {
        let mut counts = [0; 4];
        for part in &self.machine.parts {
            counts[part.level as usize] += 1;
        }
        let mut deepest = Level::Machine;
        let mut lines = 1;
        for level in [Level::Node, Level::Process, Level::Thread] {
            let count = counts[level as usize];
            let shown = counts[deepest as usize];
            // A level with one part compares nothing, and a process's only thread would repeat its line.
            let is_new = count > shown || count > 0 && level != Level::Thread;
            if is_new && (shown == 1 || lines + count <= LINES_AT_FIRST) {
                deepest = level;
            }
            lines += count;
        }
        deepest
    }

    fn is_open(&self, part: usize, folds: &Folds, down_to: Level) -> bool {
        match self.branch(part) {
            Some(branch) if folds.opened.contains(&branch) => true,
            Some(branch) if folds.closed.contains(&branch) => false,
            Some(_) => self.machine.parts[part].level < down_to,
            None => part == 0,
        }
    }

    pub fn listing(&self, outline: &Outline) -> Listing {
        let down_to = outline.folds.down_to.unwrap_or_else(|| self.usual_depth());
        let mut listing = Listing {
            parts: Vec::new(),
            unlisted: 0,
            down_to,
        };
        let mut pending = vec![0];
        while let Some(part) = pending.pop() {
            listing.parts.push(part as u32);
            if !self.is_open(part, &outline.folds, down_to) {
                continue;
            }
            let mut children: Vec<usize> = self.machine.children(part).collect();
            if !outline.in_order {
                let with_height = |&child: &usize| (self.height(child), child);
                let mut heights: Vec<_> = children.iter().map(with_height).collect();
                heights
                    .order_by(|(a, _), (b, _)| b[0].total_cmp(&a[0]).then(b[1].total_cmp(&a[1])));
                children = heights.into_iter().map(|(_, child)| child).collect();
            }
            let listed = children.len().min(outline.top.unwrap_or(usize::MAX));
            listing.unlisted += children.len() - listed;
            pending.extend(children[..listed].iter().rev());
        }
        listing
    }

    pub fn line(&self, part: usize, folds: &Folds, down_to: Level) -> MachineLine {
        let level = self.machine.parts[part].level;
        let leaf = self.machine.first_leaf(part);
        let node = self.node_name(part);
        let name = match (level, leaf.kind) {
            (Level::Machine, _) => "All".to_owned(),
            (Level::Node, _) => format!("Node {}", node.map_or("", String::as_str)),
            (Level::Process, _) => format!("Process {}", leaf.process),
            (Level::Thread, RankKind::Cpu) => format!("Thread {}", leaf.thread),
            (Level::Thread, RankKind::Gpu) => format!("GPU stream {}", leaf.thread),
            (Level::Thread, RankKind::Metric) => "Whole process".to_owned(),
        };
        let runs = 0..self.totals.len();
        MachineLine {
            part,
            level,
            depth: self.machine.parts[part].depth.into(),
            name,
            node: if level >= Level::Node {
                node.cloned()
            } else {
                None
            },
            process: (level >= Level::Process).then_some(leaf.process),
            thread: (level == Level::Thread).then_some(leaf.thread),
            is_stream: level == Level::Thread && leaf.kind == RankKind::Gpu,
            branch: self.branch(part),
            is_open: self.is_open(part, folds, down_to),
            values: runs.map(|run| self.value(part, run)).collect(),
        }
    }
}
