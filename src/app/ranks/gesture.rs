//! Dragging a box over a plot, and zooming and panning it.

use eframe::egui::{Key, PointerButton, Pos2, Rect, Response, Stroke, StrokeKind, Ui};

use crate::app::theme::Palette;
use crate::figure::{Axis, Frame};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Restrict,
    Measure,
    Zoom,
}

#[derive(Clone, Copy, Debug)]
pub struct Drag {
    pub purpose: Purpose,
    pub from: Pos2,
    pub to: Pos2,
    /// The button was released in this frame.
    pub is_over: bool,
}

#[derive(Default)]
pub struct Dragging(Option<Drag>);

impl Dragging {
    /// Esc gives a drag up.
    pub fn follow(&mut self, response: &Response, drag_zooms: bool) -> Option<Drag> {
        let (origin, shift, escape) = response
            .ctx
            .input(|input| (input.pointer.press_origin(), input.modifiers.shift, input.key_pressed(Key::Escape)));
        if let Some(from) = origin.filter(|_| response.drag_started()) {
            let purpose = match response.dragged_by(PointerButton::Primary) {
                true if shift => Purpose::Measure,
                is_left if is_left == drag_zooms => Purpose::Zoom,
                _ => Purpose::Restrict,
            };
            self.0 = Some(Drag { purpose, from, to: from, is_over: false });
        }
        let before = self.0.take().filter(|_| !escape && (response.dragged() || response.drag_stopped()))?;
        let drag = Drag {
            to: response.interact_pointer_pos().unwrap_or(before.to),
            is_over: response.drag_stopped(),
            ..before
        };
        self.0 = (!drag.is_over).then_some(drag);
        Some(drag)
    }
}

/// For the status bar.
pub fn hint(drag_zooms: bool) -> &'static str {
    match drag_zooms {
        false => "Drag chooses ranks  ·  right drag zooms  ·  Shift+drag measures  ·  double click shows all",
        true => "Drag zooms  ·  right drag chooses ranks  ·  Shift+drag measures  ·  double click shows all",
    }
}

pub fn paint_box(ui: &Ui, area: Rect) {
    let accent = Palette::of(ui).accent;
    ui.painter().rect(area, 0, accent.gamma_multiply(0.15), Stroke::new(1.0, accent), StrokeKind::Inside);
}

/// The lower and the upper corner of a part of the scene, in the units of the axes.
pub fn corners(frame: &Frame, area: Rect) -> [[f64; 2]; 2] {
    let ([x0, y0], [x1, y1]) = (frame.values_at(area.min.into()), frame.values_at(area.max.into()));
    [[x0.min(x1), y0.min(y1)], [x0.max(x1), y0.max(y1)]]
}

/// The part of an axis that is shown, as fractions of the whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    from: f64,
    to: f64,
}

impl Default for Window {
    fn default() -> Self {
        Self { from: 0.0, to: 1.0 }
    }
}

impl Window {
    /// A few ranks out of ten million.
    const NARROWEST: f64 = 2e-7;

    /// The part between two fractions of this one. It stays within the whole.
    pub fn part(self, from: f64, to: f64) -> Self {
        let own = self.to - self.from;
        let width = ((to - from) * own).clamp(Self::NARROWEST, 1.0);
        let from = (self.from + from * own).clamp(0.0, 1.0 - width);
        Self { from, to: from + width }
    }

    /// By the wheel and the keys, about the fraction that the pointer is at.
    pub fn steered(self, ui: &Ui, pointer: f64, has_arrows: bool) -> Self {
        let is_typing = ui.text_edit_focused();
        let (zoom, pan) = ui.input(|input| {
            let pressed = |key| f64::from(!is_typing && input.modifiers.is_none() && input.key_pressed(key));
            let zoom = f64::from(input.zoom_delta()) * 1.5f64.powf(pressed(Key::W) - pressed(Key::S));
            let arrows = f64::from(has_arrows) * (pressed(Key::ArrowRight) - pressed(Key::ArrowLeft));
            (
                zoom,
                0.2 * (pressed(Key::D) - pressed(Key::A) + arrows) - f64::from(input.smooth_scroll_delta().x) / 400.0,
            )
        });
        if (zoom, pan) == (1.0, 0.0) {
            self
        } else {
            self.part(pointer - pointer / zoom + pan, pointer + (1.0 - pointer) / zoom + pan)
        }
    }

    pub fn of(self, axis: Axis) -> Axis {
        if self == Self::default() { axis } else { axis.part(self.from, self.to) }
    }
}
