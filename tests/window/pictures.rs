//! The manual's pictures. `docs/images/remake` runs this.

use std::fs::File;
use std::path::Path;

use eframe::egui::Key;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::imageops;
use rankscope::internal::{Settings, ThemeChoice};

use crate::driver::Window;
use crate::timers::weak_scaling;

/// The harness draws a margin around the window.
const MARGIN: u32 = 8;

fn open(paths: &[&Path], theme: ThemeChoice) -> Window {
    let mut settings = Settings::default();
    (settings.theme, settings.window_size) =
        (theme, [1440, 820].map(|side| (side + 2 * MARGIN) as f32));
    Window::with_settings(paths, settings)
}

fn save(window: &mut Window, name: &str) {
    window.harness.remove_cursor();
    let image = window.settle().harness.render().unwrap();
    let inner = imageops::crop_imm(
        &image,
        MARGIN,
        MARGIN,
        image.width() - 2 * MARGIN,
        image.height() - 2 * MARGIN,
    );
    let file = File::create(format!(
        "{}/docs/images/{name}.png",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap();
    let encoder = PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::NoFilter);
    inner.to_image().write_with_encoder(encoder).unwrap();
}

#[test]
#[ignore = "writes the manual's pictures into docs/images"]
fn pictures_for_the_manual() {
    let mut one = open(&[], ThemeChoice::Dark);
    save(
        one.click("Open the demo")
            .click("B  after")
            .click("Close this run")
            .click("Overview"),
        "overview",
    );
    save(
        one.click("Flat")
            .click("Exclusive over ranks: Lost")
            .find("burn_cell"),
        "imbalance",
    );

    let mut two = open(&[], ThemeChoice::Light);
    save(two.click("Open the demo"), "comparison");

    let mut trace = open(&[], ThemeChoice::Dark);
    save(
        trace
            .click("Demo trace")
            .click("Timeline")
            .key(Key::W)
            .key(Key::W)
            .key(Key::W),
        "timeline",
    );
    save(trace.key(Key::Home).click("Waits"), "waits");

    let folder = tempfile::tempdir().unwrap();
    let [a, b, c] = weak_scaling(folder.path());
    save(
        open(&[&a, &b, &c], ThemeChoice::Light).click("Overview"),
        "scaling",
    );
}
