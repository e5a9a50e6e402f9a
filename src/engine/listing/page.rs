//! A screenful of a listing, with its cells.

use std::ops::Range;

use super::lines::Listed;
use crate::analysis::table::search::Matcher;
use crate::analysis::table::{Column, Quantity, RowId};
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::listing::{Page, PageColumn, PageOf, PageRow, Selected};
use crate::protocol::rows::Label;

/// So many rows from the top decide a column's scale, which therefore holds while scrolling.
const SCALE_ROWS: usize = 48;

const MOST_BREADCRUMBS: usize = 32;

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
                second_label: (table.runs().len() == 2)
                    .then(|| Label::in_run(table, lines[index].row, 1)),
                depth: lines[index].depth,
                has_children: table.rows.has_children(lines[index].row),
                is_open: listed.is_open(index),
                matches_search: matcher.matches(&label.stored_name),
                label,
            }
        };
        let selected = self
            .selected
            .map(|key| table.locate(key))
            .transpose()?
            .flatten()
            .map(|row| Selected {
                position: listed.position(row),
                parent: table.rows.parent(row).map(|parent| table.key(parent)),
            });
        let upwards = std::iter::once(lines[0].row).chain(table.ancestors(lines[0].row));
        let mut breadcrumbs: Vec<Label> = upwards
            .take(MOST_BREADCRUMBS)
            .map(|row| Label::of(table, row))
            .collect();
        breadcrumbs.reverse();
        let columns = self
            .columns
            .iter()
            .map(|column| page_column(&listed, first..end, column, progress));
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

fn page_column(
    listed: &Listed,
    range: Range<usize>,
    column: &Column,
    progress: &Progress,
) -> Result<PageColumn> {
    let Listed { table, lines } = listed;
    let rows: Vec<RowId> = lines[range.clone()]
        .iter()
        .chain(lines.iter().take(SCALE_ROWS))
        .map(|line| line.row)
        .collect();
    let mut cells = table.cells(&rows, column, progress)?;
    let largest = cells
        .drain(range.len()..)
        .filter_map(|cell| cell.number())
        .map(f64::abs)
        .fold(0.0, f64::max);
    let shared = table.prepared.metrics.named(&column.metric)?;
    let total = match column.quantity {
        Quantity::Value(run) if shared.metric.is_additive() || table.prepared.adds_up(shared) => {
            Some(table.total(run, &column.metric, progress)?).filter(|&total| total > 0.0)
        }
        _ => None,
    };
    Ok(PageColumn {
        column: column.clone(),
        cells,
        total,
        largest,
    })
}
