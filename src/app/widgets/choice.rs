//! Tabs, segmented controls, check boxes and chips.

use eframe::egui::{
    Color32, Pos2, Rect, Response, Role, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, pos2,
    vec2,
};

use super::{ICON_SIZE, Icon, focus_ring, one_line};
use crate::app::theme::{self, BAR, CONTROL, GAP, Palette, RADIUS, TIGHT};

/// Underlined tabs, for use inside a `bar`. True if the choice changed.
pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, current: &mut T, choices: &[(T, &str)]) -> bool {
    tabs_with_margin(ui, current, choices, GAP)
}

/// `margin` is the room on either side of a name.
pub fn tabs_with_margin<T: Copy + PartialEq>(
    ui: &mut Ui,
    current: &mut T,
    choices: &[(T, &str)],
    margin: f32,
) -> bool {
    let palette = Palette::of(ui);
    let before = *current;
    let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 0.0);
    for &(choice, label) in choices {
        let text = one_line(
            ui,
            label,
            theme::body(),
            Color32::PLACEHOLDER,
            f32::INFINITY,
        );
        let (rect, response) = ui.allocate_exact_size(
            vec2((text.size().x + 2.0 * margin).ceil(), BAR),
            Sense::click(),
        );
        let chosen = choice == before;
        response.widget_info(|| WidgetInfo::selected(Role::Tab, ui.is_enabled(), chosen, label));
        let colour = if chosen || response.hovered() {
            palette.emphasis
        } else {
            palette.subdued
        };
        ui.painter()
            .galley(rect.center() - text.size() / 2.0, text, colour);
        if chosen {
            let line = Rect::from_x_y_ranges(
                rect.x_range().shrink(margin - 2.0),
                rect.bottom() - 2.0..=rect.bottom(),
            );
            ui.painter().rect_filled(line, 1, palette.accent);
        }
        focus_ring(ui, &response);
        if response.clicked() {
            *current = choice;
        }
    }
    ui.spacing_mut().item_spacing.x = spacing;
    ui.add_space(spacing);
    *current != before
}

/// A few exclusive choices in one pill. True if the choice changed.
pub fn segmented<T: Copy + PartialEq>(ui: &mut Ui, current: &mut T, choices: &[(T, &str)]) -> bool {
    let before = *current;
    let segment = |&(choice, label)| (label, choice == before);
    let segments: Vec<(&str, bool)> = choices.iter().map(segment).collect();
    if let Some(position) = clicked_segment(ui, &segments) {
        *current = choices[position].0;
    }
    *current != before
}

/// Each has its label, and whether it is the chosen one.
fn clicked_segment(ui: &mut Ui, segments: &[(&str, bool)]) -> Option<usize> {
    const INSET: f32 = 2.0;
    let palette = Palette::of(ui);
    let text = |label| {
        one_line(
            ui,
            label,
            theme::body(),
            Color32::PLACEHOLDER,
            f32::INFINITY,
        )
    };
    let texts: Vec<_> = segments.iter().map(|&(label, _)| text(label)).collect();
    let widths: Vec<f32> = texts
        .iter()
        .map(|text| (text.size().x + 2.0 * GAP).ceil())
        .collect();
    let (id, whole) = ui.allocate_space(vec2(widths.iter().sum::<f32>() + 2.0 * INSET, CONTROL));
    let (track, thumb) = if palette.is_dark {
        (palette.hairline, palette.border)
    } else {
        (palette.control, palette.panel)
    };
    ui.painter().rect_filled(whole, RADIUS + 1, track);
    let mut corner = whole.min + Vec2::splat(INSET);
    let mut clicked = None;
    for (position, (text, width)) in texts.into_iter().zip(widths).enumerate() {
        let (label, chosen) = segments[position];
        let rect = Rect::from_min_size(corner, vec2(width, CONTROL - 2.0 * INSET));
        corner.x += width;
        let response = ui.interact(rect, id.with(label), Sense::click());
        response.widget_info(|| {
            WidgetInfo::selected(Role::RadioButton, ui.is_enabled(), chosen, label)
        });
        if chosen {
            ui.painter().rect_filled(rect, RADIUS - 1, thumb);
        }
        let colour = if chosen || response.hovered() {
            palette.emphasis
        } else {
            palette.subdued
        };
        ui.painter()
            .galley(rect.center() - text.size() / 2.0, text, colour);
        focus_ring(ui, &response);
        if response.clicked() {
            clicked = Some(position);
        }
    }
    clicked
}

pub fn checkbox(ui: &mut Ui, checked: &mut bool, label: &str) -> Response {
    let palette = Palette::of(ui);
    let text = one_line(ui, label, theme::body(), palette.text, f32::INFINITY);
    let (rect, mut response) = ui.allocate_exact_size(
        vec2(ICON_SIZE + 6.0 + text.size().x, CONTROL),
        Sense::click(),
    );
    if response.clicked() {
        *checked = !*checked;
        response.mark_changed();
    }
    response.widget_info(|| WidgetInfo::selected(Role::CheckBox, ui.is_enabled(), *checked, label));
    paint_check(
        ui,
        pos2(rect.left() + ICON_SIZE / 2.0, rect.center().y),
        *checked,
        &response,
    );
    ui.painter().galley(
        rect.right_center() - vec2(text.size().x, text.size().y / 2.0),
        text,
        palette.text,
    );
    response
}

/// The box alone, for a grid of them.
pub fn paint_check(ui: &Ui, centre: Pos2, checked: bool, response: &Response) {
    let palette = Palette::of(ui);
    let square = Rect::from_center_size(centre, Vec2::splat(ICON_SIZE));
    let lit = response.hovered() || response.has_focus();
    if checked {
        ui.painter().rect_filled(
            square,
            3,
            if lit {
                palette.accent.gamma_multiply(0.8)
            } else {
                palette.accent
            },
        );
        Icon::CHECK.paint(ui.painter(), centre, 11.0, palette.on_accent);
    } else {
        let outline = Stroke::new(1.0, if lit { palette.accent } else { palette.faint });
        ui.painter()
            .rect_stroke(square, 3, outline, StrokeKind::Inside);
    }
}

/// A restriction that is in force. A click on it removes it.
pub fn chip(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    let palette = Palette::of(ui);
    let text = one_line(ui, label, theme::small(), palette.emphasis, 280.0);
    let side = 6.0 + 12.0 + TIGHT;
    let (rect, response) = ui.allocate_exact_size(
        vec2((text.size().x + 2.0 * side).ceil(), theme::ROW),
        Sense::click(),
    );
    response.widget_info(|| {
        WidgetInfo::labeled(Role::Button, ui.is_enabled(), format!("Remove {label}"))
    });
    let painter = ui.painter();
    painter.rect_filled(rect, 10, palette.selection);
    icon.paint(
        painter,
        rect.left_center() + vec2(12.0, 0.0),
        12.0,
        palette.accent,
    );
    let cross = if response.hovered() {
        palette.emphasis
    } else {
        palette.subdued
    };
    Icon::CLOSE.paint(painter, rect.right_center() - vec2(12.0, 0.0), 10.0, cross);
    painter.galley(rect.center() - text.size() / 2.0, text, palette.emphasis);
    focus_ring(ui, &response);
    response.on_hover_text(format!("{label}\nClick to remove"))
}

/// A small coloured word, such as "new" or "simulated".
pub fn badge(ui: &mut Ui, label: &str, colour: Color32) -> Response {
    let width = one_line(ui, label, theme::small(), colour, f32::INFINITY)
        .size()
        .x
        + 2.0 * BADGE_PADDING;
    let (rect, response) = ui.allocate_exact_size(vec2(width, BADGE_HEIGHT), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, label));
    paint_badge(ui, rect.left_center(), label, colour);
    response
}

const BADGE_PADDING: f32 = 5.0;
const BADGE_HEIGHT: f32 = 15.0;

/// Gives the place that it took.
pub fn paint_badge(ui: &Ui, left_centre: Pos2, label: &str, colour: Color32) -> Rect {
    let text = one_line(ui, label, theme::small(), colour, f32::INFINITY);
    let size = vec2(text.size().x + 2.0 * BADGE_PADDING, BADGE_HEIGHT);
    let rect = Rect::from_min_size(left_centre - vec2(0.0, size.y / 2.0), size);
    ui.painter()
        .rect_filled(rect, 4, colour.gamma_multiply(0.16));
    ui.painter()
        .galley(rect.center() - text.size() / 2.0, text, colour);
    rect
}
