//! A table's rows as CSV, at full precision and in the files' own units.

use crate::analysis::table::Column;
use crate::analysis::table::outline::Line;
use crate::analysis::table::{Cell, Quantity, RowId, Table};
use crate::bytes::sink::{Csv, Sink};
use crate::engine::rows::label::status;
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::compare::run_letter;

/// Without a bound, the paths of a deep recursion would grow with the square of its depth.
pub const MOST_PATH_NAMES: usize = 64;

const SEPARATOR: &str = " > ";
/// Rows are written in blocks of about so many cells, which bounds the memory.
const BLOCK_CELLS: usize = 2_000_000;

pub fn write_csv(
    table: &Table,
    lines: &[Line],
    columns: &[Column],
    out: &mut Sink<'_>,
    progress: &Progress,
) -> Result<()> {
    let (columns, is_comparison) = (written(columns), table.runs().len() > 1);
    let mut csv = out.csv(b',');
    let fixed = [
        if is_comparison { "status" } else { "id" },
        "depth",
        "name",
        "kind",
        "file",
        "line",
        "call_line",
    ];
    let has_notes = columns.iter().any(|column| table.needs_notes(column));
    let last: &[&str] = if has_notes {
        &["notes", "path"]
    } else {
        &["path"]
    };
    let names: Vec<String> = columns
        .iter()
        .map(|column| heading(table, column))
        .collect();
    let headings = names.iter().cloned();
    csv.header(
        fixed
            .into_iter()
            .map(str::to_owned)
            .chain(headings)
            .chain(last.iter().map(|&name| name.to_owned())),
    )?;
    let mut path = CallPath::default();
    for_each_row(table, lines, &columns, progress, |line, cells| {
        let ((row, symbols), name) = (table.site(line.row), table.name(line.row));
        if is_comparison {
            csv.text(status(table, line.row))?;
        } else {
            csv.integer(table.stored_id(line.row, 0).map(|id| id.0))?;
        }
        csv.integer(Some(line.depth))?;
        [&name, row.kind_name(), symbols.file(row.site.file)]
            .into_iter()
            .try_for_each(|text| csv.text(text))?;
        [row.site.line, row.site.call_line]
            .into_iter()
            .try_for_each(|line| csv.integer((line > 0).then_some(line)))?;
        write_cells(cells, &mut csv)?;
        if has_notes {
            csv.text(&notes_field(&names, cells))?;
        }
        csv.text(if line.row == RowId::ROOT {
            ""
        } else {
            path.step(line.depth, &name)
        })?;
        csv.end_record()
    })?;
    csv.finish()
}

/// Gives each line to `visit` with its cell of each column.
pub fn for_each_row(
    table: &Table,
    lines: &[Line],
    columns: &[Column],
    progress: &Progress,
    mut visit: impl FnMut(&Line, &[&Cell]) -> Result<()>,
) -> Result<()> {
    for block in lines.chunks((BLOCK_CELLS / columns.len().max(1)).max(1)) {
        let rows: Vec<RowId> = block.iter().map(|line| line.row).collect();
        let cells: Vec<Vec<Cell>> = columns
            .iter()
            .map(|column| table.exported_cells(&rows, column, progress))
            .collect::<Result<_>>()?;
        let mut of_line = Vec::with_capacity(cells.len());
        for (index, line) in block.iter().enumerate() {
            progress.check()?;
            of_line.clear();
            of_line.extend(cells.iter().map(|column| &column[index]));
            visit(line, &of_line)?;
        }
    }
    Ok(())
}

/// A call path as one field.
pub fn path_field(names: &[String]) -> String {
    names[names.len().saturating_sub(MOST_PATH_NAMES)..].join(SEPARATOR)
}

/// The names from the top row down to the current one, joined.
#[derive(Default)]
struct CallPath {
    text: String,
    /// The depth of each name, and where its separator begins.
    starts: Vec<(u32, usize)>,
}

impl CallPath {
    fn step(&mut self, depth: u32, name: &str) -> &str {
        while let Some((_, start)) = self.starts.pop_if(|(above, _)| *above >= depth) {
            self.text.truncate(start);
        }
        self.starts.push((depth, self.text.len()));
        self.text.extend([SEPARATOR, name]);
        &self.text
            [self.starts[self.starts.len().saturating_sub(MOST_PATH_NAMES)].1 + SEPARATOR.len()..]
    }
}

/// A distribution is a picture, and has no place among numbers.
pub fn written(columns: &[Column]) -> Vec<Column> {
    columns
        .iter()
        .filter(|column| !matches!(column.quantity, Quantity::Spread(_)))
        .cloned()
        .collect()
}

/// The heading and the note of each cell that has one.
pub fn notes<'a>(
    headings: &'a [String],
    cells: &'a [&Cell],
) -> impl Iterator<Item = (&'a str, &'static str)> {
    headings
        .iter()
        .zip(cells)
        .filter_map(|(heading, cell)| Some((heading.as_str(), cell.note()?)))
}

/// `time.max:inclusive=upper_bound; rate:exclusive=undefined`
pub fn notes_field(headings: &[String], cells: &[&Cell]) -> String {
    notes(headings, cells)
        .map(|(heading, note)| format!("{heading}={note}"))
        .collect::<Vec<_>>()
        .join("; ")
}

pub fn write_cells(cells: &[&Cell], csv: &mut Csv<'_>) -> Result<()> {
    for cell in cells {
        match cell {
            Cell::Rank(label) => csv.text(label)?,
            _ => csv.number(cell.number().unwrap_or(f64::NAN))?,
        }
    }
    Ok(())
}

/// `time:inclusive`, `time:inclusive:max`; in a comparison `time:inclusive:b` and `time:inclusive:delta`.
pub fn heading(table: &Table, column: &Column) -> String {
    let of_run = |run, least_runs| (table.runs().len() >= least_runs).then(|| run_letter(run));
    let (word, run) = match column.quantity {
        Quantity::Value(run) => (None, of_run(run, 2)),
        Quantity::Change(run) => (Some("delta"), of_run(run, 3)),
        Quantity::Ratio(run) => (Some("ratio"), of_run(run, 3)),
        Quantity::Loss => (Some("loss"), None),
        Quantity::Statistic(run, statistic) => (Some(statistic.name()), of_run(run, 2)),
        Quantity::Slowest(run) | Quantity::Spread(run) => (Some("slowest"), of_run(run, 2)),
    };
    [
        Some(&*column.metric),
        Some(column.scope.name()),
        word,
        run.as_deref(),
    ]
    .into_iter()
    .flatten()
    .collect::<Vec<_>>()
    .join(":")
}
