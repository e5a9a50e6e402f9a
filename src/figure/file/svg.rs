//! A scene as SVG. Text stays text, and equal scenes give equal bytes.

use std::fmt::{self, Display, Write};

use base64::Engine as _;
use quick_xml::escape::escape;

use super::png_encoding::encode_png;
use crate::figure::color::Rgb;
use crate::figure::font::{CAP_HEIGHT, FAMILY, Weight};
use crate::figure::{Cells, Mark, POINTS_PER_MM, Paint, Point, Rect, Scene, Stroke, Symbol, Text};

/// Up to so many patches of one colour, a heat map is shapes, which no viewer blurs. Beyond, it is an image.
const MOST_PATCHES: usize = 6000;

pub struct Svg<'a>(pub &'a Scene);

impl Display for Svg<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let look = &self.0.look;
        let width = Short(look.width);
        let height = Short(look.height);
        // No stroke is the default, but ImageMagick outlines everything in black unless it is told.
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{}mm" height="{}mm" viewBox="0 0 {width} {height}" stroke="none" font-family="{FAMILY}, Helvetica, Arial, sans-serif">"#,
            Short(look.width / POINTS_PER_MM),
            Short(look.height / POINTS_PER_MM),
        )?;
        writeln!(
            out,
            r#"<rect width="{width}" height="{height}" fill="{}"/>"#,
            look.ink.paper
        )?;
        let same_fill =
            |a: &Mark, b: &Mark| matches!((a, b), (Mark::Rect(_, a), Mark::Rect(_, b)) if a == b);
        for alike in self.0.marks.chunk_by(same_fill) {
            match &alike[0] {
                Mark::Rect(_, paint) => {
                    let rect = |mark: &Mark| {
                        if let Mark::Rect(rect, _) = mark {
                            Some(*rect)
                        } else {
                            None
                        }
                    };
                    rects(out, alike.iter().filter_map(rect), *paint)?;
                }
                Mark::Line(points, stroke) => line(out, points, *stroke)?,
                Mark::Dots {
                    centers,
                    radius,
                    symbol,
                    color,
                } => dots(out, centers, *radius, *symbol, *color)?,
                Mark::Cells(grid) => cells(out, grid)?,
                Mark::Text(label) => text(out, label)?,
            }
        }
        out.write_str("</svg>\n")
    }
}

/// A length to a hundredth of a point.
struct Short(f32);

impl Display for Short {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounded = if self.0.is_finite() {
            (self.0 * 100.0).round() / 100.0 + 0.0
        } else {
            0.0
        };
        let mut digits = ryu::Buffer::new();
        let digits = digits.format_finite(rounded);
        out.write_str(digits.strip_suffix(".0").unwrap_or(digits))
    }
}

/// One path, so that no seam shows between neighbours.
fn rects(out: &mut impl Write, rects: impl Iterator<Item = Rect>, paint: Paint) -> fmt::Result {
    write!(out, r#"<path fill="{}""#, paint.color)?;
    if paint.opacity < 1.0 {
        write!(out, r#" fill-opacity="{}""#, Short(paint.opacity))?;
    }
    out.write_str(" d=\"")?;
    for Rect {
        left,
        top,
        right,
        bottom,
    } in rects
    {
        write!(
            out,
            "M{0} {1}H{2}V{3}H{0}z",
            Short(left),
            Short(top),
            Short(right),
            Short(bottom)
        )?;
    }
    out.write_str("\"/>\n")
}

fn line(
    out: &mut impl Write,
    points: &[Point],
    Stroke {
        color,
        width,
        dashed,
    }: Stroke,
) -> fmt::Result {
    write!(
        out,
        r#"<path fill="none" stroke="{color}" stroke-width="{}" stroke-linejoin="round""#,
        Short(width)
    )?;
    if dashed {
        write!(
            out,
            r#" stroke-dasharray="{} {}""#,
            Short(4.0 * width),
            Short(3.0 * width)
        )?;
    }
    out.write_str(" d=\"")?;
    path(out, points.iter().copied())?;
    out.write_str("\"/>\n")
}

fn path(out: &mut impl Write, points: impl Iterator<Item = Point>) -> fmt::Result {
    let command = |index| if index == 0 { 'M' } else { 'L' };
    points
        .enumerate()
        .try_for_each(|(index, [x, y])| write!(out, "{}{} {}", command(index), Short(x), Short(y)))
}

fn dots(
    out: &mut impl Write,
    centers: &[Point],
    radius: f32,
    symbol: Symbol,
    color: Rgb,
) -> fmt::Result {
    // Filling one path of many overlapping curves takes a rasteriser quadratic time.
    for batch in centers.chunks(32) {
        write!(out, r#"<path fill="{color}" d=""#)?;
        for &[x, y] in batch {
            if symbol == Symbol::Circle {
                let r = Short(radius);
                let across = Short(2.0 * radius);
                write!(
                    out,
                    "M{} {}a{r} {r} 0 0 0 {across} 0a{r} {r} 0 0 0-{across} 0",
                    Short(x - radius),
                    Short(y)
                )?;
            } else {
                path(
                    out,
                    symbol
                        .corners()
                        .iter()
                        .map(|[dx, dy]| [x + dx * radius, y + dy * radius]),
                )?;
            }
            out.write_char('z')?;
        }
        out.write_str("\"/>\n")?;
    }
    Ok(())
}

fn cells(out: &mut impl Write, cells: &Cells) -> fmt::Result {
    let rect = cells.rect;
    let rows = cells.colors.chunks_exact(cells.columns);
    if rows
        .clone()
        .map(|row| row.chunk_by(PartialEq::eq).count())
        .sum::<usize>()
        > MOST_PATCHES
    {
        return image(out, cells);
    }
    let width = rect.width() / cells.columns as f32;
    let height = rect.height() / cells.rows() as f32;
    out.write_str("<g shape-rendering=\"crispEdges\">\n")?;
    for (row, colors) in rows.enumerate() {
        let mut column = 0;
        let top = rect.top + row as f32 * height;
        for patch in colors.chunk_by(PartialEq::eq) {
            let left = rect.left + column as f32 * width;
            column += patch.len();
            // Each reaches under the patches that are drawn after it, or smoothing would show the paper between them.
            let right = (rect.left + column as f32 * width + width.min(1.0)).min(rect.right);
            let bottom = (top + height + height.min(1.0)).min(rect.bottom);
            rects(
                out,
                [Rect {
                    left,
                    top,
                    right,
                    bottom,
                }]
                .into_iter(),
                patch[0].into(),
            )?;
        }
    }
    out.write_str("</g>\n")
}

fn image(out: &mut impl Write, cells: &Cells) -> fmt::Result {
    let bytes: Vec<u8> = cells
        .colors
        .iter()
        .flat_map(|&Rgb(red, green, blue)| [red, green, blue])
        .collect();
    let png = encode_png([cells.columns as u32, cells.rows() as u32], &bytes, None)
        .map_err(|_| fmt::Error)?;
    writeln!(
        out,
        r#"<image x="{}" y="{}" width="{}" height="{}" preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated" xlink:href="data:image/png;base64,{}"/>"#,
        Short(cells.rect.left),
        Short(cells.rect.top),
        Short(cells.rect.width()),
        Short(cells.rect.height()),
        base64::prelude::BASE64_STANDARD.encode(png),
    )
}

fn text(
    out: &mut impl Write,
    Text {
        text,
        at: [x, y],
        align,
        font,
        color,
        upright,
    }: &Text,
) -> fmt::Result {
    let baseline = Short(y + font.size * CAP_HEIGHT / 2.0);
    write!(
        out,
        r#"<text x="{}" y="{baseline}" font-size="{}" fill="{color}""#,
        Short(*x),
        Short(font.size)
    )?;
    out.write_str(["", r#" text-anchor="middle""#, r#" text-anchor="end""#][*align as usize])?;
    if font.weight == Weight::SemiBold {
        out.write_str(r#" font-weight="600""#)?;
    }
    if *upright {
        write!(
            out,
            r#" transform="rotate(-90 {} {})""#,
            Short(*x),
            Short(*y)
        )?;
    }
    writeln!(out, ">{}</text>", escape(text.as_str()))
}
