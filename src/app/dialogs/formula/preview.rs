//! What a formula would give on a few costly rows.

use eframe::egui::{Align2, Sense, Ui, vec2};

use crate::analysis::table::Cell;
use crate::app::theme;
use crate::app::theme::{Palette, ROW};
use crate::app::widgets::paint_text;
use crate::figure::number::{NumberFormat, Style, UNDEFINED, UNKNOWN, largest};
use crate::protocol::formula::PreviewRow;

pub const HEIGHT: f32 = 7.0 * ROW;
const NUMBER_WIDTH: f32 = 120.0;

pub fn show(ui: &mut Ui, rows: &[PreviewRow]) {
    let palette = Palette::of(ui);
    let numbers = rows
        .iter()
        .flat_map(|row| [&row.inclusive, &row.exclusive])
        .filter_map(Cell::number);
    let format = NumberFormat::new("", largest(numbers)).fractional();
    let text = |cell: &Cell| match *cell {
        Cell::Number(number) => format.value(number),
        Cell::Bounded(number, bound) => Style::Typeset.bounded(format.value(number), Some(bound)),
        Cell::Undefined => UNDEFINED.to_owned(),
        _ => UNKNOWN.to_owned(),
    };
    let headings = [
        "Preview".into(),
        format.header("Inclusive"),
        format.header("Exclusive"),
    ];
    let lines = rows.iter().map(|row| {
        (
            [
                row.label.short_name.clone(),
                text(&row.inclusive),
                text(&row.exclusive),
            ],
            palette.emphasis,
        )
    });
    ui.spacing_mut().item_spacing.y = 0.0;
    for (texts, colour) in std::iter::once((headings, palette.subdued)).chain(lines) {
        let (line, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
        let places = [
            (2.0, Align2::LEFT_CENTER),
            (1.0, Align2::RIGHT_CENTER),
            (0.0, Align2::RIGHT_CENTER),
        ];
        for (text, (columns_after, align)) in texts.iter().zip(places) {
            paint_text(
                ui,
                line.with_max_x(line.right() - columns_after * NUMBER_WIDTH),
                align,
                text,
                theme::body(),
                colour,
            );
        }
    }
}
