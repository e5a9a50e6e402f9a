//! The tables that say what the numbers of contexts, ranks and metrics stand for.

use std::ops::Range;

use super::block::{BLOCK_ROWS, block_of, number};
use crate::analysis::run::Run;
use crate::model::{ContextId, Metric, RankId, Tree};
use crate::protocol::tables::{Cursor, TableBlock, TableBlockOf, TableColumn};

/// Their rows hold texts, and so are larger.
const ROWS: usize = BLOCK_ROWS / 8;

fn rows_of_block(request: &TableBlockOf, count: usize) -> (Range<usize>, Option<Cursor>) {
    let start = request.cursor.inner.min(count);
    let end = count.min(start + ROWS);
    let next = Cursor {
        inner: end,
        ..Cursor::default()
    };
    (start..end, if end < count { Some(next) } else { None })
}

fn unless_empty(text: &str) -> Option<&str> {
    if text.is_empty() { None } else { Some(text) }
}

pub fn contexts(request: &TableBlockOf, run: &Run) -> TableBlock {
    let tree = &run.experiment.tree;
    let (rows, next) = rows_of_block(request, tree.count());
    let depths = depths(tree, rows.clone());
    let contexts = || rows.clone().map(ContextId::new);
    let file = |context| unless_empty(tree.symbols().file(tree.site(context).file));
    let line = |context| match tree.site(context).line {
        0 => None,
        line => Some(i64::from(line)),
    };
    let function = |context| {
        let mut upwards = std::iter::once(context).chain(tree.ancestors(context));
        let frame = upwards.find(|&above| tree.kind(above).is_frame())?;
        Some(tree.name(frame))
    };
    let columns = vec![
        TableColumn::integers("context", rows.clone().map(number)),
        TableColumn::integers(
            "parent",
            contexts().map(|context| number(tree.parent(context)?.index())),
        ),
        TableColumn::integers("depth", depths.into_iter().map(number)),
        TableColumn::texts("name", contexts().map(|context| Some(tree.name(context)))),
        TableColumn::texts(
            "kind",
            contexts().map(|context| Some(tree.kind(context).name())),
        ),
        TableColumn::texts("file", contexts().map(file)),
        TableColumn::integers("line", contexts().map(line)),
        TableColumn::texts("function", contexts().map(function)),
    ];
    block_of(request, columns, next)
}

fn depths(tree: &Tree, rows: Range<usize>) -> Vec<usize> {
    if rows.is_empty() {
        return Vec::new();
    }
    let mut path: Vec<ContextId> = tree.ancestors(ContextId::new(rows.start)).collect();
    path.reverse();
    let depth = |context| {
        while path.last().copied() != tree.parent(context) && path.pop().is_some() {}
        path.push(context);
        path.len() - 1
    };
    rows.map(ContextId::new).map(depth).collect()
}

pub fn ranks(request: &TableBlockOf, run: &Run) -> TableBlock {
    let table = &run.experiment.ranks;
    let chosen = run.chosen_ranks();
    let (rows, next) = rows_of_block(request, chosen.len());
    let ranks = || chosen[rows.clone()].iter().copied();
    let node = |rank: RankId| table.node_name(rank);
    let columns = vec![
        TableColumn::integers("rank", ranks().map(|rank| number(rank.index()))),
        TableColumn::texts("label", ranks().map(|rank| Some(table.label(rank)))),
        TableColumn::texts("node", ranks().map(node)),
        TableColumn::integers(
            "process",
            ranks().map(|rank| Some(table.coordinates(rank).process.into())),
        ),
        TableColumn::integers(
            "thread",
            ranks().map(|rank| Some(table.coordinates(rank).thread.into())),
        ),
    ];
    block_of(request, columns, next)
}

/// A metric's number is its position among those that are exported.
pub fn metrics(request: &TableBlockOf, run: &Run) -> TableBlock {
    let named = |name: &String| -> Option<&Metric> {
        Some(run.experiment.metric(run.experiment.metric_named(name)?))
    };
    let names = || request.metrics.iter();
    let columns = vec![
        TableColumn::integers("metric", (0..names().len()).map(number)),
        TableColumn::texts("name", names().cloned().map(Some)),
        TableColumn::texts("unit", names().map(|name| Some(named(name)?.unit.clone()))),
    ];
    block_of(request, columns, None)
}
