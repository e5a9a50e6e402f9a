//! The merged rows of a comparison as a table for people.

use super::report::Report;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::{Column, Quantity};
use crate::bytes::sink::Sink;
use crate::cli::options::view::Omission;
use crate::cli::output::rows::TextRows;
use crate::cli::output::text::{cell_texts, number_format};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::Style;
use crate::model::{Scope, unit};
use crate::protocol::compare::run_name;

pub fn write(report: &Report<'_>, session: &Session, out: &mut Sink<'_>) -> Result<()> {
    let metrics = shown_metrics(report);
    let all_columns = metrics.iter().flat_map(|shared| columns(report, shared));
    let rows = TextRows::ask(session, &report.rows, all_columns.collect())?;
    let mut table = TextTable::default();
    for shared in &metrics {
        add_columns(&mut table, &rows, report, shared, metrics.len() > 1);
    }
    let in_runs = rows.in_runs.chunks(report.summary.runs.len());
    table.column("", Align::Left, in_runs.map(presence));
    let omission = rows.omission;
    rows.add_names(&mut table);

    writeln!(out)?;
    table.write(out)?;
    if (1..report.summary.runs.len()).any(|later| report.summary.has_noise(later)) {
        writeln!(
            out,
            "\nValues are means, with their stddev over the repetitions. +/- gives a change's 95% interval."
        )?;
    }
    match omission {
        Some(Omission::Small) if report.is_cut_by_change => writeln!(
            out,
            "\nRows with less than 1 % of all change are left out; --min-share 0 shows all."
        ),
        Some(omission) => writeln!(out, "\n{omission}"),
        None => Ok(()),
    }
}

/// The chosen metrics, and the main one of each run that lacks the first.
fn shown_metrics<'a>(report: &Report<'a>) -> Vec<&'a SharedMetric> {
    let mut metrics = report.metrics.clone();
    for (run, own) in report.metrics[0].runs.iter().enumerate() {
        if own.is_none() {
            let mut all = report.summary.metrics.0.iter();
            metrics.extend(all.find(|shared| shared.runs[run].is_some()));
        }
    }
    metrics.dedup_by_key(|shared| &shared.metric.name);
    metrics
}

fn columns(report: &Report<'_>, shared: &SharedMetric) -> Vec<Column> {
    let scope = report.scope;
    let column = |scope, quantity| Column::new(&shared.metric.name, scope, quantity);
    if shared.is_same_in_all_runs() {
        return vec![column(scope, Quantity::Value(0))];
    }
    let having: Vec<usize> = shared.having().collect();
    let mut columns = Vec::new();
    for &run in &having {
        columns.push(column(scope, Quantity::Value(run)));
        if report.summary.runs[run].repetitions > 1 {
            columns.push(column(scope, Quantity::Scatter(run)));
        }
    }
    // Without the baseline there is no change to show.
    let [0, later_runs @ ..] = &having[..] else {
        return columns;
    };
    for &run in later_runs {
        columns.push(column(scope, Quantity::Change(run)));
        if report.summary.has_noise(run) {
            columns.push(column(scope, Quantity::Margin(run)));
        }
    }
    if let [run] = *later_runs {
        columns.push(column(scope, Quantity::Ratio(run)));
        if scope == Scope::Inclusive {
            columns.push(column(Scope::Exclusive, Quantity::Change(run)));
        }
    }
    columns
}

fn add_columns(
    table: &mut TextTable,
    rows: &TextRows,
    report: &Report<'_>,
    shared: &SharedMetric,
    is_named: bool,
) {
    let metric = &shared.metric;
    let scope = report.scope;
    let columns = columns(report, shared);
    let values = columns
        .iter()
        .filter(|column| matches!(column.quantity, Quantity::Value(_)));
    let format = number_format(&metric.unit, values.flat_map(|column| rows.cells(column)));
    let first_heading = |run| {
        let mut title = run_name(run);
        if shared.is_same_in_all_runs() {
            title = metric.name.clone();
        } else if is_named {
            title = format!("{} {title}", unit::split_suffix(&metric.name).0);
        }
        if scope == Scope::Exclusive {
            title += " exclusive";
        }
        format.header(&title)
    };
    for (index, column) in columns.iter().enumerate() {
        let heading = match column.quantity {
            Quantity::Value(run) if index == 0 => first_heading(run),
            Quantity::Value(run) => run_name(run),
            Quantity::Change(run) if column.scope == scope => format!("{} - A", run_name(run)),
            Quantity::Scatter(_) => "stddev".to_owned(),
            Quantity::Margin(_) => "+/-".to_owned(),
            Quantity::Ratio(run) => format!("{}/A", run_name(run)),
            _ => column.scope.name().to_owned(),
        };
        let number = |number| match column.quantity {
            Quantity::Change(_) => format.signed(number),
            Quantity::Ratio(_) => Style::Plain.ratio(number),
            _ => format.value(number),
        };
        table.column(
            heading,
            Align::Right,
            cell_texts(rows.cells(column), number),
        );
    }
}

/// Nothing for a row that every run has.
fn presence(in_runs: &[bool]) -> String {
    match in_runs {
        _ if !in_runs.contains(&false) => String::new(),
        [true, false] => "gone".to_owned(),
        [false, true] => "new".to_owned(),
        _ => {
            let having = (0..in_runs.len()).filter(|&run| in_runs[run]);
            let names: Vec<String> = having.map(run_name).collect();
            format!("in {}", names.join(" "))
        }
    }
}
