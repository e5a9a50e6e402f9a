//! What colours stand for: a legend above the data, or a colour bar beside it.

use super::canvas::LINE_HEIGHT;
use super::ticks::Ruler;
use crate::figure::color::Rgb;
use crate::figure::{Align, Axis, Canvas, Mark, Paint, Rect, Stroke, Symbol, Text};

/// The sample of a legend's entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Fill(Paint),
    Dot(Rgb, Symbol),
    Line(Rgb),
    Dashed(Rgb),
    /// A remark among the entries.
    None,
}

impl Key {
    pub fn fill(color: Rgb) -> Self {
        Self::Fill(color.into())
    }

    /// With the gap before its text, in units of the font size.
    fn width(self) -> f32 {
        match self {
            Self::None => 0.0,
            Self::Fill(_) | Self::Dot(..) => 1.2,
            Self::Line(_) | Self::Dashed(_) => 2.0,
        }
    }
}

impl Canvas<'_> {
    /// Entries in lines at the top of the free area. Those that would take over a third of it are only counted.
    pub fn legend(&mut self, entries: &[(Key, String)]) {
        let em = self.em();
        let font = self.font();
        let area = self.area;
        let most_lines = ((area.height() / 3.0 / (LINE_HEIGHT * em)) as usize).max(1);
        let mut x = area.left;
        let mut line = 0;
        for (index, (key, label)) in entries.iter().enumerate() {
            let later = entries.len() - index - 1;
            let for_count = font.width(&format!("+{later} more")) + 1.2 * em;
            let reserved = |line: usize| {
                if line + 1 == most_lines && later > 0 {
                    for_count
                } else {
                    0.0
                }
            };
            let wanted = key.width() * em + font.width(label);
            if x > area.left && x + wanted > area.right - reserved(line) && line + 1 < most_lines {
                x = area.left;
                line += 1;
            }
            let y = area.top + (line as f32 * LINE_HEIGHT + 0.55) * em;
            let room = area.right - reserved(line) - x;
            if room < wanted.min(8.0 * em) {
                self.text(
                    &format!("+{} more", later + 1),
                    [x, y],
                    Align::Start,
                    area.right - x,
                    self.look.ink.subdued,
                );
                break;
            }
            self.key(*key, x, y);
            self.text(
                label,
                [x + key.width() * em, y],
                Align::Start,
                room - key.width() * em,
                self.look.ink.text,
            );
            x += wanted.min(room) + 1.1 * em;
        }
        if !entries.is_empty() {
            self.area.top += ((line + 1) as f32 * LINE_HEIGHT + 0.1) * em;
        }
    }

    fn key(&mut self, key: Key, x: f32, y: f32) {
        let em = self.em();
        match key {
            Key::Fill(paint) => self.rect(
                Rect::between([x, y - 0.4 * em], [x + 0.8 * em, y + 0.4 * em]),
                paint,
            ),
            Key::Dot(color, symbol) => self.mark(Mark::Dots {
                centers: vec![[x + 0.4 * em, y]],
                radius: 0.28 * em,
                symbol,
                color,
            }),
            Key::None => {}
            Key::Line(color) => self.line(
                [[x, y], [x + 1.6 * em, y]],
                Stroke::solid(color, self.look.data_line()),
            ),
            Key::Dashed(color) => self.line(
                [[x, y], [x + 1.6 * em, y]],
                Stroke::dashed(color, self.look.guide_line()),
            ),
        }
    }

    /// A scale at the right of the free area. `color` is asked for `Axis::fraction`s.
    pub fn color_bar(&mut self, axis: &Axis, color: impl Fn(f64) -> Rgb) {
        const STEPS: usize = 96;
        let em = self.em();
        let font = self.font();
        let area = self.area;
        let ink = self.look.ink;
        // It ends level with axes that have a heading.
        let top = area.top + 0.5 * em;
        let bottom = (area.bottom - 3.15 * em).max(area.top + em);
        let ruler = Ruler {
            length: bottom - top,
            font,
            vertical: true,
            widest_label: area.width() / 4.0,
        };
        let ticks = axis.ticks(ruler);
        let heading = axis.heading();
        let labels = ticks
            .iter()
            .map(|(_, label)| font.width(label))
            .fold(0.0, f32::max)
            .min(ruler.widest_label);
        let right =
            area.right - labels - 0.55 * em - if heading.is_empty() { 0.0 } else { 1.5 * em };
        let bar = Rect {
            left: right - 0.8 * em,
            top,
            right,
            bottom,
        };
        self.cells(
            bar,
            1,
            (0..STEPS)
                .rev()
                .map(|step| color(step as f64 / (STEPS - 1) as f64))
                .collect(),
        );
        for (value, label) in ticks {
            let y = axis.scale(bottom, top).at(value);
            self.line([[right, y], [right + 0.3 * em, y]], self.axis_stroke());
            self.text(
                &label,
                [right + 0.55 * em, y],
                Align::Start,
                ruler.widest_label,
                ink.subdued,
            );
        }
        let half = font.width(&heading).min(area.height()) / 2.0;
        let at = [area.right - 0.55 * em, bar.center()[1].max(area.top + half)];
        self.fitted(
            Text {
                text: heading,
                at,
                align: Align::Middle,
                font,
                color: ink.text,
                upright: true,
            },
            area.height(),
        );
        self.area.right = bar.left - 0.6 * em;
    }
}
