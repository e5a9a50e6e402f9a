//! Draws egui's meshes on the CPU as its OpenGL painter does: premultiplied alpha, blended in gamma
//! space, a pixel covered when its centre is.

mod area;
mod band;
mod quad;
mod texture;
mod triangle;

use eframe::egui::epaint::{Mesh, Primitive, Vertex};
use eframe::egui::{ClippedPrimitive, Color32, Pos2, Rect, TextureId, TexturesDelta};
use rustc_hash::FxHashMap;

use area::Area;
use band::Band;
use quad::Quad;
use texture::Texture;
use triangle::Triangle;

use crate::parallel;

/// A band of this many rows stays in the processor's cache while everything in it is drawn.
const BAND_HEIGHT: usize = 32;
const MAX_THREADS: usize = 4;

/// Turns frames into pixels, and keeps the textures between them.
pub struct Rasteriser {
    textures: FxHashMap<TextureId, Texture>,
    /// Textures that the next frame no longer uses.
    retired: Vec<TextureId>,
    pixels: Vec<Color32>,
    /// Not the global pool, where a frame would queue behind a long analysis.
    pool: Option<rayon::ThreadPool>,
}

impl Default for Rasteriser {
    fn default() -> Self {
        let threads = rayon::current_num_threads().min(MAX_THREADS);
        let pool = if threads > 1 {
            crate::threads::own_pool(threads)
        } else {
            None
        };
        Self {
            textures: FxHashMap::default(),
            retired: Vec::new(),
            pixels: Vec::new(),
            pool,
        }
    }
}

impl Rasteriser {
    /// Takes one frame's changes to the textures. Call it before drawing that frame.
    pub fn update_textures(&mut self, changes: &mut TexturesDelta) {
        for id in self.retired.drain(..) {
            self.textures.remove(&id);
        }
        for (id, patches) in changes.set.drain() {
            let texture = self.textures.entry(id).or_default();
            patches.iter().for_each(|patch| texture.apply(patch));
        }
        self.retired.extend(changes.free.drain());
    }

    /// The frame's pixels, row by row.
    pub fn draw(
        &mut self,
        primitives: &[ClippedPrimitive],
        pixels_per_point: f32,
        [width, height]: [usize; 2],
        background: Color32,
    ) -> &[Color32] {
        self.pixels.resize(width * height, background);
        if self.pixels.is_empty() {
            return &self.pixels;
        }
        let mut scene = Scene {
            pieces: Vec::new(),
            bands: vec![Vec::new(); height.div_ceil(BAND_HEIGHT)],
        };
        for ClippedPrimitive {
            clip_rect,
            primitive,
        } in primitives
        {
            if let Primitive::Mesh(mesh) = primitive
                && let Some(texture) = self.textures.get(&mesh.texture_id)
            {
                let clip = Area::rounded(*clip_rect * pixels_per_point, width, height);
                scene.add(mesh, texture, &clip, pixels_per_point);
            }
        }
        let draw_band = |(index, pixels): (usize, &mut [Color32])| {
            pixels.fill(background);
            scene.draw(index, &mut Band::new(pixels, width, index * BAND_HEIGHT));
        };
        let pixels = &mut self.pixels;
        let band_size = width * BAND_HEIGHT;
        match &self.pool {
            Some(pool) => pool.install(|| {
                parallel::for_each(pixels.chunks_mut(band_size).enumerate(), draw_band)
            }),
            None => pixels.chunks_mut(band_size).enumerate().for_each(draw_band),
        }
        &self.pixels
    }
}

enum Outline {
    Quad(Quad),
    Triangle(Triangle),
}

struct Piece<'a> {
    outline: Outline,
    area: Area,
    texture: &'a Texture,
}

/// A frame's pieces in drawing order, and for each band those that touch it.
struct Scene<'a> {
    pieces: Vec<Piece<'a>>,
    bands: Vec<Vec<u32>>,
}

impl<'a> Scene<'a> {
    fn add(&mut self, mesh: &Mesh, texture: &'a Texture, clip: &Area, pixels_per_point: f32) {
        // Snapped as a graphics card does, so that rounding noise moves no edge across a pixel's centre.
        let snap =
            |position: f32| (position * pixels_per_point * 256.0 + 0.5) as i64 as f32 / 256.0;
        let vertex = |index: u32| {
            let vertex = mesh.vertices[index as usize];
            Vertex {
                pos: Pos2::new(snap(vertex.pos.x), snap(vertex.pos.y)),
                ..vertex
            }
        };
        let mut indices = &mesh.indices[..];
        while let [first, second, third, rest @ ..] = indices {
            let corners = [*first, *second, *third].map(vertex);
            let quad = match rest {
                [fourth, fifth, last, ..] if (fourth, fifth) == (third, second) => {
                    Quad::new(corners, vertex(*last))
                }
                _ => None,
            };
            indices = if quad.is_some() { &rest[3..] } else { rest };
            let (bounds, outline) = match quad {
                Some(quad) => (quad.bounds, Outline::Quad(quad)),
                None => (
                    Rect::from_points(&corners.map(|corner| corner.pos)),
                    Outline::Triangle(Triangle(corners)),
                ),
            };
            if let Some(area) = clip.covered_by(bounds) {
                let touched = area.rows.start / BAND_HEIGHT..area.rows.end.div_ceil(BAND_HEIGHT);
                self.bands[touched]
                    .iter_mut()
                    .for_each(|band| band.push(self.pieces.len() as u32));
                self.pieces.push(Piece {
                    outline,
                    area,
                    texture,
                });
            }
        }
    }

    fn draw(&self, index: usize, band: &mut Band<'_>) {
        for piece in self.bands[index]
            .iter()
            .map(|&piece| &self.pieces[piece as usize])
        {
            let area = band.part_of(&piece.area);
            match &piece.outline {
                Outline::Quad(quad) => quad.draw(band, &area, piece.texture),
                Outline::Triangle(triangle) => triangle.draw(band, &area, piece.texture),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::epaint::ImageDelta;
    use eframe::egui::{ColorImage, TextureOptions, pos2};

    use super::*;

    const HALF_RED: Color32 = Color32::from_rgba_premultiplied(128, 0, 0, 128);

    fn draw(
        mesh: Mesh,
        clip_rect: Rect,
        image: ColorImage,
        scale: f32,
        size: [usize; 2],
    ) -> Vec<Color32> {
        let mut rasteriser = Rasteriser::default();
        let mut changes = TexturesDelta::default();
        changes.push(
            TextureId::default(),
            ImageDelta::full(image, TextureOptions::NEAREST),
        );
        rasteriser.update_textures(&mut changes);
        let primitives = [ClippedPrimitive {
            clip_rect,
            primitive: Primitive::Mesh(mesh),
        }];
        rasteriser
            .draw(&primitives, scale, size, Color32::BLACK)
            .to_vec()
    }

    fn white() -> ColorImage {
        ColorImage::filled([1, 1], Color32::WHITE)
    }

    #[test]
    fn triangles_that_share_edges_cover_each_pixel_once() {
        let mut mesh = Mesh::default();
        for (x, y) in [
            (31.5, 40.5),
            (-9.3, -4.0),
            (77.7, -1.2),
            (70.1, 99.0),
            (-3.0, 81.4),
        ] {
            mesh.colored_vertex(pos2(x, y), HALF_RED);
        }
        (1..5).for_each(|corner| mesh.add_triangle(0, corner, corner % 4 + 1));
        let pixels = draw(mesh, Rect::EVERYTHING, white(), 1.0, [64, 80]);
        assert!(
            pixels
                .iter()
                .all(|&pixel| pixel == Color32::from_rgb(128, 0, 0))
        );
    }

    #[test]
    fn a_rectangle_is_scaled_and_clipped() {
        let mut mesh = Mesh::default();
        mesh.add_colored_rect(
            Rect::from_min_max(pos2(1.0, 0.0), pos2(9.0, 0.5)),
            Color32::RED,
        );
        let pixels = draw(
            mesh,
            Rect::from_min_max(Pos2::ZERO, pos2(2.0, 9.0)),
            white(),
            2.0,
            [5, 2],
        );
        let red: Vec<usize> = (0..10)
            .filter(|&index| pixels[index] == Color32::RED)
            .collect();
        assert_eq!(red, [2, 3]);
    }

    #[test]
    fn the_fast_path_for_images_draws_what_triangles_would() {
        let image = ColorImage::new(
            [4, 4],
            (0..16)
                .map(|shade| Color32::from_white_alpha(shade * 16))
                .collect(),
        );
        for side in [4.0, 12.0] {
            let mut quad = Mesh::default();
            let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            quad.add_rect_with_uv(
                Rect::from_min_size(pos2(1.0, 30.0), [side, side].into()),
                whole,
                Color32::GOLD,
            );
            let triangles = Mesh {
                indices: vec![0, 1, 2, 1, 2, 3],
                ..quad.clone()
            };
            let [fast, slow] = [quad, triangles]
                .map(|mesh| draw(mesh, Rect::EVERYTHING, image.clone(), 1.0, [16, 48]));
            assert!(fast.iter().any(|&pixel| pixel != Color32::BLACK));
            assert_eq!(fast, slow);
        }
    }

    #[test]
    fn colours_are_interpolated() {
        let mut mesh = Mesh::default();
        for (x, y, shade) in [(0.0, 0.0, 0), (4.0, 0.0, 200), (0.0, 90.0, 0)] {
            mesh.colored_vertex(pos2(x, y), Color32::from_gray(shade));
        }
        mesh.add_triangle(0, 1, 2);
        assert_eq!(
            draw(mesh, Rect::EVERYTHING, white(), 1.0, [4, 1]),
            [25, 75, 125, 175].map(Color32::from_gray)
        );
    }
}
