//! A block of rows with their names and cells.

use super::cursor::{BLOCK_BYTES, CursorOf};
use crate::analysis::table::{RowId, Table};
use crate::analysis::view::{Role, ViewKind};
use crate::engine::listing::lines::Listed;
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::model::{Kind, base_name};
use crate::progress::Progress;
use crate::protocol::blocks::{BlockRow, Naming, RowBlock, RowBlockOf, RowInRun};
use crate::protocol::rows::Label;

/// About what a cell, or a row's place in one run, takes when it is sent.
const ENTRY_BYTES: usize = 12;

impl Query for RowBlockOf {
    type Answer = RowBlock;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RowBlock> {
        let cursor = CursorOf {
            rows: self.rows.clone(),
            columns: self.columns.clone(),
            naming: self.naming,
        };
        let cursor = engine.get(&cursor, progress)?;
        let batch = cursor.batch(self.first, progress)?;
        let Listed { table, lines } = &*cursor.listed;
        let mut block = RowBlock {
            run_count: table.runs().len(),
            column_count: self.columns.len(),
            has_notes: self.columns.iter().any(|column| table.needs_notes(column)),
            ..RowBlock::default()
        };
        let mut position = self.first;
        while position < batch.lines.end && sent_bytes(&block) < BLOCK_BYTES {
            progress.check()?;
            let line = lines[position];
            add_row(&mut block, table, line.row, line.depth, self.naming);
            block.cells.extend(batch.cells(position).cloned());
            block.is_pruned |= line.pruned > 0;
            position += 1;
        }
        block.next = cursor.next(position);
        Ok(block)
    }
}

fn sent_bytes(block: &RowBlock) -> usize {
    let texts = block.names.bytes() + block.files.bytes() + block.details.bytes();
    texts + (block.cells.len() + block.sides.len()) * ENTRY_BYTES
}

fn add_row(block: &mut RowBlock, table: &Table, row: RowId, depth: u32, naming: Naming) {
    let (found, symbols) = table.site(row);
    block.rows.push(BlockRow {
        depth,
        kind: found.site.kind,
        role: found.role,
    });
    match naming {
        Naming::Stored => block.names.push(&found.name(symbols)),
        Naming::Short => block.names.push(&name_with_place(table, row)),
    }
    block.files.push(symbols.file(found.site.file));
    block.details.push(table.detail(row).unwrap_or_default());
    for (run, view) in table.views.iter().enumerate() {
        let in_run = table.rows.side(row, run).map(|side| {
            let site = view.site(side).site;
            RowInRun {
                id: table.stored_id(row, run).map(|id| id.0),
                line: site.line,
                call_line: site.call_line,
            }
        });
        block.sides.push(in_run);
    }
}

fn name_with_place(table: &Table, row: RowId) -> String {
    let label = Label::of(table, row);
    let mark = match (label.role, label.kind) {
        (Role::Caller, _) => "from ",
        (Role::Call, _) => "calls ",
        (_, Kind::Inlined | Kind::Macro) => "[I] ",
        _ => "",
    };
    let name = format!("{mark}{}", label.short_name);
    if let Some(detail) = &label.detail {
        return format!("{name}  {detail}");
    }
    if label.call_line > 0 && !label.call_file.is_empty() {
        return format!(
            "{name}  {}:{}",
            base_name(&label.call_file),
            label.call_line
        );
    }
    // In the top-down view, a function's own line would be taken for that of the call.
    let is_definition = !matches!(label.role, Role::Module | Role::File)
        && label.kind.is_procedure()
        && table.kind != ViewKind::TopDown;
    if is_definition && label.line > 0 && !label.file.is_empty() {
        return format!("{name}  {}:{}", base_name(&label.file), label.line);
    }
    name
}
