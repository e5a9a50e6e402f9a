//! The rows of a table that the user has opened, in order.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::analysis::table::hot_path::MOST_CALLER_LEVELS;
use crate::analysis::table::outline::{Line, Pruning, outline};
use crate::analysis::table::{RowId, RowKey, Table};
use crate::analysis::view::ViewKind;
use crate::cache::size::vec_bytes;
use crate::engine::study::TableOf;
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::listing::{Expansion, Listing};

/// Opening every chain of callers gives about contexts × depth rows, so it stops at the level that passes this.
const MOST_CALLER_ROWS: usize = 1_000_000;

pub struct Listed {
    /// Row numbers hold for this very table only.
    pub table: Arc<Table>,
    /// Never empty: the top row comes first.
    pub lines: Vec<Line>,
}

impl Listed {
    pub fn is_open(&self, index: usize) -> bool {
        self.lines
            .get(index + 1)
            .is_some_and(|next| next.depth > self.lines[index].depth)
    }

    pub fn position(&self, row: RowId) -> Option<usize> {
        self.lines.iter().position(|line| line.row == row)
    }
}

impl Query for Listing {
    type Answer = Listed;

    const KEEP: Keep = Keep::WhileCurrent;
    const HOLDS_INPUTS: bool = true;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Listed> {
        let table = engine.get(&TableOf(self.study.clone(), self.view), progress)?;
        let top = table.locate(self.zoom)?.unwrap_or(RowId::ROOT);
        let mut open = FxHashSet::from_iter([top]);
        for &step in &self.expansion {
            apply(step, &table, &mut open, progress)?;
        }
        let lines = outline(
            &table,
            top,
            &self.sort,
            Pruning::default(),
            |row, _| open.contains(&row),
            progress,
        )?;
        Ok(Listed { table, lines })
    }

    fn weight(listed: &Listed) -> usize {
        vec_bytes(&listed.lines)
    }
}

fn is_filtered_away(table: &Table, key: RowKey) -> bool {
    let context = key.anchor.context;
    table
        .runs()
        .iter()
        .any(|run| run.id == key.run && run.unfiltered(run.shown(context)) != context)
}

fn apply(
    step: Expansion,
    table: &Table,
    open: &mut FxHashSet<RowId>,
    progress: &Progress,
) -> Result<()> {
    let key = step.row();
    let Some(row) = table.locate(key)? else {
        return Ok(());
    };
    match step {
        // The key now leads to the row that took the cost, which the user never closed or opened whole.
        Expansion::Close(_) | Expansion::OpenSubtree(_) if is_filtered_away(table, key) => {}
        Expansion::Open(_) => open.extend([row]),
        Expansion::Close(_) => drop(open.remove(&row)),
        Expansion::Reveal(_) => open.extend(table.ancestors(row)),
        Expansion::OpenSubtree(_) => {
            let mut level = vec![row];
            let mut depth = 0;
            let mut rows = 0;
            let is_bounded = table.kind == ViewKind::BottomUp;
            while !(level.is_empty()
                || is_bounded && (depth > MOST_CALLER_LEVELS || rows > MOST_CALLER_ROWS))
            {
                let mut next = Vec::new();
                for row in level
                    .into_iter()
                    .filter(|&row| table.rows.has_children(row))
                {
                    progress.check()?;
                    open.insert(row);
                    next.extend(table.rows.children(row)?);
                }
                depth += 1;
                rows += next.len();
                level = next;
            }
        }
    }
    Ok(())
}
