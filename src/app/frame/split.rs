//! Dividing a rectangle between two panes, by a line that can be dragged.

use eframe::egui::{Align, CursorIcon, Id, Layout, Rect, Sense, Ui, UiBuilder};

use crate::app::theme::Palette;

const SMALLEST_PANE: f32 = 140.0;
const GRIP: f32 = 3.0;

#[derive(Clone, Copy)]
pub enum Axis {
    Across,
    Down,
}

pub struct Split {
    whole: Rect,
    axis: Axis,
    pub first: Rect,
    pub second: Rect,
}

impl Split {
    /// `share` is that of the first pane.
    pub fn new(whole: Rect, axis: Axis, share: f32) -> Self {
        let index = axis as usize;
        let mut first = whole;
        let mut second = whole;
        let length = whole.size()[index];
        let least = SMALLEST_PANE.min(length / 2.0);
        first.max[index] =
            (whole.min[index] + (length * share).max(least).min(length - least)).round();
        second.min[index] = first.max[index] + 1.0;
        Self {
            whole,
            axis,
            first,
            second,
        }
    }

    /// The second pane is a strip of this height.
    pub fn above_strip(whole: Rect, height: f32) -> Self {
        let top = whole.bottom() - height;
        Self {
            whole,
            axis: Axis::Down,
            first: whole.with_max_y(top - 1.0),
            second: whole.with_min_y(top),
        }
    }

    pub fn paint_line(&self, ui: &Ui) -> Rect {
        let index = self.axis as usize;
        let mut line = self.whole;
        (line.min[index], line.max[index]) = (self.first.max[index], self.second.min[index]);
        ui.painter().rect_filled(line, 0, Palette::of(ui).border);
        line
    }

    /// Gives the share that the line is dragged to. Call it after the panes, so that it gets the pointer before them.
    pub fn handle(&self, ui: &Ui, id: Id) -> Option<f32> {
        let index = self.axis as usize;
        let line = self.paint_line(ui);
        let cursor = [CursorIcon::ResizeHorizontal, CursorIcon::ResizeVertical][index];
        let response = ui
            .interact(line.expand(GRIP), id, Sense::DRAG)
            .on_hover_and_drag_cursor(cursor);
        if response.hovered() || response.dragged() {
            ui.painter().rect_filled(line, 0, Palette::of(ui).accent);
        }
        if !response.dragged() {
            return None;
        }
        let pointer = response.interact_pointer_pos()?;
        Some(
            ((pointer[index] - self.whole.min[index]) / self.whole.size()[index]).clamp(0.05, 0.95),
        )
    }
}

/// A pane's own `Ui`, which cannot draw or grow beyond `rect`.
pub fn pane(ui: &mut Ui, name: &str, rect: Rect) -> Ui {
    let mut pane = ui.new_child(
        UiBuilder::new()
            .id_salt(name)
            .max_rect(rect)
            .layout(Layout::top_down(Align::Min)),
    );
    pane.shrink_clip_rect(rect);
    pane
}
