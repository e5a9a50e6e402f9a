//! The window.

pub mod browse;
pub mod startup;
mod theme;
mod widgets;

use eframe::egui::{CentralPanel, Context, Ui};

use crate::settings::Settings;
use startup::Launch;

/// The whole application. `startup` drives it with either renderer and saves its settings.
pub struct App {
    launch: Launch,
    settings: Settings,
}

impl App {
    pub fn new(_context: &Context, launch: Launch, settings: Settings) -> Self {
        Self { launch, settings }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        CentralPanel::default().show(ui, |ui| ui.label(format!("{:?}", self.launch)));
    }

    /// Whatever changes in them is saved after the frame.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }
}
