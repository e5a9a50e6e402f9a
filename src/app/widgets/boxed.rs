//! What a tooltip, menu or dialog shows.

use eframe::egui::Ui;

/// egui compiles its whole popup anew for each closure. Boxed ones share one copy, which keeps the build short.
pub fn boxed<'a, R>(content: impl FnOnce(&mut Ui) -> R + 'a) -> Box<dyn FnOnce(&mut Ui) -> R + 'a> {
    Box::new(content)
}
