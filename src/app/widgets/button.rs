//! Buttons, menu items and links.

use eframe::egui::{
    Align2, Color32, CursorIcon, Popup, PopupCloseBehavior, Response, Role, Sense, Stroke, StrokeKind, Ui, Widget,
    WidgetInfo, pos2, vec2,
};

use super::{ICON_SIZE, Icon, one_line, paint_text};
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
        Self { weight: Weight::Primary, ..Self::new(label) }
    }

    /// Without a background until the pointer is on it: for tool bars.
    pub fn quiet(label: &'a str) -> Self {
        Self { weight: Weight::Quiet, ..Self::new(label) }
    }

    /// The label becomes its tooltip.
    pub fn icon_only(icon: Icon, label: &'a str) -> Self {
        Self::quiet(label).icon(icon).labelled(false)
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// In place of an icon: the colour of what it stands for.
    pub fn dot(self, colour: Color32) -> Self {
        Self { dot: Some(colour), ..self }
    }

    pub fn labelled(self, shows_label: bool) -> Self {
        Self { shows_label, ..self }
    }

    /// Named in its tooltip.
    pub fn keys(self, keys: &'a str) -> Self {
        Self { keys, ..self }
    }

    /// Marks it as opening a list.
    pub fn caret(self) -> Self {
        Self { has_caret: true, ..self }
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
            Weight::Quiet => (Color32::TRANSPARENT, if lit { palette.emphasis } else { palette.text }),
        };
        (if lit { fill.blend(palette.hover) } else { fill }, text)
    }
}

impl Widget for Button<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let palette = Palette::of(ui);
        let before = self.icon.map(|_| ICON_SIZE + TIGHT + 1.0).or(self.dot.map(|_| ICON_SIZE)).unwrap_or(0.0);
        let after = if self.has_caret { ICON_SIZE } else { 0.0 };
        let padding = if self.weight == Weight::Quiet { GAP - 1.0 } else { GAP + 2.0 };
        let room = self.max_width - before - after - 2.0 * padding;
        let text = one_line(ui, self.label, theme::body(), Color32::PLACEHOLDER, room);
        let width = if self.shows_label { before + text.size().x + after + 2.0 * padding } else { CONTROL };
        let (rect, response) = ui.allocate_exact_size(vec2(width.ceil(), CONTROL), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), self.label));

        let is_open = Popup::is_id_open(ui, Popup::default_response_id(&response));
        let (fill, colour) = self.colours(palette, response.hovered() || is_open);
        let painter = ui.painter();
        painter.rect_filled(rect, RADIUS, fill);
        focus_ring(ui, &response);
        let middle = rect.center().y;
        if let Some(icon) = self.icon {
            let x = if self.shows_label { rect.left() + padding + ICON_SIZE / 2.0 } else { rect.center().x };
            icon.paint(painter, pos2(x, middle), ICON_SIZE, colour);
        }
        if let Some(dot) = self.dot {
            painter.circle_filled(pos2(rect.left() + padding + 4.0, middle), 4.0, dot);
        }
        if self.has_caret {
            Icon::OPENED.paint(painter, pos2(rect.right() - padding - 4.0, middle), 10.0, palette.subdued);
        }
        let is_whole = self.shows_label && !text.elided;
        if self.shows_label {
            painter.galley(pos2(rect.left() + padding + before, middle - text.size().y / 2.0), text, colour);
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
        ui.painter().rect_stroke(response.rect, RADIUS, Stroke::new(1.0, Palette::of(ui).accent), StrokeKind::Inside);
    }
}

/// The list that a click on `button` opens. It stays open until `ui.close()` or a click outside.
pub fn dropdown<R>(button: &Response, width: f32, content: impl FnOnce(&mut Ui) -> R) -> Option<R> {
    let popup = Popup::from_toggle_button_response(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let shown = popup.gap(TIGHT).show(|ui| {
        ui.set_width(width);
        ui.spacing_mut().item_spacing.y = 0.0;
        content(ui)
    });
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
        Self { label, detail: "", note: "", icon: None, checked: None, highlighted: false, dimmed: false, indent: 0.0 }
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
        Self { icon: Some(icon), ..self }
    }

    pub fn checked(self, checked: bool) -> Self {
        Self { checked: Some(checked), ..self }
    }

    pub fn highlighted(self, highlighted: bool) -> Self {
        Self { highlighted, ..self }
    }

    pub fn dimmed(self, dimmed: bool) -> Self {
        Self { dimmed, ..self }
    }

    pub fn depth(self, depth: usize) -> Self {
        Self { indent: depth as f32 * theme::INDENT, ..self }
    }
}

impl Widget for Item<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let palette = Palette::of(ui);
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), CONTROL), Sense::click());
        response.widget_info(|| match self.checked {
            Some(checked) => WidgetInfo::selected(Role::CheckBox, ui.is_enabled(), checked, self.label),
            None => WidgetInfo::labeled(Role::MenuItem, ui.is_enabled(), self.label),
        });
        if !ui.is_rect_visible(rect) {
            return response;
        }
        let painter = ui.painter();
        if self.highlighted || response.hovered() {
            painter.rect_filled(rect, RADIUS, if self.highlighted { palette.selection } else { palette.hover });
        }
        focus_ring(ui, &response);
        let mut inner = rect.shrink2(vec2(GAP, 0.0));
        let mark = pos2(inner.left() + ICON_SIZE / 2.0, inner.center().y);
        if self.checked == Some(true) {
            Icon::CHECK.paint(painter, mark, ICON_SIZE, palette.accent);
        } else if let Some(icon) = self.icon {
            icon.paint(painter, mark, ICON_SIZE, palette.subdued);
        }
        inner.min.x += self.indent + if self.checked.is_some() || self.icon.is_some() { ICON_SIZE + GAP } else { 0.0 };
        let note_room = (self.note.chars().count() as f32 * 7.0 + GAP).min(inner.width() * 0.35);
        let colour = if self.dimmed { palette.subdued } else { palette.emphasis };
        let label = one_line(ui, self.label, theme::body(), colour, inner.width() - note_room);
        let note = one_line(ui, self.note, theme::small(), palette.subdued, inner.width() - label.size().x - GAP);
        let between =
            inner.with_min_x(inner.left() + label.size().x + GAP).with_max_x(inner.right() - note.size().x - GAP);
        if between.width() > 40.0 {
            paint_text(ui, between, Align2::LEFT_CENTER, self.detail, theme::small(), palette.subdued);
        }
        painter.galley(Align2::RIGHT_CENTER.align_size_within_rect(note.size(), inner).min, note, palette.subdued);
        painter.galley(Align2::LEFT_CENTER.align_size_within_rect(label.size(), inner).min, label, palette.text);
        response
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
        ui.painter().hline(rect.x_range(), rect.bottom(), Stroke::new(1.0, colour));
    }
    response.on_hover_cursor(CursorIcon::PointingHand)
}
