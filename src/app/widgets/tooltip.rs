//! The tooltip of figures.

use eframe::egui::{PopupAnchor, Response, Tooltip};

use super::layout::section_title;

/// A tooltip that follows the pointer at once. Its first line stands out.
pub fn tell(response: Response, description: &str) -> Response {
    if !response.context_menu_opened() {
        let tooltip = Tooltip::always_open(
            response.ctx.clone(),
            response.layer_id,
            response.id,
            PopupAnchor::Pointer,
        );
        tooltip.gap(14.0).show(|ui| {
            ui.set_max_width(460.0);
            ui.spacing_mut().item_spacing.y = 2.0;
            let (first, rest) = description.split_once('\n').unwrap_or((description, ""));
            section_title(ui, first);
            if !rest.is_empty() {
                ui.label(rest);
            }
        });
    }
    response
}
