//! What all kinds of plot need to know of the plotted row.

use std::sync::Arc;

use crate::analysis::table::{RowId, Table};
use crate::engine::Engine;
use crate::engine::study::TableOf;
use crate::error::{Error, Result};
use crate::figure::kinds::distribution::{Side, Subject};
use crate::figure::{Figure, Look};
use crate::model::{Scope, unit};
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::plot::Plotted;
use crate::protocol::rows::Label;

/// How a kind of plot gets its numbers.
pub trait MakeFigure {
    /// `look` tells how many pixels there are to fill.
    fn figure(
        &self,
        of: &Plotted,
        look: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>>;
}

impl Plotted {
    pub fn check_only_run(&self) -> Result<()> {
        match self.only_run.filter(|&run| run >= self.study.runs.len()) {
            Some(run) => Err(Error::new(format!("there is no run {run} to draw"))
                .advise("Count the paths from 0.")),
            None => Ok(()),
        }
    }

    /// The view's table, and the row in it: the root where it has none for the key.
    pub fn locate(&self, engine: &Engine, progress: &Progress) -> Result<(Arc<Table>, RowId)> {
        let table = engine.get(&TableOf(self.study.clone(), self.view), progress)?;
        self.check_only_run()?;
        let row = table.locate(self.row)?.unwrap_or(RowId::ROOT);
        Ok((table, row))
    }

    /// The runs to draw.
    pub fn sides(&self, table: &Table) -> Vec<Side> {
        (0..table.runs().len())
            .filter(|&run| self.only_run.is_none_or(|only| only == run))
            .map(|run| side(table, run))
            .collect()
    }

    pub fn subject(&self, table: &Table, row: RowId, scope: Scope) -> Result<Subject> {
        let metric = &table.prepared.metrics.named(&self.metric)?.metric;
        let quantity = format!("{}, {}", unit::split_suffix(metric.title()).0, scope.name());
        Ok(Subject {
            row: name_in_run(table, row, self.only_run.unwrap_or(0)),
            quantity,
            unit: metric.unit.clone(),
        })
    }

    /// The root has no cost of its own, so it is plotted with all that is below it.
    pub fn scope_of(&self, row: RowId) -> Scope {
        if row == RowId::ROOT {
            Scope::Inclusive
        } else {
            self.scope
        }
    }
}

pub fn side(table: &Table, run: usize) -> Side {
    Side {
        run,
        run_count: table.runs().len(),
        label: table.runs()[run].label.clone(),
    }
}

pub fn row_name(table: &Table, row: RowId) -> String {
    name_in_run(table, row, 0)
}

/// Or in the first run that has the row.
pub fn name_in_run(table: &Table, row: RowId, run: usize) -> String {
    let Label {
        short_name, detail, ..
    } = Label::in_run(table, row, run);
    detail.map_or(short_name.clone(), |detail| {
        format!("{short_name} {detail}")
    })
}

/// The row, and the next few below it for as long as each is its parent's only child and has children itself.
pub fn only_children(table: &Table, row: RowId) -> Result<Vec<RowId>> {
    let mut chain = vec![row];
    while chain.len() < 4
        && let [only] = table.rows.children(chain[chain.len() - 1])?[..]
        && table.rows.has_children(only)
    {
        chain.push(only);
    }
    Ok(chain)
}

/// The rows with the largest size in any run, largest first. Those that are zero in every run are left out.
pub fn largest_rows(rows: Vec<RowId>, sizes_by_run: &[Vec<f64>], most: usize) -> Vec<RowId> {
    let size = |index: usize| {
        sizes_by_run
            .iter()
            .map(|sizes| sizes[index].abs())
            .fold(f64::NAN, f64::max)
    };
    let mut sized: Vec<(RowId, f64)> = rows
        .into_iter()
        .zip((0..).map(size))
        .filter(|&(_, size)| size > 0.0)
        .collect();
    sized.order_by(|a, b| b.1.total_cmp(&a.1));
    sized.into_iter().take(most).map(|(row, _)| row).collect()
}
