//! What the window's exports ask: rows to a file or the clipboard, and a figure's preview.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::table::{MOST_PATH_NAMES, for_each_row, heading, write_cells, write_csv, written};
use crate::analysis::names::demangle;
use crate::analysis::table::outline::Line;
use crate::analysis::table::{Column, RowId};
use crate::bytes::sink::Sink;
use crate::bytes::sink::export_file;
use crate::engine::export::table::notes_field;
use crate::engine::plot::Plot;
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::figure::file::Picture;
use crate::figure::{Look, file};
use crate::progress::Progress;
use crate::protocol::listing::{CopyRows, Listing};

/// Writes the listing's rows to a file and counts them. `Listing::fully_open` gives all rows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ExportTable {
    pub listing: Listing,
    pub columns: Vec<Column>,
    pub path: PathBuf,
}

impl Query for ExportTable {
    type Answer = usize;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<usize> {
        let listed = engine.get(&self.listing, progress)?;
        export_file(&self.path, &engine.reads(), |out| {
            write_csv(&listed.table, &listed.lines, &self.columns, out, progress)
        })?;
        Ok(listed.lines.len())
    }
}

impl Query for CopyRows {
    type Answer = String;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<String> {
        let listed = engine.get(&self.listing, progress)?;
        let rows = self
            .rows
            .iter()
            .filter_map(|&key| listed.table.locate(key).transpose());
        let rows: FxHashSet<RowId> = rows.collect::<Result<_>>()?;
        let lines: Vec<Line> = listed
            .lines
            .iter()
            .filter(|line| rows.contains(&line.row))
            .copied()
            .collect();
        let top = lines.iter().map(|line| line.depth).min().unwrap_or(0);
        let (table, columns) = (&listed.table, written(&self.columns));
        let mut bytes = Vec::new();
        Sink::over(&mut bytes, |out| {
            let mut csv = out.csv(b'\t');
            let headings: Vec<String> = columns
                .iter()
                .map(|column| heading(table, column))
                .collect();
            let has_notes = columns.iter().any(|column| table.needs_notes(column));
            let last: &[&str] = if has_notes { &["notes"] } else { &[] };
            csv.header(
                ["name"]
                    .into_iter()
                    .chain(headings.iter().map(String::as_str))
                    .chain(last.iter().copied()),
            )?;
            for_each_row(table, &lines, &columns, progress, |line, cells| {
                let indent = "  ".repeat(((line.depth - top) as usize).min(MOST_PATH_NAMES));
                csv.text(&(indent + &demangle(&table.name(line.row))))?;
                write_cells(cells, &mut csv)?;
                if has_notes {
                    csv.text(&notes_field(&headings, cells))?;
                }
                csv.end_record()
            })?;
            csv.finish()
        })?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rendered {
    pub plot: Plot,
    pub look: Look,
    pub dpi: u32,
}

impl Query for Rendered {
    type Answer = Picture;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Picture> {
        file::picture(
            &self.plot.scene(
                &*self.plot.figure(&self.look, engine, progress)?,
                &self.look,
            ),
            self.dpi,
        )
    }
}

/// Whether an export to this path would replace a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Exists(pub PathBuf);

impl Query for Exists {
    type Answer = bool;

    const KEEP: Keep = Keep::Never;

    fn run(&self, _: &Engine, _: &Progress) -> Result<bool> {
        Ok(self.0.is_file())
    }
}
