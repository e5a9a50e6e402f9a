//! What to fix in a study's first run. Each search is a request of its own, so that a slow one holds up no other.

use serde::{Deserialize, Serialize};

use super::study::Study;
use super::summary::RunSummary;

/// `Findings::merge` makes one list of the answers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FindingsOf(pub Study, pub FindingSource);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FindingSource {
    /// Sums by context and rank, which every run has.
    Profile,
    /// The replay of a trace that records communication.
    Causes,
    /// The operations of GPUs, or their times in a profile.
    Gpus,
}

impl FindingSource {
    /// Those that can have something to say about the run.
    pub fn of(run: &RunSummary) -> Vec<Self> {
        let mut sources = vec![Self::Profile];
        if run.trace.is_some_and(|trace| trace.has_communication) {
            sources.push(Self::Causes);
        }
        if run.has_gpu {
            sources.push(Self::Gpus);
        }
        sources
    }
}
