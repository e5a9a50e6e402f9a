//! A run as plain tables: what it has to export, and each table's blocks.

mod block;
mod definitions;
mod events;
mod values;

use std::sync::Arc;

use super::study::ResolvedStudy;
use super::{Engine, Keep, Query};
use crate::analysis::own_costs::OwnCosts;
use crate::analysis::table::Runs;
use crate::error::{Error, Result};
use crate::model::{Content, Metric};
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::tables::{Extent, ExtentOf, TableBlock, TableBlockOf, TableKind};

fn only_run(engine: &Engine, study: &Study, progress: &Progress) -> Result<Arc<Runs>> {
    if study.runs.len() != 1 {
        return Err(Error::new("a table is of one run"));
    }
    engine.get(&ResolvedStudy(study.clone()), progress)
}

impl Query for ExtentOf {
    type Answer = Extent;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Extent> {
        let runs = only_run(engine, &self.study, progress)?;
        let run = &runs.runs[0];
        let mut metrics = Vec::new();
        let mut left_out = Vec::new();
        for name in &self.metrics {
            let metric = &runs.metrics.find(name)?.metric;
            if !metric.is_additive() || matches!(metric.content, Content::Unavailable(_)) {
                let cause = format!(
                    "{} does not add up over rows, so no row has a cost of its own in it",
                    metric.name
                );
                return Err(Error::in_file(&self.study.runs[0].path, cause).advise(
                    "Export the metrics that it is made from, or use `tree --format csv`.",
                ));
            }
            if !metrics.contains(&metric.name) {
                metrics.push(metric.name.clone());
            }
        }
        if self.metrics.is_empty() {
            let is_stored = |metric: &&Metric| {
                matches!(metric.content, Content::Stored) && !metric.is_breakdown && !metric.costly
            };
            for metric in run.experiment.metrics.iter().filter(is_stored) {
                let list = if metric.is_additive() {
                    &mut metrics
                } else {
                    &mut left_out
                };
                list.push(metric.name.clone());
            }
        }
        let mut is_context_major = false;
        let mut stored = metrics
            .iter()
            .filter_map(|name| values::stored_metric(run, name));
        if let Some(metric) = stored.find(|&metric| run.has_series(metric)) {
            is_context_major = !OwnCosts::new(&run.experiment, metric).is_rank_major()?;
        }
        let trace = run.whole.trace.as_deref();
        Ok(Extent {
            is_context_major,
            metrics,
            left_out,
            ranks: run.chosen_ranks().len(),
            has_calls: trace.is_some(),
            has_messages: trace.is_some_and(|trace| trace.has_communication()),
        })
    }
}

impl Query for TableBlockOf {
    type Answer = TableBlock;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<TableBlock> {
        let runs = only_run(engine, &self.study, progress)?;
        let run = &runs.runs[0];
        match self.kind {
            TableKind::Contexts => Ok(definitions::contexts(self, run)),
            TableKind::Ranks => Ok(definitions::ranks(self, run)),
            TableKind::Metrics => Ok(definitions::metrics(self, run)),
            TableKind::Values(share) => values::block(self, run, share, progress),
            TableKind::Calls(share) => events::calls(self, run, share, progress),
            TableKind::Messages(share) => events::messages(self, run, share, progress),
        }
    }
}
