//! A trace's messages, one-sided accesses and collectives, summed.

use std::collections::BTreeMap;

use super::Traced;
use crate::analysis::traffic::{CollectiveTotal, Flow, Messages};
use crate::error::Result;
use crate::figure::kinds::matrix::TrafficKind;
use crate::model::communication::{Caveat, Operation, Series};
use crate::model::{Category, Function, TraceRowId};
use crate::progress::Progress;
use crate::query::study::Prepared;
use crate::query::{Engine, Query, Study};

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
    pub caveats: Vec<Caveat>,
}

#[derive(Clone, Debug)]
pub struct CollectiveLine {
    pub series: Series,
    pub operation: Operation,
    pub title: String,
    /// The communicator or window.
    pub scope: String,
    pub total: CollectiveTotal,
    pub seconds: f64,
}

/// MPI's name for it. A non-blocking one is recorded where it completes, which does not tell what it is.
fn title(series: Series, operation: Operation, function: &Function) -> String {
    match series {
        Series::NonBlocking(_) => format!("Non-blocking {}", operation.name()),
        _ if function.category == Category::Mpi => function.name.to_string(),
        _ => operation.name().into(),
    }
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
        self.collectives.iter().for_each(|line| *counts.entry(line.operation_key()).or_default() += line.total.count);
        counts
    }

    pub fn accesses_by_location(&self, traced: &Traced<'_>) -> BTreeMap<(u64, u64), Flow> {
        let by_id = |(&(origin, target), &flow)| ((traced.location(origin), traced.location(target)), flow);
        self.accesses.iter().map(by_id).collect()
    }

    pub fn usual_kind(&self) -> TrafficKind {
        if self.sent.count == 0 && self.accessed.count > 0 { TrafficKind::Rma } else { TrafficKind::Messages }
    }
}

impl Query for TrafficOf {
    type Answer = TrafficReport;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<TrafficReport> {
        let runs = engine.get(&Prepared(self.study.clone()), progress)?;
        let traced = Traced::new(&self.study, &runs, self.run, progress)?;
        let (traffic, tree) = (traced.traffic(), &traced.run.whole.tree);
        let line = |((series, operation, function), total): (_, CollectiveTotal)| {
            let (scope, seconds) = (traced.communication.series_name(series), traced.seconds(total.ticks));
            let title = title(series, operation, tree.symbols().function(function));
            CollectiveLine { series, operation, title, scope, total, seconds }
        };
        let mut collectives: Vec<CollectiveLine> = traffic.collective_totals(tree).into_iter().map(line).collect();
        collectives.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        let (messages, accesses) = (traffic.messages(), traffic.accesses());
        let (mut sent, mut accessed) = (Flow::default(), Flow::default());
        messages.pairs.values().for_each(|&flow| sent.add(flow));
        accesses.values().for_each(|&flow| accessed.add(flow));
        let caveats = traced.communication.missing_records();
        Ok(TrafficReport { messages, accesses, sent, accessed, collectives, caveats })
    }

    fn weight(report: &TrafficReport) -> usize {
        (report.messages.pairs.len() + report.accesses.len()) * 64 + report.collectives.len() * 128
    }
}
