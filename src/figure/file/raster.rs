//! A scene as pixels.

use tiny_skia::{
    Color, ColorU8, FillRule, FilterQuality, LineJoin, PathBuilder, Pattern, Pixmap, SpreadMode,
    StrokeDash, Transform,
};
use ttf_parser::{GlyphId, OutlineBuilder};

use super::glyphs::Label;
use super::path::{Path, Segment};
use super::shapes::{Shape, dashes, shapes};
use crate::figure::color::Rgb;
use crate::figure::{Cells, Paint, Scene, Stroke, Text};

/// Opaque RGBA, row by row. `None` for a size without an area.
pub fn pixels(scene: &Scene, [width, height]: [u32; 2]) -> Option<Vec<u8>> {
    let look = &scene.look;
    let mut raster = Raster {
        pixels: Pixmap::new(width, height)?,
        scale: Transform::from_scale(width as f32 / look.width, height as f32 / look.height),
    };
    let Rgb(red, green, blue) = look.ink.paper;
    raster.pixels.fill(Color::from_rgba8(red, green, blue, 255));
    for shape in shapes(scene) {
        raster.draw(shape);
    }
    Some(raster.pixels.take())
}

/// Its methods give `None` where there is nothing to draw.
struct Raster {
    pixels: Pixmap,
    /// From points to pixels.
    scale: Transform,
}

impl Raster {
    fn draw(&mut self, shape: Shape<'_>) -> Option<()> {
        match shape {
            Shape::Rects(rects, paint) => self.fill(&Path::of_rects(&rects), &brush(paint)),
            Shape::Line(points, stroke) => self.stroke(&Path::of_line(points), stroke),
            Shape::Dots(dots, color) => self.fill(&Path::of_dots(&dots), &brush(color.into())),
            Shape::Patches(patches) => {
                for (rect, color) in patches {
                    let mut sharp = brush(color.into());
                    sharp.anti_alias = false;
                    self.fill(&Path::of_rects(&[rect]), &sharp);
                }
                Some(())
            }
            Shape::Image(cells) => self.image(cells),
            Shape::Text(text) => self.text(text),
        }
    }

    fn fill(&mut self, path: &Path, brush: &tiny_skia::Paint<'_>) -> Option<()> {
        self.pixels
            .fill_path(&built(path)?, brush, FillRule::Winding, self.scale, None);
        Some(())
    }

    fn stroke(&mut self, path: &Path, stroke: Stroke) -> Option<()> {
        let pen = tiny_skia::Stroke {
            width: stroke.width,
            line_join: LineJoin::Round,
            dash: dashes(stroke).and_then(|dashes| StrokeDash::new(dashes.into(), 0.0)),
            ..Default::default()
        };
        let brush = brush(stroke.color.into());
        self.pixels
            .stroke_path(&built(path)?, &brush, &pen, self.scale, None);
        Some(())
    }

    fn image(&mut self, cells: &Cells) -> Option<()> {
        let [columns, rows] = [cells.columns as f32, cells.rows() as f32];
        let mut image = Pixmap::new(cells.columns as u32, cells.rows() as u32)?;
        for (pixel, &Rgb(red, green, blue)) in image.pixels_mut().iter_mut().zip(&cells.colors) {
            *pixel = ColorU8::from_rgba(red, green, blue, 255).premultiply();
        }
        let pattern = tiny_skia::Paint {
            shader: Pattern::new(
                image.as_ref(),
                SpreadMode::Pad,
                FilterQuality::Nearest,
                1.0,
                Transform::identity(),
            ),
            ..Default::default()
        };
        let rect = cells.rect;
        let place = self
            .scale
            .pre_translate(rect.left, rect.top)
            .pre_scale(rect.width() / columns, rect.height() / rows);
        let whole = tiny_skia::Rect::from_xywh(0.0, 0.0, columns, rows)?;
        self.pixels.fill_rect(whole, &pattern, place, None);
        Some(())
    }

    fn text(&mut self, text: &Text) -> Option<()> {
        let label = Label::of(text);
        let mut outlines = Outlines::default();
        for glyph in &label.glyphs {
            outlines.origin = glyph.at;
            let face = text.font.weight.face();
            face.outline_glyph(GlyphId(glyph.id), &mut outlines);
        }
        let [xx, xy, yx, yy, x, y] = label.matrix;
        let place = self
            .scale
            .pre_concat(Transform::from_row(xx, xy, yx, yy, x, y))
            .pre_scale(label.scale, label.scale);
        let (path, brush) = (outlines.path.finish()?, brush(text.color.into()));
        self.pixels
            .fill_path(&path, &brush, FillRule::Winding, place, None);
        Some(())
    }
}

fn brush(Paint { color, opacity }: Paint) -> tiny_skia::Paint<'static> {
    let mut brush = tiny_skia::Paint::default();
    brush.set_color_rgba8(color.0, color.1, color.2, (opacity * 255.0).round() as u8);
    brush
}

fn built(path: &Path) -> Option<tiny_skia::Path> {
    let mut builder = PathBuilder::new();
    for &segment in &path.0 {
        match segment {
            Segment::Move([x, y]) => builder.move_to(x, y),
            Segment::Line([x, y]) => builder.line_to(x, y),
            Segment::Curve([[x1, y1], [x2, y2], [x, y]]) => builder.cubic_to(x1, y1, x2, y2, x, y),
            Segment::Close => builder.close(),
        }
    }
    builder.finish()
}

/// Collects a label's glyphs in one path.
#[derive(Default)]
struct Outlines {
    path: PathBuilder,
    /// Of the glyph that is being added.
    origin: [f32; 2],
}

impl OutlineBuilder for Outlines {
    fn move_to(&mut self, x: f32, y: f32) {
        let [dx, dy] = self.origin;
        self.path.move_to(x + dx, y + dy);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let [dx, dy] = self.origin;
        self.path.line_to(x + dx, y + dy);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let [dx, dy] = self.origin;
        self.path.quad_to(x1 + dx, y1 + dy, x + dx, y + dy);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let [dx, dy] = self.origin;
        self.path
            .cubic_to(x1 + dx, y1 + dy, x2 + dx, y2 + dy, x + dx, y + dy);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
