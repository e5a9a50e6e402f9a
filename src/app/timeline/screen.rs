//! The timeline as it lies on the screen: what is at a point, and the ranges that are painted over it.

use std::ops::Range;

use eframe::egui::{Align2, Pos2, Rect, StrokeKind, Ui, vec2};

use super::navigation::Navigator;
use crate::app::theme;
use crate::app::theme::Palette;
use crate::app::widgets::one_line;
use crate::engine::timeline::details::Target;
use crate::figure::Point;
use crate::figure::timeline::Layout;
use crate::model::{Ticks, TraceRowId};

/// A box that is narrower or flatter than this leaves that direction as it is.
pub const LEAST_DRAG: f32 = 8.0;

#[derive(Clone, Copy)]
pub struct Screen<'a> {
    pub navigator: Navigator<'a>,
    pub layout: &'a Layout,
    pub origin: Pos2,
}

impl Screen<'_> {
    pub fn point(self, position: Pos2) -> Point {
        (position - self.origin).into()
    }

    /// The overview strip's own time axis.
    pub fn whole_run(self) -> Layout {
        let rows = self.layout.overview.unwrap_or(self.layout.rows);
        Layout { window: self.navigator.picture.timeline.digest.span(), rows, tracks: rows, ..Layout::default() }
    }

    pub fn is_in_overview(self, point: Point) -> bool {
        self.layout.overview.is_some_and(|strip| strip.contains(point))
    }

    pub fn row_at(self, [_, y]: Point) -> Option<TraceRowId> {
        let (timeline, rows) = (&self.navigator.picture.timeline, self.layout.rows);
        (rows.top..=rows.bottom).contains(&y).then(|| timeline.rows[self.layout.position_at(timeline, y)])
    }

    /// `None` for a flat box, or one that stays in a row or begins below the rows.
    pub fn rows_between(self, from: f32, to: f32) -> Option<Range<usize>> {
        let timeline = &self.navigator.picture.timeline;
        let [first, last] = [from.min(to), from.max(to)].map(|y| self.layout.position_at(timeline, y));
        ((to - from).abs() > 2.0 * LEAST_DRAG && first < last && from < self.layout.rows.bottom)
            .then_some(first..last + 1)
    }

    pub fn target(self, point: Point) -> Option<Target> {
        let picture = self.navigator.picture;
        if let Some(subject) = picture.timeline.subject_at(self.layout, &picture.scene.look, point) {
            return Some(Target::Subject(subject.clone()));
        }
        let (rows, frame) = picture.timeline.frame_at(self.layout, point)?;
        Some(Target::Pixel {
            rows: rows.to_vec(),
            frame,
            time: self.layout.time_at(point[0]),
            slack: picture.timeline.blur(),
        })
    }

    fn rect(self, layout: &Layout, window: &Range<Ticks>, rows: Option<Range<usize>>) -> Rect {
        let count = self.navigator.picture.timeline.rows.len() as f32;
        let edge = |position: usize| layout.rows.top + layout.rows.height() * position as f32 / count;
        let down = rows.map_or(layout.rows.top..=layout.tracks.bottom, |rows| edge(rows.start)..=edge(rows.end));
        Rect::from_x_y_ranges(layout.x_within(window.start)..=layout.x_within(window.end), down)
            .translate(self.origin.to_vec2())
    }

    /// A stretch of time with its length.
    pub fn paint_box(self, ui: &Ui, layout: &Layout, window: &Range<Ticks>, rows: Option<Range<usize>>) {
        let (palette, rect) = (Palette::of(ui), self.rect(layout, window, rows));
        ui.painter().rect(rect, 0, palette.accent.gamma_multiply(0.22), (1.5, palette.accent), StrokeKind::Middle);
        let length = self.navigator.picture.timeline.clock().duration(window.end - window.start);
        let text = one_line(ui, &length, theme::strong(), palette.on_accent, f32::INFINITY);
        let tag = Align2::CENTER_TOP.anchor_size(rect.center_top() + vec2(0.0, 3.0), text.size() + vec2(10.0, 4.0));
        ui.painter().rect_filled(tag, 4, palette.accent);
        ui.painter().galley(tag.center() - text.size() / 2.0, text, palette.on_accent);
    }

    /// What was measured, and a veil over the time that the trees leave out.
    pub fn paint_ranges(self, ui: &Ui, measured: Option<&Range<Ticks>>) {
        let (home, window) = (&self.navigator.picture.home, &self.layout.window);
        for outside in [window.start..home.start, home.end..window.end].iter().filter(|range| !range.is_empty()) {
            ui.painter().rect_filled(
                self.rect(self.layout, outside, None),
                0,
                Palette::of(ui).panel.gamma_multiply(0.6),
            );
        }
        if let Some(measured) = measured.filter(|range| range.start < window.end && range.end > window.start) {
            self.paint_box(ui, self.layout, measured, None);
        }
    }
}
