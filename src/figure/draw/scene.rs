//! A figure laid out at one size: plain shapes and text, with y growing downwards.

use serde::{Deserialize, Serialize};

use super::geometry::{Point, Rect};
use crate::figure::color::Rgb;
use crate::figure::font::Font;
use crate::figure::{AxisExtent, Frame, Look};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Paint {
    pub color: Rgb,
    pub opacity: f32,
}

impl From<Rgb> for Paint {
    fn from(color: Rgb) -> Self {
        Self {
            color,
            opacity: 1.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stroke {
    pub color: Rgb,
    pub width: f32,
    pub dashed: bool,
}

impl Stroke {
    pub fn solid(color: Rgb, width: f32) -> Self {
        Self {
            color,
            width,
            dashed: false,
        }
    }

    pub fn dashed(color: Rgb, width: f32) -> Self {
        Self {
            color,
            width,
            dashed: true,
        }
    }
}

/// Tells runs apart where there is no colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Symbol {
    Circle,
    Diamond,
    Square,
    Triangle,
}

impl Symbol {
    pub fn of_run(position: usize) -> Self {
        [Self::Circle, Self::Diamond, Self::Square, Self::Triangle][position % 4]
    }

    /// Clockwise, for a radius of 1. A circle has none.
    pub fn corners(self) -> &'static [Point] {
        match self {
            Self::Circle => &[],
            Self::Diamond => &[[0.0, -1.2], [1.2, 0.0], [0.0, 1.2], [-1.2, 0.0]],
            Self::Square => &[[-0.85, -0.85], [0.85, -0.85], [0.85, 0.85], [-0.85, 0.85]],
            Self::Triangle => &[[0.0, -1.25], [1.15, 0.8], [-1.15, 0.8]],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Align {
    Start,
    Middle,
    End,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Text {
    pub text: String,
    /// At half the height of the capitals, and along the line as `align` says.
    pub at: Point,
    pub align: Align,
    pub font: Font,
    pub color: Rgb,
    /// Turned to read from bottom to top.
    pub upright: bool,
}

impl Text {
    /// From the top of the capitals to the baseline.
    #[cfg(test)]
    fn bounds(&self) -> Rect {
        let ([x, y], width, half) = (
            self.at,
            self.font.width(&self.text),
            self.font.size * crate::figure::font::CAP_HEIGHT / 2.0,
        );
        let before = width * f32::from(self.align as u8) / 2.0;
        if self.upright {
            Rect::between([x - half, y + before], [x + half, y + before - width])
        } else {
            Rect::between([x - before, y - half], [x - before + width, y + half])
        }
    }
}

/// Equal cells that fill a rectangle, row by row from the top.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cells {
    pub rect: Rect,
    pub columns: usize,
    pub colors: Vec<Rgb>,
}

impl Cells {
    pub fn rows(&self) -> usize {
        self.colors.len() / self.columns
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mark {
    Rect(Rect, Paint),
    Line(Vec<Point>, Stroke),
    Dots {
        centers: Vec<Point>,
        radius: f32,
        symbol: Symbol,
        color: Rgb,
    },
    Cells(Cells),
    Text(Text),
}

/// What lies under the pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    /// What the figure passed to `Canvas::item` for this place.
    pub item: Option<usize>,
    /// In the units of the axes, if it is between them.
    pub at: Option<[f64; 2]>,
    /// Which pair of axes, in the order of drawing.
    pub frame: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Scene {
    /// With the height that the figure took.
    pub look: Look,
    pub marks: Vec<Mark>,
    pub frames: Vec<Frame>,
    /// Of each frame, as they are zoomed.
    pub axes: Vec<[AxisExtent; 2]>,
    pub items: Vec<(Rect, usize)>,
}

impl Scene {
    /// Roughly.
    pub fn heap_bytes(&self) -> usize {
        let inside = |mark: &Mark| match mark {
            Mark::Rect(..) => 0,
            Mark::Line(points, _) => size_of_val(&points[..]),
            Mark::Dots { centers, .. } => size_of_val(&centers[..]),
            Mark::Cells(cells) => size_of_val(&cells.colors[..]),
            Mark::Text(text) => text.text.len(),
        };
        let contents: usize = self.marks.iter().map(inside).sum();
        contents + size_of_val(&self.marks[..]) + size_of_val(&self.items[..])
    }

    pub fn spot(&self, point: Point) -> Spot {
        let item = self
            .items
            .iter()
            .rfind(|(rect, _)| rect.contains(point))
            .map(|&(_, item)| item);
        let frame = self
            .frames
            .iter()
            .position(|frame| frame.rect.contains(point));
        Spot {
            item,
            at: frame.map(|frame| self.frames[frame].values_at(point)),
            frame: frame.unwrap_or(0),
        }
    }

    /// The labels that overlap another or leave the page.
    #[cfg(test)]
    pub fn misplaced_labels(&self) -> Vec<&str> {
        let page = Rect::between([0.0, 0.0], [self.look.width, self.look.height]);
        let overlap = |a: Rect, b: Rect| {
            a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
        };
        let is_misplaced = |text: &&Text| {
            let own = text.bounds();
            !(page.contains([own.left, own.top]) && page.contains([own.right, own.bottom]))
                || self
                    .texts()
                    .any(|other| !std::ptr::eq(other, *text) && overlap(own, other.bounds()))
        };
        self.texts()
            .filter(is_misplaced)
            .map(|text| &*text.text)
            .collect()
    }

    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        self.marks.iter().filter_map(|mark| {
            if let Mark::Text(text) = mark {
                Some(text)
            } else {
                None
            }
        })
    }
}
