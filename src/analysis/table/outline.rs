//! A table's open rows as a sorted list.

use std::cmp::Ordering;
use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::buried::rows_above_changes;
use super::column::{Column, Quantity};
use super::rows::RowId;
use super::view_table::Table;
use crate::analysis::names::demangle;
use crate::error::Result;
use crate::model::{Scope, base_name};
use crate::order::OrderBy;
use crate::progress::Progress;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sort {
    /// `None` sorts by name. A change sorts by its size, whatever its sign.
    pub column: Option<Column>,
    /// Columns start with the largest and names with A; this turns either round.
    pub reversed: bool,
}

impl Sort {
    pub fn by(column: Column) -> Self {
        Self {
            column: Some(column),
            reversed: false,
        }
    }
}

/// Which children of an open row are listed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pruning {
    /// Only the first so many.
    pub most: Option<usize>,
    /// Only those whose number in this column is at least this large or unknown, and those that lead to a change
    /// of that size.
    pub least: Option<(Column, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub row: RowId,
    /// Below the outline's top row.
    pub depth: u32,
    /// How many of its children were pruned.
    pub pruned: u32,
}

struct Entry {
    line: Line,
    number: f64,
    /// Decides between rows that are equal in a statistic, as all are on a single rank, or without a cost of their own.
    cost: f64,
    children: Range<u32>,
}

/// The rows from `top` down in pre-order. `is_open` is told a row and its depth.
pub fn outline(
    table: &Table,
    top: RowId,
    sort: &Sort,
    pruning: Pruning,
    is_open: impl Fn(RowId, u32) -> bool,
    progress: &Progress,
) -> Result<Vec<Line>> {
    let entry = |row, depth| Entry {
        line: Line {
            row,
            depth,
            pruned: 0,
        },
        number: f64::NAN,
        cost: 0.0,
        children: 0..0,
    };
    let leading_to_changes = match &pruning.least {
        Some((column, least)) => {
            rows_above_changes(table, top, column, *least, &is_open, progress)?
        }
        None => FxHashSet::default(),
    };
    // Breadth first, so that siblings lie together and their numbers are read in few batches.
    let mut entries = vec![entry(top, 0)];
    let mut level = 0..1;
    while !level.is_empty() {
        for index in level.clone() {
            let Line { row, depth, .. } = entries[index].line;
            if is_open(row, depth) {
                progress.check()?;
                let start = entries.len() as u32;
                entries.extend(
                    table
                        .rows
                        .children(row)?
                        .into_iter()
                        .map(|child| entry(child, depth + 1)),
                );
                entries[index].children = start..entries.len() as u32;
            }
        }
        if pruning != Pruning::default() {
            // Pruned rows must not be opened, so each level is sorted before the next is made.
            sort_children(table, &mut entries, level.clone(), sort, progress)?;
            if let Some((column, _)) = pruning
                .least
                .as_ref()
                .filter(|(column, _)| Some(column) != sort.column.as_ref())
            {
                read_numbers(table, &mut entries[level.end..], column, progress)?;
            }
            prune_children(&mut entries, level.clone(), &pruning, &leading_to_changes);
        }
        level = level.end..entries.len();
    }
    if pruning == Pruning::default() {
        let all = 0..entries.len();
        sort_children(table, &mut entries, all, sort, progress)?;
    }

    let mut lines = Vec::with_capacity(entries.len());
    let mut pending = vec![0];
    while let Some(index) = pending.pop() {
        let Entry { line, children, .. } = &entries[index as usize];
        lines.push(*line);
        pending.extend(children.clone().rev());
    }
    Ok(lines)
}

fn sort_children(
    table: &Table,
    entries: &mut [Entry],
    parents: Range<usize>,
    sort: &Sort,
    progress: &Progress,
) -> Result<()> {
    let families: Vec<Range<usize>> = (entries[parents].iter())
        .map(|parent| parent.children.start as usize..parent.children.end as usize)
        .filter(|family| !family.is_empty())
        .collect();
    let Some(first) = families.first().map(|family| family.start) else {
        return Ok(());
    };
    if let Some(column) = &sort.column {
        let rows = read_numbers(table, &mut entries[first..], column, progress)?;
        if let Quantity::Statistic(run, _) | Quantity::Slowest(run) | Quantity::Spread(run) =
            column.quantity
        {
            let costs = table.values(&rows, run, &column.metric, column.scope, progress)?;
            entries[first..]
                .iter_mut()
                .zip(costs)
                .for_each(|(entry, cost)| entry.cost = cost);
        } else if let (Quantity::Value(run), Scope::Exclusive) = (column.quantity, column.scope) {
            let mut blank: Vec<_> = entries[first..]
                .iter_mut()
                .filter(|entry| entry.number == 0.0)
                .collect();
            let rows: Vec<RowId> = blank.iter().map(|entry| entry.line.row).collect();
            let costs = table.values(&rows, run, &column.metric, Scope::Inclusive, progress)?;
            blank
                .iter_mut()
                .zip(costs)
                .for_each(|(entry, cost)| entry.cost = cost);
        }
    }
    for family in families {
        progress.check()?;
        let siblings = &mut entries[family];
        if sort.column.is_none() {
            siblings.order_by_cached_key(|entry| readable_name(table, entry.line.row));
            if sort.reversed {
                siblings.reverse();
            }
        } else {
            // The sort is stable, so rows equal in everything stay in the order of the file.
            siblings.sort_by(|a, b| {
                by_number(a.number, b.number, sort.reversed)
                    .then_with(|| by_number(a.cost, b.cost, false))
                    .then_with(|| place(table, a.line.row).cmp(&place(table, b.line.row)))
            });
        }
    }
    Ok(())
}

/// Gives the entries' rows too.
fn read_numbers(
    table: &Table,
    entries: &mut [Entry],
    column: &Column,
    progress: &Progress,
) -> Result<Vec<RowId>> {
    let rows: Vec<RowId> = entries.iter().map(|entry| entry.line.row).collect();
    for (entry, number) in entries
        .iter_mut()
        .zip(table.numbers(&rows, column, progress)?)
    {
        entry.number = if matches!(column.quantity, Quantity::Change(_)) {
            number.abs()
        } else {
            number
        };
    }
    Ok(rows)
}

/// Blank cells come last, after negative numbers, and unknown ones after them.
fn by_number(a: f64, b: f64, reversed: bool) -> Ordering {
    let class = |number: f64| (!number.is_finite(), number == 0.0);
    let by_size = if reversed {
        a.partial_cmp(&b)
    } else {
        b.partial_cmp(&a)
    };
    let by_class = class(a).cmp(&class(b));
    if !a.is_finite() {
        return by_class;
    }
    by_class.then(by_size.unwrap_or(Ordering::Equal))
}

/// Name and lines, without making a string.
fn place(table: &Table, row: RowId) -> (&str, u32, u32) {
    let (row, symbols) = table.site(row);
    let name = if row.is_named_by_place() {
        base_name(symbols.file(row.site.file))
    } else {
        &symbols.function(row.site.function).name
    };
    (name, row.site.line, row.site.call_line)
}

fn readable_name(table: &Table, row: RowId) -> (String, u32, u32) {
    let (name, line, call_line) = place(table, row);
    let name = if table.site(row).0.is_named_by_place() {
        name.to_lowercase()
    } else {
        demangle(&table.name(row)).to_lowercase()
    };
    (name, line, call_line)
}

/// Drops the pruned entries, which are the last level, and closes the gaps.
fn prune_children(
    entries: &mut Vec<Entry>,
    parents: Range<usize>,
    pruning: &Pruning,
    spared: &FxHashSet<RowId>,
) {
    let least = pruning.least.as_ref().map(|&(_, least)| least);
    let mut children = entries.split_off(parents.end).into_iter();
    for parent in parents {
        let count = entries[parent].children.len();
        let start = entries.len();
        let family: Vec<Entry> = children.by_ref().take(count).collect();
        let is_small = |child: &Entry| least.is_some_and(|least| child.number.abs() < least);
        let large = family
            .into_iter()
            .filter(|child| !is_small(child) || spared.contains(&child.line.row));
        entries.extend(large.take(pruning.most.unwrap_or(count)));
        entries[parent].children = start as u32..entries.len() as u32;
        entries[parent].line.pruned = (count - (entries.len() - start)) as u32;
    }
}
