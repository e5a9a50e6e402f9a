//! Where the columns are. The names stay put and take what the numbers leave.

use eframe::egui::{Rangef, Rect};
use rustc_hash::FxHashMap;

use super::cell;
use super::column::SheetColumn;
use super::heading::is_statistic;
use super::sheet::Sheet;
use crate::analysis::statistics::Statistic;
use crate::analysis::table::{Cell, Column, Quantity};
use crate::app::session::Session;
use crate::figure::font::Font;

pub const HEADER_HEIGHT: f32 = 40.0;
/// The name column's key among the remembered widths.
pub const NAMES: &str = "names";
pub const NARROWEST: f32 = 40.0;
const NARROWEST_NAMES: f32 = 120.0;
/// Keeps the last column's digits clear of the scroll bar.
const END: f32 = 6.0;

pub struct Grid {
    pub rect: Rect,
    /// Side by side, the run that it shows.
    pub side: Option<usize>,
    pub name_width: f32,
    pub offset: f32,
    /// Positions in the sheet, and widths.
    columns: Vec<(usize, f32)>,
}

impl Grid {
    pub fn new(session: &Session, sheet: &Sheet, rect: Rect, side: Option<usize>) -> Self {
        let widths = &session.settings.columns.widths;
        let is_shown = |(_, column): &(usize, &SheetColumn)| match (side, column.quantity()) {
            (None, _) => true,
            (Some(side), Quantity::Change(run)) => {
                run == side
                    && column.shown.column.scope == session.scope()
                    && column.shown.column.metric == session.metric()
            }
            (Some(_), quantity) => quantity.run() == side,
        };
        let shown = || sheet.columns.iter().enumerate().filter(is_shown);
        let mut group_sizes: FxHashMap<&str, f32> = FxHashMap::default();
        for column in &sheet.columns {
            *group_sizes.entry(&column.group).or_default() += 1.0;
        }
        let widths_with = |is_tight: bool| -> Vec<(usize, f32)> {
            let width = |column: &SheetColumn| match widths.get(&column.full_title()) {
                Some(dragged) => dragged.max(NARROWEST),
                None => usual_width(session, column, group_sizes[&*column.group], is_tight),
            };
            shown()
                .map(|(position, column)| (position, width(column)))
                .collect()
        };
        let left_by = |columns: &[(usize, f32)]| {
            rect.width() - END - columns.iter().map(|(_, width)| width).sum::<f32>()
        };
        let roomy = widths_with(false);
        let wanted = (rect.width() * 0.42).min(400.0);
        // Percentages are the first to give way, once several other metrics compete for the room.
        let is_other =
            |Column {
                 metric, quantity, ..
             }: &Column| metric != session.leading_metric() && !is_statistic(*quantity);
        let is_crowded = shown()
            .filter(|(_, column)| is_other(&column.shown.column))
            .count()
            > 2;
        let columns = if is_crowded && left_by(&roomy) < wanted {
            widths_with(true)
        } else {
            roomy
        };
        // Names take what as many whole columns as possible leave, so that no number is cut.
        let mut left_over = (0..=columns.len())
            .rev()
            .map(|count| left_by(&columns[..count]));
        let name_width = widths
            .get(NAMES)
            .copied()
            .or(left_over.find(|&left| left >= 0.88 * wanted))
            .unwrap_or(wanted);
        let name_width = name_width
            .min(rect.width() - columns.len().min(2) as f32 * NARROWEST)
            .max(NARROWEST_NAMES)
            .round();
        Self {
            rect,
            side,
            name_width,
            offset: 0.0,
            columns,
        }
    }

    /// Where each column begins, and then where the last one ends.
    fn edges(&self) -> Vec<f32> {
        let ends = self.columns.iter().scan(0.0, |end, (_, width)| {
            *end += width;
            Some(*end)
        });
        [0.0].into_iter().chain(ends).collect()
    }

    /// The least offset that cuts no column at the left and brings `edge` into sight.
    fn offset_reaching(&self, edge: f32) -> f32 {
        let least = edge + END - self.cells().width() - 1.0;
        let edges = self.edges();
        edges
            .into_iter()
            .find(|&left| left >= least && left < edge)
            .unwrap_or(least.max(0.0))
    }

    /// How far the columns can scroll.
    pub fn overflow(&self) -> f32 {
        self.offset_reaching(self.edges()[self.columns.len()])
    }

    /// The offset nearest to `offset` at which the column is in sight, with as many of its metric's as fit.
    pub fn offset_showing(&self, sheet: &Sheet, column: &Column, offset: f32) -> Option<f32> {
        let columns = || {
            self.columns
                .iter()
                .map(|&(position, _)| &sheet.columns[position].shown.column)
        };
        let is_peer = |other: &Column| {
            other.metric == column.metric
                && is_statistic(other.quantity) == is_statistic(column.quantity)
        };
        let own = columns().position(|other| other == column)?;
        let edges = self.edges();
        let is_close = |other: &Column| is_peer(other) && other.scope == column.scope;
        let first = |is_kept: &dyn Fn(&Column) -> bool| {
            own - columns()
                .take(own)
                .rev()
                .take_while(|other| is_kept(other))
                .count()
        };
        let to_end = self.offset_reaching(
            edges[own
                + columns()
                    .skip(own)
                    .take_while(|other| is_close(other))
                    .count()],
        );
        // The values come before their changes and ratios, and matter more than those that follow it.
        let least = if to_end <= edges[first(&is_close)] {
            to_end
        } else {
            self.offset_reaching(edges[own + 1])
        };
        let with_peers = offset.min(edges[first(&is_peer)]).max(least);
        Some(with_peers.min(edges[own]))
    }

    pub fn body(&self) -> Rect {
        self.rect.with_min_y(self.rect.top() + HEADER_HEIGHT)
    }

    /// All that is right of the names.
    pub fn cells(&self) -> Rect {
        self.rect.with_min_x(self.rect.left() + self.name_width)
    }

    /// The columns that are at least partly on the screen.
    pub fn visible<'a>(
        &'a self,
        sheet: &'a Sheet,
    ) -> impl Iterator<Item = (&'a SheetColumn, Rangef)> + 'a {
        let cells = self.cells();
        let placed = self.columns.iter().scan(
            cells.left() - self.offset.round(),
            |left, &(position, width)| {
                *left += width;
                Some((&sheet.columns[position], Rangef::new(*left - width, *left)))
            },
        );
        placed.filter(move |(_, span)| span.max > cells.left() && span.min < cells.right())
    }
}

/// `neighbours` is the number of columns under its heading.
fn usual_width(session: &Session, column: &SheetColumn, neighbours: f32, is_tight: bool) -> f32 {
    // Room for any unit, so that nothing moves when the numbers arrive.
    let unit = if column.shown.companion.is_some() {
        18.0
    } else {
        52.0
    };
    let heading = ((Font::regular(11.0).width(&column.group) + unit) / neighbours)
        .min(180.0 / neighbours.min(1.6))
        .round();
    let has_shares = session
        .shared_metric(&column.shown.column.metric)
        .is_some_and(|shared| shared.metric.is_additive());
    let width = match column.quantity() {
        _ if column.shown.companion.is_some() => (Font::regular(12.0).width(&column.lower_line())
            + 24.0)
            .max(72.0)
            .round(),
        Quantity::Value(_) if session.is_comparison() && !session.is_side_by_side() => 72.0,
        Quantity::Value(_) if is_tight => 82.0,
        Quantity::Value(_) if !has_shares => 92.0,
        Quantity::Value(_) => 124.0,
        Quantity::Ratio(_) | Quantity::Scatter(_) | Quantity::Margin(_) => 58.0,
        Quantity::Change(_) => 80.0,
        Quantity::Spread(_) | Quantity::Statistic(_, Statistic::Lost) => 72.0,
        _ => 88.0,
    };
    // A number that is cut off would read as another.
    let digits =
        Font::regular(12.0).width(&cell::text(Some(&Cell::Number(column.largest)), column)) + 14.0;
    let needed = if width >= cell::WITH_PERCENT
        && column.total.is_some()
        && column.shown.companion.is_none()
    {
        digits + cell::PERCENT_WIDTH
    } else {
        digits
    };
    heading.max(width).max(needed.ceil())
}
