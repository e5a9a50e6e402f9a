//! One row's value on every rank of a study's first run, and what those ranks are called.

use serde::{Deserialize, Serialize};

use super::blocks::{Naming, Texts};
use super::rows::Target;
use super::study::Study;
use crate::model::{RankId, Scope};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RankValuesOf {
    pub study: Study,
    pub row: Target,
    pub scope: Scope,
    /// At least one.
    pub metrics: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RankValues {
    pub short_name: String,
    /// The whole program has only inclusive values.
    pub scope: Scope,
    /// For each metric, the value of every rank, chosen or not.
    pub values: Vec<Vec<f64>>,
    /// The chosen ranks that can have any of the metrics.
    pub holders: Vec<RankId>,
    /// Those that count in the first metric's statistics.
    pub counted: Vec<RankId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RankNamesOf {
    pub study: Study,
    pub ranks: Vec<RankId>,
    pub naming: Naming,
}

/// The lists have an entry for each rank that was asked for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RankNames {
    /// What a short label numbers, such as "Process".
    pub axis: String,
    pub labels: Texts,
    pub processes: Vec<u32>,
    pub threads: Vec<u32>,
    /// Empty where unknown.
    pub nodes: Texts,
    /// Of the whole run.
    pub node_count: usize,
}

/// How many ranks a metric's statistics are taken over. `None` where it has no per-rank values.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PeerCountsOf {
    pub study: Study,
    pub metric: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PeerCounts {
    pub usual: usize,
    /// For a row that no worker thread enters, where that makes a difference.
    pub masters: Option<usize>,
    /// For a row that ran on the GPU alone, where that makes a difference.
    pub streams: Option<usize>,
}
