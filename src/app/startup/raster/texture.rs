//! The images that meshes refer to, the font atlas among them.

use eframe::egui::epaint::ImageDelta;
use eframe::egui::{Color32, ImageData, Pos2, TextureFilter, Vec2};

#[derive(Default)]
pub struct Texture {
    width: usize,
    height: usize,
    texels: Vec<Color32>,
    smooth: bool,
}

impl Texture {
    pub fn apply(&mut self, patch: &ImageDelta) {
        let ImageData::Color(image) = &patch.image;
        self.smooth = patch.options.magnification == TextureFilter::Linear;
        let Some([left, top]) = patch.pos else {
            [self.width, self.height] = image.resolution();
            return image.pixels().clone_into(&mut self.texels);
        };
        let [width, _] = image.resolution();
        for (row, texels) in image.pixels().chunks(width.max(1)).enumerate() {
            let start = (top + row) * self.width + left;
            if let Some(target) = self.texels.get_mut(start..start + width) {
                target.copy_from_slice(texels);
            }
        }
    }

    pub fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    /// `count` texels of one row, if all exist.
    #[inline]
    pub fn run(&self, column: usize, row: usize, count: usize) -> Option<&[Color32]> {
        self.texels
            .get(row * self.width..(row + 1) * self.width)?
            .get(column..column + count)
    }

    /// The colour at a position measured in texels. The edges extend outwards.
    #[inline(always)]
    pub fn sample(&self, at: Pos2) -> Color32 {
        if !self.smooth {
            return self.texel(at.x as u32, at.y as u32);
        }
        let split = |position: f32| {
            let fixed = ((position - 0.5) * 256.0 + 0.5) as u32;
            (fixed >> 8, fixed & 255)
        };
        let (column, across) = split(at.x);
        let (row, down) = split(at.y);
        let in_row = |row: u32| mix(self.texel(column, row), self.texel(column + 1, row), across);
        if down == 0 {
            in_row(row)
        } else {
            mix(in_row(row), in_row(row + 1), down)
        }
    }

    #[inline]
    fn texel(&self, column: u32, row: u32) -> Color32 {
        let column = (column as usize).min(self.width.saturating_sub(1));
        let row = (row as usize).min(self.height.saturating_sub(1));
        self.texels
            .get(row * self.width + column)
            .copied()
            .unwrap_or_default()
    }
}

/// `share` is that of `to`, out of 256.
#[inline(always)]
fn mix(from: Color32, to: Color32, share: u32) -> Color32 {
    if share == 0 || from == to {
        return from;
    }
    let channel = |index: usize| {
        ((u32::from(from[index]) * (256 - share) + u32::from(to[index]) * share + 128) >> 8) as u8
    };
    Color32::from_rgba_premultiplied(channel(0), channel(1), channel(2), channel(3))
}
