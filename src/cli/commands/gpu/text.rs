//! `gpu` for people.

use super::table_choice::GpuTable;
use crate::bytes::sink::Sink;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::text::{restrictions, write_lines};
use crate::cli::output::text_table::{Align, TextTable};
use crate::error::Result;
use crate::figure::number::Style::Plain;
use crate::protocol::Study;
use crate::protocol::gpu::GpuReport;
use crate::protocol::gpu_sheets::Sheet;
use crate::protocol::summary::Summary;

/// The kernels of AMD's libraries have names of 500 letters.
const MOST_LETTERS: usize = 100;

pub fn write(report: &GpuReport, only: Option<GpuTable>, out: &mut Sink<'_>) -> Result<()> {
    write_lines(report.summaries(Plain), out)?;
    write_lines(findings(report), out)?;
    for (has_long_names, sheet) in sheets(report, only) {
        writeln!(out, "\n{}", sheet.title)?;
        table(&sheet, has_long_names).write(out)?;
        write_lines(left_out(&sheet), out)?;
    }
    Ok(())
}

pub fn write_markdown(
    report: &GpuReport,
    study: &Study,
    summary: &Summary,
    only: Option<GpuTable>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut markdown = Markdown::new(out);
    markdown.verdict(&report.summaries(Plain).join(" "))?;
    markdown.bullets(
        restrictions(study, summary)
            .into_iter()
            .chain(findings(report)),
    )?;
    for (_, sheet) in sheets(report, only) {
        markdown.heading(&sheet.title)?;
        markdown.table(&table(&sheet, false))?;
        if let Some(remark) = left_out(&sheet) {
            markdown.paragraph(&remark)?;
        }
    }
    Ok(())
}

/// Those of a single run. A comparison is about what differs.
fn findings(report: &GpuReport) -> Vec<String> {
    let [run] = &report.runs[..] else {
        return Vec::new();
    };
    let problems = run.findings.iter().map(|finding| &finding.problem);
    problems.map(|problem| problem.sentence(Plain)).collect()
}

/// Each with whether its rows are functions.
fn sheets(report: &GpuReport, only: Option<GpuTable>) -> Vec<(bool, Sheet)> {
    let mut sheets = Vec::new();
    match &report.runs[..] {
        [run] => {
            if let Some(traced) = &run.traced {
                sheets.push((GpuTable::Gpu, traced.usage_sheet(Plain)));
                sheets.push((GpuTable::Steps, traced.step_sheet(Plain)));
            }
        }
        _ => sheets.push((GpuTable::Gpu, report.comparison_sheet(Plain))),
    }
    sheets.push((GpuTable::Idle, report.idle_sheet(Plain)));
    sheets.push((GpuTable::Kernels, report.kernel_sheet(Plain)));
    sheets.push((GpuTable::Callers, report.launcher_sheet(Plain)));
    sheets.retain(|(table, sheet)| table.is_shown(only) && sheet.row_count() > 0);
    sheets
        .into_iter()
        .map(|(table, sheet)| (!matches!(table, GpuTable::Gpu | GpuTable::Steps), sheet))
        .collect()
}

fn table(sheet: &Sheet, has_names_last: bool) -> TextTable {
    let mut table = TextTable::default();
    let add_names = |table: &mut TextTable| {
        let names = sheet.names.cells.iter().map(|name| shortened(name));
        table.column(&sheet.names.heading, Align::Left, names);
    };
    if !has_names_last {
        add_names(&mut table);
    }
    for column in &sheet.numbers {
        table.column(&column.heading, Align::Right, column.cells.clone());
    }
    if has_names_last {
        add_names(&mut table);
    }
    table
}

fn shortened(name: &str) -> String {
    match name.char_indices().nth(MOST_LETTERS) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    }
}

fn left_out(sheet: &Sheet) -> Option<String> {
    (sheet.left_out > 0).then(|| format!("{} more; --top shows them.", Plain.count(sheet.left_out)))
}
