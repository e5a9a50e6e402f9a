//! Text in the theme's weights, cut to fit.

use std::sync::Arc;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{Align2, Color32, FontId, Galley, Rect, Response, RichText, Ui};

use crate::app::theme::Palette;
pub use crate::figure::words::capitalised;

pub fn subdued(ui: &mut Ui, text: &str) -> Response {
    ui.label(RichText::new(text).color(Palette::of(ui).subdued))
}

/// Ends in an ellipsis where it is wider than `width`.
pub fn one_line(ui: &Ui, text: &str, font: FontId, colour: Color32, width: f32) -> Arc<Galley> {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), font, colour);
    job.wrap = TextWrapping::truncate_at_width(width.max(1.0));
    ui.painter().layout_job(job)
}

/// Paints one line inside `rect` and gives the place that it took.
pub fn paint_text(
    ui: &Ui,
    rect: Rect,
    align: Align2,
    text: &str,
    font: FontId,
    colour: Color32,
) -> Rect {
    let text = one_line(ui, text, font, colour, rect.width());
    let place = align.align_size_within_rect(text.size(), rect);
    ui.painter().galley(place.min, text, colour);
    place
}
