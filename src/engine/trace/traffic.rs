//! A trace's messages, one-sided accesses and collectives, summed.

use super::Traced;
use crate::analysis::traffic::{CollectiveTotal, Flow};
use crate::cache::size::vec_bytes;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::model::communication::{Collective, Member, Operation, Series};
use crate::model::{Category, Function, TraceRowId};
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::traffic::{
    CollectiveInstance, CollectiveLine, Participation, TrafficDetails, TrafficDetailsOf, TrafficOf,
    TrafficReport,
};

/// MPI's name for it. A non-blocking one is recorded where it completes, which does not tell what it is.
fn title(series: Series, operation: Operation, function: &Function) -> String {
    match series {
        Series::NonBlocking(_) => format!("Non-blocking {}", operation.name()),
        _ if function.category == Category::Mpi => function.name.to_string(),
        _ => operation.name().into(),
    }
}

impl Query for TrafficOf {
    type Answer = TrafficReport;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<TrafficReport> {
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let traced = Traced::new(&self.study, &runs, self.run, progress)?;
        let traffic = traced.traffic();
        let tree = &traced.run.whole.tree;
        let line = |((series, operation, function), total): (_, CollectiveTotal)| {
            let scope = traced.communication.series_name(series);
            let seconds = traced.seconds(total.ticks);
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
        collectives.order_by(|a, b| b.seconds.total_cmp(&a.seconds));
        let messages = traffic.messages();
        let accesses = traffic.accesses();
        let mut sent = Flow::default();
        let mut accessed = Flow::default();
        messages.pairs.values().for_each(|&flow| sent.add(flow));
        accesses.values().for_each(|&flow| accessed.add(flow));
        let caveats = traced.communication.missing_records();
        Ok(TrafficReport {
            messages,
            accesses,
            access_sizes: traffic.access_sizes(),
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

impl Query for TrafficDetailsOf {
    type Answer = TrafficDetails;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<TrafficDetails> {
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let traced = Traced::new(&self.study, &runs, 0, progress)?;
        let mut first_collectives = Vec::new();
        if self.instances > 0 {
            let traffic = traced.traffic();
            for collective in traced.first_collectives(&traffic, self.instances) {
                first_collectives.push(instance(&traced, &collective));
            }
        }
        let rows = (0..traced.communication.rows.len()).map(TraceRowId::new);
        Ok(TrafficDetails {
            locations: rows.clone().map(|row| traced.location(row)).collect(),
            short_labels: rows.map(|row| traced.short_label(row)).collect(),
            first_collectives,
        })
    }
}

fn instance(traced: &Traced<'_>, collective: &Collective) -> CollectiveInstance {
    let participation = |member: &Member| Participation {
        location: traced.location(member.row),
        start: traced.seconds(member.start as f64),
        end: traced.seconds(member.end as f64),
        sent: member.sent,
        received: member.received,
    };
    let mut members: Vec<Participation> = collective.members.iter().map(participation).collect();
    members.order_by_key(|member| member.location);
    CollectiveInstance {
        series: collective.series,
        operation: collective.operation,
        root: collective.root.map(|row| traced.location(row)),
        members,
    }
}
