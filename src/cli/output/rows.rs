//! A table's rows for text and Markdown, which need all of them before the first is written, and as CSV.

use rustc_hash::FxHashMap;

use super::text_table::{Align, TextTable};
use crate::analysis::table::{Cell, Column};
use crate::bytes::sink::Sink;
use crate::cli::options::view::{ChosenRows, Omission};
use crate::cli::session::Session;
use crate::error::Result;
use crate::protocol::blocks::{CsvBlockOf, Naming, RowBlockOf};

/// Deeper rows are not indented further, and give their depth as a number.
const MOST_INDENTED: u32 = 40;

pub fn write_csv(
    session: &Session,
    chosen: &ChosenRows,
    columns: Vec<Column>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let request = CsvBlockOf {
        rows: chosen.rows.clone(),
        columns,
        first: 0,
    };
    session.ask_blocks(request, |block| out.put(&block.text))
}

pub struct TextRows {
    /// With their places, and indented by their depth.
    names: Vec<String>,
    /// Row by row, whether each run has it.
    pub in_runs: Vec<bool>,
    columns: FxHashMap<Column, Vec<Cell>>,
    /// `None` where no row was left out unasked.
    pub omission: Option<Omission>,
}

impl TextRows {
    pub fn ask(session: &Session, chosen: &ChosenRows, columns: Vec<Column>) -> Result<Self> {
        let request = RowBlockOf {
            rows: chosen.rows.clone(),
            columns: columns.clone(),
            naming: Naming::Short,
            first: 0,
        };
        let mut names = Vec::new();
        let mut in_runs = Vec::new();
        let mut cells = vec![Vec::new(); columns.len()];
        let mut omission = None;
        session.ask_blocks(request, |block| {
            for (index, row) in block.rows.iter().enumerate() {
                names.push(indented(block.names.get(index), row.depth));
                for (column, cell) in cells.iter_mut().zip(block.cells_of(index)) {
                    column.push(cell.clone());
                }
            }
            in_runs.extend(block.sides.iter().map(Option::is_some));
            if block.is_pruned {
                omission = chosen.omission;
            }
            Ok(())
        })?;
        Ok(Self {
            names,
            in_runs,
            columns: columns.into_iter().zip(cells).collect(),
            omission,
        })
    }

    /// The column must be one that was asked for.
    pub fn cells(&self, column: &Column) -> &[Cell] {
        &self.columns[column]
    }

    /// Ends the table with the rows' names.
    pub fn add_names(self, table: &mut TextTable) {
        table.column("Context", Align::Left, self.names);
    }
}

fn indented(name: &str, depth: u32) -> String {
    let indent = "  ".repeat(depth.min(MOST_INDENTED) as usize);
    if depth > MOST_INDENTED {
        format!("{indent}({depth}) {name}")
    } else {
        indent + name
    }
}
