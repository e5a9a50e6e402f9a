//! Draws a pair of axes, with their ticks and headings.

use super::canvas::LINE_HEIGHT;
use super::ticks::{Ruler, Tick};
use crate::figure::{Align, Axis, Canvas, Frame, Rect, Stroke, Text};

/// Lengths in units of the font size.
const TICK: f32 = 0.35;
const LABEL_GAP: f32 = 0.65;

/// The share of the width that the names of rows may take.
const WIDEST_ROW_LABEL: f32 = 0.42;

impl Canvas<'_> {
    /// Fills the free area with axes. Legends and notes come before, and the data after.
    pub fn axes(&mut self, x: &Axis, y: &Axis) -> Frame {
        let (em, font, area) = (self.em(), self.font(), self.area);
        let [x, y] = [
            x.clone().part(self.look.zoom[0]),
            y.clone().part(self.look.zoom[1]),
        ];
        let x_heading = self.look.x_label.clone().unwrap_or_else(|| x.heading());
        let y_heading = self.look.y_label.clone().unwrap_or_else(|| y.heading());
        let room_for = |heading: &str| {
            if heading.is_empty() {
                0.0
            } else {
                (LINE_HEIGHT + 0.1) * em
            }
        };

        let top = area.top + 0.5 * em;
        let bottom = (area.bottom - room_for(&x_heading) - (LABEL_GAP + 1.0) * em).max(top + 1.0);
        let y_ruler = Ruler {
            length: bottom - top,
            font,
            vertical: true,
            widest_label: area.width() * WIDEST_ROW_LABEL,
        };
        let y_ticks = y.ticks(y_ruler);
        let y_labels = y_ticks
            .iter()
            .map(|(_, label)| font.width(label))
            .fold(0.0, f32::max)
            .min(y_ruler.widest_label);
        let left = area.left + room_for(&y_heading) + y_labels + LABEL_GAP * em;
        let (x_ticks, x_ruler) = self.ticks_along(&x, left, area.right);

        let rect = Rect {
            left,
            top,
            right: left + x_ruler.length,
            bottom,
        };
        let frame = Frame {
            rect,
            x: x.scale(rect.left, rect.right),
            y: y.scale(rect.bottom, rect.top),
        };
        self.horizontal_ticks(&frame, &x_ticks, x_ruler, x.grid);
        self.vertical_ticks(&frame, &y_ticks, y_ruler, y.grid);
        self.headings(rect, &x_heading, y_heading);
        self.scene.frames.push(frame);
        self.scene.axes.push([x.extent(), y.extent()]);
        frame
    }

    /// The axis ends early where its last label would otherwise leave the area.
    fn ticks_along(&self, axis: &Axis, left: f32, right: f32) -> (Vec<Tick>, Ruler) {
        let (font, length) = (self.font(), (right - left - 0.3 * self.em()).max(1.0));
        let mut ruler = Ruler {
            length,
            font,
            vertical: false,
            widest_label: (length * 0.45).max(9.0 * self.em()),
        };
        let ticks = axis.ticks(ruler);
        let overhang = |(value, label): &Tick| {
            axis.scale(left, left + length).at(*value)
                + font.width(label).min(ruler.widest_label) / 2.0
                - right
        };
        match ticks.iter().map(overhang).fold(0.0, f32::max) {
            0.0 => (ticks, ruler),
            overhang => {
                ruler.length = (length - overhang).max(1.0);
                (axis.ticks(ruler), ruler)
            }
        }
    }

    fn horizontal_ticks(&mut self, frame: &Frame, ticks: &[Tick], ruler: Ruler, grid: bool) {
        let (em, ink, rect) = (self.em(), self.look.ink, frame.rect);
        let mut taken = (0.0, 0.0);
        for (value, label) in ticks {
            let (x, half) = (
                frame.x.at(*value),
                ruler.font.width(label).min(ruler.widest_label) / 2.0,
            );
            if grid {
                self.line(
                    [[x, rect.top], [x, rect.bottom]],
                    Stroke::solid(ink.grid, self.hairline()),
                );
            }
            self.line(
                [[x, rect.bottom], [x, rect.bottom + TICK * em]],
                self.axis_stroke(),
            );
            // A label that is pushed in from the edge can reach its neighbour.
            let center = x.max(self.area.left + half).min(self.area.right - half);
            if center - half >= taken.1 || center + half <= taken.0 {
                self.text(
                    label,
                    [center, rect.bottom + (LABEL_GAP + 0.4) * em],
                    Align::Middle,
                    2.0 * half,
                    ink.subdued,
                );
                taken = (center - half - 0.3 * em, center + half + 0.3 * em);
            }
        }
    }

    fn vertical_ticks(&mut self, frame: &Frame, ticks: &[Tick], ruler: Ruler, grid: bool) {
        let (em, ink, rect) = (self.em(), self.look.ink, frame.rect);
        for (value, label) in ticks {
            let y = frame.y.at(*value);
            match grid {
                true => self.line(
                    [[rect.left, y], [rect.right, y]],
                    Stroke::solid(ink.grid, self.hairline()),
                ),
                false => self.line(
                    [[rect.left - TICK * em, y], [rect.left, y]],
                    self.axis_stroke(),
                ),
            }
            self.name(
                label,
                [rect.left - LABEL_GAP * em, y],
                Align::End,
                ruler.widest_label,
                ink.subdued,
            );
        }
        self.line(
            [[rect.left, rect.bottom], [rect.right, rect.bottom]],
            self.axis_stroke(),
        );
    }

    fn headings(&mut self, rect: Rect, x_heading: &str, y_heading: String) {
        let (em, font, area, color) = (self.em(), self.font(), self.area, self.look.ink.text);
        let centred = |center: f32, text: &str, low: f32, high: f32| {
            let half = font.width(text).min(high - low) / 2.0;
            center.max(low + half).min(high - half)
        };
        let x = centred(rect.center()[0], x_heading, area.left, area.right);
        self.text(
            x_heading,
            [x, area.bottom - 0.55 * em],
            Align::Middle,
            area.width(),
            color,
        );
        let lowest = rect.bottom + 0.5 * em;
        let at = [
            area.left + 0.5 * em,
            centred(rect.center()[1], &y_heading, area.top, lowest),
        ];
        self.fitted(
            Text {
                text: y_heading,
                at,
                align: Align::Middle,
                font,
                color,
                upright: true,
            },
            lowest - area.top,
        );
    }

    pub(in crate::figure) fn axis_stroke(&self) -> Stroke {
        Stroke::solid(
            self.look.ink.subdued.mix(self.look.ink.paper, 0.35),
            self.hairline(),
        )
    }
}
