//! The timeline as a plot. The study's time range and ranks frame it, and the plot's row is highlighted.

use std::sync::Arc;

use super::plotted::MakeFigure;
use crate::analysis::timeline::overlay::Layer;
use crate::engine::Engine;
use crate::engine::timeline::TraceSummaryOf;
use crate::error::{Error, Result};
use crate::figure::{Figure, Look};
use crate::model::TraceRowId;
use crate::progress::Progress;
use crate::protocol::plot::{Plotted, TimelinePlot};
use crate::protocol::timeline::{ExtrasOf, TimelineChoice, TimelineSource, Viewpoint};

impl MakeFigure for TimelinePlot {
    fn figure(
        &self,
        of: &Plotted,
        look: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let run = of.only_run.or((of.study.runs.len() == 1).then_some(0));
        let run =
            run.ok_or_else(|| Error::new("a timeline shows one run").advise("Give one path."))?;
        let source = &of.study.runs[run];
        let mut trace = TimelineSource::new(source.clone(), of.study.raw_clocks);
        let mut layers = Layer::ALL.to_vec();
        layers.retain(|layer| !self.without.contains(layer));
        // Without any of these, the communication is not read.
        if !layers.is_empty() || !self.counters.is_empty() || self.critical_path {
            let extras = engine.get(&ExtrasOf(trace.clone()), progress)?;
            layers.retain(|layer| extras.layers.contains(layer));
            trace.is_shifted = extras.has_shifts;
        }
        let summary = engine.get(&TraceSummaryOf(trace.clone()), progress)?;
        let rows = || (0..summary.trace.rows().len()).map(TraceRowId::new);
        let find = |label: &String| {
            rows()
                .find(|&row| summary.is_row_called(row, label))
                .ok_or_else(|| {
                    let [first, last] = [rows().next(), rows().next_back()]
                        .map(|row| row.map(|row| summary.row_label(row)));
                    Error::in_file(&source.path, format!("the trace has no rank {label:?}")).advise(
                        format!(
                            "Its ranks run from {} to {}.",
                            first.unwrap_or_default(),
                            last.unwrap_or_default()
                        ),
                    )
                })
        };
        let unfolded = self.unfold.as_ref().map(find).transpose()?;
        let choice = TimelineChoice {
            study: of.study.clone(),
            run,
            viewpoint: Viewpoint {
                depth: self.depth,
                unfolded,
                ..Viewpoint::default()
            },
            layers,
            counters: self.counters.clone(),
            highlight: (!of.row.is_root()).then_some((of.view, of.row)),
            has_overview: false,
            shows_critical_path: self.critical_path,
            is_shifted: trace.is_shifted,
        };
        Ok(Arc::new(choice.figure(look, engine, progress)?))
    }
}
