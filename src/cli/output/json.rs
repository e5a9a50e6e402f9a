//! The parts of a row that every command writes alike in JSON.

use crate::analysis::table::outline::Line;
use crate::analysis::table::{Cell, Column, Table};
use crate::bytes::sink::Sink;
use crate::engine::export::table::{for_each_row, heading, notes};
use crate::error::Result;
use crate::progress::Progress;

/// `"rows": […]`, with an object on a line of its own for each row. `fill` writes what stands between its braces.
pub fn write_json_rows(
    table: &Table,
    lines: &[Line],
    columns: &[Column],
    out: &mut Sink<'_>,
    progress: &Progress,
    mut fill: impl FnMut(&Line, &mut dyn Iterator<Item = &Cell>, &mut Sink<'_>) -> Result<()>,
) -> Result<()> {
    let headings: Vec<String> = columns
        .iter()
        .map(|column| heading(table, column))
        .collect();
    let has_notes = columns.iter().any(|column| table.needs_notes(column));
    let mut opening = "\"rows\":[\n{";
    for_each_row(table, lines, columns, progress, |line, cells| {
        out.put(std::mem::replace(&mut opening, "},\n{"))?;
        fill(line, &mut cells.iter().copied(), out)?;
        if has_notes && notes(&headings, cells).next().is_some() {
            let notes =
                notes(&headings, cells).map(|(heading, note)| (heading.to_owned(), note.into()));
            out.put(r#","notes":"#)?;
            out.json(&notes.collect::<serde_json::Map<_, _>>())?;
        }
        Ok(())
    })?;
    out.put("}\n]")
}

/// `"depth": …, "name": …, "kind": …, "file": …, "line": …, "call_line": …`, without braces.
pub fn write_json_identity(table: &Table, line: &Line, out: &mut Sink<'_>) -> Result<()> {
    let (row, symbols) = table.site(line.row);
    write!(out, r#""depth":{},"name":"#, line.depth)?;
    out.json(&table.name(line.row))?;
    write!(out, r#","kind":"{}","file":"#, row.kind_name())?;
    out.json(&Some(symbols.file(row.site.file)).filter(|file| !file.is_empty()))?;
    for (key, line) in [
        (r#","line":"#, row.site.line),
        (r#","call_line":"#, row.site.call_line),
    ] {
        out.put(key)?;
        out.json(&(line > 0).then_some(line))?;
    }
    if let Some(detail) = table.detail(line.row) {
        out.put(r#","detail":"#)?;
        out.json(detail)?;
    }
    Ok(())
}

/// A map from each metric to its cell, of which it takes one per metric. Zeros are left out.
pub fn write_json_values(
    metrics: &[&str],
    cells: &mut dyn Iterator<Item = &Cell>,
    out: &mut Sink<'_>,
) -> Result<()> {
    out.put("{")?;
    for (index, (metric, cell)) in metrics
        .iter()
        .zip(cells)
        .filter(|(_, cell)| cell.number() != Some(0.0))
        .enumerate()
    {
        out.put(if index > 0 { "," } else { "" })?;
        out.json(metric)?;
        out.put(":")?;
        out.json(&cell.number())?;
    }
    out.put("}")
}
