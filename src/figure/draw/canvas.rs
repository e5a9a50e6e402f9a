//! What a figure draws on. Titles, legends and axes each take their room from the edge of `area`.

use super::wrap::{LEADING, wrap};
use crate::figure::color::Rgb;
use crate::figure::font::Font;
use crate::figure::words::fit_name;
use crate::figure::{Align, Cells, Look, Mark, Paint, Point, Rect, Scene, Stroke, Text};

/// Lengths in units of the font size.
pub(in crate::figure) const MARGIN: f32 = 0.4;
pub(in crate::figure) const TITLE_HEIGHT: f32 = 1.9;
pub(in crate::figure) const LINE_HEIGHT: f32 = 1.4;

/// Of a title, a note, a legend's entry or a row's name.
pub(in crate::figure) const MOST_LINES: usize = 3;

pub struct Canvas<'a> {
    pub look: &'a Look,
    /// What is still free. Set it to a part of itself to draw several panels.
    pub area: Rect,
    pub(in crate::figure) scene: Scene,
    /// How much higher the figure would have to be for its long labels to take no room from the data.
    pub(in crate::figure) missing_height: f32,
}

impl<'a> Canvas<'a> {
    pub fn new(look: &'a Look) -> Self {
        let margin = MARGIN * look.font_size;
        let area = Rect::between(
            [margin, margin],
            [look.width - margin, look.height - margin],
        );
        let scene = Scene {
            look: look.clone(),
            marks: Vec::new(),
            frames: Vec::new(),
            axes: Vec::new(),
            items: Vec::new(),
        };
        Self {
            look,
            area,
            scene,
            missing_height: 0.0,
        }
    }

    pub fn finish(self) -> Scene {
        self.scene
    }

    /// The font size, which every other length follows.
    pub fn em(&self) -> f32 {
        self.look.font_size
    }

    pub fn font(&self) -> Font {
        Font::regular(self.em())
    }

    /// The width of axes and grid lines.
    pub fn hairline(&self) -> f32 {
        (self.em() / 12.0).max(1.0 / self.look.density)
    }

    pub fn mark(&mut self, mark: Mark) {
        self.scene.marks.push(mark);
    }

    pub fn rect(&mut self, rect: Rect, paint: impl Into<Paint>) {
        self.mark(Mark::Rect(rect, paint.into()));
    }

    pub fn line(&mut self, points: impl Into<Vec<Point>>, stroke: Stroke) {
        self.mark(Mark::Line(points.into(), stroke));
    }

    /// A heat map, row by row from the top. Reduce the data to `Look::pixels` first.
    pub fn cells(&mut self, rect: Rect, columns: usize, colors: Vec<Rgb>) {
        if columns > 0 && colors.len() >= columns {
            self.mark(Mark::Cells(Cells {
                rect,
                columns,
                colors,
            }));
        }
    }

    /// Text centred on the height of `at`, shortened to `room`.
    pub fn text(&mut self, text: &str, at: Point, align: Align, room: f32, color: Rgb) {
        self.fitted(
            Text {
                text: text.to_owned(),
                at,
                align,
                font: self.font(),
                color,
                upright: false,
            },
            room,
        );
    }

    /// The same for the name of a row or a function.
    pub fn name(&mut self, name: &str, at: Point, align: Align, room: f32, color: Rgb) {
        self.text(&fit_name(self.font(), name, room), at, align, room, color);
    }

    pub(in crate::figure) fn fitted(&mut self, text: Text, room: f32) {
        // XML cannot hold these at all.
        let readable = text.text.replace(
            |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
            " ",
        );
        let fitted = text.font.fit(&readable, room);
        if !fitted.is_empty() {
            self.mark(Mark::Text(Text {
                text: fitted,
                ..text
            }));
        }
    }

    /// Makes a place known to hovers and clicks as `Spot::item`.
    pub fn item(&mut self, rect: Rect, item: usize) {
        self.scene.items.push((rect, item));
    }

    /// Subdued text at the top of the free area.
    pub fn note(&mut self, text: &str) {
        if !text.is_empty() {
            self.paragraph(text, self.font(), self.look.ink.subdued, 0.55);
            self.area.top += LINE_HEIGHT * self.em();
        }
    }

    /// Wrapped text whose first line is centred `drop` font sizes below the top. It takes the room of its further lines.
    fn paragraph(&mut self, text: &str, font: Font, color: Rgb, drop: f32) {
        let most = if self.look.fits_height {
            2 * MOST_LINES
        } else {
            MOST_LINES
        };
        let lines = wrap(font, text, self.area.width(), most);
        for (number, text) in lines.into_iter().enumerate() {
            if number > 0 {
                self.area.top += LEADING * font.size;
                self.missing_height += LEADING * font.size;
            }
            let at = [self.area.left, self.area.top + drop * self.em()];
            self.fitted(
                Text {
                    text,
                    at,
                    align: Align::Start,
                    font,
                    color,
                    upright: false,
                },
                self.area.width(),
            );
        }
    }

    /// Lines that fit already, centred together on the height of `at`.
    pub(in crate::figure) fn lines(
        &mut self,
        lines: &[String],
        [x, y]: Point,
        align: Align,
        color: Rgb,
    ) {
        let middle = (lines.len() as f32 - 1.0) / 2.0;
        for (number, line) in lines.iter().enumerate() {
            let y = y + (number as f32 - middle) * LEADING * self.em();
            self.text(line, [x, y], align, f32::INFINITY, color);
        }
    }

    /// The same turned upright. The first line is at `x`, and the others lie right of it.
    pub(in crate::figure) fn upright_lines(&mut self, lines: &[String], [x, y]: Point) {
        for (number, line) in lines.iter().enumerate() {
            let text = Text {
                text: line.clone(),
                at: [x + number as f32 * LEADING * self.em(), y],
                align: Align::Middle,
                font: self.font(),
                color: self.look.ink.text,
                upright: true,
            };
            self.fitted(text, f32::INFINITY);
        }
    }

    /// Says in the middle of the free area why there is nothing to draw.
    pub fn message(&mut self, text: &str) {
        let lines = wrap(self.font(), text, self.area.width(), MOST_LINES);
        self.lines(
            &lines,
            self.area.center(),
            Align::Middle,
            self.look.ink.subdued,
        );
    }

    pub(in crate::figure) fn title(&mut self, title: &str) {
        if !title.is_empty() {
            self.paragraph(
                title,
                Font::semi_bold(1.12 * self.em()),
                self.look.ink.text,
                0.65,
            );
            self.area.top += TITLE_HEIGHT * self.em();
        }
    }
}
