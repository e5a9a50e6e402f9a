//! The rows and cells at hand.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::column::{Columns, SheetColumn};
use super::heading::is_statistic;
use crate::analysis::statistics::Statistic;
use crate::analysis::table::{Cell, Column, Quantity, RowKey};
use crate::app::session::Session;
use crate::engine::jobs::Asked;
use crate::error::Error;
use crate::protocol::listing::{Page, PageOf, PageRow};

/// Pages begin at multiples of this and reach as far beyond the screen, so most scrolling needs no new one.
const MARGIN: usize = 24;

/// A page from another host takes a round trip, in which a fast scroll goes further.
const REMOTE_MARGIN: usize = 64;

/// A ratio says little of a row below this share of the whole program.
const LITTLE: f64 = 0.002;

pub struct Sheet {
    pub page: Arc<Page>,
    pub columns: Vec<SheetColumn>,
    /// The position of the selected row in the listing.
    pub selected: Option<usize>,
    /// Why there are no statistics.
    pub failure: Option<Error>,
    /// Statistics read every rank, so they come in a page of their own, which may be of other rows.
    statistics: Option<Arc<Page>>,
    statistics_rows: FxHashMap<RowKey, usize>,
}

fn columns(session: &Session, statistics: bool) -> Vec<Column> {
    let all = session.columns().into_iter().map(|shown| shown.column);
    all.filter(|column| is_statistic(column.quantity) == statistics)
        .collect()
}

pub fn ask_page(session: &Session, first_row: usize, visible: usize) -> Asked<Page> {
    let margin = if session.connection.is_some() {
        REMOTE_MARGIN
    } else {
        MARGIN
    };
    let start = (first_row / margin).saturating_sub(1) * margin;
    let query = PageOf {
        listing: session.listing(),
        rows: start..start + (visible / margin + 4) * margin,
        columns: columns(session, false),
        selected: Some(session.selection().row),
        search: session.search().to_owned(),
    };
    session
        .jobs
        .ask(("rows", session.view(), &session.study().runs), query)
}

fn ask_statistics(session: &Session, rows: Range<usize>) -> Option<Asked<Page>> {
    let columns = Some(columns(session, true)).filter(|columns| !columns.is_empty())?;
    let query = PageOf {
        listing: session.listing(),
        rows,
        columns,
        selected: None,
        search: String::new(),
    };
    Some(
        session
            .jobs
            .ask(("statistics", session.view(), session.study()), query),
    )
}

impl Sheet {
    pub fn new(session: &Session, page: Arc<Page>, is_current: bool) -> Self {
        let asked = ask_statistics(session, page.first..page.first + page.rows.len());
        let statistics = asked.as_ref().and_then(Asked::latest);
        let failure = if let Some(Asked::Failed(error)) = asked {
            Some(error)
        } else {
            None
        };
        let rows = statistics
            .iter()
            .flat_map(|page| page.rows.iter().enumerate());
        let statistics_rows = rows.map(|(index, row)| (row.label.key, index)).collect();

        // A click shows at once, without waiting for the page that knows of it.
        let by_key = page
            .rows
            .iter()
            .position(|row| row.label.key == session.selection().row);
        let answered = page
            .selected
            .as_ref()
            .and_then(|selected| selected.position);
        let selected = if is_current {
            answered
        } else {
            by_key.map(|index| page.first + index).or(answered)
        };

        let shown = session.columns();
        let columns = Columns::new(&shown, &page, statistics.as_deref());
        let columns = shown
            .iter()
            .map(|own| columns.describe(session, own))
            .collect();
        Self {
            page,
            columns,
            selected,
            failure,
            statistics,
            statistics_rows,
        }
    }

    /// By its position in the listing.
    pub fn row(&self, position: usize) -> Option<&PageRow> {
        self.page.rows.get(position.checked_sub(self.page.first)?)
    }

    /// Whether the cell's number says little, however large it is.
    pub fn is_minor(&self, position: usize, column: &SheetColumn) -> bool {
        let is_ratio = match column.quantity() {
            Quantity::Ratio(_) | Quantity::Statistic(_, Statistic::Imbalance) => true,
            Quantity::Value(_) => column.is_ratio_formula,
            _ => false,
        };
        is_ratio && self.costs_little(position, &column.shown.column)
            || self.is_within_noise(position, column)
    }

    /// In all runs, by the column's own metric if that has shares, and else by those that have.
    fn costs_little(&self, position: usize, column: &Column) -> bool {
        let with_shares = || {
            self.columns
                .iter()
                .filter(|other| other.total.is_some() && other.shown.column.scope == column.scope)
        };
        let is_own = |other: &SheetColumn| other.shown.column.metric == column.metric;
        let has_own = with_shares().any(is_own);
        let share =
            |other: &SheetColumn| Some(self.cell(position, other)?.number()? / other.total?);
        let shares = with_shares()
            .filter(|other| !has_own || is_own(other))
            .filter_map(share);
        shares
            .map(f64::abs)
            .reduce(f64::max)
            .is_some_and(|most| most < LITTLE)
    }

    /// Whether the cell is a change that its interval does not tell from zero.
    fn is_within_noise(&self, position: usize, column: &SheetColumn) -> bool {
        let Quantity::Change(run) = column.quantity() else {
            return false;
        };
        let margin = Column {
            quantity: Quantity::Margin(run),
            ..column.shown.column.clone()
        };
        let Some(margin) = self
            .columns
            .iter()
            .find(|other| other.shown.column == margin)
        else {
            return false;
        };
        let number = |column| self.cell(position, column).and_then(Cell::number);
        match (number(column), number(margin)) {
            (Some(change), Some(margin)) => change.abs() <= margin,
            _ => false,
        }
    }

    /// `None` while it is being read.
    pub fn cell(&self, position: usize, column: &SheetColumn) -> Option<&Cell> {
        if !is_statistic(column.quantity()) {
            return self.page.columns[column.position?]
                .cells
                .get(position.checked_sub(self.page.first)?);
        }
        if self.failure.is_some() {
            return Some(&Cell::Unknown);
        }
        let index = self.statistics_rows.get(&self.row(position)?.label.key)?;
        self.statistics.as_ref()?.columns[column.position?]
            .cells
            .get(*index)
    }
}
