//! `rankscope info`

mod csv;
mod json;
mod report;
mod text;

use std::path::PathBuf;

use clap::Args;

use self::report::Report;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::session::Session;
use crate::engine::study::ResolvedStudy;
use crate::error::Result;
use crate::protocol::overview::{FunctionFindings, TimeFindings, WaitFindings};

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
    let study = arguments.study.study([&arguments.path])?;
    let summary = session.open(&study)?;
    let runs = session.get(&ResolvedStudy(study.clone()))?;
    let run = &runs.runs[0];
    let warnings = run.experiment.warnings.clone();
    let mut report = Report {
        study: &study,
        run,
        totals: Vec::new(),
        functions: None,
        times: None,
        waits: None,
        warnings,
    };
    if !arguments.study.metrics.is_empty() || !run.experiment.metrics.is_empty() {
        let metric = arguments.study.first_metric(&summary)?.metric.name.clone();
        report.functions = report.ask(
            session,
            &FunctionFindings {
                study: study.clone(),
                metric,
            },
        );
    }
    report.add_totals(session)?;
    report.times = report.ask(session, &TimeFindings(study.clone()));
    report.waits = report.ask(session, &WaitFindings(study.clone()));
    report
        .warnings
        .extend(run.whole.origin.late_warnings.so_far());
    session.print(|out| match arguments.format {
        Format::Text => text::write(&report, out),
        Format::Csv => csv::write(&report, out),
        Format::Json => out
            .json(&json::document(&report))
            .and_then(|()| out.put("\n")),
    })
}
