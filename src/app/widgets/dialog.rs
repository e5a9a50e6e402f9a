//! Modal dialogs.

use eframe::egui::{Align, Color32, Frame, Id, Layout, Modal, Popup, RichText, Ui, vec2};

use super::{Button, Icon, boxed};
use crate::app::theme::{self, CONTROL, GAP, Palette};

/// Shows a dialog for this frame. False once it is dismissed: by Esc, its cross or `ui.close()`.
pub fn dialog(ui: &Ui, title: &str, width: f32, content: impl FnOnce(&mut Ui)) -> bool {
    let palette = Palette::of(ui);
    let shown = modal(ui, Id::unique(("dialog", title))).show(
        ui,
        boxed(|ui| {
            ui.set_width(width.min(ui.content_rect().width() - 64.0));
            ui.horizontal(|ui| {
                ui.label(
                    RichText::new(title)
                        .font(theme::heading())
                        .color(palette.emphasis),
                );
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    if ui
                        .add(Button::icon_only(Icon::CLOSE, "Close dialog"))
                        .clicked()
                    {
                        ui.close();
                    }
                });
            });
            ui.add_space(GAP / 2.0);
            content(ui);
        }),
    );
    // A stray click must not throw away what was typed.
    shown.backdrop_response.clicked() || !shown.should_close()
}

/// A dialog's surface and backdrop, without a title.
pub fn modal(ui: &Ui, id: Id) -> Modal {
    let dimming = if Palette::of(ui).is_dark { 130 } else { 60 };
    Modal::new(id)
        .frame(Frame::window(ui.style()))
        .backdrop_color(Color32::from_black_alpha(dimming))
}

/// The buttons at a dialog's foot, from right to left: add the primary one first.
pub fn dialog_buttons<R>(ui: &mut Ui, buttons: impl FnOnce(&mut Ui) -> R) -> R {
    ui.add_space(GAP);
    let size = vec2(ui.available_width(), CONTROL);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), buttons)
        .inner
}

/// False while a dialog or a menu is open. A tooltip that was showing when a key opened one would lie over it.
pub fn is_uncovered(ui: &Ui) -> bool {
    !Popup::is_any_open(ui) && ui.memory(|memory| memory.top_modal_layer().is_none())
}
