//! A cell: its number, its share and its bar. Only zero is blank: unknown is `?`, undefined `n/a`, absent `–`,
//! and loading a stub.

use eframe::egui::{Align2, Color32, Rect, Ui, vec2};

use super::column::{SheetColumn, is_amount};
use crate::analysis::statistics::{Spread, Statistic};
use crate::analysis::table::{Cell, Quantity};
use crate::app::theme::{self, GAP, Palette};
use crate::app::widgets::paint_text;
use crate::figure::font::Font;
use crate::figure::number::{Style::Typeset, UNDEFINED, UNKNOWN};

pub const PERCENT_WIDTH: f32 = 52.0;
/// A column narrower than this has no room for percentages.
pub const WITH_PERCENT: f32 = 118.0;
/// A change below this share of the column's largest is not coloured.
const NEGLIGIBLE: f64 = 0.01;

pub fn text(cell: Option<&Cell>, column: &SheetColumn) -> String {
    match cell {
        None | Some(Cell::Spread(_) | Cell::Number(0.0)) => String::new(),
        Some(Cell::Absent) => "–".into(),
        Some(Cell::Unknown) => UNKNOWN.into(),
        Some(Cell::Undefined) => UNDEFINED.into(),
        Some(Cell::Rank(label)) => label.clone(),
        Some(&Cell::Number(number)) => number_text(number, column),
        Some(&Cell::Bounded(number, bound)) => {
            Typeset.bounded(number_text(number, column), Some(bound))
        }
    }
}

fn number_text(number: f64, column: &SheetColumn) -> String {
    if let Some(tiny) = tiny(number, column) {
        let is_growth = number > 0.0 && matches!(column.quantity(), Quantity::Change(_));
        return if is_growth { format!("+{tiny}") } else { tiny };
    }
    match column.quantity() {
        Quantity::Ratio(_) | Quantity::Statistic(_, Statistic::Imbalance) => Typeset.ratio(number),
        Quantity::Change(_) => column.format.signed(number),
        Quantity::Loss => Typeset.percent(number),
        _ => column.format.value(number),
    }
}

/// For an amount that the column's precision would hide.
fn tiny(number: f64, column: &SheetColumn) -> Option<String> {
    if is_amount(column.quantity()) {
        column.format.tiny(number)
    } else {
        None
    }
}

/// `is_minor` for a number that must not catch the eye.
pub fn paint(ui: &Ui, rect: Rect, cell: Option<&Cell>, column: &SheetColumn, is_minor: bool) {
    let palette = Palette::of(ui);
    let mut inner = rect.shrink2(vec2(GAP, 0.0)).with_min_x(rect.left() + 2.0);
    let text = text(cell, column);
    let has_room = rect.width() >= WITH_PERCENT
        && Font::regular(12.0).width(&text) <= inner.width() - PERCENT_WIDTH;
    let mut share_place = None;
    if has_room && column.total.is_some() && column.shown.companion.is_none() {
        share_place = Some(inner);
        inner.max.x -= PERCENT_WIDTH;
    }
    // In a unit of its own, 310 µs would look larger than 2.5 among seconds.
    let is_tiny = cell
        .and_then(Cell::number)
        .is_some_and(|number| tiny(number, column).is_some());
    let colour = match cell {
        None => {
            let stub = Align2::RIGHT_CENTER.align_size_within_rect(vec2(22.0, 4.0), inner);
            ui.painter().rect_filled(stub, 2, palette.hairline);
            return;
        }
        Some(Cell::Spread(spread)) => {
            return paint_spread(ui, rect.shrink2(vec2(GAP, 3.0)), spread);
        }
        Some(_) if is_minor || is_tiny => palette.subdued,
        Some(Cell::Number(number) | Cell::Bounded(number, _)) => {
            paint_bar(ui, rect.shrink2(vec2(3.0, 2.0)), *number, column)
        }
        Some(Cell::Rank(_)) => palette.text,
        // A ratio is undefined on most rows of a tree, which must not drown the few numbers.
        Some(Cell::Undefined) => palette.faint,
        Some(Cell::Unknown | Cell::Absent) => palette.subdued,
    };
    paint_text(
        ui,
        inner,
        Align2::RIGHT_CENTER,
        &text,
        if is_tiny {
            theme::small()
        } else {
            theme::body()
        },
        colour,
    );
    let share = cell
        .and_then(Cell::number)
        .filter(|&value| value != 0.0)
        .zip(column.total);
    if let Some(((value, total), place)) = share.zip(share_place) {
        paint_text(
            ui,
            place,
            Align2::RIGHT_CENTER,
            &Typeset.percent(value / total),
            theme::small(),
            palette.subdued,
        );
    }
}

/// Gives the colour of the number on it.
fn paint_bar(ui: &Ui, track: Rect, number: f64, column: &SheetColumn) -> Color32 {
    let palette = Palette::of(ui);
    let fill = |track: Rect, from: f32, share: f64, colour| {
        let to = from + (share.clamp(-1.0, 1.0) as f32) * (track.right() - from);
        if (to - from).abs() >= 2.0 {
            ui.painter().rect_filled(
                Rect::from_x_y_ranges(from.min(to)..=from.max(to), track.y_range()),
                2,
                colour,
            );
        }
    };
    let of_largest = if column.largest > 0.0 {
        number / column.largest
    } else {
        number.signum()
    };
    match column.quantity() {
        Quantity::Loss if number.abs() < 0.0005 => return palette.subdued,
        Quantity::Change(_) | Quantity::Loss if number != 0.0 && of_largest.abs() >= NEGLIGIBLE => {
            let colour = if (number > 0.0) != column.is_higher_better {
                palette.worse
            } else {
                palette.better
            };
            // Beneath the digits, since a bar that starts among them would cut through them.
            let under =
                Rect::from_x_y_ranges(track.x_range(), track.bottom() - 1.0..=track.bottom() + 1.5);
            fill(
                under,
                track.center().x,
                of_largest,
                colour.gamma_multiply(0.75),
            );
            return colour;
        }
        _ if number == 0.0 => return palette.subdued,
        Quantity::Change(_) | Quantity::Loss | Quantity::Scatter(_) | Quantity::Margin(_) => {
            return palette.subdued;
        }
        Quantity::Ratio(_) if (number - 1.0).abs() < 0.005 => return palette.subdued,
        Quantity::Statistic(_, Statistic::Lost) if number > 0.0 => fill(
            track,
            track.left(),
            of_largest,
            palette.worse.gamma_multiply(0.14),
        ),
        Quantity::Value(_) if number > 0.0 => column
            .full_bar
            .into_iter()
            .for_each(|full| fill(track, track.left(), number / full, palette.bar)),
        _ => {}
    }
    palette.text
}

fn paint_spread(ui: &Ui, rect: Rect, Spread(counts): &Spread) {
    let palette = Palette::of(ui);
    let most = counts.iter().copied().max().unwrap_or(1) as f32;
    let step = (rect.width() / counts.len() as f32).floor().max(1.0);
    let left = rect.right() - step * counts.len() as f32;
    ui.painter().hline(
        left..=rect.right(),
        rect.bottom() - 0.5,
        (1.0, palette.border),
    );
    for (index, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
        // A single outlier among thousands is the very thing to see.
        let height = (rect.height() * (count as f32 / most).sqrt())
            .max(3.0)
            .round();
        let x = left + index as f32 * step;
        let bar = Rect::from_x_y_ranges(
            x..=x + (step - 1.0).max(1.0),
            rect.bottom() - height..=rect.bottom(),
        );
        ui.painter().rect_filled(bar, 0, palette.measured);
    }
}
