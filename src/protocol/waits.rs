//! Why ranks wait: totals by kind, call path and rank, and the longest single waits with their causes.

use std::collections::BTreeMap;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use super::study::Study;
use crate::analysis::waits::totals::Focus;
use crate::analysis::waits::{Pattern, Violations, Wait};
use crate::model::communication::Caveat;
use crate::model::{ContextId, TraceRowId};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WaitsOf {
    pub study: Study,
    /// Position among the study's runs.
    pub run: usize,
    pub focus: Focus,
    /// How many single waits to list.
    pub count: usize,
}

/// The waiting of one kind, call path or rank.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Share<Key> {
    pub key: Key,
    pub name: String,
    /// A longer form of the name.
    pub detail: String,
    pub seconds: f64,
    pub count: usize,
}

/// The lists are longest first, but that a kind is followed by its parts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitReport {
    pub kinds: Vec<Share<Pattern>>,
    pub paths: Vec<Share<ContextId>>,
    pub ranks: Vec<Share<TraceRowId>>,
    /// By the rank that was late.
    pub causes: Vec<Share<TraceRowId>>,
    pub worst: Vec<Explained>,
    /// Of all waits in focus.
    pub seconds: f64,
    pub count: usize,
    /// The time of the chosen ranks in the chosen range, waiting or not.
    pub run_seconds: f64,
    /// The waits and that time are those of a region of interest.
    pub is_of_region: bool,
    /// Over the whole trace.
    pub violations: Violations,
    pub caveats: Vec<Caveat>,
}

impl WaitReport {
    /// What `run_seconds` is.
    pub fn name_of_whole(&self) -> &'static str {
        if self.is_of_region {
            "the region's time"
        } else {
            "all time"
        }
    }
}

/// One wait, in words.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Explained {
    pub wait: Wait,
    pub start: f64,
    pub seconds: f64,
    pub rank: String,
    /// The innermost two calls, shortened.
    pub call: String,
    pub cause: Option<String>,
    /// The context on the late rank that accounts for most of the wait, its name, and its share of the wait.
    pub running: Option<(ContextId, String, f64)>,
    /// The message or collective that it waited for.
    pub subject: Option<String>,
}

/// The `count` longest waits of the study's first run, from position `first` on.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WaitBlockOf {
    pub study: Study,
    pub focus: Focus,
    pub count: usize,
    pub first: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WaitBlock {
    pub waits: Vec<ListedWait>,
    /// The full label of each rank that the waits name.
    pub ranks: BTreeMap<TraceRowId, String>,
    /// The stored names down to each context that they name.
    pub paths: BTreeMap<ContextId, Vec<String>>,
    pub next: Option<usize>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ListedWait {
    pub pattern: Pattern,
    pub seconds: f64,
    pub start: f64,
    pub rank: TraceRowId,
    pub context: ContextId,
    /// The rank that was late.
    pub cause: Option<TraceRowId>,
    /// The context on it that accounts for most of the wait.
    pub cause_context: Option<ContextId>,
}
