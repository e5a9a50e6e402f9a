//! The timeline as a plot. The study's time range and ranks frame it, and the plot's row is highlighted.

use std::sync::Arc;

use super::Plot;
use crate::analysis::timeline::overlay::Layer;
use crate::engine::Engine;
use crate::engine::timeline::TraceSummaryOf;
use crate::error::{Error, Result};
use crate::figure::{Figure, Look};
use crate::model::TraceRowId;
use crate::progress::Progress;
use crate::protocol::timeline::{ExtrasOf, TimelineChoice, Viewpoint};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, clap::Args)]
#[command(next_help_heading = "Timeline")]
pub struct TimelineOptions {
    /// Colour by the function at this depth of the call stack; 0 is the outermost
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,

    /// Show this rank's call stack beneath the rows, by its label in the timeline: 3, 3.1 or 3.gpu0
    #[arg(long, value_name = "RANK")]
    pub unfold: Option<String>,

    /// Add a track for this counter; repeatable
    #[arg(long = "counter", value_name = "NAME")]
    pub counters: Vec<String>,

    /// Leave these out
    #[arg(long, value_name = "MARKS", value_delimiter = ',')]
    pub without: Vec<Layer>,
}

pub(super) fn figure(
    plot: &Plot,
    look: &Look,
    engine: &Engine,
    progress: &Progress,
) -> Result<Arc<dyn Figure>> {
    let run = plot.only_run.or((plot.study.runs.len() == 1).then_some(0));
    let run = run.ok_or_else(|| Error::new("a timeline shows one run").advise("Give one path."))?;
    let (source, options) = (&plot.study.runs[run], &plot.timeline);
    let summary = engine.get(&TraceSummaryOf(source.clone()), progress)?;
    let rows = || (0..summary.trace.rows().len()).map(TraceRowId::new);
    let find = |label: &String| {
        rows()
            .find(|&row| summary.row_label(row) == *label)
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
    let unfolded = options.unfold.as_ref().map(find).transpose()?;
    let mut layers: Vec<Layer> = Layer::ALL
        .into_iter()
        .filter(|layer| !options.without.contains(layer))
        .collect();
    if !layers.is_empty() {
        let extras = engine.get(&ExtrasOf(source.clone()), progress)?;
        layers.retain(|layer| extras.layers.contains(layer));
    }
    let choice = TimelineChoice {
        study: plot.study.clone(),
        run,
        viewpoint: Viewpoint {
            depth: options.depth,
            unfolded,
            ..Viewpoint::default()
        },
        layers,
        counters: options.counters.clone(),
        highlight: (!plot.row.is_root()).then_some((plot.view, plot.row)),
        has_overview: false,
    };
    Ok(Arc::new(choice.figure(look, engine, progress)?))
}
