//! A scene in the shapes that every format draws, so that the formats cannot differ in what they show.

use crate::figure::color::Rgb;
use crate::figure::{Cells, Mark, Paint, Point, Rect, Scene, Stroke, Symbol, Text};

/// Up to so many patches of one colour, a heat map is shapes, which no viewer blurs. Beyond, it is an image.
const MOST_PATCHES: usize = 6000;

/// Filling one path of many overlapping curves takes a rasteriser quadratic time.
const DOTS_PER_PATH: usize = 32;

pub enum Shape<'a> {
    /// One path, so that no seam shows between neighbours.
    Rects(Vec<Rect>, Paint),
    /// With round joins.
    Line(&'a [Point], Stroke),
    Dots(Dots<'a>, Rgb),
    /// With sharp edges.
    Patches(Vec<(Rect, Rgb)>),
    /// A pixel for each cell, not smoothed.
    Image(&'a Cells),
    Text(&'a Text),
}

pub struct Dots<'a> {
    pub centers: &'a [Point],
    pub radius: f32,
    pub symbol: Symbol,
}

impl Dots<'_> {
    /// Of the dot around this centre. A circle has none.
    pub fn corners(&self, [x, y]: Point) -> impl Iterator<Item = Point> {
        let place = move |&[dx, dy]: &Point| [x + dx * self.radius, y + dy * self.radius];
        self.symbol.corners().iter().map(place)
    }
}

/// In the order of drawing, without the paper.
pub fn shapes(scene: &Scene) -> Vec<Shape<'_>> {
    let mut shapes = Vec::new();
    for mark in &scene.marks {
        match mark {
            Mark::Rect(rect, paint) => match shapes.last_mut() {
                Some(Shape::Rects(rects, earlier)) if earlier == paint => rects.push(*rect),
                _ => shapes.push(Shape::Rects(vec![*rect], *paint)),
            },
            Mark::Line(points, stroke) => shapes.push(Shape::Line(points, *stroke)),
            &Mark::Dots {
                ref centers,
                radius,
                symbol,
                color,
            } => {
                for centers in centers.chunks(DOTS_PER_PATH) {
                    let dots = Dots {
                        centers,
                        radius,
                        symbol,
                    };
                    shapes.push(Shape::Dots(dots, color));
                }
            }
            Mark::Cells(cells) => shapes.push(heat_map(cells)),
            Mark::Text(text) => shapes.push(Shape::Text(text)),
        }
    }
    shapes
}

fn heat_map(cells: &Cells) -> Shape<'_> {
    let rect = cells.rect;
    let width = rect.width() / cells.columns as f32;
    let height = rect.height() / cells.rows() as f32;
    let mut patches = Vec::new();
    for (row, colors) in cells.colors.chunks_exact(cells.columns).enumerate() {
        let mut column = 0;
        let top = rect.top + row as f32 * height;
        for alike in colors.chunk_by(PartialEq::eq) {
            if patches.len() == MOST_PATCHES {
                return Shape::Image(cells);
            }
            let left = rect.left + column as f32 * width;
            column += alike.len();
            // Each reaches under the patches that are drawn after it, or smoothing would show the paper between them.
            let patch = Rect {
                left,
                top,
                right: (rect.left + column as f32 * width + width.min(1.0)).min(rect.right),
                bottom: (top + height + height.min(1.0)).min(rect.bottom),
            };
            patches.push((patch, alike[0]));
        }
    }
    Shape::Patches(patches)
}

/// The lengths of a dash and of the gap after it.
pub fn dashes(stroke: Stroke) -> Option<[f32; 2]> {
    stroke
        .dashed
        .then_some([4.0 * stroke.width, 3.0 * stroke.width])
}

pub fn rgb_bytes(cells: &Cells) -> Vec<u8> {
    let bytes = |&Rgb(red, green, blue): &Rgb| [red, green, blue];
    cells.colors.iter().flat_map(bytes).collect()
}

/// A length to a hundredth of a point, which keeps files short.
pub fn rounded(length: f32) -> f32 {
    if length.is_finite() {
        (length * 100.0).round() / 100.0 + 0.0
    } else {
        0.0
    }
}
