//! What a pane shows in place of its content.

use eframe::egui::{
    Align, Color32, Frame, Label, Layout, Rect, RichText, Sense, Ui, UiBuilder, vec2,
};

use super::{ICON_SIZE, Icon, capitalised, section_title, subdued};
use crate::app::theme::{GAP, PADDING, Palette, RADIUS};
use crate::error::Error;
use crate::progress::Progress;

/// Says what would fill the pane.
pub fn empty(ui: &mut Ui, icon: Icon, title: &str, hint: &str) {
    empty_with(ui, icon, title, hint, |_| ());
}

/// With a button or link beneath.
pub fn empty_with<R>(
    ui: &mut Ui,
    icon: Icon,
    title: &str,
    hint: &str,
    action: impl FnOnce(&mut Ui) -> R,
) -> R {
    centred(ui, |ui| {
        icon.show(ui, 26.0, Palette::of(ui).faint);
        section_title(ui, title);
        subdued(ui, hint);
        action(ui)
    })
}

/// It does not animate: whoever runs the work asks for frames.
pub fn pending(ui: &mut Ui, progress: &Progress) {
    centred(ui, |ui| {
        ui.add_space(2.0 * PADDING);
        subdued(ui, &describe_progress(progress));
        progress_bar(ui, progress.fraction(), 160.0);
    });
}

pub fn failed(ui: &mut Ui, error: &Error) {
    if error.is_cancelled() {
        return empty(
            ui,
            Icon("pause-circle"),
            "Cancelled",
            "Resume, in the status bar, takes the work up again.",
        );
    }
    centred(ui, |ui| {
        Icon::ERROR.show(ui, 26.0, Palette::of(ui).error);
        explain(ui, error);
    });
}

/// The cause, the file and what to do.
pub fn explain(ui: &mut Ui, error: &Error) {
    let palette = Palette::of(ui);
    let cause = capitalised(error.cause());
    ui.add(
        Label::new(RichText::new(cause).color(palette.emphasis))
            .wrap()
            .selectable(true),
    );
    if let Some(path) = error.path() {
        ui.add(
            Label::new(RichText::new(path.to_string_lossy()).color(palette.subdued))
                .wrap()
                .selectable(true),
        );
    }
    if let Some(advice) = error.advice() {
        ui.add(Label::new(advice).wrap().selectable(true));
    }
}

/// Such as "Reading ranks 41 %".
pub fn describe_progress(progress: &Progress) -> String {
    let mut stage = progress.stage();
    if stage.is_empty() {
        stage = "Working".into();
    }
    match progress.fraction() {
        Some(fraction) => format!("{stage} {:.0} %", fraction * 100.0),
        None => format!("{stage}…"),
    }
}

/// Without a fraction, a short piece travels along it.
pub fn progress_bar(ui: &mut Ui, fraction: Option<f32>, width: f32) {
    let palette = Palette::of(ui);
    let (track, _) = ui.allocate_exact_size(vec2(width, 4.0), Sense::hover());
    let (from, to) = fraction.map_or_else(
        || {
            let start = (ui.input(|input| input.time) * 0.5).fract() as f32 * 0.75;
            (start, start + 0.25)
        },
        |fraction| (0.0, fraction),
    );
    let done = Rect::from_x_y_ranges(
        track.left() + from * width..=track.left() + to * width,
        track.y_range(),
    );
    ui.painter().rect_filled(track, 2, palette.control);
    ui.painter().rect_filled(done, 2, palette.accent);
}

/// A tinted line of text, for a warning or an error that leaves the rest usable.
pub fn notice(ui: &mut Ui, icon: Icon, colour: Color32, text: &str) {
    Frame::new()
        .fill(colour.gamma_multiply(0.12))
        .corner_radius(RADIUS)
        .inner_margin(GAP)
        .show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.horizontal_top(|ui| {
                icon.show(ui, ICON_SIZE, colour);
                ui.add(Label::new(text).wrap());
            });
        });
}

/// A narrow column a little above the middle of the remaining space, all of which it takes.
pub fn centred<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    let room = ui.available_rect_before_wrap();
    let margin = ((room.width() - 380.0) / 2.0).max(PADDING);
    let column = room
        .shrink2(vec2(margin, 0.0))
        .with_min_y(room.top() + (room.height() * 0.45 - 50.0).max(GAP));
    let inner = content(
        &mut ui.new_child(
            UiBuilder::new()
                .max_rect(column)
                .layout(Layout::top_down(Align::Center)),
        ),
    );
    ui.advance_cursor_after_rect(room);
    inner
}
