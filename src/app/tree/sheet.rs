//! The rows and cells at hand, with each column's unit and precision.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::heading;
use super::heading::is_statistic;
use crate::analysis::statistics::Statistic;
use crate::analysis::table::{Cell, Column, Quantity, RowKey};
use crate::app::session::Session;
use crate::engine::jobs::Asked;
use crate::error::Error;
use crate::figure::number::{NumberFormat, largest};
use crate::model::Content;
use crate::protocol::listing::{Page, PageColumn, PageOf, PageRow};
use crate::view::ShownColumn;

/// Pages begin at multiples of this and reach as far beyond the screen, so most scrolling needs no new one.
const MARGIN: usize = 24;

/// A page from another host takes a round trip, in which a fast scroll goes further.
const REMOTE_MARGIN: usize = 64;

/// A ratio says little of a row below this share of the whole program.
const LITTLE: f64 = 0.002;

pub struct SheetColumn {
    pub shown: ShownColumn,
    pub format: NumberFormat,
    pub total: Option<f64>,
    /// The value whose bar fills a cell.
    pub full_bar: Option<f64>,
    pub largest: f64,
    pub is_higher_better: bool,
    pub is_ratio_formula: bool,
    /// That of the cells' numbers, as the file has it. Empty for ratios.
    pub unit: String,
    pub group: String,
    pub title: String,
    /// Its position in the page that has it.
    position: Option<usize>,
}

impl SheetColumn {
    pub fn quantity(&self) -> Quantity {
        self.shown.column.quantity
    }

    /// What follows the group's name: ` (ms)`, or nothing.
    pub fn unit_suffix(&self) -> String {
        let unit = self.format.unit();
        if unit.is_empty() || self.quantity() == Quantity::Loss {
            String::new()
        } else {
            format!(" ({unit})")
        }
    }

    /// The unit that the upper line ends in. Companions share a heading but no unit, so each has its own below.
    pub fn upper_unit(&self) -> String {
        if self.shown.companion.is_some() {
            String::new()
        } else {
            self.unit_suffix()
        }
    }

    pub fn lower_line(&self) -> String {
        if self.shown.companion.is_some() {
            self.title.clone() + &self.unit_suffix()
        } else {
            self.title.clone()
        }
    }

    pub fn full_title(&self) -> String {
        format!("{}: {}", self.group, self.title)
    }
}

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

/// The shown columns, and what the pages know of them. It is made in every frame, for up to thousands of columns.
struct Columns<'a> {
    all: &'a [ShownColumn],
    by_metric: FxHashMap<&'a str, Vec<&'a ShownColumn>>,
    /// With the position in the page that has it.
    in_pages: FxHashMap<&'a Column, (usize, &'a PageColumn)>,
}

impl<'a> Columns<'a> {
    fn new(all: &'a [ShownColumn], page: &'a Page, statistics: Option<&'a Page>) -> Self {
        let mut by_metric: FxHashMap<&str, Vec<&ShownColumn>> = FxHashMap::default();
        for shown in all {
            by_metric
                .entry(&shown.column.metric)
                .or_default()
                .push(shown);
        }
        let mut in_pages = FxHashMap::default();
        for page in std::iter::once(page).chain(statistics) {
            for (position, known) in page.columns.iter().enumerate() {
                in_pages.insert(&known.column, (position, known));
            }
        }
        Self {
            all,
            by_metric,
            in_pages,
        }
    }

    fn find(&self, column: &Column) -> Option<(usize, &'a PageColumn)> {
        self.in_pages.get(column).copied()
    }

    fn describe(&self, session: &Session, shown: &ShownColumn) -> SheetColumn {
        let column = &shown.column;
        let metric = session
            .shared_metric(&column.metric)
            .map(|shared| &shared.metric);
        let unit = metric.map(|metric| metric.unit.clone()).unwrap_or_default();
        let of_ranks = is_statistic(column.quantity);
        // Neighbours are read against each other, so the amounts of one metric share a unit and a precision.
        // So do the sums under one heading, such as the reasons for stalls, whose bars are parts of the largest.
        let family = |other: &ShownColumn| {
            let heading = other.companion.as_ref()?.heading.clone();
            let metric = &session.shared_metric(&other.column.metric)?.metric;
            if metric.is_additive() {
                Some((heading, &metric.unit))
            } else {
                None
            }
        };
        let kin: Vec<&ShownColumn> = match family(shown) {
            None => Vec::new(),
            own => self
                .all
                .iter()
                .filter(|other| family(other) == own)
                .collect(),
        };
        let largest_of = |of_ranks: bool| {
            let peers = self.by_metric[&*column.metric].iter().chain(&kin);
            let amounts = peers.map(|other| &other.column).filter(|other| {
                is_statistic(other.quantity) == of_ranks && is_amount(other.quantity)
            });
            largest(amounts.filter_map(|peer| Some(self.find(peer)?.1.largest)))
        };
        let totals_of_kin = kin.iter().filter_map(|kin| self.find(&kin.column)?.1.total);
        let sums = NumberFormat::new(&unit, largest_of(false));
        let format = if of_ranks {
            sums.beside(&unit, largest_of(true))
        } else {
            sums
        };
        let is_formula =
            metric.is_some_and(|metric| matches!(metric.content, Content::Formula { .. }));
        let format = if of_ranks || is_formula {
            format.fractional()
        } else {
            format
        };
        let found = self.find(column);
        let total = found.and_then(|(_, found)| found.total);
        let has_other_metrics = self.by_metric.len() > 1;
        let (group, title) = match &shown.companion {
            Some(companion) => (
                format!("{}, {}", companion.heading, column.scope.name()),
                companion.title.to_owned(),
            ),
            None => (
                heading::group(session, column, has_other_metrics),
                heading::title(session, column),
            ),
        };
        SheetColumn {
            shown: shown.clone(),
            group,
            title,
            total,
            full_bar: total.map(|own| totals_of_kin.fold(own, f64::max)),
            largest: found.map_or(0.0, |(_, found)| found.largest),
            is_higher_better: session.state().higher_is_better.contains(&column.metric),
            is_ratio_formula: is_formula
                && !session.summary().additive_formulas.contains(&column.metric),
            unit: if is_amount(column.quantity) {
                unit
            } else {
                String::new()
            },
            position: found.map(|(position, _)| position),
            format,
        }
    }
}

/// Whether the numbers are in the metric's unit.
pub fn is_amount(quantity: Quantity) -> bool {
    match quantity {
        Quantity::Statistic(_, statistic) => statistic != Statistic::Imbalance,
        Quantity::Value(_) | Quantity::Change(_) | Quantity::Scatter(_) | Quantity::Margin(_) => {
            true
        }
        _ => false,
    }
}
