//! The timeline as it lies on the screen: what is at a point, and the ranges that are painted over it.

use std::ops::Range;

use eframe::egui::{Align2, Pos2, Rect, StrokeKind, Ui, vec2};

use super::navigation::Navigator;
use crate::app::theme;
use crate::app::theme::Palette;
use crate::app::widgets::one_line;
use crate::figure::Point;
use crate::figure::timeline::{HitMap, LabelledRow, Layout};
use crate::model::Ticks;
use crate::protocol::timeline::TimelineTarget;

/// A box that is narrower or flatter than this leaves that direction as it is.
pub const LEAST_DRAG: f32 = 8.0;

#[derive(Clone, Copy)]
pub struct Screen<'a> {
    pub navigator: Navigator<'a>,
    pub hit_map: &'a HitMap,
    pub layout: &'a Layout,
    pub origin: Pos2,
}

impl<'a> Screen<'a> {
    /// `None` for a timeline without rows.
    pub fn new(navigator: Navigator<'a>, origin: Pos2) -> Option<Self> {
        let hit_map = navigator.picture.hit_map.as_ref()?;
        Some(Self {
            navigator,
            hit_map,
            layout: &hit_map.layout,
            origin,
        })
    }

    /// How far above or below its panels a place on the screen is.
    pub fn distance_to(self, position: Pos2) -> f32 {
        let [_, y] = self.point(position);
        (self.layout.rows.top - y)
            .max(y - self.layout.tracks.bottom)
            .max(0.0)
    }

    pub fn point(self, position: Pos2) -> Point {
        (position - self.origin).into()
    }

    /// The overview strip's own time axis.
    pub fn whole_run(self) -> Layout {
        let rows = self.layout.overview.unwrap_or(self.layout.rows);
        Layout {
            window: self.navigator.picture.times.span.clone(),
            rows,
            tracks: rows,
            ..Layout::default()
        }
    }

    pub fn is_in_overview(self, point: Point) -> bool {
        self.layout
            .overview
            .is_some_and(|strip| strip.contains(point))
    }

    /// The row whose label, left of the rows, the point is on.
    pub fn row_label_at(self, [x, y]: Point) -> Option<&'a LabelledRow> {
        if x < self.layout.rows.left && self.hit_map.group_at([x, y]).is_none() {
            self.hit_map.row_at(y)
        } else {
            None
        }
    }

    /// `None` for a flat box, or one that stays in a row or begins below the rows.
    pub fn rows_between(self, from: f32, to: f32) -> Option<Range<usize>> {
        let first = self.hit_map.position_at(from.min(to));
        let last = self.hit_map.position_at(from.max(to));
        if (to - from).abs() <= 2.0 * LEAST_DRAG || first == last || from >= self.layout.rows.bottom
        {
            return None;
        }
        Some(first..last + 1)
    }

    pub fn target(self, point: Point) -> Option<TimelineTarget> {
        if let Some(subject) = self.hit_map.subject_at(point) {
            return Some(TimelineTarget::Subject(subject.clone()));
        }
        let (rows, frame) = self.hit_map.frame_at(point)?;
        Some(TimelineTarget::Pixel {
            rows,
            frame,
            time: self.layout.time_at(point[0]),
            slack: self.hit_map.slack,
        })
    }

    fn rect(self, layout: &Layout, window: &Range<Ticks>, rows: Option<Range<usize>>) -> Rect {
        let count = self.navigator.picture.positions.len() as f32;
        let edge =
            |position: usize| layout.rows.top + layout.rows.height() * position as f32 / count;
        let down = rows.map_or(layout.rows.top..=layout.tracks.bottom, |rows| {
            edge(rows.start)..=edge(rows.end)
        });
        Rect::from_x_y_ranges(
            layout.x_within(window.start)..=layout.x_within(window.end),
            down,
        )
        .translate(self.origin.to_vec2())
    }

    /// A stretch of time with its length.
    pub fn paint_box(
        self,
        ui: &Ui,
        layout: &Layout,
        window: &Range<Ticks>,
        rows: Option<Range<usize>>,
    ) {
        let palette = Palette::of(ui);
        let rect = self.rect(layout, window, rows);
        ui.painter().rect(
            rect,
            0,
            palette.accent.gamma_multiply(0.22),
            (1.5, palette.accent),
            StrokeKind::Middle,
        );
        let length = self
            .navigator
            .picture
            .times
            .clock
            .duration(window.end - window.start);
        let text = one_line(
            ui,
            &length,
            theme::strong(),
            palette.on_accent,
            f32::INFINITY,
        );
        let tag = Align2::CENTER_TOP.anchor_size(
            rect.center_top() + vec2(0.0, 3.0),
            text.size() + vec2(10.0, 4.0),
        );
        ui.painter().rect_filled(tag, 4, palette.accent);
        ui.painter()
            .galley(tag.center() - text.size() / 2.0, text, palette.on_accent);
    }

    /// What was measured, and a veil over the time that the trees leave out.
    pub fn paint_ranges(self, ui: &Ui, measured: Option<&Range<Ticks>>) {
        let home = &self.navigator.picture.times.home;
        let window = &self.layout.window;
        for outside in [window.start..home.start, home.end..window.end]
            .iter()
            .filter(|range| !range.is_empty())
        {
            ui.painter().rect_filled(
                self.rect(self.layout, outside, None),
                0,
                Palette::of(ui).panel.gamma_multiply(0.6),
            );
        }
        if let Some(measured) =
            measured.filter(|range| range.start < window.end && range.end > window.start)
        {
            self.paint_box(ui, self.layout, measured, None);
        }
    }
}
