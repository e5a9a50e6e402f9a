//! From a description of a plot to its figure. Each kind has a file here, and a line in `kinds`.

mod band;
pub mod changes;
mod export;
pub mod flame;
mod iterations;
mod kinds;
mod layout;
pub mod map;
pub mod matrix;
pub mod ranks;
pub mod scaling;

#[cfg(test)]
mod tests;
pub mod timeline;

use std::sync::Arc;

use super::Engine;
use super::study::TableOf;
use crate::analysis::ranks::groups::Grouping;
use crate::analysis::table::{RowId, RowKey, Table};
use crate::analysis::view::ViewKind;
use crate::error::{Error, Result};
use crate::figure::kinds::distribution::{Side, Subject};
use crate::figure::kinds::map::MapLayout;
use crate::figure::kinds::matrix::{Amount, TrafficKind};
use crate::figure::{Figure, Look, Scene, Zoom};
use crate::model::{Scope, unit};
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::rows::Label;

pub use export::Export;
pub use kinds::PlotKind;

/// All that decides what a figure shows. A kind ignores the fields that do not concern it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Plot {
    pub kind: PlotKind,
    pub study: Study,
    /// The view that `row` belongs to. A flame graph of the bottom-up view is the inverted one.
    pub view: ViewKind,
    pub row: RowKey,
    pub metric: String,
    pub scope: Scope,
    /// How many rows a figure of rows shows.
    pub top: Option<usize>,
    /// The position of the one run of a comparison to draw.
    pub only_run: Option<usize>,
    pub grouping: Grouping,
    pub bins: Option<usize>,
    /// `None` takes threads where a run has several processes with several threads.
    pub map: Option<MapLayout>,
    /// A search, whose matches stand out in a flame graph.
    pub highlight: String,
    pub timeline: timeline::TimelineOptions,
    /// `None` takes messages, unless a run has only one-sided accesses.
    pub traffic: Option<TrafficKind>,
    pub amount: Amount,
}

impl Plot {
    fn check_only_run(&self) -> Result<()> {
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

    /// For a file, whose readers do not see the window's chips.
    pub fn scene(&self, figure: &dyn Figure, look: &Look) -> Scene {
        let subtitle = match self.kind {
            // Its axes show what is left out.
            PlotKind::Timeline => String::new(),
            PlotKind::Matrix => Study {
                filters: Vec::new(),
                ..self.study.clone()
            }
            .describe_restrictions(),
            _ => self.study.describe_restrictions(),
        };
        let magnified = if look.zoom == Zoom::default() {
            ""
        } else {
            "Magnified"
        };
        let parts: Vec<&str> = [magnified, &subtitle]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect();
        Scene::with_subtitle(figure, &parts.join(" · "), look)
    }

    /// The runs to draw.
    fn sides(&self, table: &Table) -> Vec<Side> {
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
    fn scope_of(&self, row: RowId) -> Scope {
        if row == RowId::ROOT {
            Scope::Inclusive
        } else {
            self.scope
        }
    }
}

fn side(table: &Table, run: usize) -> Side {
    Side {
        run,
        label: table.runs()[run].label.clone(),
    }
}

pub(super) fn row_name(table: &Table, row: RowId) -> String {
    name_in_run(table, row, 0)
}

/// Or in the first run that has the row.
fn name_in_run(table: &Table, row: RowId, run: usize) -> String {
    let Label {
        short_name, detail, ..
    } = Label::in_run(table, row, run);
    detail.map_or(short_name.clone(), |detail| {
        format!("{short_name} {detail}")
    })
}

/// The row, and the next few below it for as long as each is its parent's only child and has children itself.
fn only_children(table: &Table, row: RowId) -> Result<Vec<RowId>> {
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
fn largest_rows(rows: Vec<RowId>, sizes_by_run: &[Vec<f64>], most: usize) -> Vec<RowId> {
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
    sized.sort_by(|a, b| b.1.total_cmp(&a.1));
    sized.into_iter().take(most).map(|(row, _)| row).collect()
}
