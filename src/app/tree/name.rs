//! The first column: indentation, caret, mark, name and place.

use eframe::egui::{Align2, Color32, CursorIcon, Pos2, Rect, StrokeKind, Ui, Vec2, pos2, vec2};

use crate::analysis::view::Role;
use crate::app::theme;
use crate::app::theme::{GAP, INDENT, Palette, TIGHT};
use crate::app::widgets::{Icon, one_line, paint_badge, paint_text};
use crate::figure::color;
use crate::figure::font::Font;
use crate::figure::words::fit_name;
use crate::model::{Kind, base_name};
use crate::protocol::listing::PageRow;
use crate::protocol::rows::Label;

const CARET: f32 = 16.0;
const MARK: f32 = 16.0;
/// What indentation leaves for a name.
const NAME_ROOM: f32 = 210.0;
const BADGE_ROOM: f32 = 44.0;

/// Deep trees are indented in smaller steps and then moved left, so that their names stay in sight.
pub struct Indent {
    step: f32,
    skipped_levels: u32,
    furthest: f32,
}

impl Indent {
    pub fn fitting(depths: impl Iterator<Item = u32>, width: f32) -> Self {
        let (shallowest, deepest) = depths.fold((u32::MAX, 0), |(low, high), depth| {
            (depth.min(low), depth.max(high))
        });
        let room = (width - NAME_ROOM).max(width * 0.35);
        let levels = deepest.saturating_sub(shallowest) as f32;
        let step = [INDENT, 10.0, 7.0]
            .into_iter()
            .find(|step| levels * step <= room)
            .unwrap_or(5.0);
        Self {
            step,
            skipped_levels: deepest.saturating_sub((room / step) as u32).min(shallowest),
            furthest: room + 40.0,
        }
    }

    fn of(&self, depth: u32) -> f32 {
        (depth.saturating_sub(self.skipped_levels) as f32 * self.step).min(self.furthest)
    }
}

/// Where a click means something other than the row.
#[derive(Default)]
pub struct Parts {
    pub caret: Option<Rect>,
    pub call_site: Option<Rect>,
}

pub struct NameCell<'a> {
    pub row: &'a PageRow,
    pub label: &'a Label,
    pub side: Option<usize>,
    pub at_call: bool,
}

impl NameCell<'_> {
    pub fn paint(&self, ui: &Ui, cell: Rect, indent: &Indent, pointer: Option<Pos2>) -> Parts {
        let palette = Palette::of(ui);
        let mut parts = Parts::default();
        let left = cell.left() + TIGHT + indent.of(self.row.depth);
        let middle = cell.center().y;
        if self.row.has_children {
            let caret = Rect::from_x_y_ranges(left - TIGHT..=left + CARET + TIGHT, cell.y_range());
            let is_lit = pointer.is_some_and(|pointer| caret.contains(pointer));
            let icon = if self.row.is_open {
                Icon::OPENED
            } else {
                Icon::CLOSED
            };
            icon.paint(
                ui.painter(),
                caret.center(),
                11.0,
                if is_lit {
                    palette.emphasis
                } else {
                    palette.subdued
                },
            );
            parts.caret = Some(caret);
        }
        let is_absent = self
            .side
            .is_some_and(|run| self.label.in_runs.get(run) == Some(&false));
        paint_mark(ui, self.label, pos2(left + CARET + 6.0, middle), is_absent);

        let mut rest =
            Rect::from_x_y_ranges(left + CARET + MARK..=cell.right() - TIGHT, cell.y_range());
        let status = if is_absent {
            None
        } else {
            self.status(palette)
        };
        let name = self.paint_name(
            ui,
            rest.with_max_x(rest.right() - status.map_or(0.0, |_| BADGE_ROOM)),
            is_absent,
        );
        rest.min.x = name.right() + GAP - 2.0;
        if let Some((word, colour)) = status {
            rest.min.x = paint_badge(ui, rest.left_center(), word, colour).right() + GAP - 2.0;
        }
        if !is_absent {
            parts.call_site = self.paint_place(ui, rest, pointer);
        }
        parts
    }

    fn status(&self, palette: &Palette) -> Option<(&'static str, Color32)> {
        match self.label.in_runs[..] {
            [false, ..] => Some(("new", palette.worse)),
            [.., false] => Some(("gone", palette.better)),
            _ => None,
        }
    }

    fn paint_name(&self, ui: &Ui, room: Rect, is_absent: bool) -> Rect {
        let palette = Palette::of(ui);
        let colour = match self.label.kind {
            _ if is_absent => palette.faint,
            Kind::Loop | Kind::Line | Kind::Address => palette.text,
            _ => palette.emphasis,
        };
        let set = |name: &str| one_line(ui, name, theme::body(), colour, room.width());
        let whole = set(&self.label.short_name);
        let by_line = match self.label.kind {
            _ if self.label.line == 0 => None,
            Kind::Loop => Some(format!("loop at line {}", self.label.line)),
            Kind::Line => Some(format!("line {}", self.label.line)),
            _ => None,
        };
        let text = match by_line {
            _ if !whole.elided => whole,
            Some(by_line) => set(&by_line),
            None => set(&fit_name(
                Font::regular(theme::body().size),
                &self.label.short_name,
                room.width(),
            )),
        };
        let place = Align2::LEFT_CENTER.align_size_within_rect(text.size(), room);
        if self.row.matches_search {
            ui.painter()
                .rect_filled(place.expand2(vec2(2.0, 1.0)), 3, palette.found);
        }
        ui.painter().galley(place.min, text, colour);
        place
    }

    /// The subdued text after the name. Gives the place of the call site, which can be clicked.
    fn paint_place(&self, ui: &Ui, mut rest: Rect, pointer: Option<Pos2>) -> Option<Rect> {
        let palette = Palette::of(ui);
        let label = self.label;
        if let Some(detail) = &label.detail {
            rest.min.x = paint_small(ui, rest, detail, palette.subdued)
                .map_or(rest.right(), |text| text.right() + GAP);
        }
        if label.call_line == 0 {
            // Without a file, it is the load module that tells functions of one name apart.
            let home = base_name(if label.has_source {
                &label.file
            } else {
                &label.module
            });
            let says_nothing = label.short_name.contains(home) || label.is_placeholder;
            if label.kind.is_procedure()
                && matches!(label.role, Role::Code | Role::Caller)
                && !says_nothing
            {
                paint_small(ui, rest, home, palette.subdued);
            }
            return None;
        }
        let colour = if self.at_call {
            palette.accent
        } else {
            palette.subdued
        };
        // It is the line that tells two calls apart, so the file goes first.
        let texts =
            [base_name(&label.call_file), ""].map(|file| format!("{file}:{}", label.call_line));
        let text = texts
            .iter()
            .find(|text| !one_line(ui, text, theme::small(), colour, rest.width()).elided)?;
        let place = Rect::from_x_y_ranges(
            paint_small(ui, rest, text, colour)?.x_range(),
            rest.y_range(),
        );
        if pointer.is_some_and(|pointer| place.contains(pointer)) {
            ui.painter()
                .hline(place.x_range(), place.bottom() - 3.0, (1.0, colour));
            ui.set_cursor_icon(CursorIcon::PointingHand);
        }
        Some(place)
    }
}

fn paint_small(ui: &Ui, room: Rect, text: &str, colour: Color32) -> Option<Rect> {
    if room.width() <= 24.0 {
        return None;
    }
    Some(paint_text(
        ui,
        room,
        Align2::LEFT_CENTER,
        text,
        theme::small(),
        colour,
    ))
}

/// A function's own colour, hollow where it is inlined; an icon for all else.
fn paint_mark(ui: &Ui, label: &Label, centre: Pos2, is_absent: bool) {
    let palette = Palette::of(ui);
    let icon = match (label.role, label.kind) {
        (Role::Module, _) => "cube",
        (Role::File, _) => "file-code",
        (_, Kind::Root) => "sigma",
        (_, Kind::Entry) => "sign-in",
        (_, Kind::Loop) => "repeat",
        (_, Kind::Line | Kind::Address) => "minus",
        (_, kind) => {
            let colour = if is_absent {
                palette.border
            } else {
                palette.mark(color::function(&label.stored_name, label.category))
            };
            let square = Rect::from_center_size(centre, Vec2::splat(8.0));
            if matches!(kind, Kind::Inlined | Kind::Macro) {
                ui.painter()
                    .rect_stroke(square, 2, (1.5, colour), StrokeKind::Inside);
            } else {
                ui.painter().rect_filled(square, 2, colour);
            }
            return;
        }
    };
    Icon(icon).paint(
        ui.painter(),
        centre,
        12.0,
        if is_absent {
            palette.border
        } else {
            palette.subdued
        },
    );
}

/// For a row that is on the screen before its page.
pub fn paint_placeholder(ui: &Ui, cell: Rect) {
    let bar = Rect::from_min_size(
        cell.left_center() + vec2(CARET + MARK, -3.0),
        vec2(cell.width() * 0.4, 6.0),
    );
    ui.painter().rect_filled(bar, 3, Palette::of(ui).hairline);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_a_hundred_thousand_calls_deep_stay_in_sight_and_in_steps() {
        let indent = Indent::fitting(100_000..100_040, 450.0);
        assert!(indent.of(100_039) <= 450.0 - NAME_ROOM);
        assert!(indent.of(100_000) < indent.of(100_001));
        assert_eq!(Indent::fitting(0..5, 450.0).of(4), 4.0 * INDENT);
    }
}
