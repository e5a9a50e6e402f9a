//! What the scans of all locations share.

use rustc_hash::FxHashMap;

use crate::formats::common::limits::Allowance;
use crate::formats::otf2::archive::Archive;
use crate::formats::otf2::limits::STEPS_PER_BYTE;
use crate::formats::otf2::stacks::SharedPaths;
use crate::model::ContextId;
use crate::progress::Progress;

/// Where the master of each team was each time that it began the team.
#[derive(Default)]
pub struct Forks {
    pub paths: FxHashMap<u32, Vec<ContextId>>,
    /// By row: it will begin no more teams.
    pub is_final: Vec<bool>,
}

pub struct Shared<'a> {
    pub archive: &'a Archive,
    pub paths: &'a SharedPaths,
    pub forks: &'a Forks,
    /// Once it is spent no stack is walked any more, and the trace is refused at the end of the chunk.
    pub steps: &'a Allowance,
    pub progress: &'a Progress,
}

impl Shared<'_> {
    /// Counts a walk over so many calls against the limit, and says whether there may be more.
    #[inline(always)]
    pub fn walk(&self, calls: usize) -> bool {
        calls <= STEPS_PER_BYTE || self.steps.spend(calls).is_ok()
    }
}
