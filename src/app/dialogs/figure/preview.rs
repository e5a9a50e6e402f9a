//! A figure as its file will have it.

use std::sync::Arc;

use eframe::egui::{ColorImage, Frame, Image, ScrollArea, TextureHandle, TextureOptions, Ui, Vec2};

use crate::app::session::Session;
use crate::app::theme::{PADDING, Palette, RADIUS};
use crate::app::widgets::{failed, pending};
use crate::engine::jobs::{Asked, Task};
use crate::error::Result;
use crate::figure::file::Picture;
use crate::figure::{Look, POINTS_PER_MM, file};
use crate::progress::Progress;
use crate::protocol::Backend;
use crate::protocol::plot::{Plot, SceneOf};

/// A tall figure shrinks to fit, down to this many of the screen's points for one of its own. Then it scrolls.
const LEAST_ZOOM: f32 = 1.2;

/// The figure's pixels.
#[derive(Clone, PartialEq)]
pub struct Rendered {
    pub plot: Plot,
    pub look: Look,
    pub dpi: u32,
}

impl Task for Rendered {
    type Output = Picture;

    fn run(&self, backend: &dyn Backend, progress: &Progress) -> Result<Arc<Picture>> {
        let scene = backend.ask(SceneOf(self.plot.clone(), self.look.clone()), progress)?;
        file::picture(&scene, self.dpi).map(Arc::new)
    }
}

#[derive(Default)]
pub struct Preview {
    shown: Option<(Arc<Picture>, TextureHandle)>,
    /// In points, as the figure came out for this look: one made of rows takes the height that it needs.
    height: Option<(Look, f32)>,
}

impl Preview {
    pub fn millimetres_high(&self) -> Option<f32> {
        self.height
            .as_ref()
            .map(|(_, height)| (height / POINTS_PER_MM).round())
    }

    pub fn show(&mut self, ui: &mut Ui, size: Vec2, session: &Session, plot: &Plot, look: Look) {
        let room = size - Vec2::splat(2.0 * PADDING);
        let scale = ui.pixels_per_point();
        let height = self
            .height
            .as_ref()
            .map_or(look.height, |&(_, height)| height);
        let zoom = (room.x / look.width).min(((room.y - 2.0) / height).max(LEAST_ZOOM));
        let dpi = ((72.0 * zoom * scale) as u32).max(1);
        let width = look.width * dpi as f32 / 72.0 / scale;
        let asked = session.jobs.ask(
            "preview",
            Rendered {
                plot: plot.clone(),
                look: look.clone(),
                dpi,
            },
        );
        if let Asked::Ready(picture) = &asked
            && self
                .height
                .as_ref()
                .is_none_or(|(measured, _)| *measured != look)
        {
            let height = picture.size[1] as f32 * 72.0 / dpi as f32;
            self.height = Some((look, height));
            ui.request_repaint();
        }
        Frame::new()
            .fill(Palette::of(ui).control)
            .corner_radius(RADIUS)
            .inner_margin(PADDING)
            .show(ui, |ui| {
                ui.set_min_size(room);
                ui.set_max_size(room);
                match asked {
                    Asked::Failed(error) => failed(ui, &error),
                    Asked::Pending {
                        progress,
                        last: None,
                    } => pending(ui, &progress),
                    Asked::Ready(picture)
                    | Asked::Pending {
                        last: Some(picture),
                        ..
                    } => self.paint(ui, picture, width, room),
                }
            });
    }

    fn paint(&mut self, ui: &mut Ui, picture: Arc<Picture>, width: f32, room: Vec2) {
        self.shown
            .take_if(|(shown, _)| !Arc::ptr_eq(shown, &picture));
        let load = || {
            (
                picture.clone(),
                ui.load_texture("preview", image(&picture), TextureOptions::LINEAR),
            )
        };
        let (_, texture) = self.shown.get_or_insert_with(load);
        let mut size = texture.resolution_vec2() / ui.pixels_per_point();
        // A picture of another size stands in while the right one is drawn.
        if (size.x - width).abs() > 2.0 {
            size *= width / size.x;
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.add_space(((room.y - size.y) / 2.0).floor().max(0.0));
            ui.add(Image::new((texture.id(), size)).alt_text("Preview"));
        });
    }
}

pub fn image(picture: &Picture) -> ColorImage {
    ColorImage::from_rgba_premultiplied(picture.size.map(|side| side as usize), &picture.rgba)
}
