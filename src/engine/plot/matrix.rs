//! The communication matrix of a trace.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Plot;
use crate::analysis::traffic::Flow;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::figure::kinds::matrix::{Entry, Matrix, TrafficKind};
use crate::figure::{Figure, Look};
use crate::model::{RankId, TraceRowId};
use crate::progress::Progress;
use crate::protocol::traffic::TrafficOf;

pub(super) fn figure(
    plot: &Plot,
    _: &Look,
    engine: &Engine,
    progress: &Progress,
) -> Result<Arc<dyn Figure>> {
    Ok(Arc::clone(&*engine.get(&MatrixOf(plot.clone()), progress)?))
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MatrixOf(pub Plot);

impl Query for MatrixOf {
    type Answer = Arc<dyn Figure>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Arc<dyn Figure>> {
        let Plot {
            study,
            only_run,
            traffic,
            amount,
            ..
        } = &self.0;
        let run = only_run.unwrap_or(0);
        let report = engine.get(
            &TrafficOf {
                study: study.clone(),
                run,
            },
            progress,
        )?;
        let runs = engine.get(&ResolvedStudy(study.clone()), progress)?;
        let (table, kind) = (
            &runs.runs[run].whole.ranks,
            traffic.unwrap_or(report.usual_kind()),
        );
        let process = |rank: RankId| table.coordinates(rank).process;
        let (labels, entries) = match kind {
            TrafficKind::Messages => lay_out(
                table.ids().map(process),
                report.messages.pairs.iter(),
                |it| it.to_string(),
            ),
            TrafficKind::Rma => {
                let first_threads = table
                    .ids()
                    .filter(|&rank| table.coordinates(rank).thread == 0);
                let label = |row: TraceRowId| table.short_label(RankId(row.0));
                lay_out(
                    first_threads.map(|rank| TraceRowId(rank.0)),
                    report.accesses.iter(),
                    label,
                )
            }
        };
        Ok(Arc::new(Matrix {
            kind,
            amount: *amount,
            labels,
            entries,
        }))
    }
}

/// Both axes list `everyone`, silent or not, and whoever else is an end of a flow.
fn lay_out<'a, End: Copy + Ord + 'a>(
    everyone: impl Iterator<Item = End>,
    flows: impl Iterator<Item = (&'a (End, End), &'a Flow)> + Clone,
    label: impl Fn(End) -> String,
) -> (Vec<String>, Vec<Entry>) {
    let ends: BTreeSet<End> = everyone
        .chain(flows.clone().flat_map(|(&(from, to), _)| [from, to]))
        .collect();
    let ends: Vec<End> = ends.into_iter().collect();
    let entry = |(&(from, to), flow): (&(End, End), &Flow)| Entry {
        pair: [from, to].map(|end| ends.partition_point(|&other| other < end)),
        count: flow.count,
        bytes: flow.bytes.saturating_add(flow.bytes_got),
    };
    (
        ends.iter().copied().map(label).collect(),
        flows.map(entry).collect(),
    )
}
