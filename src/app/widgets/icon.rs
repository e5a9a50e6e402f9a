//! The pictograms, which are characters of the Phosphor font.

use eframe::egui::{Align2, Color32, Painter, Pos2, Response, Sense, Ui, Vec2};
use iconflow::{IconRef, Pack, Size, Style};

use crate::app::theme;

pub const ICON_SIZE: f32 = 14.0;

/// By its name on phosphoricons.com, such as `Icon("flame")`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Icon(pub &'static str);

impl Icon {
    pub const CHECK: Self = Self("check");
    pub const CLOSE: Self = Self("x");
    pub const CLOSED: Self = Self("caret-right");
    pub const ERROR: Self = Self("warning-circle");
    pub const EXPORT: Self = Self("export");
    pub const OPENED: Self = Self("caret-down");
    pub const SEARCH: Self = Self("magnifying-glass");
    pub const WARNING: Self = Self("warning");

    /// It can stand in any proportional text.
    pub fn character(self) -> char {
        let character = self
            .look_up()
            .and_then(|icon| char::from_u32(icon.codepoint));
        debug_assert!(character.is_some(), "there is no icon named {}", self.0);
        character.unwrap_or(' ')
    }

    pub fn paint(self, painter: &Painter, centre: Pos2, size: f32, colour: Color32) {
        painter.text(
            centre,
            Align2::CENTER_CENTER,
            self.character(),
            theme::icons(size),
            colour,
        );
    }

    pub fn show(self, ui: &mut Ui, size: f32, colour: Color32) -> Response {
        let (rect, response) = ui.allocate_exact_size(Vec2::splat(size), Sense::hover());
        self.paint(ui.painter(), rect.center(), size, colour);
        response
    }

    fn look_up(self) -> Option<IconRef> {
        iconflow::try_icon(Pack::Phosphor, self.0, Style::Regular, Size::Regular).ok()
    }
}
