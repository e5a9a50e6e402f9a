//! Where the selection goes: down the hot path, up to a caller, or to a place in the listing.
use crate::analysis::table::hot_path::hot_path;
use crate::analysis::table::{RowId, RowKey};
use crate::analysis::view::ViewKind;
use crate::engine::plot::flame::MOST_LEVELS;
use crate::engine::plot::plotted::row_name;
use crate::engine::study::TableOf;
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::listing::{RowAt, RowsBetween};
use crate::protocol::rows::{HotPath, Label, LabelOf, Upwards};

impl Query for HotPath {
    type Answer = RowKey;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RowKey> {
        let table = engine.get(&TableOf(self.study.clone(), self.view), progress)?;
        let mut from = table.locate(self.from)?.unwrap_or(RowId::ROOT);
        // From a leaf or a row without cost there is no way down, so only the path from the top can be meant.
        let is_free = table.cells(&[from], &self.column, progress)?[0].number() == Some(0.0);
        if self.view == ViewKind::TopDown && (is_free || !table.rows.has_children(from)) {
            from = RowId::ROOT;
        }
        Ok(table.key(hot_path(&table, from, &self.column, progress)?))
    }
}

impl Query for RowAt {
    type Answer = RowKey;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RowKey> {
        let listed = engine.get(&self.0, progress)?;
        Ok(listed
            .table
            .key(listed.lines[self.1.min(listed.lines.len() - 1)].row))
    }
}

impl Query for RowsBetween {
    type Answer = Vec<RowKey>;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Vec<RowKey>> {
        let listed = engine.get(&self.listing, progress)?;
        let to = self.to.min(listed.lines.len() - 1);
        let from = listed
            .table
            .locate(self.from)?
            .and_then(|row| listed.position(row))
            .unwrap_or(to);
        let keys = listed.lines[from.min(to)..=from.max(to)]
            .iter()
            .map(|line| listed.table.key(line.row));
        Ok(if from <= to {
            keys.collect()
        } else {
            keys.rev().collect()
        })
    }
}

impl Query for LabelOf {
    type Answer = Label;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Label> {
        let table = engine.get(&TableOf(self.study.clone(), self.view), progress)?;
        Ok(Label::of(
            &table,
            table.locate(self.row)?.unwrap_or(RowId::ROOT),
        ))
    }
}

impl Query for Upwards {
    type Answer = Vec<(RowKey, String)>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        let table = engine.get(&TableOf(self.study.clone(), self.view), progress)?;
        let row = table.locate(self.row)?.unwrap_or(RowId::ROOT);
        let rows = std::iter::once(row)
            .chain(table.ancestors(row))
            .take(MOST_LEVELS);
        Ok(rows
            .map(|row| (table.key(row), row_name(&table, row)))
            .collect())
    }
}
