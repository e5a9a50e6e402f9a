//! The main screens, pixel by pixel. After an intended change, `UPDATE_SNAPSHOTS=1 cargo test --test window` renews them.

use std::fs::File;
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::imageops;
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

#[test]
#[ignore = "writes the manual's pictures into docs/images"]
fn pictures_for_the_manual() {
    let open = |theme| {
        let mut settings = Settings::default();
        (settings.theme, settings.window_size) = (theme, [1456.0, 836.0]);
        let mut window = Window::with_settings(&[], settings);
        window.click("Open the demo");
        window
    };
    let save = |window: &mut Window, name: &str| {
        window.harness.remove_cursor();
        let image = window.settle().harness.render().unwrap();
        // The harness draws a margin around the window.
        let inner = imageops::crop_imm(&image, 8, 8, image.width() - 16, image.height() - 16).to_image();
        let file = File::create(format!("docs/images/{name}.png")).unwrap();
        inner
            .write_with_encoder(PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::NoFilter))
            .unwrap();
    };
    std::fs::create_dir_all("docs/images").unwrap();
    let mut one = open(ThemeChoice::Dark);
    save(one.click("B  after").click("Close this run"), "hot-spot");
    save(one.click("Flat").click("Exclusive over ranks: Lost").find("burn_cell"), "imbalance");
    save(one.click("Formula…").click("waste"), "formula");
    let mut two = open(ThemeChoice::Light);
    save(&mut two, "comparison");
    save(two.click("Side by side"), "side-by-side");
}
