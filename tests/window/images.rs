//! The main screens, pixel by pixel. After an intended change, `docs/images/remake` renews them.

use std::path::Path;

use eframe::egui::{Key, Rect};
use rankscope::internal::demo::TRACE;
use rankscope::internal::{Settings, ThemeChoice};

use crate::driver::{Window, after, before};
use crate::timers::weak_scaling;

fn open(paths: &[&Path], theme: ThemeChoice) -> Window {
    let mut settings = Settings::default();
    (settings.theme, settings.window_size) = (theme, [1000.0, 600.0]);
    (
        settings.layout.panes.shows_ranks,
        settings.layout.panes.shows_source,
    ) = (false, false);
    Window::with_settings(paths, settings)
}

#[test]
fn the_start_screen() {
    open(&[], ThemeChoice::Dark).harness.snapshot("start");
}

#[test]
fn one_run_in_the_dark_theme() {
    open(&[before()], ThemeChoice::Dark)
        .harness
        .snapshot("tree");
}

#[test]
fn a_comparison_in_the_light_theme() {
    open(&[before(), after()], ThemeChoice::Light)
        .harness
        .snapshot("comparison");
}

#[test]
fn the_overview_of_one_run() {
    open(&[before()], ThemeChoice::Light)
        .click("Overview")
        .harness
        .snapshot("overview");
}

#[test]
fn the_overview_of_a_comparison() {
    open(&[before(), after()], ThemeChoice::Dark)
        .click("Overview")
        .harness
        .snapshot("changes");
}

#[test]
fn a_scaling_study() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b, c] = weak_scaling(folder.path());
    open(&[&a, &b, &c], ThemeChoice::Light)
        .click("Overview")
        .harness
        .snapshot("scaling");
}

#[test]
fn the_flame_graph() {
    open(&[before()], ThemeChoice::Dark)
        .click("Flame")
        .harness
        .snapshot("flame");
}

#[test]
fn the_timeline() {
    open(&[&before().with_file_name(TRACE)], ThemeChoice::Light)
        .click("Timeline")
        .harness
        .snapshot("timeline");
}

#[test]
fn the_worst_wait() {
    open(&[&before().with_file_name(TRACE)], ThemeChoice::Dark)
        .click("Waits")
        .harness
        .snapshot("waits");
}

#[test]
fn the_export_dialog() {
    let mut window = open(&[before(), after()], ThemeChoice::Dark);
    window.control(Key::E);
    // These two hold paths, which differ from machine to machine.
    let file = window.node("File to write").rect();
    let copy = window.node("Copy command").rect();
    let command = Rect::from_x_y_ranges(
        window.node("Command").rect().right()..=copy.left(),
        copy.top()..=copy.top() + 52.0,
    );
    window.harness.mask(file);
    window.harness.mask(command);
    window.harness.snapshot("export");
}
