//! The window through eframe and OpenGL.

use eframe::egui::{Ui, Visuals};

use super::Launch;
use super::shell::{self, Shell};
use crate::settings::Settings;

pub fn run(launch: Launch, settings: Settings) -> Result<(), String> {
    // Without dithering both renderers give the same picture.
    let options = eframe::NativeOptions {
        viewport: shell::viewport(&settings),
        dithering: false,
        ..Default::default()
    };
    let create: eframe::AppCreator<'_> =
        Box::new(|creation| Ok(Box::new(Shell::new(&creation.egui_ctx, launch, settings))));
    eframe::run_native(shell::NAME, options, create).map_err(|error| error.to_string())
}

impl eframe::App for Shell {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn clear_color(&self, visuals: &Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }
}
