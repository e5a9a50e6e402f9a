//! The fast path for upright rectangles of one colour: glyphs, images and plain bars.

use eframe::egui::epaint::Vertex;
use eframe::egui::{Color32, Pos2, Rect, Vec2};

use super::area::Area;
use super::band::{Band, blend, fill, tinted};
use super::texture::Texture;

pub struct Quad {
    pub bounds: Rect,
    uv: Rect,
    colour: Color32,
}

impl Quad {
    /// Recognises the four corners in the order in which egui writes a rectangle's.
    pub fn new(
        [top_left, top_right, bottom_left]: [Vertex; 3],
        bottom_right: Vertex,
    ) -> Option<Self> {
        let bounds = Rect::from_min_max(top_left.pos, bottom_right.pos);
        let uv = Rect::from_min_max(top_left.uv, bottom_right.uv);
        let colour = top_left.color;
        let is_quad = top_right
            == Vertex {
                pos: bounds.right_top(),
                uv: uv.right_top(),
                color: colour,
            }
            && bottom_left
                == Vertex {
                    pos: bounds.left_bottom(),
                    uv: uv.left_bottom(),
                    color: colour,
                }
            && bottom_right.color == colour;
        if is_quad && bounds.is_positive() {
            Some(Self { bounds, uv, colour })
        } else {
            None
        }
    }

    pub(super) fn draw(&self, band: &mut Band<'_>, area: &Area, texture: &Texture) {
        let step = self.uv.size() * texture.size() / self.bounds.size();
        let first_centre = Pos2::new(
            area.columns.start as f32 + 0.5,
            area.rows.start as f32 + 0.5,
        );
        let first = (self.uv.min.to_vec2() * texture.size()
            + (first_centre - self.bounds.min) * step)
            .to_pos2();
        if step == Vec2::ZERO {
            let colour = tinted(texture.sample(first), self.colour);
            return area
                .rows
                .clone()
                .for_each(|row| fill(band.span(row, &area.columns), colour));
        }
        let is_centred = |position: f32| (position - position as u32 as f32 - 0.5).abs() < 0.01;
        let drift = (step - Vec2::splat(1.0)).abs() * self.bounds.size();
        let texel_per_pixel = drift.max_elem() < 0.01 && is_centred(first.x) && is_centred(first.y);
        for (down, row) in area.rows.clone().enumerate() {
            let span = band.span(row, &area.columns);
            match texture.run(first.x as usize, first.y as usize + down, span.len()) {
                Some(texels) if texel_per_pixel => span
                    .iter_mut()
                    .zip(texels)
                    .for_each(|(pixel, &texel)| self.put(pixel, texel)),
                _ => span.iter_mut().enumerate().for_each(|(across, pixel)| {
                    self.put(
                        pixel,
                        texture.sample(first + Vec2::new(across as f32, down as f32) * step),
                    );
                }),
            }
        }
    }

    #[inline]
    fn put(&self, pixel: &mut Color32, texel: Color32) {
        if texel != Color32::TRANSPARENT {
            blend(
                pixel,
                if self.colour == Color32::WHITE {
                    texel
                } else {
                    tinted(texel, self.colour)
                },
            );
        }
    }
}
