//! The coloured areas of a timeline: the rows, the unfolded call stack and the overview strip.

use super::content::Timeline;
use super::gutter::Gutter;
use super::layout::Layout;
use super::marks::{crossings, outline};
use super::palette::{Palette, is_blank};
use crate::analysis::timeline::{Cell, IDLE, Lanes, equal_runs};
use crate::figure::color::Rgb;
use crate::figure::{Align, Canvas, Ink, Mark, Paint, Rect, Stroke};
use crate::model::ContextId;
use crate::order::OrderBy;

/// A lane that is tall enough gives the last of this many stripes to its brief frames.
pub const STRIPES: usize = 4;

pub struct Fills<'a> {
    timeline: &'a Timeline,
    ink: Ink,
    pub palette: Palette<'a>,
}

impl<'a> Fills<'a> {
    pub fn new(timeline: &'a Timeline, ink: Ink) -> Self {
        Self {
            timeline,
            ink,
            palette: Palette::new(timeline, ink),
        }
    }

    fn color(&self, frame: ContextId) -> Rgb {
        self.palette.color(frame)
    }

    /// Names keep clear of `marks`.
    pub fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout, marks: &[Mark]) {
        self.lanes(canvas, layout.rows, &self.timeline.lanes, marks);
        if self.timeline.lanes.is_nearly_blank() {
            self.widen_specks(canvas, layout.rows, &self.timeline.lanes);
        }
        for y in Gutter::of(self.timeline, canvas.look).borders(layout) {
            let line_height = layout.rows.height() / self.timeline.lines.count() as f32;
            let width = (0.3 * line_height).clamp(canvas.hairline(), 0.45 * canvas.em());
            let ends = [[layout.rows.left, y], [layout.rows.right, y]];
            canvas.line(ends, Stroke::solid(self.ink.paper, width));
        }
        if let (Some(rect), Some((_, levels))) = (layout.stack, &self.timeline.stack) {
            self.lanes(canvas, rect, levels, &[]);
        }
        if let (Some(rect), Some(lanes)) = (layout.overview, &self.timeline.overview) {
            self.overview(canvas, rect, lanes);
        }
    }

    fn lanes(&self, canvas: &mut Canvas<'_>, rect: Rect, lanes: &Lanes, marks: &[Mark]) {
        let em = canvas.em();
        let height = rect.height() / lanes.count().max(1) as f32;
        if canvas.look.pixels(height) < STRIPES {
            canvas.cells(
                rect,
                lanes.columns,
                self.colors(&lanes.flattened(), |&frame| frame),
            );
            return;
        }
        let mut colors = Vec::with_capacity(lanes.cells.len() * STRIPES);
        for lane in lanes.iter() {
            let main = self.colors(lane, |cell| cell.main);
            for _ in 1..STRIPES {
                colors.extend(&main);
            }
            colors.extend(lane.iter().zip(main).map(|(cell, main)| match cell.brief {
                IDLE => main,
                // Darker, so that it shows against a function of the same family of colours.
                brief if self.timeline.is_in_focus(brief) => {
                    self.color(brief).mix(Rgb::BLACK, 0.22)
                }
                brief => self.color(brief),
            }));
        }
        canvas.cells(rect, lanes.columns, colors);
        for (index, stripes) in &lanes.shares {
            let top = rect.top + *index as f32 * height;
            let lane = Rect {
                top,
                bottom: top + height,
                ..rect
            };
            canvas.cells(lane, lanes.columns, self.colors(stripes, |&frame| frame));
        }
        for (index, lane) in lanes.iter().enumerate() {
            let top = rect.top + index as f32 * height;
            if index > 0 && height > 0.5 * em {
                let gap = Stroke::solid(
                    self.ink.paper,
                    (height / 14.0).clamp(canvas.hairline(), 0.2 * em),
                );
                canvas.line([[rect.left, top], [rect.right, top]], gap);
            }
            if height > 1.15 * em && lanes.shares_of(index).is_none() {
                self.names(
                    canvas,
                    Rect {
                        top,
                        bottom: top + height,
                        ..rect
                    },
                    lane,
                    marks,
                );
            }
        }
    }

    fn widen_specks(&self, canvas: &mut Canvas<'_>, rect: Rect, lanes: &Lanes) {
        let em = canvas.em();
        let step = rect.width() / lanes.columns as f32;
        let height = rect.height() / lanes.count() as f32;
        for (index, lane) in lanes
            .iter()
            .enumerate()
            .filter(|(_, lane)| !lane.iter().all(Cell::is_blank))
        {
            let top = rect.top + index as f32 * height;
            let frames = equal_runs(lane, visible);
            for (at, frame) in
                frames.filter(|(at, frame)| *frame != IDLE && (at.len() as f32 * step) < 0.4 * em)
            {
                let [left, right] =
                    [at.start, at.end].map(|column| rect.left + column as f32 * step);
                let speck = Rect {
                    left,
                    top,
                    right,
                    bottom: top + height,
                }
                .at_least(0.4 * em, 0.4 * em);
                let inside = Rect {
                    left: speck.left.max(rect.left),
                    right: speck.right.min(rect.right),
                    ..speck
                };
                canvas.rect(inside, self.color(frame));
            }
        }
    }

    fn colors<T>(&self, items: &[T], frame: impl Fn(&T) -> ContextId + Copy) -> Vec<Rgb> {
        let mut colors = Vec::with_capacity(items.len());
        for (at, frame) in equal_runs(items, frame) {
            colors.resize(at.end, self.color(frame));
        }
        colors
    }

    fn names(&self, canvas: &mut Canvas<'_>, rect: Rect, lane: &[Cell], marks: &[Mark]) {
        let em = canvas.em();
        let step = rect.width() / lane.len() as f32;
        let y = rect.center()[1];
        let crossings = crossings(marks, [y - 0.45 * em, y + 0.45 * em]);
        let least_width = 4.1 * em;
        for (at, frame) in equal_runs(lane, |cell| cell.main) {
            if is_blank(self.timeline, frame) || at.len() as f32 * step <= least_width {
                continue;
            }
            let name = self.timeline.summary.frame_name(frame);
            let bar = [at.start, at.end].map(|column| rect.left + column as f32 * step);
            let wanted = canvas.font().width(&name) + 0.6 * em;
            let [left, right] = free_stretch(bar, &crossings, wanted);
            // A file has no hover that would complete a shortened name.
            let needed = if self.timeline.is_interactive {
                least_width.min(wanted)
            } else {
                wanted
            };
            if right - left >= needed {
                let room = right - left - 0.55 * em;
                canvas.text(
                    &name,
                    [left + 0.3 * em, y],
                    Align::Start,
                    room,
                    self.color(frame).ink(),
                );
            }
        }
    }

    /// For each moment of the whole run, the share of the ranks in each function. What is out of view is veiled.
    fn overview(&self, canvas: &mut Canvas<'_>, rect: Rect, lanes: &Lanes) {
        let tree = &self.timeline.summary.tree;
        let mut colors = vec![self.ink.paper; lanes.cells.len()];
        for column in 0..lanes.columns {
            let mut frames: Vec<ContextId> =
                lanes.iter().map(|lane| visible(&lane[column])).collect();
            frames.order_by_key(|&frame| {
                (
                    frame != IDLE,
                    tree.function(frame).category as u8,
                    tree.site(frame).function,
                )
            });
            for (lane, frame) in frames.into_iter().enumerate() {
                colors[lane * lanes.columns + column] = self.color(frame);
            }
        }
        canvas.cells(rect, lanes.columns, colors);
        let span = self.timeline.summary.span();
        let window = &self.timeline.window;
        if *window != span {
            let whole = Layout {
                window: span,
                rows: rect,
                ..Layout::default()
            };
            let seen = Rect {
                left: whole.x_within(window.start),
                right: whole.x_within(window.end),
                ..rect
            };
            let seen = seen.at_least(0.3 * canvas.em(), 0.0);
            let veil = Paint {
                color: self.ink.paper,
                opacity: 0.62,
            };
            canvas.rect(
                Rect {
                    right: seen.left.max(rect.left),
                    ..rect
                },
                veil,
            );
            canvas.rect(
                Rect {
                    left: seen.right.min(rect.right),
                    ..rect
                },
                veil,
            );
            canvas.mark(outline(
                seen,
                Stroke::solid(self.ink.text, canvas.look.guide_line()),
            ));
        }
    }
}

/// Where a cell has one colour, a brief frame wins against no activity.
fn visible(cell: &Cell) -> ContextId {
    if cell.main == IDLE {
        cell.brief
    } else {
        cell.main
    }
}

/// The first part of the bar between crossings that is as long as wanted, or else the longest.
fn free_stretch([left, right]: [f32; 2], crossings: &[[f32; 2]], wanted: f32) -> [f32; 2] {
    let mut best = [left, left];
    let mut from = left;
    for &[start, end] in crossings
        .iter()
        .take_while(|[start, _]| *start < right)
        .chain([&[right, right]])
    {
        if best[1] - best[0] < wanted && start - from > best[1] - best[0] {
            best = [from, start];
        }
        from = from.max(end);
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_specks_are_nearly_blank_and_one_busy_rank_is_not() {
        let lanes = |busy: usize| {
            let cell = |at| Cell {
                main: IDLE,
                brief: if at < busy { ContextId(1) } else { IDLE },
            };
            Lanes {
                columns: 500,
                cells: (0..40 * 500).map(cell).collect(),
                shares: Vec::new(),
            }
        };
        assert_eq!(
            [0, 8, 500].map(|busy| lanes(busy).is_nearly_blank()),
            [true, true, false]
        );
    }

    #[test]
    fn a_name_moves_to_where_no_line_crosses_it() {
        let line = |from, to| Mark::Line(vec![from, to], Stroke::solid(Rgb::BLACK, 1.0));
        let marks = [
            line([50.0, 0.0], [70.0, 20.0]),
            line([10.0, 0.0], [10.0, 20.0]),
            line([0.0, 0.0], [99.0, 2.0]),
        ];
        let crossings = crossings(&marks, [5.0, 15.0]);
        assert_eq!(crossings, [[10.0, 10.0], [55.0, 65.0]]);
        assert_eq!(free_stretch([0.0, 200.0], &crossings, 40.0), [10.0, 55.0]);
        assert_eq!(free_stretch([0.0, 200.0], &crossings, 500.0), [65.0, 200.0]);
    }
}
