//! Buttons and links.

use eframe::egui::{
    Color32, CursorIcon, Popup, Response, Role, Sense, Stroke, StrokeKind, Ui, Widget, WidgetInfo,
    pos2, vec2,
};

use super::{ICON_SIZE, Icon, one_line};
use crate::app::theme::{self, CONTROL, GAP, Palette, RADIUS, TIGHT};

#[derive(Clone, Copy, PartialEq)]
enum Weight {
    Quiet,
    Normal,
    Primary,
}

/// Show it with `ui.add` or `ui.add_enabled`.
pub struct Button<'a> {
    label: &'a str,
    keys: &'a str,
    weight: Weight,
    icon: Option<Icon>,
    dot: Option<Color32>,
    shows_label: bool,
    has_caret: bool,
    selected: bool,
    max_width: f32,
}

impl<'a> Button<'a> {
    pub fn new(label: &'a str) -> Self {
        let weight = Weight::Normal;
        Self {
            label,
            keys: "",
            weight,
            icon: None,
            dot: None,
            shows_label: true,
            has_caret: false,
            selected: false,
            max_width: 320.0,
        }
    }

    /// The one action that a screen or dialog leads to.
    pub fn primary(label: &'a str) -> Self {
        Self {
            weight: Weight::Primary,
            ..Self::new(label)
        }
    }

    /// Without a background until the pointer is on it: for tool bars.
    pub fn quiet(label: &'a str) -> Self {
        Self {
            weight: Weight::Quiet,
            ..Self::new(label)
        }
    }

    /// The label becomes its tooltip.
    pub fn icon_only(icon: Icon, label: &'a str) -> Self {
        Self::quiet(label).icon(icon).labelled(false)
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self {
            icon: Some(icon),
            ..self
        }
    }

    /// In place of an icon: the colour of what it stands for.
    pub fn dot(self, colour: Color32) -> Self {
        Self {
            dot: Some(colour),
            ..self
        }
    }

    pub fn labelled(self, shows_label: bool) -> Self {
        Self {
            shows_label,
            ..self
        }
    }

    /// Named in its tooltip.
    pub fn keys(self, keys: &'a str) -> Self {
        Self { keys, ..self }
    }

    /// Marks it as opening a list.
    pub fn caret(self) -> Self {
        Self {
            has_caret: true,
            ..self
        }
    }

    pub fn selected(self, selected: bool) -> Self {
        Self { selected, ..self }
    }

    pub fn max_width(self, max_width: f32) -> Self {
        Self { max_width, ..self }
    }

    /// Fill and text.
    fn colours(&self, palette: &Palette, lit: bool) -> (Color32, Color32) {
        let (fill, text) = match self.weight {
            Weight::Primary => (palette.accent, palette.on_accent),
            _ if self.selected => (palette.selection, palette.emphasis),
            Weight::Normal => (palette.control, palette.emphasis),
            Weight::Quiet => (
                Color32::TRANSPARENT,
                if lit { palette.emphasis } else { palette.text },
            ),
        };
        (if lit { fill.blend(palette.hover) } else { fill }, text)
    }
}

impl Widget for Button<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let palette = Palette::of(ui);
        let before = self
            .icon
            .map(|_| ICON_SIZE + TIGHT + 1.0)
            .or(self.dot.map(|_| ICON_SIZE))
            .unwrap_or(0.0);
        let after = if self.has_caret { ICON_SIZE } else { 0.0 };
        let padding = if self.weight == Weight::Quiet {
            GAP - 1.0
        } else {
            GAP + 2.0
        };
        let room = self.max_width - before - after - 2.0 * padding;
        let text = one_line(ui, self.label, theme::body(), Color32::PLACEHOLDER, room);
        let width = if self.shows_label {
            before + text.size().x + after + 2.0 * padding
        } else {
            CONTROL
        };
        let (rect, response) = ui.allocate_exact_size(vec2(width.ceil(), CONTROL), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), self.label));

        let is_open = Popup::is_id_open(ui, Popup::default_response_id(&response));
        let (fill, colour) = self.colours(palette, response.hovered() || is_open);
        let painter = ui.painter();
        painter.rect_filled(rect, RADIUS, fill);
        focus_ring(ui, &response);
        let middle = rect.center().y;
        if let Some(icon) = self.icon {
            let x = if self.shows_label {
                rect.left() + padding + ICON_SIZE / 2.0
            } else {
                rect.center().x
            };
            icon.paint(painter, pos2(x, middle), ICON_SIZE, colour);
        }
        if let Some(dot) = self.dot {
            painter.circle_filled(pos2(rect.left() + padding + 4.0, middle), 4.0, dot);
        }
        if self.has_caret {
            Icon::OPENED.paint(
                painter,
                pos2(rect.right() - padding - 4.0, middle),
                10.0,
                palette.subdued,
            );
        }
        let is_whole = self.shows_label && !text.elided;
        if self.shows_label {
            painter.galley(
                pos2(rect.left() + padding + before, middle - text.size().y / 2.0),
                text,
                colour,
            );
        }
        match self.keys {
            "" if is_whole => response,
            "" => response.on_hover_text(self.label),
            keys => response.on_hover_text(format!("{} ({keys})", self.label)),
        }
    }
}

pub fn focus_ring(ui: &Ui, response: &Response) {
    if response.has_focus() {
        ui.painter().rect_stroke(
            response.rect,
            RADIUS,
            Stroke::new(1.0, Palette::of(ui).accent),
            StrokeKind::Inside,
        );
    }
}

/// Text that leads somewhere, cut to the available width.
pub fn link(ui: &mut Ui, label: &str) -> Response {
    let colour = Palette::of(ui).accent;
    let text = one_line(ui, label, theme::body(), colour, ui.available_width());
    let (rect, response) = ui.allocate_exact_size(text.size(), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Link, ui.is_enabled(), label));
    ui.painter().galley(rect.min, text, colour);
    if response.hovered() || response.has_focus() {
        ui.painter()
            .hline(rect.x_range(), rect.bottom(), Stroke::new(1.0, colour));
    }
    response.on_hover_cursor(CursorIcon::PointingHand)
}
