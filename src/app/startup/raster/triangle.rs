//! Any triangle, row by row.

use eframe::egui::epaint::Vertex;
use eframe::egui::{Color32, Pos2, Vec2};

use super::area::{Area, centres_between};
use super::band::{Band, blend, fill, tinted};
use super::texture::Texture;

pub struct Triangle(pub [Vertex; 3]);

impl Triangle {
    pub(super) fn draw(&self, band: &mut Band<'_>, area: &Area, texture: &Texture) {
        let [first, second, third] = self.0;
        let texel_position = |vertex: Vertex| (vertex.uv.to_vec2() * texture.size()).to_pos2();
        let has_one_texel = first.uv == second.uv && first.uv == third.uv;
        let has_one_colour = first.color == second.color && first.color == third.color;
        let only_texel = if has_one_texel {
            Some(texture.sample(texel_position(first)))
        } else {
            None
        };
        if has_one_colour && let Some(texel) = only_texel {
            let colour = tinted(texel, first.color);
            return self.for_each_span(band, area, |_, span| fill(span, colour));
        }
        let colours = Plane::new(&self.0, |vertex| vertex.color.to_array().map(f32::from));
        let colour_at = |centre: Pos2| {
            let [red, green, blue, alpha] = colours.at(centre).map(|channel| (channel + 0.5) as u8);
            Color32::from_rgba_premultiplied(red, green, blue, alpha)
        };
        // The soft upper and lower edges of every rectangle.
        if colours.across == [0.0; 4]
            && let Some(texel) = only_texel
        {
            return self.for_each_span(band, area, |centre, span| {
                fill(span, tinted(texel, colour_at(centre)))
            });
        }
        let texel_positions = Plane::new(&self.0, |vertex| texel_position(vertex).into());
        self.for_each_span(band, area, |first_centre, span| {
            for (across, pixel) in span.iter_mut().enumerate() {
                let centre = first_centre + Vec2::new(across as f32, 0.0);
                let texel =
                    only_texel.unwrap_or_else(|| texture.sample(texel_positions.at(centre).into()));
                blend(pixel, tinted(texel, colour_at(centre)));
            }
        });
    }

    /// Visits each row's covered pixels, with the centre of the first.
    #[inline]
    fn for_each_span(
        &self,
        band: &mut Band<'_>,
        area: &Area,
        mut visit: impl FnMut(Pos2, &mut [Color32]),
    ) {
        let mut corners = self.0.map(|vertex| vertex.pos);
        corners.sort_unstable_by(|left, right| left.y.total_cmp(&right.y));
        let [top, middle, bottom] = corners;
        // Always computed from its upper end, an edge is the same in both triangles that share it.
        let edge = |from: Pos2, to: Pos2| {
            let slope = (to.x - from.x) / (to.y - from.y);
            move |y: f32| from.x + (y - from.y) * slope
        };
        let long = edge(top, bottom);
        let upper = edge(top, middle);
        let lower = edge(middle, bottom);
        for row in area.rows.clone() {
            let y = row as f32 + 0.5;
            let one = long(y);
            let other = if y < middle.y { upper(y) } else { lower(y) };
            let columns = centres_between(one.min(other), one.max(other), &area.columns);
            if !columns.is_empty() {
                visit(
                    Pos2::new(columns.start as f32 + 0.5, y),
                    band.span(row, &columns),
                );
            }
        }
    }
}

/// Values that vary linearly between a triangle's corners.
struct Plane<const COUNT: usize> {
    origin: Pos2,
    at_origin: [f32; COUNT],
    across: [f32; COUNT],
    down: [f32; COUNT],
}

impl<const COUNT: usize> Plane<COUNT> {
    fn new(corners: &[Vertex; 3], values: impl Fn(Vertex) -> [f32; COUNT]) -> Self {
        let [at_origin, at_second, at_third] = corners.map(values);
        let second = corners[1].pos - corners[0].pos;
        let third = corners[2].pos - corners[0].pos;
        let scale = 1.0 / (second.x * third.y - second.y * third.x);
        let gradient = |second_weight: f32, third_weight: f32| {
            std::array::from_fn(|index| {
                let to_second = at_second[index] - at_origin[index];
                let to_third = at_third[index] - at_origin[index];
                (to_second * second_weight + to_third * third_weight) * scale
            })
        };
        Self {
            origin: corners[0].pos,
            at_origin,
            across: gradient(third.y, -second.y),
            down: gradient(-third.x, second.x),
        }
    }

    #[inline]
    fn at(&self, position: Pos2) -> [f32; COUNT] {
        let offset = position - self.origin;
        std::array::from_fn(|index| {
            self.at_origin[index] + self.across[index] * offset.x + self.down[index] * offset.y
        })
    }
}
