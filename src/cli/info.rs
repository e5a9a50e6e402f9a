//! `rankscope info`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::options::{Format, StudyOptions};
use super::session::Session;
use crate::error::Result;

/// Print what an experiment holds, and the main findings
#[derive(Args)]
pub struct Arguments {
    /// The experiment's folder or one of its main files
    path: PathBuf,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let runs = session.open(&arguments.study.study([&arguments.path])?)?;
    let (run, experiment) = (&runs.runs[0], &runs.runs[0].experiment);
    let mut metrics = Vec::new();
    for id in experiment.metric_ids() {
        let metric = experiment.metric(id);
        metrics.push(json!({"name": metric.name, "unit": metric.unit, "total": run.total(id, &session.progress)?}));
    }
    let ranks: Vec<String> = experiment.ranks.ids().map(|rank| experiment.ranks.label(rank)).collect();
    let document = json!({"format": experiment.origin.format, "contexts": experiment.tree.count(), "ranks": ranks,
        "metrics": metrics, "warnings": experiment.warnings});
    session.print(|out| out.json(&document).and(out.put("\n")))
}
