//! What both renderers put around the application: the window's looks, and keeping the settings.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use eframe::egui::{Context, IconData, Ui, ViewportBuilder};

use super::saver::Saver;
use crate::app::{App, browse};
use crate::cli::Launch;
use crate::settings::Settings;

pub const NAME: &str = "rankscope";

/// Set once a renderer works. A failure after that is no reason to try another.
pub static STARTED: AtomicBool = AtomicBool::new(false);

pub fn viewport(settings: &Settings) -> ViewportBuilder {
    ViewportBuilder::default()
        .with_title(NAME)
        .with_app_id(NAME)
        .with_icon(icon())
        .with_inner_size(settings.window_size)
        .with_min_inner_size([640.0, 400.0])
        .with_drag_and_drop(true)
}

/// `rankscope.svg` at 128 pixels.
fn icon() -> IconData {
    eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/rankscope.png"))
        .expect("the built-in icon is valid")
}

/// The application, with its settings saved whenever they change.
pub struct Shell {
    app: App,
    saver: Saver,
}

impl Shell {
    pub fn new(context: &Context, launch: Launch, settings: Settings) -> Self {
        STARTED.store(true, Relaxed);
        browse::allow_desktop_dialogs();
        if let Some(problem) = &settings.problem {
            eprintln!("warning: {problem}");
        }
        context.set_zoom_factor(settings.text_zoom);
        Self {
            saver: Saver::new(context, settings.clone()),
            app: App::new(context, launch, settings),
        }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        self.app.show(ui);
        let settings = self.app.settings_mut();
        settings.text_zoom = ui.zoom_factor();
        if !ui.input(|input| {
            input.viewport().maximized == Some(true) || input.viewport().fullscreen == Some(true)
        }) {
            settings.window_size = (ui.content_rect().size() * settings.text_zoom)
                .round()
                .into();
        }
        let had_problem = settings.problem.is_some();
        self.saver.update(settings);
        if settings.problem.is_some() && !had_problem {
            ui.request_repaint();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_icon_is_opaque_in_its_middle_and_clear_in_its_corner() {
        let icon = icon();
        let alpha = |x: u32, y: u32| icon.rgba[((y * icon.width + x) * 4 + 3) as usize];
        assert_eq!((alpha(0, 0), alpha(64, 64)), (0, 255));
    }
}
