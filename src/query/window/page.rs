//! A screenful of a listing, with its cells.

use std::ops::Range;

use super::listing::{Listed, Listing};
use crate::analysis::table::search::Matcher;
use crate::analysis::table::{Cell, Column, Quantity, RowId, RowKey};
use crate::error::Result;
use crate::progress::Progress;
use crate::query::rows::label::Label;
use crate::query::{Engine, Keep, Query};

/// So many rows from the top decide a column's scale, which therefore holds while scrolling.
const SCALE_ROWS: usize = 48;

const MOST_BREADCRUMBS: usize = 32;

/// Columns that read every rank are best asked in a second page, so that they do not hold up the first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PageOf {
    pub listing: Listing,
    /// Cut to the rows that there are.
    pub rows: Range<usize>,
    pub columns: Vec<Column>,
    pub selected: Option<RowKey>,
    /// Empty where nothing is searched.
    pub search: String,
}

#[derive(Clone, Debug)]
pub struct Page {
    /// Of the whole listing.
    pub row_count: usize,
    /// The position of `rows[0]` in the listing.
    pub first: usize,
    pub rows: Vec<PageRow>,
    pub columns: Vec<PageColumn>,
    /// `None` where the view has no row for the key.
    pub selected: Option<Selected>,
    /// The nearest rows above the top one, outermost first, and then the top one.
    pub breadcrumbs: Vec<Label>,
}

#[derive(Clone, Debug)]
pub struct PageRow {
    pub label: Label,
    /// As the second of two runs has it.
    pub second_label: Option<Label>,
    pub depth: u32,
    pub has_children: bool,
    pub is_open: bool,
    pub matches_search: bool,
}

#[derive(Clone, Debug)]
pub struct PageColumn {
    pub column: Column,
    /// One for each of the page's rows.
    pub cells: Vec<Cell>,
    /// The whole program's value, where the cells are shares of it.
    pub total: Option<f64>,
    /// The largest magnitude among the first rows, by which to choose a unit and scale bars.
    pub largest: f64,
}

#[derive(Clone, Debug)]
pub struct Selected {
    /// `None` where a closed row or the zoom hides it.
    pub position: Option<usize>,
    pub parent: Option<RowKey>,
}

impl Query for PageOf {
    type Answer = Page;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Page> {
        let listed = engine.get(&self.listing, progress)?;
        let Listed { table, lines } = &*listed;
        let end = self.rows.end.min(lines.len());
        let first = end.saturating_sub(self.rows.len());
        let matcher = Matcher::new(&self.search);
        let row = |index: usize| {
            let label = Label::of(table, lines[index].row);
            PageRow {
                second_label: (table.runs().len() == 2).then(|| Label::in_run(table, lines[index].row, 1)),
                depth: lines[index].depth,
                has_children: table.rows.has_children(lines[index].row),
                is_open: listed.is_open(index),
                matches_search: matcher.matches(&label.stored_name),
                label,
            }
        };
        let selected = self.selected.map(|key| table.locate(key)).transpose()?.flatten().map(|row| Selected {
            position: listed.position(row),
            parent: table.rows.parent(row).map(|parent| table.key(parent)),
        });
        let upwards = std::iter::once(lines[0].row).chain(table.ancestors(lines[0].row));
        let mut breadcrumbs: Vec<Label> = upwards.take(MOST_BREADCRUMBS).map(|row| Label::of(table, row)).collect();
        breadcrumbs.reverse();
        let columns = self.columns.iter().map(|column| page_column(&listed, first..end, column, progress));
        Ok(Page {
            row_count: lines.len(),
            first,
            rows: (first..end).map(row).collect(),
            columns: columns.collect::<Result<_>>()?,
            selected,
            breadcrumbs,
        })
    }
}

fn page_column(listed: &Listed, range: Range<usize>, column: &Column, progress: &Progress) -> Result<PageColumn> {
    let Listed { table, lines } = listed;
    let rows: Vec<RowId> =
        lines[range.clone()].iter().chain(lines.iter().take(SCALE_ROWS)).map(|line| line.row).collect();
    let mut cells = table.cells(&rows, column, progress)?;
    let largest = cells.drain(range.len()..).filter_map(|cell| cell.number()).map(f64::abs).fold(0.0, f64::max);
    let shared = table.prepared.metrics.named(&column.metric)?;
    let total = match column.quantity {
        Quantity::Value(run) if shared.metric.is_additive() || table.prepared.adds_up(shared) => {
            Some(table.total(run, &column.metric, progress)?).filter(|&total| total > 0.0)
        }
        _ => None,
    };
    Ok(PageColumn { column: column.clone(), cells, total, largest })
}
