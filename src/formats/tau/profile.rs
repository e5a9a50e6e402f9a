//! The lines of all threads, whichever files they came from.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::names::{NameId, Names};
use crate::error::Result;
use crate::formats::common::limits::at_most;

pub const COPY_AGAIN: &str = "The file is cut or damaged; copy it again.";
pub const LARGEST_FILE: u64 = 1 << 31;
/// TAU measures at most 25 at once.
const MOST_METRICS: usize = 64;

pub type Metadata = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThreadId {
    /// The MPI rank; -1 where TAU never learnt it.
    pub node: i32,
    pub context: u32,
    pub thread: u32,
}

impl ThreadId {
    pub fn parse(node: &str, context: &str, thread: &str) -> Option<Self> {
        Some(Self {
            node: node.parse().ok()?,
            context: context.parse().ok()?,
            thread: thread.parse().ok()?,
        })
    }
}

/// What one thread measured of one metric in one timer or call path.
#[derive(Clone, Copy)]
pub struct Line {
    pub name: NameId,
    /// A position in `Profile::metrics`.
    pub metric: u8,
    pub calls: f64,
    pub exclusive: f64,
    pub inclusive: f64,
}

#[derive(Default)]
pub struct Thread {
    pub lines: Vec<Line>,
    pub host: Option<String>,
    /// Some of its lines are lost, so none count.
    pub is_damaged: bool,
}

#[derive(Default)]
pub struct Profile {
    pub metrics: IndexSet<String>,
    pub names: Names,
    pub threads: BTreeMap<ThreadId, Thread>,
    /// The metadata of the first thread that has any.
    pub metadata: Option<(ThreadId, Metadata)>,
    /// Warnings of what is missing from the sums.
    pub losses: Vec<String>,
}

impl Profile {
    pub fn add_metric(&mut self, name: &str) -> Result<u8> {
        let (position, _) = self.metrics.insert_full(name.to_owned());
        at_most(MOST_METRICS, self.metrics.len(), "metrics")?;
        Ok(position as u8)
    }

    pub fn add_metadata(&mut self, id: ThreadId, metadata: Metadata) {
        let thread = self.threads.entry(id).or_default();
        if let Some(host) = metadata.get("Hostname") {
            thread.host = Some(host.clone());
        }
        match &mut self.metadata {
            _ if metadata.is_empty() => {}
            Some((first, known)) if *first == id => known.extend(metadata),
            Some((first, _)) if *first < id => {}
            _ => self.metadata = Some((id, metadata)),
        }
    }
}
