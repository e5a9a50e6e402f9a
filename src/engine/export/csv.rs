//! A table's rows as CSV for a file, and separated by tabs for the clipboard.

use std::num::NonZeroU32;

use rustc_hash::FxHashSet;

use super::cursor::{BLOCK_BYTES, Batch, CursorOf};
use crate::analysis::names::demangle;
use crate::analysis::table::outline::Line;
use crate::analysis::table::{Cell, Column, Quantity, RowId, Table};
use crate::bytes::sink::{Csv, Sink};
use crate::engine::listing::lines::Listed;
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::blocks::{
    CsvBlock, CsvBlockOf, MOST_PATH_NAMES, Naming, PATH_SEPARATOR, heading, notes, status,
};
use crate::protocol::listing::CopyRows;

/// About what a number and its comma take.
const CELL_BYTES: usize = 12;

impl Query for CsvBlockOf {
    type Answer = CsvBlock;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<CsvBlock> {
        let columns = written(&self.columns);
        let cursor = CursorOf {
            rows: self.rows.clone(),
            columns: columns.clone(),
            naming: Naming::Stored,
        };
        let cursor = engine.get(&cursor, progress)?;
        let batch = cursor.batch(self.first, progress)?;
        let Listed { table, lines } = &*cursor.listed;
        let fields = CellFields::new(table, &columns);
        let mut position = self.first;
        let text = csv_text(b',', |csv| {
            if self.first == 0 {
                let key = if table.runs().len() > 1 {
                    "status"
                } else {
                    "id"
                };
                let before = [key, "depth", "name", "kind", "file", "line", "call_line"];
                csv.header(before.into_iter().chain(fields.header()).chain(["path"]))?;
            }
            let Some(first_line) = lines.get(position) else {
                return Ok(());
            };
            let mut path = CallPath::above(table, first_line);
            let mut bytes = 0;
            while position < batch.lines.end && bytes < BLOCK_BYTES {
                progress.check()?;
                let line = &lines[position];
                let name = table.name(line.row);
                let path_text = if line.row == RowId::ROOT {
                    ""
                } else {
                    path.step(line.depth, &name)
                };
                write_identity(table, line, &name, csv)?;
                fields.write(&batch, position, csv)?;
                csv.text(path_text)?;
                csv.end_record()?;
                bytes += name.len() + path_text.len() + (columns.len() + 4) * CELL_BYTES;
                position += 1;
            }
            Ok(())
        })?;
        Ok(CsvBlock {
            text,
            row_count: lines.len(),
            next: cursor.next(position),
        })
    }
}

impl Query for CopyRows {
    type Answer = String;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<String> {
        let listed = engine.get(&self.listing, progress)?;
        let table = &listed.table;
        let mut rows = FxHashSet::default();
        for &key in &self.rows {
            rows.extend(table.locate(key)?);
        }
        let mut lines = listed.lines.clone();
        lines.retain(|line| rows.contains(&line.row));
        let top = lines.iter().map(|line| line.depth).min().unwrap_or(0);
        let columns = written(&self.columns);
        let fields = CellFields::new(table, &columns);
        csv_text(b'\t', |csv| {
            csv.header(["name"].into_iter().chain(fields.header()))?;
            let mut first = 0;
            while first < lines.len() {
                let batch = Batch::read(table, &lines, first, &columns, Naming::Stored, progress)?;
                for position in batch.lines.clone() {
                    let line = lines[position];
                    let indent = "  ".repeat(((line.depth - top) as usize).min(MOST_PATH_NAMES));
                    csv.text(&(indent + &demangle(&table.name(line.row))))?;
                    fields.write(&batch, position, csv)?;
                    csv.end_record()?;
                }
                first = batch.lines.end;
            }
            Ok(())
        })
    }
}

fn csv_text(delimiter: u8, fill: impl FnOnce(&mut Csv<'_>) -> Result<()>) -> Result<String> {
    let mut bytes = Vec::new();
    Sink::over(&mut bytes, |out| {
        let mut csv = out.csv(delimiter);
        fill(&mut csv)?;
        csv.finish()
    })?;
    String::from_utf8(bytes).map_err(|cause| Error::new(format!("cannot write CSV: {cause}")))
}

/// A distribution is a picture, and has no place among numbers.
fn written(columns: &[Column]) -> Vec<Column> {
    let mut columns = columns.to_vec();
    columns.retain(|column| !matches!(column.quantity, Quantity::Spread(_)));
    columns
}

fn write_identity(table: &Table, line: &Line, name: &str, csv: &mut Csv<'_>) -> Result<()> {
    let run_count = table.runs().len();
    if run_count > 1 {
        let in_runs = (0..run_count).map(|run| table.rows.side(line.row, run).is_some());
        csv.text(status(in_runs))?;
    } else {
        csv.integer(table.stored_id(line.row, 0).map(|id| id.0))?;
    }
    let (found, symbols) = table.site(line.row);
    csv.integer(Some(line.depth))?;
    csv.text(name)?;
    csv.text(found.kind_name())?;
    csv.text(symbols.file(found.site.file))?;
    csv.integer(NonZeroU32::new(found.site.line).map(NonZeroU32::get))?;
    csv.integer(NonZeroU32::new(found.site.call_line).map(NonZeroU32::get))
}

/// A field for each column, and one for the notes if there can be any.
struct CellFields {
    headings: Vec<String>,
    has_notes: bool,
}

impl CellFields {
    fn new(table: &Table, columns: &[Column]) -> Self {
        let run_count = table.runs().len();
        Self {
            headings: columns
                .iter()
                .map(|column| heading(column, run_count))
                .collect(),
            has_notes: columns.iter().any(|column| table.needs_notes(column)),
        }
    }

    fn header(&self) -> Vec<&str> {
        let mut header: Vec<&str> = self.headings.iter().map(String::as_str).collect();
        if self.has_notes {
            header.push("notes");
        }
        header
    }

    fn write(&self, batch: &Batch, position: usize, csv: &mut Csv<'_>) -> Result<()> {
        for cell in batch.cells(position) {
            match cell {
                Cell::Rank(label) => csv.text(label)?,
                _ => csv.number(cell.number().unwrap_or(f64::NAN))?,
            }
        }
        if !self.has_notes {
            return Ok(());
        }
        // As in `time.max:inclusive=upper_bound; rate:exclusive=undefined`.
        let notes: Vec<String> = notes(&self.headings, batch.cells(position))
            .map(|(heading, note)| format!("{heading}={note}"))
            .collect();
        csv.text(&notes.join("; "))
    }
}

/// The names from the top row down to the current one, joined.
#[derive(Default)]
struct CallPath {
    text: String,
    /// The depth of each name, and where its separator begins.
    starts: Vec<(u32, usize)>,
}

impl CallPath {
    /// As it stands just before the line, for a block that begins there.
    fn above(table: &Table, line: &Line) -> Self {
        let depths = (0..line.depth).rev();
        let upwards: Vec<(u32, RowId)> = depths
            .zip(table.ancestors(line.row))
            .take(MOST_PATH_NAMES)
            .collect();
        let mut path = Self::default();
        for (depth, row) in upwards.into_iter().rev() {
            if row != RowId::ROOT {
                path.step(depth, &table.name(row));
            }
        }
        path
    }

    fn step(&mut self, depth: u32, name: &str) -> &str {
        while let Some((_, start)) = self.starts.pop_if(|(above, _)| *above >= depth) {
            self.text.truncate(start);
        }
        self.starts.push((depth, self.text.len()));
        self.text.extend([PATH_SEPARATOR, name]);
        let (_, start) = self.starts[self.starts.len().saturating_sub(MOST_PATH_NAMES)];
        &self.text[start + PATH_SEPARATOR.len()..]
    }
}
