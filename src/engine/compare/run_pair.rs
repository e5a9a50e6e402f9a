//! Whether a baseline and a later run can be compared in a metric.

use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::Runs;
use crate::error::{Error, Result};
use crate::model::Content;
use crate::protocol::Study;
use crate::protocol::compare::RunPair;

impl RunPair {
    pub(in crate::engine) fn common_metric<'a>(&self, runs: &'a Runs) -> Result<&'a SharedMetric> {
        common_metric(&self.study, runs, &self.metric, self.run)
    }
}

/// The metric, provided that the baseline and run `later` have values of it.
pub fn common_metric<'a>(
    study: &Study,
    runs: &'a Runs,
    metric: &str,
    later: usize,
) -> Result<&'a SharedMetric> {
    let shared = runs.metrics.named(metric)?;
    for run in [0, later] {
        let path = &study.runs[run].path;
        let Some(own) = shared.runs[run] else {
            let advice = "Choose a metric that both runs have, or pair two with Pair metrics… or --pair NAME=NAME.";
            return Err(Error::in_file(path, format!("it has no metric {metric}")).advise(advice));
        };
        if let Content::Unavailable(reason) = &runs.runs[run].experiment.metric(own.id).content {
            let cause = format!("the metric {metric} is unavailable: {reason}");
            return Err(Error::in_file(path, cause));
        }
    }
    Ok(shared)
}
