//! A few rows of the frame, and the arithmetic of putting colour on them.

use std::ops::Range;

use eframe::egui::Color32;

use super::area::Area;

pub struct Band<'a> {
    pixels: &'a mut [Color32],
    width: usize,
    rows: Range<usize>,
}

impl<'a> Band<'a> {
    pub fn new(pixels: &'a mut [Color32], width: usize, top: usize) -> Self {
        Self {
            rows: top..top + pixels.len() / width,
            pixels,
            width,
        }
    }

    pub(super) fn part_of(&self, area: &Area) -> Area {
        let rows = area.rows.start.max(self.rows.start)..area.rows.end.min(self.rows.end);
        Area {
            columns: area.columns.clone(),
            rows,
        }
    }

    #[inline]
    pub fn span(&mut self, row: usize, columns: &Range<usize>) -> &mut [Color32] {
        let start = (row - self.rows.start) * self.width;
        &mut self.pixels[start + columns.start..start + columns.end]
    }
}

#[inline(always)]
pub fn fill(span: &mut [Color32], colour: Color32) {
    if colour.is_opaque() {
        span.fill(colour);
    } else if colour != Color32::TRANSPARENT {
        span.iter_mut()
            .for_each(|pixel| *pixel = over(colour, *pixel));
    }
}

#[inline]
pub fn blend(pixel: &mut Color32, colour: Color32) {
    *pixel = if colour.is_opaque() {
        colour
    } else {
        over(colour, *pixel)
    };
}

/// A texel as it shows on a vertex of the colour `tint`.
#[inline]
pub fn tinted(texel: Color32, tint: Color32) -> Color32 {
    let texel = texel.to_array();
    let tint = tint.to_array();
    let channel = |index: usize| product(texel[index], tint[index]);
    Color32::from_rgba_premultiplied(channel(0), channel(1), channel(2), channel(3))
}

#[inline]
fn over(top: Color32, bottom: Color32) -> Color32 {
    let top = top.to_array();
    let bottom = bottom.to_array();
    let channel = |index: usize| top[index].saturating_add(product(bottom[index], 255 - top[3]));
    Color32::from_rgba_premultiplied(channel(0), channel(1), channel(2), channel(3))
}

/// `left * right / 255`, rounded, without a division.
#[inline]
fn product(left: u8, right: u8) -> u8 {
    let wide = u16::from(left) * u16::from(right) + 128;
    ((wide + (wide >> 8)) >> 8) as u8
}
