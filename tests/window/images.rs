//! The main screens, pixel by pixel. After an intended change, `UPDATE_SNAPSHOTS=1 cargo test --test window` renews them.

use std::path::Path;

use rankscope::internal::{Settings, ThemeChoice};

use crate::driver::{Window, after, before};

fn open(paths: &[&Path], theme: ThemeChoice) -> Window {
    let mut settings = Settings::default();
    (settings.theme, settings.window_size) = (theme, [1000.0, 600.0]);
    (settings.layout.shows_ranks, settings.layout.shows_source) = (false, false);
    Window::with_settings(paths, settings)
}

#[test]
fn the_start_screen() {
    open(&[], ThemeChoice::Dark).harness.snapshot("start");
}

#[test]
fn one_run_in_the_dark_theme() {
    open(&[before()], ThemeChoice::Dark).harness.snapshot("tree");
}

#[test]
fn a_comparison_in_the_light_theme() {
    open(&[before(), after()], ThemeChoice::Light).harness.snapshot("comparison");
}
