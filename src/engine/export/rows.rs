//! What the window's exports ask: rows to a file or the clipboard, and a figure's preview.

use std::path::PathBuf;

use crate::analysis::table::Column;
use crate::bytes::sink::export_file;
use crate::engine::plot::Plot;
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::figure::file::Picture;
use crate::figure::{Look, file};
use crate::progress::Progress;
use crate::protocol::blocks::{CsvBlockOf, RowSet};
use crate::protocol::listing::Listing;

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
            let mut next = Some(0);
            while let Some(first) = next {
                let request = CsvBlockOf {
                    rows: RowSet::Listed(self.listing.clone()),
                    columns: self.columns.clone(),
                    first,
                };
                let block = engine.get(&request, progress)?;
                out.put(&block.text)?;
                next = block.next;
            }
            Ok(())
        })?;
        Ok(listed.lines.len())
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
