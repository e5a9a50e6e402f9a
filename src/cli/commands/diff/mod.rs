//! `rankscope diff`

mod arguments;
mod findings;
mod json;
mod markdown;
mod report;
mod rows;
mod text;
mod verdict;

use std::process::ExitCode;

pub use self::arguments::Arguments;
use self::report::Report;
use crate::analysis::compare::gate::Verdict;
use crate::cli::options::Format;
use crate::cli::output::rows::write_csv;
use crate::cli::session::{Session, tell};
use crate::error::Result;
use crate::protocol::Study;
use crate::protocol::contrast::WithRepetitions;
use crate::protocol::summary::Summary;

pub fn run(arguments: &Arguments, session: &Session) -> Result<ExitCode> {
    let paths = std::iter::once(&arguments.baseline).chain(&arguments.later);
    let given = arguments.study.study(paths)?;
    let study = session.ask(WithRepetitions(given))?;
    let summary = session.open(&study)?;
    let gate = arguments.gate(&study, &summary)?;
    let verdict = gate.map(|gate| session.ask(gate)).transpose()?;
    let verdict = verdict.as_deref();
    if let Some(verdict) = verdict {
        verdict::ensure_decided(verdict, &study)?;
        for (_, warning) in verdict::warnings(verdict) {
            session.warn(&warning);
        }
    }
    let has_failed = verdict.is_some_and(Verdict::has_failed);
    match print(arguments, &study, &summary, verdict, session) {
        // A closed pipe must not turn a regression into a pass.
        Err(error) if !error.is_cancelled() => Err(error),
        _ => Ok(ExitCode::from(u8::from(has_failed))),
    }
}

fn print(
    arguments: &Arguments,
    study: &Study,
    summary: &Summary,
    verdict: Option<&Verdict>,
    session: &Session,
) -> Result<()> {
    let report = Report::ask(arguments, study, summary, verdict, session)?;
    if !arguments.format.is_for_people() {
        for advice in &report.comparison.advice {
            if advice.problem.is_obstacle() {
                session.warn(&findings::advice_text(advice));
            }
        }
    }
    session.print(|out| match arguments.format {
        Format::Text => text::write(&report, session, out),
        Format::Markdown => markdown::write(&report, out),
        Format::Json => json::write(&report, session, out),
        Format::Csv => {
            for (judgement, excess) in verdict.into_iter().flat_map(Verdict::regressions) {
                tell("regression", &verdict::describe(judgement, excess));
            }
            write_csv(session, &report.rows, report.csv_columns(), out)
        }
    })
}
