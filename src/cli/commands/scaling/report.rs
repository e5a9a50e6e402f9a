//! What every format prints of a scaling study.

use std::sync::Arc;

use crate::analysis::table::{Cell, Column, Quantity};
use crate::cli::options::view::ChosenRows;
use crate::model::Scope;
use crate::protocol::Study;
use crate::protocol::outlook::{Forecast, Outlook};
use crate::protocol::scaling::Losses;
use crate::protocol::summary::Summary;

pub struct Report {
    pub study: Study,
    pub summary: Arc<Summary>,
    pub losses: Arc<Losses>,
    /// Only where predictions were asked for.
    pub outlook: Option<Arc<Outlook>>,
    pub rows: ChosenRows,
}

impl Report {
    pub fn loss_columns(&self) -> [Column; 2] {
        Scope::BOTH.map(|scope| Column::new(&self.losses.metric.name, scope, Quantity::Loss))
    }

    /// One for each run.
    pub fn value_columns(&self) -> Vec<Column> {
        let metric = &self.losses.metric.name;
        (0..self.summary.runs.len())
            .map(|run| Column::new(metric, Scope::Inclusive, Quantity::Value(run)))
            .collect()
    }

    /// The loss in both scopes, and then each run's value.
    pub fn columns(&self) -> Vec<Column> {
        [Vec::from(self.loss_columns()), self.value_columns()].concat()
    }

    /// From a row's cells in `value_columns`.
    pub fn forecast<'a>(&self, cells: impl IntoIterator<Item = &'a Cell>) -> Option<Forecast> {
        let absent = if self.losses.is_ratio { f64::NAN } else { 0.0 };
        let value = |cell: &Cell| match cell {
            Cell::Absent => absent,
            _ => cell.number().unwrap_or(f64::NAN),
        };
        self.outlook
            .as_ref()?
            .forecast(cells.into_iter().map(value))
    }
}
