//! The sizes of the messages of each trace.

use std::sync::Arc;

use super::plotted::{MakeFigure, side};
use crate::analysis::view::ViewKind;
use crate::engine::Engine;
use crate::engine::study::TableOf;
use crate::error::Result;
use crate::figure::kinds::matrix::TrafficKind;
use crate::figure::kinds::sizes::Sizes;
use crate::figure::{Figure, Look};
use crate::progress::Progress;
use crate::protocol::plot::{Plotted, SizesPlot};
use crate::protocol::summary::SummaryOf;
use crate::protocol::traffic::TrafficOf;

impl MakeFigure for SizesPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let summary = engine.get(&SummaryOf(of.study.clone()), progress)?;
        let table = engine.get(&TableOf(of.study.clone(), ViewKind::TopDown), progress)?;
        let communicates = |run: usize| {
            let trace = summary.runs[run].trace;
            trace.is_some_and(|trace| trace.has_communication)
        };
        let sides = of.sides(&table);
        let has_any = sides.iter().any(|side| communicates(side.run));
        let mut reports = Vec::new();
        let mut untraced = Vec::new();
        for run in sides.iter().map(|side| side.run) {
            // Where no run has messages, the request says why.
            if has_any && !communicates(run) {
                untraced.push(side(&table, run));
                continue;
            }
            let study = of.study.clone();
            reports.push((run, engine.get(&TrafficOf { study, run }, progress)?));
        }
        let usual = reports.first().map(|(_, report)| report.usual_kind());
        let kind = self.traffic.or(usual).unwrap_or(TrafficKind::Messages);
        let runs = reports
            .iter()
            .map(|(run, report)| (side(&table, *run), report.sizes(kind).clone()));
        Ok(Arc::new(Sizes {
            kind,
            runs: runs.collect(),
            untraced,
            is_comparison: summary.runs.len() > 1,
        }))
    }
}
