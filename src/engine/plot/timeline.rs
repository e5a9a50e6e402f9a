//! The timeline as a plot. The study's time range and ranks frame it, and the plot's row is highlighted.

use std::sync::Arc;

use super::plotted::MakeFigure;
use crate::analysis::timeline::TraceSummary;
use crate::analysis::timeline::arrangement::Group;
use crate::analysis::timeline::lineup::{node_of, process_of};
use crate::analysis::timeline::overlay::Layer;
use crate::engine::Engine;
use crate::engine::timeline::TraceSummaryOf;
use crate::error::{Error, Result};
use crate::figure::timeline::Clock;
use crate::figure::{Figure, Look};
use crate::model::TraceRowId;
use crate::progress::Progress;
use crate::protocol::plot::{Plotted, TimelinePlot};
use crate::protocol::rows::{FindRow, Target};
use crate::protocol::timeline::{
    Companion, ExtrasOf, MOST_RUNS, TimelineChoice, TimelineSource, Viewpoint,
};

impl MakeFigure for TimelinePlot {
    fn figure(
        &self,
        of: &Plotted,
        look: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let runs = of
            .only_run
            .map_or(0..of.study.runs.len(), |run| run..run + 1);
        if runs.is_empty() || runs.len() > MOST_RUNS {
            return Err(
                Error::new(format!("a timeline shows 1 to {MOST_RUNS} runs"))
                    .advise("Give fewer paths, or choose one with --only."),
            );
        }
        let mut layers = Vec::new();
        let mut companions = Vec::new();
        for run in runs {
            let mut is_shifted = false;
            let has_layers = Layer::ALL.iter().any(|layer| !self.without.contains(layer));
            // Without any of these, the communication is not read.
            if has_layers || !self.counters.is_empty() || self.critical_path {
                let trace = TimelineSource::new(of.study.runs[run].clone(), of.study.raw_clocks);
                let extras = engine.get(&ExtrasOf(trace), progress)?;
                layers.extend(&extras.layers);
                is_shifted = extras.has_shifts;
            }
            companions.push(Companion { run, is_shifted });
        }
        layers.retain(|layer| !self.without.contains(layer));
        let first = companions.remove(0);
        let mut choice = TimelineChoice {
            study: of.study.clone(),
            run: first.run,
            viewpoint: Viewpoint::default(),
            layers,
            counters: self.counters.clone(),
            highlight: (!of.row.is_root()).then_some((of.view, of.row)),
            arrangement: self.arrangement.clone(),
            metric: of.metric.clone(),
            companions,
            is_interactive: false,
            shows_critical_path: self.critical_path,
            is_shifted: first.is_shifted,
        };
        if let Some(name) = &self.arrangement.order_in {
            let function = Target::Function(name.clone());
            engine.get(&FindRow(of.study.clone(), function), progress)?;
        }
        let summary = engine.get(&TraceSummaryOf(choice.trace()), progress)?;
        let about_run = |error: Error| error.about(&of.study.runs[first.run].path);
        choice.viewpoint = self.viewpoint(&summary).map_err(about_run)?;
        if choice.companions.is_empty() {
            self.check_groups(&summary).map_err(about_run)?;
        }
        Ok(Arc::new(choice.figure(look, engine, progress)?.0))
    }
}

fn rows_of(summary: &TraceSummary) -> impl DoubleEndedIterator<Item = TraceRowId> + use<> {
    (0..summary.trace.rows().len()).map(TraceRowId::new)
}

impl TimelinePlot {
    fn viewpoint(&self, summary: &TraceSummary) -> Result<Viewpoint> {
        let mut viewpoint = Viewpoint {
            depth: self.depth,
            ..Viewpoint::default()
        };
        if let Some(span) = self.span {
            let clock = Clock::of(&*summary.trace);
            viewpoint.window = Some(clock.ticks(span.0.from)..clock.ticks(span.0.to));
        }
        if let Some(label) = &self.unfold {
            viewpoint.unfolded = Some(find_row(summary, label)?);
        }
        Ok(viewpoint)
    }

    fn check_groups(&self, summary: &TraceSummary) -> Result<()> {
        let table = summary.trace.rows();
        let exists = |group: &Group| match group {
            Group::EachProcess | Group::EachNode => true,
            Group::Process(_) => rows_of(summary).any(|row| process_of(table, row) == *group),
            Group::Node(_) => rows_of(summary).any(|row| node_of(table, row) == *group),
        };
        let mut named = self
            .arrangement
            .fold
            .iter()
            .chain(&self.arrangement.keep_open);
        match named.find(|group| !exists(group)) {
            Some(group) => Err(Error::new(format!("the trace has no {group}"))
                .advise("`rankscope info` lists its processes and nodes.")),
            None => Ok(()),
        }
    }
}

fn find_row(summary: &TraceSummary, label: &str) -> Result<TraceRowId> {
    if let Some(row) = rows_of(summary).find(|&row| summary.is_row_called(row, label)) {
        return Ok(row);
    }
    let ends = [rows_of(summary).next(), rows_of(summary).next_back()];
    let [first, last] = ends.map(|row| row.map(|row| summary.row_label(row)).unwrap_or_default());
    Err(Error::new(format!("the trace has no rank {label:?}"))
        .advise(format!("Its ranks run from {first} to {last}.")))
}
