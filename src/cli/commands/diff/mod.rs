//! `rankscope diff`

mod arguments;
mod findings;
mod json;
mod text;
mod verdict;

use std::process::ExitCode;

pub use self::arguments::Arguments;
use crate::analysis::compare::gate::Verdict;
use crate::analysis::table::{Column, Quantity, Runs};
use crate::cli::options::Format;
use crate::cli::session::{Session, tell};
use crate::engine::export::table::write_csv;
use crate::engine::study::ResolvedStudy;
use crate::engine::study::TableOf;
use crate::error::Result;
use crate::model::Scope;
use crate::protocol::Study;
use crate::protocol::compare::{MatchingOf, RunPair};

pub fn run(arguments: &Arguments, session: &Session) -> Result<ExitCode> {
    let study = arguments
        .study
        .study(std::iter::once(&arguments.baseline).chain(&arguments.later))?;
    session.open(&study)?;
    let runs = session.get(&ResolvedStudy(study.clone()))?;
    let verdict = arguments.judge(&study, &runs, session)?;
    if let Some(verdict) = &verdict {
        verdict::ensure_decided(verdict, &study)?;
        verdict::warnings(verdict)
            .iter()
            .for_each(|(_, warning)| session.warn(warning));
    }
    let has_failed = verdict.as_ref().is_some_and(Verdict::has_failed);
    match print(arguments, &study, &runs, verdict.as_ref(), session) {
        // A closed pipe must not turn a regression into a pass.
        Err(error) if !error.is_cancelled() => Err(error),
        _ => Ok(ExitCode::from(u8::from(has_failed))),
    }
}

fn print(
    arguments: &Arguments,
    study: &Study,
    runs: &Runs,
    verdict: Option<&Verdict>,
    session: &Session,
) -> Result<()> {
    let view = arguments.view.kind()?;
    let summary = session.ask(crate::protocol::summary::SummaryOf(study.clone()))?;
    let metrics = arguments.study.chosen_metrics(&summary, arguments.format)?;
    // Text lists the rows last, and a refusal must not follow half a report.
    arguments.view.takes_shares_of(runs, metrics[0])?;
    if arguments.format == Format::Text {
        let report = text::Report {
            arguments,
            study,
            runs,
            metrics: &metrics,
            session,
        };
        return session.print(|out| report.write(verdict, out));
    }
    let table = session.get(&TableOf(study.clone(), view))?;
    let progress = &session.progress;
    let first = &metrics[0].metric;
    let listed = arguments.list(&table, metrics[0], None, progress)?;

    let matching = |run| {
        session.get(&MatchingOf(RunPair {
            study: study.clone(),
            metric: first.name.clone(),
            run,
        }))
    };
    let matchings = (1..runs.runs.len())
        .map(matching)
        .collect::<Result<Vec<_>>>()?;
    matchings
        .iter()
        .flat_map(|matching| &matching.trouble)
        .for_each(|trouble| session.warn(&format!("{trouble} {}", findings::OFFER)));
    findings::metric_advice(runs, metrics[0])
        .iter()
        .for_each(|advice| session.warn(advice));

    let names: Vec<&str> = metrics.iter().map(|shared| &*shared.metric.name).collect();
    let later = 1..runs.runs.len();
    let values = (0..later.end)
        .map(Quantity::Value)
        .chain(later.clone().map(Quantity::Change));
    if arguments.format == Format::Json {
        let document = json::Document {
            table: &table,
            metrics: &names,
            matchings: &matchings,
            verdict,
        };
        return session
            .print(|out| document.write(&listed.lines, &columns(values, &names), out, progress));
    }
    for (judgement, excess) in verdict.into_iter().flat_map(Verdict::regressions) {
        tell("regression", &verdict::describe(judgement, excess));
    }
    let columns = columns(values.chain(later.map(Quantity::Ratio)), &names);
    session.print(|out| write_csv(&table, &listed.lines, &columns, out, progress))
}

/// By quantity, then by scope, then by metric.
fn columns(quantities: impl Iterator<Item = Quantity>, metrics: &[&str]) -> Vec<Column> {
    let scoped = quantities.flat_map(|quantity| Scope::BOTH.map(|scope| (quantity, scope)));
    scoped
        .flat_map(|(quantity, scope)| {
            metrics
                .iter()
                .map(move |metric| Column::new(metric, scope, quantity))
        })
        .collect()
}
