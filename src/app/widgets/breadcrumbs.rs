//! The way back out of a zoom.

use eframe::egui::{Color32, TextWrapMode, Ui};

use super::{Button, Icon, one_line, section_title};
use crate::app::theme::{self, GAP, Palette};

/// What a crumb takes at most, with its arrow.
const CRUMB: f32 = 190.0;

/// `path` leads from below the whole program down to the top row, and loses its middle where room is short.
/// Gives what was clicked; the whole program is the default.
pub fn breadcrumbs<T: Copy + Default>(ui: &mut Ui, path: &[(T, &str)]) -> Option<T> {
    let ((_, top), above) = path.split_last()?;
    ui.spacing_mut().item_spacing.x = 0.0;
    let width = |name: &str| {
        (one_line(ui, name, theme::body(), Color32::PLACEHOLDER, f32::INFINITY)
            .size()
            .x
            + 26.0)
            .min(CRUMB)
    };
    let mut room = ui.available_width() - width("Whole program") - width("…") - width(top);
    let fitting = above.iter().rev().take_while(|(_, name)| {
        room -= width(name);
        room >= 0.0
    });
    let skipped = above.len() - fitting.count();
    let gap = skipped
        .checked_sub(1)
        .map(|nearest| (above[nearest].0, "…"));
    let mut clicked = None;
    for &(place, name) in [(T::default(), "Whole program")]
        .iter()
        .chain(&gap)
        .chain(&above[skipped..])
    {
        if ui
            .add(Button::quiet(name).max_width(CRUMB - 12.0))
            .clicked()
        {
            clicked = Some(place);
        }
        Icon::CLOSED.show(ui, 10.0, Palette::of(ui).faint);
    }
    ui.add_space(GAP);
    ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
    section_title(ui, top);
    clicked
}
