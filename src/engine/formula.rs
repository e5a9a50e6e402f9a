//! What a formula would give. `analysis::metrics::formulas::parse` finds its syntax errors without reading anything.

use super::study::TableOf;
use super::{Engine, Query};
use crate::analysis::table::outline::{Pruning, Sort, outline};
use crate::analysis::table::{Column, Quantity, RowId};
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::error::Result;
use crate::model::Scope;
use crate::progress::Progress;
use crate::protocol::formula::{FormulaPreview, PreviewRow};
use crate::protocol::rows::Label;

const PREVIEW_FUNCTIONS: usize = 5;

impl Query for FormulaPreview {
    type Answer = Vec<PreviewRow>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Vec<PreviewRow>> {
        let mut study = self.study.clone();
        study.formulas.push(self.formula.clone());
        let table = engine.get(
            &TableOf(study, ViewKind::Flat(FlatLevel::Function)),
            progress,
        )?;
        let run = table
            .prepared
            .metrics
            .named(&self.formula.name)?
            .having()
            .next()
            .unwrap_or(0);
        let [inclusive, exclusive] =
            Scope::BOTH.map(|scope| Column::new(&self.formula.name, scope, Quantity::Value(run)));
        let pruning = Pruning {
            most: Some(PREVIEW_FUNCTIONS),
            least: None,
        };
        let lines = outline(
            &table,
            RowId::ROOT,
            &Sort::by(exclusive.clone()),
            pruning,
            |_, depth| depth == 0,
            progress,
        )?;
        let rows: Vec<RowId> = lines.iter().map(|line| line.row).collect();
        let cells = table
            .cells(&rows, &inclusive, progress)?
            .into_iter()
            .zip(table.cells(&rows, &exclusive, progress)?);
        let preview = |(&row, (inclusive, exclusive))| PreviewRow {
            label: Label::of(&table, row),
            inclusive,
            exclusive,
        };
        Ok(rows.iter().zip(cells).map(preview).collect())
    }
}
