//! What colours stand for: a legend above the data, or a colour bar beside it.

use super::axes::HEADING_LINES;
use super::canvas::{LINE_HEIGHT, MOST_LINES};
use super::ticks::Ruler;
use super::wrap::{LEADING, wrap};
use crate::figure::color::Rgb;
use crate::figure::{Align, Axis, Canvas, Mark, Paint, Rect, Stroke, Symbol};

const MOST_LINES_ON_A_PAGE: usize = 16;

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
    /// Entries in lines at the top of the free area. Those that would take over a third of it are only counted, unless the
    /// figure can grow.
    pub fn legend(&mut self, entries: &[(Key, String)]) {
        if !self.look.has_legend {
            return;
        }
        let em = self.em();
        let font = self.font();
        let area = self.area;
        let usual_lines = ((area.height() / 3.0 / (LINE_HEIGHT * em)) as usize).max(1);
        let most_lines = if self.look.fits_height {
            usual_lines.max(MOST_LINES_ON_A_PAGE)
        } else {
            usual_lines
        };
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
            let parts = wrap(
                font,
                label,
                room - key.width() * em,
                MOST_LINES.min(most_lines - line),
            );
            for (number, part) in parts.iter().enumerate() {
                let at = [x + key.width() * em, y + number as f32 * LINE_HEIGHT * em];
                self.text(part, at, Align::Start, f32::INFINITY, self.look.ink.text);
            }
            line += parts.len().saturating_sub(1);
            x += wanted.min(room) + 1.1 * em;
        }
        if !entries.is_empty() {
            self.area.top += ((line + 1) as f32 * LINE_HEIGHT + 0.1) * em;
            self.missing_height += (line + 1).saturating_sub(usual_lines) as f32 * LINE_HEIGHT * em;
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
        let heading = wrap(font, &axis.heading(), area.height(), HEADING_LINES);
        let further_lines = heading.len().saturating_sub(1) as f32 * LEADING * em;
        let labels = ticks
            .iter()
            .map(|(_, label)| font.width(label))
            .fold(0.0, f32::max)
            .min(ruler.widest_label);
        let right = area.right
            - labels
            - 0.55 * em
            - if heading.is_empty() {
                0.0
            } else {
                1.5 * em + further_lines
            };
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
        let half = heading
            .iter()
            .map(|line| font.width(line))
            .fold(0.0, f32::max)
            / 2.0;
        let at = [
            area.right - 0.55 * em - further_lines,
            bar.center()[1].max(area.top + half),
        ];
        self.upright_lines(&heading, at);
        self.area.right = bar.left - 0.6 * em;
    }
}
