//! A column's headings, unit and precision, which depend on the columns beside it.

use rustc_hash::FxHashMap;

use super::heading;
use super::heading::is_statistic;
use crate::analysis::statistics::Statistic;
use crate::analysis::table::{Column, Quantity};
use crate::app::session::Session;
use crate::figure::number::{NumberFormat, largest};
use crate::model::Content;
use crate::protocol::listing::{Page, PageColumn};
use crate::view::ShownColumn;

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
    pub position: Option<usize>,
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

/// The shown columns, and what the pages know of them. It is made in every frame, for up to thousands of columns.
pub struct Columns<'a> {
    all: &'a [ShownColumn],
    by_metric: FxHashMap<&'a str, Vec<&'a ShownColumn>>,
    /// With the position in the page that has it.
    in_pages: FxHashMap<&'a Column, (usize, &'a PageColumn)>,
}

impl<'a> Columns<'a> {
    pub fn new(all: &'a [ShownColumn], page: &'a Page, statistics: Option<&'a Page>) -> Self {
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

    pub fn describe(&self, session: &Session, shown: &ShownColumn) -> SheetColumn {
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
