//! Draws a pair of axes, with their ticks and headings.

use super::axis::Marking;
use super::canvas::{LINE_HEIGHT, MOST_LINES};
use super::ticks::{Ruler, Tick};
use super::wrap::{LEADING, wrap, wrap_name};
use crate::figure::{Align, Axis, Canvas, Frame, Rect, Stroke};

/// Lengths in units of the font size.
const TICK: f32 = 0.35;
const LABEL_GAP: f32 = 0.65;

/// The share of the width that the names of rows may take.
const WIDEST_ROW_LABEL: f32 = 0.42;
const WIDEST_IN_PANEL: f32 = 0.58;
/// Between the names of two rows, in units of the font size.
const ROW_GAP: f32 = 0.35;
const FEW_ITEMS: usize = 12;
pub(super) const HEADING_LINES: usize = 2;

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
        let room_for = |heading: &[String]| match heading.len() {
            0 => 0.0,
            count => (LINE_HEIGHT + 0.1 + (count - 1) as f32 * LEADING) * em,
        };
        let x_heading = wrap(font, &x_heading, area.width(), HEADING_LINES);
        let x_lines = self.lines_along(&x);
        let x_labels = (LABEL_GAP + 1.0 + (x_lines - 1) as f32 * LEADING) * em;
        self.missing_height += (x_lines - 1) as f32 * LEADING * em;

        let top = area.top + 0.5 * em;
        let bottom = (area.bottom - room_for(&x_heading) - x_labels).max(top + 1.0);
        // Beside low axes, the heading reaches down past their end rather than lose its unit.
        let mut lowest = bottom + 0.5 * em;
        if wrap(font, &y_heading, lowest - area.top, HEADING_LINES + 1).len() > HEADING_LINES {
            lowest = area.bottom;
        }
        let y_heading = wrap(font, &y_heading, lowest - area.top, HEADING_LINES);
        // Numbers beside the axes have taken their share of the area already.
        let widest_label = (self.look.width * WIDEST_ROW_LABEL).min(area.width() * WIDEST_IN_PANEL);
        let y_ruler = Ruler {
            length: bottom - top,
            font,
            vertical: true,
            widest_label,
        };
        let y_ticks = self.wrapped_rows(&y, y_ruler);
        let y_labels = y_ticks
            .iter()
            .flat_map(|(_, lines)| lines)
            .map(|line| font.width(line))
            .fold(0.0, f32::max);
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
        self.horizontal_ticks(&frame, &x_ticks, x_ruler, x_lines, x.grid);
        self.vertical_ticks(&frame, &y_ticks, y.grid);
        self.headings(rect, &x_heading, &y_heading, lowest);
        self.scene.frames.push(frame);
        self.scene.axes.push([x.extent(), y.extent()]);
        frame
    }

    /// How many lines the labels of the horizontal axis take. Its length is not known yet, so the least is assumed.
    fn lines_along(&self, axis: &Axis) -> usize {
        let left = self.area.left + self.area.width() / 4.0;
        let (ticks, ruler) = self.ticks_along(axis, left, self.area.right);
        let lines =
            |(_, label): &Tick| wrap(ruler.font, label, ruler.widest_label, MOST_LINES).len();
        ticks.iter().map(lines).max().unwrap_or(1).max(1)
    }

    /// The ticks of the vertical axis, each label in as many lines as lie between it and the next.
    fn wrapped_rows(&mut self, axis: &Axis, ruler: Ruler) -> Vec<(f64, Vec<String>)> {
        let em = self.em();
        let ticks = axis.ticks(ruler);
        let wrapped = |label: &str, most| wrap_name(ruler.font, label, ruler.widest_label, most);
        let pitch = ruler.length / ticks.len().max(1) as f32;
        let wanted = ticks
            .iter()
            .map(|(_, label)| wrapped(label, MOST_LINES).len())
            .max();
        if let Some(wanted @ 2..) = wanted {
            let needed = (wanted as f32 * LEADING + ROW_GAP) * em;
            self.missing_height += (needed - pitch).max(0.0) * ticks.len() as f32;
        }
        let most = ((pitch / (LEADING * em)) as usize).clamp(1, MOST_LINES);
        ticks
            .iter()
            .map(|(value, label)| (*value, wrapped(label, most)))
            .collect()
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
        // A few things are all named, in several lines if need be.
        if let Marking::Items {
            count: count @ 1..=FEW_ITEMS,
            ..
        } = axis.marking
        {
            let each = length / count as f32 - self.em();
            if each >= 4.0 * self.em() {
                ruler.widest_label = ruler.widest_label.min(each);
            }
        }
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

    fn horizontal_ticks(
        &mut self,
        frame: &Frame,
        ticks: &[Tick],
        ruler: Ruler,
        most_lines: usize,
        grid: bool,
    ) {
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
                let lines = wrap(ruler.font, label, 2.0 * half, most_lines);
                let drop = LABEL_GAP + 0.4 + (lines.len() as f32 - 1.0) * LEADING / 2.0;
                self.lines(
                    &lines,
                    [center, rect.bottom + drop * em],
                    Align::Middle,
                    ink.subdued,
                );
                taken = (center - half - 0.3 * em, center + half + 0.3 * em);
            }
        }
    }

    fn vertical_ticks(&mut self, frame: &Frame, ticks: &[(f64, Vec<String>)], grid: bool) {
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
            self.lines(
                label,
                [rect.left - LABEL_GAP * em, y],
                Align::End,
                ink.subdued,
            );
        }
        self.line(
            [[rect.left, rect.bottom], [rect.right, rect.bottom]],
            self.axis_stroke(),
        );
    }

    /// The vertical one ends above `lowest`.
    fn headings(&mut self, rect: Rect, x_heading: &[String], y_heading: &[String], lowest: f32) {
        let em = self.em();
        let font = self.font();
        let area = self.area;
        let centred = |center: f32, lines: &[String], low: f32, high: f32| {
            let half = lines
                .iter()
                .map(|line| font.width(line))
                .fold(0.0, f32::max)
                / 2.0;
            center.max(low + half).min(high - half)
        };
        let x = centred(rect.center()[0], x_heading, area.left, area.right);
        let rise = 0.55 + (x_heading.len() as f32 - 1.0) * LEADING / 2.0;
        self.lines(
            x_heading,
            [x, area.bottom - rise * em],
            Align::Middle,
            self.look.ink.text,
        );
        let y = centred(rect.center()[1], y_heading, area.top, lowest);
        self.upright_lines(y_heading, [area.left + 0.5 * em, y]);
    }

    pub(in crate::figure) fn axis_stroke(&self) -> Stroke {
        Stroke::solid(
            self.look.ink.subdued.mix(self.look.ink.paper, 0.35),
            self.hairline(),
        )
    }
}
