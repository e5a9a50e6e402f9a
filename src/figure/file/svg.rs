//! A scene as SVG. Text stays text, and equal scenes give equal bytes.

use std::fmt::{self, Display, Write};

use base64::Engine as _;
use quick_xml::escape::escape;

use super::png_encoding::encode_png;
use super::shapes::{Dots, Shape, dashes, rgb_bytes, rounded, shapes};
use crate::figure::color::Rgb;
use crate::figure::font::{CAP_HEIGHT, FAMILY, Weight};
use crate::figure::{Cells, POINTS_PER_MM, Paint, Point, Rect, Scene, Stroke, Symbol, Text};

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
        for shape in shapes(self.0) {
            match shape {
                Shape::Rects(all, paint) => rects(out, &all, paint)?,
                Shape::Line(points, stroke) => line(out, points, stroke)?,
                Shape::Dots(all, color) => dots(out, &all, color)?,
                Shape::Patches(all) => patches(out, &all)?,
                Shape::Image(cells) => image(out, cells)?,
                Shape::Text(label) => text(out, label)?,
            }
        }
        out.write_str("</svg>\n")
    }
}

/// A length to a hundredth of a point.
struct Short(f32);

impl Display for Short {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = ryu::Buffer::new();
        let digits = digits.format_finite(rounded(self.0));
        out.write_str(digits.strip_suffix(".0").unwrap_or(digits))
    }
}

fn rects(out: &mut impl Write, rects: &[Rect], paint: Paint) -> fmt::Result {
    write!(out, r#"<path fill="{}""#, paint.color)?;
    if paint.opacity < 1.0 {
        write!(out, r#" fill-opacity="{}""#, Short(paint.opacity))?;
    }
    out.write_str(" d=\"")?;
    for &Rect {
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

fn line(out: &mut impl Write, points: &[Point], stroke: Stroke) -> fmt::Result {
    let Stroke { color, width, .. } = stroke;
    write!(
        out,
        r#"<path fill="none" stroke="{color}" stroke-width="{}" stroke-linejoin="round""#,
        Short(width)
    )?;
    if let Some([dash, gap]) = dashes(stroke) {
        write!(out, r#" stroke-dasharray="{} {}""#, Short(dash), Short(gap))?;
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

fn dots(out: &mut impl Write, dots: &Dots<'_>, color: Rgb) -> fmt::Result {
    write!(out, r#"<path fill="{color}" d=""#)?;
    for &[x, y] in dots.centers {
        if dots.symbol == Symbol::Circle {
            let r = Short(dots.radius);
            let across = Short(2.0 * dots.radius);
            write!(
                out,
                "M{} {}a{r} {r} 0 0 0 {across} 0a{r} {r} 0 0 0-{across} 0",
                Short(x - dots.radius),
                Short(y)
            )?;
        } else {
            path(out, dots.corners([x, y]))?;
        }
        out.write_char('z')?;
    }
    out.write_str("\"/>\n")
}

fn patches(out: &mut impl Write, patches: &[(Rect, Rgb)]) -> fmt::Result {
    out.write_str("<g shape-rendering=\"crispEdges\">\n")?;
    for &(rect, color) in patches {
        rects(out, &[rect], color.into())?;
    }
    out.write_str("</g>\n")
}

fn image(out: &mut impl Write, cells: &Cells) -> fmt::Result {
    let bytes = rgb_bytes(cells);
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
