//! The communication matrix of a trace.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::plotted::MakeFigure;
use crate::analysis::traffic::Flow;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::figure::kinds::matrix::{Entry, Matrix, TrafficKind};
use crate::figure::{Figure, Look};
use crate::model::{RankId, TraceRowId};
use crate::progress::Progress;
use crate::protocol::plot::{MatrixPlot, Plotted};
use crate::protocol::traffic::TrafficOf;

impl MakeFigure for MatrixPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        Ok(engine.get(&MatrixOf(of.clone(), self.clone()), progress)?)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct MatrixOf(Plotted, MatrixPlot);

impl Query for MatrixOf {
    type Answer = Matrix;

    fn weight(matrix: &Matrix) -> usize {
        size_of_val(&matrix.entries[..]) + size_of_val(&matrix.labels[..])
    }

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Matrix> {
        let Self(
            Plotted {
                study, only_run, ..
            },
            MatrixPlot { traffic, amount },
        ) = self;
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
        Ok(Matrix {
            kind,
            amount: *amount,
            labels,
            entries,
        })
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
