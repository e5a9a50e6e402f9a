//! A trace's messages, one-sided accesses and collectives, summed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::study::Study;
use crate::analysis::sizes::SizeHistogram;
use crate::analysis::traffic::{CollectiveTotal, Flow, Messages};
use crate::figure::kinds::matrix::TrafficKind;
use crate::model::TraceRowId;
use crate::model::communication::{Caveat, Operation, Series};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TrafficOf {
    pub study: Study,
    /// Position among the study's runs.
    pub run: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrafficReport {
    pub messages: Messages,
    /// By origin and target.
    pub accesses: BTreeMap<(TraceRowId, TraceRowId), Flow>,
    pub access_sizes: SizeHistogram,
    /// Over all pairs.
    pub sent: Flow,
    pub accessed: Flow,
    /// Longest first.
    pub collectives: Vec<CollectiveLine>,
    pub caveats: Vec<Caveat>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CollectiveLine {
    pub series: Series,
    pub operation: Operation,
    pub title: String,
    /// The communicator or window.
    pub scope: String,
    pub total: CollectiveTotal,
    pub seconds: f64,
}

impl CollectiveLine {
    /// `blocking:allreduce`
    pub fn operation_key(&self) -> String {
        format!("{}:{}", self.series.family(), self.operation.name())
    }
}

impl TrafficReport {
    pub fn counts_by_operation(&self) -> BTreeMap<String, u64> {
        let mut counts = BTreeMap::new();
        self.collectives
            .iter()
            .for_each(|line| *counts.entry(line.operation_key()).or_default() += line.total.count);
        counts
    }

    pub fn sizes(&self, kind: TrafficKind) -> &SizeHistogram {
        match kind {
            TrafficKind::Messages => &self.messages.sizes,
            TrafficKind::Rma => &self.access_sizes,
        }
    }

    pub fn usual_kind(&self) -> TrafficKind {
        if self.sent.count == 0 && self.accessed.count > 0 {
            TrafficKind::Rma
        } else {
            TrafficKind::Messages
        }
    }
}

/// What a listing needs beside the sums, for the study's first run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TrafficDetailsOf {
    pub study: Study,
    /// How many single collectives to list.
    pub instances: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrafficDetails {
    /// For each of the trace's rows, the id that its file gives it.
    pub locations: Vec<u64>,
    pub short_labels: Vec<String>,
    /// By start, and then by their members' least id.
    pub first_collectives: Vec<CollectiveInstance>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CollectiveInstance {
    pub series: Series,
    pub operation: Operation,
    /// A location.
    pub root: Option<u64>,
    /// By location.
    pub members: Vec<Participation>,
}

/// One location's part in a collective. Times are in seconds, and amounts in bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Participation {
    pub location: u64,
    pub start: f64,
    pub end: f64,
    pub sent: u64,
    pub received: u64,
}
