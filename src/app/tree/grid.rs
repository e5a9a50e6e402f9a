//! Where the columns are. The names stay put and take what the numbers leave.

use eframe::egui::{Rangef, Rect};

use super::header;
use super::sheet::{Sheet, SheetColumn};
use crate::analysis::table::{Column, Quantity};
use crate::app::session::Session;
use crate::figure::font::Font;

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
        let width = |column: &SheetColumn| {
            widths.get(&column.full_title()).map_or(usual_width(session, sheet, column), |width| width.max(NARROWEST))
        };
        let shown = sheet.columns.iter().enumerate().filter(is_shown);
        let columns: Vec<(usize, f32)> = shown.map(|(position, column)| (position, width(column))).collect();
        let left_over = rect.width() - END - columns.iter().map(|(_, width)| width).sum::<f32>();
        let wanted = (rect.width() * 0.4).min(380.0);
        // Names give up a little more where that saves scrolling.
        let name_width =
            widths.get(NAMES).copied().unwrap_or(if left_over >= 0.75 * wanted { left_over } else { wanted });
        let name_width =
            name_width.min(rect.width() - columns.len().min(2) as f32 * NARROWEST).max(NARROWEST_NAMES).round();
        Self { rect, side, name_width, offset: 0.0, columns }
    }

    /// How far the columns can scroll.
    pub fn overflow(&self) -> f32 {
        let beyond = self.columns.iter().map(|(_, width)| width).sum::<f32>() + END - self.cells().width();
        if beyond > 1.0 { beyond } else { 0.0 }
    }

    /// The offset nearest to `offset` at which the column is in sight.
    pub fn offset_showing(&self, sheet: &Sheet, column: &Column, offset: f32) -> Option<f32> {
        let index = self.columns.iter().position(|&(position, _)| sheet.columns[position].shown.column == *column)?;
        let left: f32 = self.columns[..index].iter().map(|(_, width)| width).sum();
        Some(offset.max(left + self.columns[index].1 + END - self.cells().width()).min(left))
    }

    pub fn body(&self) -> Rect {
        self.rect.with_min_y(self.rect.top() + header::HEIGHT)
    }

    /// All that is right of the names.
    pub fn cells(&self) -> Rect {
        self.rect.with_min_x(self.rect.left() + self.name_width)
    }

    /// The columns that are at least partly on the screen.
    pub fn visible<'a>(&'a self, sheet: &'a Sheet) -> impl Iterator<Item = (&'a SheetColumn, Rangef)> + 'a {
        let cells = self.cells();
        let placed = self.columns.iter().scan(cells.left() - self.offset.round(), |left, &(position, width)| {
            *left += width;
            Some((&sheet.columns[position], Rangef::new(*left - width, *left)))
        });
        placed.filter(move |(_, span)| span.max > cells.left() && span.min < cells.right())
    }
}

fn usual_width(session: &Session, sheet: &Sheet, column: &SheetColumn) -> f32 {
    let is_alone = sheet.columns.iter().filter(|other| other.group == column.group).count() == 1;
    // Room for any unit, so that nothing moves when the numbers arrive.
    let heading = if is_alone { (Font::regular(11.0).width(&column.group) + 52.0).min(180.0).round() } else { 0.0 };
    let has_shares =
        session.shared_metric(&column.shown.column.metric).is_some_and(|shared| shared.metric.is_additive());
    heading.max(match column.quantity() {
        Quantity::Value(_) if session.is_comparison() && !session.is_side_by_side() => 72.0,
        Quantity::Value(_) if !has_shares => 92.0,
        Quantity::Value(_) => 132.0,
        Quantity::Ratio(_) => 58.0,
        Quantity::Change(_) | Quantity::Spread(_) => 80.0,
        _ => 88.0,
    })
}
