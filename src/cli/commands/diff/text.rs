//! A comparison for people: the total change, the functions that explain it, and the merged rows.

use super::findings::{describe_runs, functions_table, metric_advice, total_line, write_matching};
use super::report::Report;
use super::{rows, verdict};
use crate::bytes::sink::{Sink, printable};
use crate::cli::output::text::{write_lines, write_restrictions};
use crate::cli::session::Session;
use crate::error::Result;
use crate::protocol::compare::Changes;

pub fn write(report: &Report<'_>, session: &Session, out: &mut Sink<'_>) -> Result<()> {
    write_lines(describe_runs(report.summary), out)?;
    write_restrictions(report.study, report.summary, out)?;
    let is_gate = report.verdict.is_some();
    for run in &report.later_runs {
        writeln!(out)?;
        if let Some(changes) = &run.changes {
            writeln!(out, "{}", printable(&total_line(changes, run.position)))?;
            write_lines(&changes.remarks, out)?;
        }
        write_matching(&run.matching, run.position, !is_gate, out)?;
        if let Some(changes) = &run.changes
            && !is_gate
        {
            write_functions(changes, run.position, out)?;
        }
    }
    if let Some(advice) = metric_advice(report.summary, report.metrics[0]) {
        writeln!(out, "\n{}", printable(&advice))?;
    }
    match report.verdict {
        Some(verdict) => verdict::write(verdict, out),
        None => rows::write(report, session, out),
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
    functions_table(changes, run).write(out)
}
