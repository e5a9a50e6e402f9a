//! A comparison for people: the run time, what else differs, the functions that explain the change, and the rows.

use super::findings::{
    advice_text, describe_runs, differences_table, functions_table, matching_lines, run_time_line,
    total_line, unlisted_differences,
};
use super::report::Report;
use super::{rows, verdict};
use crate::bytes::sink::Sink;
use crate::cli::output::text::{write_lines, write_restrictions};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::Style;
use crate::protocol::compare::Changes;
use crate::protocol::contrast::LaterRun;

pub fn write(report: &Report<'_>, session: &Session, out: &mut Sink<'_>) -> Result<()> {
    write_lines(describe_runs(report.summary), out)?;
    write_restrictions(report.study, report.summary, out)?;
    for run in &report.comparison.later_runs {
        write_later_run(report, run, out)?;
    }
    for advice in report.advice(None) {
        write_lines(["", &advice_text(advice)], out)?;
    }
    match report.verdict {
        Some(verdict) => verdict::write(verdict, out),
        None => rows::write(report, session, out),
    }
}

fn write_later_run(report: &Report<'_>, run: &LaterRun, out: &mut Sink<'_>) -> Result<()> {
    let is_gate = report.verdict.is_some();
    writeln!(out)?;
    write_lines(run_time_line(report.study, run), out)?;
    if let Some(changes) = &run.changes {
        write_lines([total_line(changes, run.position)], out)?;
    }
    write_lines(matching_lines(&run.matching, run.position, !is_gate), out)?;
    write_lines(report.advice(Some(run.position)).map(advice_text), out)?;
    if !run.contrast.differences.is_empty() {
        writeln!(out)?;
        differences_table(run).write(out)?;
        write_lines(unlisted_differences(run), out)?;
    }
    match &run.changes {
        Some(changes) if !is_gate => write_functions(changes, run.position, out),
        _ => Ok(()),
    }
}

fn write_functions(changes: &Changes, run: usize, out: &mut Sink<'_>) -> Result<()> {
    if changes.explaining == 0 {
        return writeln!(out, "No function changed.");
    }
    writeln!(
        out,
        "\nThe largest changes in {} cost:",
        changes.scope.name()
    )?;
    functions_table(changes, run).write(out)?;
    write_lines(
        changes
            .noise
            .as_ref()
            .map(|noise| noise.describe(Style::Plain)),
        out,
    )
}
