//! The product's CPU renderer behind egui_kittest, so that image tests need no graphics driver.

use eframe::egui::{Context, FullOutput, TexturesDelta};
use egui_kittest::TestRenderer;
use image::RgbaImage;
use rankscope::internal::Rasteriser;

/// Pass it to `HarnessBuilder::renderer`.
#[derive(Default)]
pub struct CpuRenderer(Rasteriser);

impl TestRenderer for CpuRenderer {
    fn handle_delta(&mut self, delta: &mut TexturesDelta) {
        self.0.update_textures(delta);
    }

    fn render(&mut self, context: &Context, output: &FullOutput) -> Result<RgbaImage, String> {
        let scale = output.pixels_per_point;
        let size = (context.content_rect().size() * scale).round();
        let primitives = context.tessellate(output.shapes.clone(), scale);
        let background = context.global_style().visuals.panel_fill;
        let pixels = self.0.draw(
            &primitives,
            scale,
            [size.x as usize, size.y as usize],
            background,
        );
        let bytes = pixels.iter().flat_map(|pixel| pixel.to_array()).collect();
        RgbaImage::from_raw(size.x as u32, size.y as u32, bytes)
            .ok_or_else(|| "the frame has the wrong size".into())
    }
}
