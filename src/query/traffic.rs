//! A trace's messages, one-sided accesses and collectives, summed.

use std::collections::BTreeMap;

use super::run::Prepared;
use super::traced::Traced;
use super::{Engine, Query, Study};
use crate::analysis::traffic::{CollectiveTotal, Flow, Messages};
use crate::error::Result;
use crate::figure::matrix::TrafficKind;
use crate::model::TraceRowId;
use crate::model::communication::{Operation, Series};
use crate::progress::Progress;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TrafficOf {
    pub study: Study,
    /// Position among the study's runs.
    pub run: usize,
}

#[derive(Clone, Debug)]
pub struct TrafficReport {
    pub messages: Messages,
    /// By origin and target.
    pub accesses: BTreeMap<(TraceRowId, TraceRowId), Flow>,
    /// Over all pairs.
    pub sent: Flow,
    pub accessed: Flow,
    /// Longest first.
    pub collectives: Vec<CollectiveLine>,
    pub unattributed: u64,
}

#[derive(Clone, Debug)]
pub struct CollectiveLine {
    pub series: Series,
    pub operation: Operation,
    /// The communicator or window.
    pub scope: String,
    pub total: CollectiveTotal,
    pub seconds: f64,
}

impl CollectiveLine {
    pub fn title(&self) -> String {
        match (self.series, self.operation) {
            (Series::Rma(_), Operation::Barrier) => "fence".into(),
            (Series::NonBlocking(_), operation) => format!("{}, non-blocking", operation.name()),
            (_, operation) => operation.name().into(),
        }
    }
}

impl TrafficReport {
    pub fn usual_kind(&self) -> TrafficKind {
        if self.sent.count == 0 && self.accessed.count > 0 { TrafficKind::Rma } else { TrafficKind::Messages }
    }
}

impl Query for TrafficOf {
    type Answer = TrafficReport;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<TrafficReport> {
        let runs = engine.get(&Prepared(self.study.clone()), progress)?;
        let traced = Traced::new(&self.study, &runs, self.run, progress)?;
        let traffic = traced.traffic();
        let line = |((series, operation), total): (_, CollectiveTotal)| {
            let (scope, seconds) = (traced.communication.series_name(series), traced.seconds(total.ticks));
            CollectiveLine { series, operation, scope, total, seconds }
        };
        let mut collectives: Vec<CollectiveLine> = traffic.collective_totals().into_iter().map(line).collect();
        collectives.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        let (messages, accesses) = (traffic.messages(), traffic.accesses());
        let (mut sent, mut accessed) = (Flow::default(), Flow::default());
        messages.pairs.values().for_each(|&flow| sent.add(flow));
        accesses.values().for_each(|&flow| accessed.add(flow));
        let unattributed = traced.communication.unattributed;
        Ok(TrafficReport { messages, accesses, sent, accessed, collectives, unattributed })
    }

    fn weight(report: &TrafficReport) -> usize {
        (report.messages.pairs.len() + report.accesses.len()) * 64 + report.collectives.len() * 128
    }
}
