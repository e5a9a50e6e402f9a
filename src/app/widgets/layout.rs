//! Strips, cards and titles.

use eframe::egui::{
    Align, Frame, Label, Layout, Rect, Response, RichText, Sense, Ui, UiBuilder, vec2,
};

use crate::app::theme::{self, BAR, GAP, PADDING, Palette, TIGHT};

/// A strip of tabs across a pane's top, laid out from left to right.
pub fn bar<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    let rect = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), BAR));
    ui.painter().rect_filled(rect, 0, Palette::of(ui).header);
    strip(ui, TIGHT, content)
}

/// A strip of controls on the pane's own background.
pub fn tool_bar<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    strip(ui, 6.0, content)
}

fn strip<R>(ui: &mut Ui, margin: f32, content: impl FnOnce(&mut Ui) -> R) -> R {
    let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.y, 0.0);
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), BAR));
    ui.spacing_mut().item_spacing.y = spacing;
    ui.painter().hline(
        rect.x_range(),
        rect.bottom() - 0.5,
        Palette::of(ui).hairline_stroke(),
    );
    let inner = UiBuilder::new()
        .max_rect(rect.shrink2(vec2(margin, 0.0)))
        .layout(Layout::left_to_right(Align::Center));
    let mut strip = ui.new_child(inner);
    strip.shrink_clip_rect(rect);
    strip.spacing_mut().item_spacing.x = TIGHT;
    content(&mut strip)
}

/// The rest of a strip, filled from its right end.
pub fn at_right<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), content)
        .inner
}

/// A short upright hairline between groups of controls.
pub fn divider(ui: &mut Ui) {
    let (_, rect) = ui.allocate_space(vec2(GAP + 1.0, 16.0));
    ui.painter().vline(
        rect.center().x,
        rect.y_range(),
        (1.0, Palette::of(ui).border),
    );
}

/// A hairline between groups of menu items.
pub fn rule(ui: &mut Ui) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), GAP + 1.0), Sense::hover());
    ui.painter().hline(
        rect.x_range(),
        rect.center().y,
        (1.0, Palette::of(ui).border.gamma_multiply(0.6)),
    );
}

pub fn padded<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    Frame::new().inner_margin(PADDING).show(ui, content).inner
}

/// A surface that holds one finding, as wide as its container.
pub fn card<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    let palette = Palette::of(ui);
    let frame = Frame::new()
        .fill(palette.header)
        .stroke(palette.hairline_stroke())
        .corner_radius(8);
    let shown = frame.inner_margin(PADDING).show(ui, |ui| {
        ui.set_width(ui.available_width());
        content(ui)
    });
    shown.inner
}

pub fn section_title(ui: &mut Ui, title: &str) -> Response {
    ui.label(
        RichText::new(title)
            .font(theme::strong())
            .color(Palette::of(ui).emphasis),
    )
}

/// The heading of a group of menu items.
pub fn group_title(ui: &mut Ui, title: &str) {
    ui.horizontal(|ui| {
        ui.add_space(GAP);
        ui.label(
            RichText::new(title)
                .font(theme::small())
                .color(Palette::of(ui).subdued),
        );
    });
}

/// Subdued, wrapped text among menu items.
pub fn note(ui: &mut Ui, text: &str) {
    Frame::new().inner_margin(vec2(GAP, TIGHT)).show(ui, |ui| {
        ui.add(
            Label::new(
                RichText::new(text)
                    .font(theme::small())
                    .color(Palette::of(ui).subdued),
            )
            .wrap(),
        );
    });
}

/// A control with its label in a column to the left, for dialogs.
pub fn form_row<R>(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    const LABEL_WIDTH: f32 = 84.0;
    let shown = ui.horizontal(|ui| {
        let taken = super::subdued(ui, label).rect.width();
        ui.add_space((LABEL_WIDTH - taken).max(0.0));
        control(ui)
    });
    shown.inner
}
