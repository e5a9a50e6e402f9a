//! One finding: a name that is a link, its value and share, and perhaps a sentence below.

use eframe::egui::{
    Align2, Color32, CursorIcon, Rect, Response, Role, Sense, Ui, WidgetInfo, pos2, vec2,
};

use crate::app::theme::{self, CONTROL, GAP, Palette, RADIUS, TIGHT};
use crate::app::widgets::{focus_ring, paint_text};
use crate::figure::number::Style;

pub const STYLE: Style = Style::Typeset;

const VALUE_WIDTH: f32 = 88.0;
const SHARE_WIDTH: f32 = 56.0;
const BAR_WIDTH: f32 = 96.0;

#[derive(Default)]
pub struct Line<'a> {
    pub name: &'a str,
    /// Subdued, after the name.
    pub aside: &'a str,
    /// Subdued, on lines of its own.
    pub note: &'a str,
    /// What two runs have, in columns before the value.
    pub compared: Option<[&'a str; 2]>,
    pub value: &'a str,
    pub share: Option<f64>,
    pub colour: Option<Color32>,
    pub is_plain: bool,
}

impl Line<'_> {
    /// The headings of the columns of `compared` and `value`.
    pub fn titles(ui: &mut Ui, compared: [&str; 2], value: &str) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW));
        Line {
            compared: Some(compared),
            value,
            ..Line::default()
        }
        .paint_numbers(ui, rect, Palette::of(ui).subdued);
    }

    pub fn show(&self, ui: &mut Ui) -> Response {
        let palette = Palette::of(ui);
        let indent = if self.colour.is_some() {
            2.0 * GAP
        } else {
            0.0
        };
        let note = ui.painter().layout(
            self.note.into(),
            theme::small(),
            palette.subdued,
            ui.available_width() - indent,
        );
        let height = if self.note.is_empty() {
            CONTROL
        } else {
            CONTROL + note.size().y + 2.0
        };
        let sense = if self.is_plain {
            Sense::hover()
        } else {
            Sense::click()
        };
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), sense);
        let role = if self.is_plain {
            Role::Label
        } else {
            Role::Link
        };
        response.widget_info(|| WidgetInfo::labeled(role, true, self.spoken()));
        if response.hovered() && !self.is_plain {
            ui.painter()
                .rect_filled(rect.expand2(vec2(TIGHT, 0.0)), RADIUS, palette.hover);
            ui.set_cursor_icon(CursorIcon::PointingHand);
        }
        focus_ring(ui, &response);
        let (top, below) = rect.split_top_bottom_at_y(rect.top() + CONTROL);
        if let Some(colour) = self.colour {
            ui.painter()
                .circle_filled(pos2(top.left() + TIGHT, top.center().y), TIGHT, colour);
        }
        let mut names = self.paint_numbers(ui, top.with_min_x(top.left() + indent), palette.text);
        let colour = if self.is_plain {
            palette.text
        } else {
            palette.emphasis
        };
        names.min.x = paint_text(
            ui,
            names,
            Align2::LEFT_CENTER,
            self.name,
            theme::body(),
            colour,
        )
        .right()
            + GAP;
        if names.width() > 2.0 * CONTROL {
            paint_text(
                ui,
                names,
                Align2::LEFT_CENTER,
                self.aside,
                theme::body(),
                palette.subdued,
            );
        }
        ui.painter()
            .galley(below.min + vec2(indent, -2.0), note, palette.subdued);
        response
    }

    fn spoken(&self) -> String {
        let parts = [self.name]
            .into_iter()
            .chain(self.compared.into_iter().flatten())
            .chain([self.value]);
        parts.collect::<Vec<_>>().join(" ").trim_end().to_owned()
    }

    /// From the right: the bar, the share, the value and those compared. Gives the room that is left.
    fn paint_numbers(&self, ui: &Ui, mut room: Rect, colour: Color32) -> Rect {
        let palette = Palette::of(ui);
        let is_wide = room.width() > 420.0;
        let mut take = |width: f32| {
            let taken;
            (room, taken) = room.split_left_right_at_x(room.right() - width);
            taken
        };
        if let Some(share) = self.share.filter(|share| share.is_finite()) {
            if is_wide {
                let track = take(BAR_WIDTH).shrink2(vec2(0.0, 9.0));
                meter(
                    ui,
                    track.with_min_x(track.left() + GAP),
                    share,
                    self.colour.unwrap_or(palette.measured),
                );
            }
            paint_text(
                ui,
                take(SHARE_WIDTH),
                Align2::RIGHT_CENTER,
                &STYLE.percent(share),
                theme::body(),
                palette.subdued,
            );
        }
        let width = if self.share.is_some() || self.compared.is_some() {
            VALUE_WIDTH
        } else {
            2.0 * VALUE_WIDTH
        };
        let mut left = 0.0;
        for text in [self.value]
            .into_iter()
            .chain(self.compared.into_iter().flatten().rev())
        {
            left = paint_text(
                ui,
                take(width),
                Align2::RIGHT_CENTER,
                text,
                theme::body(),
                colour,
            )
            .left();
        }
        room.with_max_x(left - GAP)
    }
}

pub fn meter(ui: &Ui, track: Rect, share: f64, colour: Color32) {
    ui.painter().rect_filled(track, 3, Palette::of(ui).hairline);
    let width = (track.width() * share.clamp(0.0, 1.0) as f32).max(2.0);
    ui.painter()
        .rect_filled(track.with_max_x(track.left() + width), 3, colour);
}
