//! `rankscope info`

mod csv;
mod json;
mod text;

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use crate::analysis::bound::Bound;
use crate::analysis::overview::{Functions, MetricTotal};
use crate::analysis::run::Run;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::session::Session;
use crate::engine::Query;
use crate::error::Result;
use crate::model::{Content, Measure, Metric};
use crate::protocol::Study;
use crate::protocol::overview::{FunctionFindings, TimeFindings, Times, WaitFindings};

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

/// A finding that is `None` could not be read, and a warning says why.
struct Report<'a> {
    study: &'a Study,
    run: &'a Run,
    totals: Vec<Total<'a>>,
    functions: Option<Arc<(Metric, Functions)>>,
    times: Option<Arc<Times>>,
    waits: Option<Arc<Vec<MetricTotal>>>,
    warnings: Vec<String>,
}

struct Total<'a> {
    metric: &'a Metric,
    value: f64,
    /// `None` where the value is exact.
    bound: Option<Bound>,
    unavailable: Option<String>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let study = arguments.study.study([&arguments.path])?;
    let runs = session.open(&study)?;
    let run = &runs.runs[0];
    let warnings = run.experiment.warnings.clone();
    let mut report =
        Report { study: &study, run, totals: Vec::new(), functions: None, times: None, waits: None, warnings };
    if !arguments.study.metrics.is_empty() || !run.experiment.metrics.is_empty() {
        let metric = arguments.study.first_metric(&runs)?.metric.name.clone();
        report.functions = report.ask(session, &FunctionFindings { study: study.clone(), metric });
    }
    report.add_totals(session)?;
    report.times = report.ask(session, &TimeFindings(study.clone()));
    report.waits = report.ask(session, &WaitFindings(study.clone()));
    report.warnings.extend(run.whole.origin.late_warnings.so_far());
    session.print(|out| match arguments.format {
        Format::Text => text::write(&report, out),
        Format::Csv => csv::write(&report, out),
        Format::Json => out.json(&json::document(&report)).and_then(|()| out.put("\n")),
    })
}

impl Report<'_> {
    /// A damaged metric costs only its own total, unless it is the main one.
    fn add_totals(&mut self, session: &Session) -> Result<()> {
        let run = self.run;
        for (id, metric) in run.experiment.metric_ids().zip(&run.experiment.metrics) {
            let (value, unavailable) = match (&metric.content, run.total(id, &session.progress)) {
                (Content::Unavailable(reason), _) => (f64::NAN, Some(reason.clone())),
                (_, Ok(total)) => (total, None),
                (_, Err(error)) if self.totals.is_empty() => return Err(error),
                (_, Err(error)) => {
                    self.warn(session, error.to_string());
                    (f64::NAN, Some(error.cause().to_owned()))
                }
            };
            let bound = if value.is_nan() { None } else { run.bound_of_total(Measure::inclusive(id)) };
            self.totals.push(Total { metric, value, bound, unavailable });
        }
        Ok(())
    }

    fn ask<Q: Query>(&mut self, session: &Session, query: &Q) -> Option<Arc<Q::Answer>> {
        session.get(query).inspect_err(|error| self.warn(session, error.to_string())).ok()
    }

    fn warn(&mut self, session: &Session, warning: String) {
        if !self.warnings.contains(&warning) {
            session.warn(&warning);
            self.warnings.push(warning);
        }
    }
}
