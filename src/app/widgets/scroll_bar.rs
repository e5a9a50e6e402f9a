//! A scroll bar for a pane that keeps its own position.

use eframe::egui::{Id, Rect, Sense, Ui, Vec2};

use crate::app::theme::{Palette, SCROLL_BAR};

/// How near to a scroll bar the pointer has to be.
pub const BAR_REACH: f32 = 12.0;

/// A thin bar along `track`, in the direction of its longer side. All lengths are in the caller's unit.
/// Gives the new position while it is dragged.
pub fn scroll_bar(
    ui: &Ui,
    id: Id,
    track: Rect,
    position: f64,
    visible: f64,
    whole: f64,
) -> Option<f64> {
    const SHORTEST_HANDLE: f32 = 28.0;
    let axis = usize::from(track.height() > track.width());
    let length = track.size()[axis];
    if whole <= visible || length <= SHORTEST_HANDLE {
        return None;
    }
    let handle_length = (length * (visible / whole) as f32).max(SHORTEST_HANDLE);
    let travel = length - handle_length;
    let range = whole - visible;
    let start = track.min[axis] + travel * (position / range).min(1.0) as f32;

    let response = ui.interact(track, id, Sense::CLICK | Sense::DRAG);
    let lit = response.hovered() || response.dragged();
    let mut handle = track
        .with_min_x(track.right() - SCROLL_BAR - 1.0)
        .with_min_y(track.bottom() - SCROLL_BAR - 1.0);
    (handle.min[axis], handle.max[axis]) = (start, start + handle_length);
    let colour = Palette::of(ui)
        .faint
        .gamma_multiply(if lit { 1.0 } else { 0.6 });
    ui.painter()
        .rect_filled(handle.shrink2(Vec2::splat(0.5)), 3, colour);

    let pointer = response.interact_pointer_pos()?[axis];
    if ui.input(|input| input.pointer.any_pressed()) {
        let on_handle = (start..start + handle_length).contains(&pointer);
        ui.data_mut(|data| {
            data.insert_temp(
                id,
                if on_handle {
                    pointer - start
                } else {
                    handle_length / 2.0
                },
            )
        });
    }
    let grip: f32 = ui.data(|data| data.get_temp(id))?;
    Some(f64::from(((pointer - grip - track.min[axis]) / travel).clamp(0.0, 1.0)) * range)
}
