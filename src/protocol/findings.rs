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
}

impl FindingSource {
    /// Those that can have something to say about the run.
    pub fn of(_run: &RunSummary) -> Vec<Self> {
        vec![Self::Profile]
    }
}
