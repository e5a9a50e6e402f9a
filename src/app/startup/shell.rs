//! What both renderers put around the application: the window's looks, and keeping the settings.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use eframe::egui::{Context, IconData, Ui, ViewportBuilder};
use resvg::{tiny_skia, usvg};

use super::{Launch, STARTED};
use crate::app::{App, browse};
use crate::settings::Settings;

pub const NAME: &str = "rankscope";

pub fn viewport(settings: &Settings) -> ViewportBuilder {
    ViewportBuilder::default()
        .with_title(NAME)
        .with_app_id(NAME)
        .with_icon(icon().unwrap_or_default())
        .with_inner_size(settings.window_size)
        .with_min_inner_size([640.0, 400.0])
        .with_drag_and_drop(true)
}

fn icon() -> Option<IconData> {
    const SIDE: u32 = 128;
    let drawing = usvg::Tree::from_str(include_str!("../../../assets/rankscope.svg"), &Default::default()).ok()?;
    let mut image = tiny_skia::Pixmap::new(SIDE, SIDE)?;
    let scale = SIDE as f32 / drawing.size().width();
    resvg::render(&drawing, tiny_skia::Transform::from_scale(scale, scale), &mut image.as_mut());
    Some(IconData { rgba: image.take_demultiplied(), width: SIDE, height: SIDE })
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
        Self { saver: Saver::new(settings.clone()), app: App::new(context, launch, settings) }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        self.app.show(ui);
        let settings = self.app.settings_mut();
        settings.text_zoom = ui.zoom_factor();
        if !ui.input(|input| input.viewport().maximized == Some(true) || input.viewport().fullscreen == Some(true)) {
            settings.window_size = (ui.content_rect().size() * settings.text_zoom).round().into();
        }
        self.saver.update(settings);
    }
}

/// Saves on a thread of its own, since a home folder on a network can stall.
struct Saver {
    last: Settings,
    worker: Option<(mpsc::Sender<Settings>, JoinHandle<()>)>,
}

impl Saver {
    fn new(last: Settings) -> Self {
        let (sender, changes) = mpsc::channel();
        Self { last, worker: Some((sender, thread::spawn(move || save_changes(&changes)))) }
    }

    fn update(&mut self, settings: &Settings) {
        if let Some((sender, _)) = &self.worker
            && *settings != self.last
        {
            self.last = settings.clone();
            // The worker lives as long as the sender.
            let _ = sender.send(settings.clone());
        }
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        if let Some((sender, worker)) = self.worker.take() {
            drop(sender);
            let _ = worker.join();
        }
    }
}

fn save_changes(changes: &mpsc::Receiver<Settings>) {
    let mut warned = false;
    while let Ok(mut settings) = changes.recv() {
        // Resizing changes the settings in every frame; only the last state is worth writing.
        while let Ok(newer) = changes.recv_timeout(Duration::from_millis(300)) {
            settings = newer;
        }
        if let Err(error) = settings.save()
            && !std::mem::replace(&mut warned, true)
        {
            eprintln!("warning: {error}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_change_is_saved_before_the_window_ends() {
        let folder = tempfile::tempdir().unwrap();
        let mut settings = Settings::load_from(folder.path());
        let mut saver = Saver::new(settings.clone());
        for zoom in [1.1, 1.5] {
            settings.text_zoom = zoom;
            saver.update(&settings);
        }
        drop(saver);
        assert_eq!(Settings::load_from(folder.path()).text_zoom, 1.5);
    }

    #[test]
    fn the_icon_is_opaque_in_its_middle_and_clear_in_its_corner() {
        let icon = icon().unwrap();
        let alpha = |x: u32, y: u32| icon.rgba[((y * icon.width + x) * 4 + 3) as usize];
        assert_eq!((alpha(0, 0), alpha(64, 64)), (0, 255));
    }
}
