//! What every question about a baseline and one later run needs first.

use std::sync::Arc;

use crate::analysis::compare::Comparison;
use crate::analysis::compare::changes::Change;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::{Runs, Table};
use crate::engine::Engine;
use crate::engine::study::{FilteredRunOf, Paired};
use crate::error::{Error, Result};
use crate::model::Content;
use crate::progress::Progress;
use crate::protocol::compare::RunPair;

impl RunPair {
    pub(in crate::engine) fn comparison(
        &self,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<Comparison>> {
        if !(1..self.study.runs.len()).contains(&self.run) {
            return Err(Error::new("a comparison needs two runs").advise("Add a second one."));
        }
        engine.get(&Paired(FilteredRunOf::runs_of(&self.study)), progress)
    }

    /// The metric, provided that both runs have values of it.
    pub(in crate::engine) fn common_metric<'a>(&self, runs: &'a Runs) -> Result<&'a SharedMetric> {
        let shared = runs.metrics.named(&self.metric)?;
        for run in [0, self.run] {
            let path = &self.study.runs[run].path;
            match shared.runs[run].map(|own| &runs.runs[run].experiment.metric(own.id).content) {
                None => {
                    let advice = "Choose a metric that both runs have, or pair two with Pair metrics… or --pair NAME=NAME.";
                    return Err(
                        Error::in_file(path, format!("it has no metric {}", self.metric))
                            .advise(advice),
                    );
                }
                Some(Content::Unavailable(reason)) => {
                    return Err(Error::in_file(
                        path,
                        format!("the metric {} is unavailable: {reason}", self.metric),
                    ));
                }
                Some(_) => {}
            }
        }
        Ok(shared)
    }

    pub(in crate::engine) fn total(&self, table: &Table, progress: &Progress) -> Result<Change> {
        let total = |run| table.total(run, &self.metric, progress);
        Ok(Change([Some(total(0)?), Some(total(self.run)?)]))
    }
}
