//! A trace's messages, one-sided accesses and collectives, summed.

use std::collections::BTreeMap;

use super::Traced;
use crate::analysis::traffic::{CollectiveTotal, Flow};
use crate::cache::size::vec_bytes;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::communication::{Operation, Series};
use crate::model::{Category, Function};
use crate::progress::Progress;
use crate::protocol::traffic::{CollectiveLine, TrafficOf, TrafficReport};

/// MPI's name for it. A non-blocking one is recorded where it completes, which does not tell what it is.
fn title(series: Series, operation: Operation, function: &Function) -> String {
    match series {
        Series::NonBlocking(_) => format!("Non-blocking {}", operation.name()),
        _ if function.category == Category::Mpi => function.name.to_string(),
        _ => operation.name().into(),
    }
}

impl TrafficReport {
    pub fn accesses_by_location(&self, traced: &Traced<'_>) -> BTreeMap<(u64, u64), Flow> {
        let by_id =
            |(&(origin, target), &flow)| ((traced.location(origin), traced.location(target)), flow);
        self.accesses.iter().map(by_id).collect()
    }
}

impl Query for TrafficOf {
    type Answer = TrafficReport;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<TrafficReport> {
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let traced = Traced::new(&self.study, &runs, self.run, progress)?;
        let (traffic, tree) = (traced.traffic(), &traced.run.whole.tree);
        let line = |((series, operation, function), total): (_, CollectiveTotal)| {
            let (scope, seconds) = (
                traced.communication.series_name(series),
                traced.seconds(total.ticks),
            );
            let title = title(series, operation, tree.symbols().function(function));
            CollectiveLine {
                series,
                operation,
                title,
                scope,
                total,
                seconds,
            }
        };
        let mut collectives: Vec<CollectiveLine> = traffic
            .collective_totals(tree)
            .into_iter()
            .map(line)
            .collect();
        collectives.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        let (messages, accesses) = (traffic.messages(), traffic.accesses());
        let (mut sent, mut accessed) = (Flow::default(), Flow::default());
        messages.pairs.values().for_each(|&flow| sent.add(flow));
        accesses.values().for_each(|&flow| accessed.add(flow));
        let caveats = traced.communication.missing_records();
        Ok(TrafficReport {
            messages,
            accesses,
            sent,
            accessed,
            collectives,
            caveats,
        })
    }

    fn weight(report: &TrafficReport) -> usize {
        // The nodes of a B-tree are at least half full.
        let pairs = 2
            * (report.messages.pairs.len() + report.accesses.len())
            * size_of::<((u32, u32), Flow)>();
        let names: usize = report
            .collectives
            .iter()
            .map(|line| line.title.len() + line.scope.len())
            .sum();
        pairs + vec_bytes(&report.collectives) + names
    }
}
