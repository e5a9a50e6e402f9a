//! Lists that drop down from a button, and their rows.

use eframe::egui::{
    Align2, Popup, PopupCloseBehavior, Response, Role, Sense, Ui, Widget, WidgetInfo, pos2, vec2,
};

use super::{ICON_SIZE, Icon, boxed, focus_ring, one_line, paint_text};
use crate::app::theme::{self, CONTROL, GAP, Palette, RADIUS, TIGHT};

/// The list that a click on `button` opens. It stays open until `ui.close()` or a click outside.
pub fn dropdown<R>(button: &Response, width: f32, content: impl FnOnce(&mut Ui) -> R) -> Option<R> {
    let popup = Popup::from_toggle_button_response(button)
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let shown = popup.gap(TIGHT).show(boxed(|ui| {
        ui.set_width(width);
        ui.spacing_mut().item_spacing.y = 0.0;
        content(ui)
    }));
    shown.map(|shown| shown.inner)
}

/// A row of a menu or list, as wide as its container.
pub struct Item<'a> {
    label: &'a str,
    detail: &'a str,
    note: &'a str,
    icon: Option<Icon>,
    checked: Option<bool>,
    highlighted: bool,
    dimmed: bool,
    indent: f32,
}

impl<'a> Item<'a> {
    pub fn new(label: &'a str) -> Self {
        Self {
            label,
            detail: "",
            note: "",
            icon: None,
            checked: None,
            highlighted: false,
            dimmed: false,
            indent: 0.0,
        }
    }

    /// Subdued text after the label.
    pub fn detail(self, detail: &'a str) -> Self {
        Self { detail, ..self }
    }

    /// Subdued text at the right, such as a key or a unit.
    pub fn note(self, note: &'a str) -> Self {
        Self { note, ..self }
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self {
            icon: Some(icon),
            ..self
        }
    }

    pub fn checked(self, checked: bool) -> Self {
        Self {
            checked: Some(checked),
            ..self
        }
    }

    pub fn highlighted(self, highlighted: bool) -> Self {
        Self {
            highlighted,
            ..self
        }
    }

    pub fn dimmed(self, dimmed: bool) -> Self {
        Self { dimmed, ..self }
    }

    pub fn depth(self, depth: usize) -> Self {
        Self {
            indent: depth as f32 * theme::INDENT,
            ..self
        }
    }
}

impl Widget for Item<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let palette = Palette::of(ui);
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), CONTROL), Sense::click());
        response.widget_info(|| match self.checked {
            Some(checked) => {
                WidgetInfo::selected(Role::CheckBox, ui.is_enabled(), checked, self.label)
            }
            None => WidgetInfo::labeled(Role::MenuItem, ui.is_enabled(), self.label),
        });
        if !ui.is_rect_visible(rect) {
            return response;
        }
        let painter = ui.painter();
        if self.highlighted || response.hovered() {
            painter.rect_filled(
                rect,
                RADIUS,
                if self.highlighted {
                    palette.selection
                } else {
                    palette.hover
                },
            );
        }
        focus_ring(ui, &response);
        let mut inner = rect.shrink2(vec2(GAP, 0.0));
        let mark = pos2(inner.left() + ICON_SIZE / 2.0, inner.center().y);
        if self.checked == Some(true) {
            Icon::CHECK.paint(painter, mark, ICON_SIZE, palette.accent);
        } else if let Some(icon) = self.icon {
            icon.paint(painter, mark, ICON_SIZE, palette.subdued);
        }
        inner.min.x += self.indent
            + if self.checked.is_some() || self.icon.is_some() {
                ICON_SIZE + GAP
            } else {
                0.0
            };
        let note_room = (self.note.chars().count() as f32 * 7.0 + GAP).min(inner.width() * 0.35);
        let colour = if self.dimmed {
            palette.subdued
        } else {
            palette.emphasis
        };
        let label = one_line(
            ui,
            self.label,
            theme::body(),
            colour,
            inner.width() - note_room,
        );
        let note = one_line(
            ui,
            self.note,
            theme::small(),
            palette.subdued,
            inner.width() - label.size().x - GAP,
        );
        let between = inner
            .with_min_x(inner.left() + label.size().x + GAP)
            .with_max_x(inner.right() - note.size().x - GAP);
        if between.width() > 40.0 {
            paint_text(
                ui,
                between,
                Align2::LEFT_CENTER,
                self.detail,
                theme::small(),
                palette.subdued,
            );
        }
        painter.galley(
            Align2::RIGHT_CENTER
                .align_size_within_rect(note.size(), inner)
                .min,
            note,
            palette.subdued,
        );
        painter.galley(
            Align2::LEFT_CENTER
                .align_size_within_rect(label.size(), inner)
                .min,
            label,
            palette.text,
        );
        response
    }
}
