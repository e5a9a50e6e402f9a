//! The manual's pictures. `docs/images/remake` runs this.

use std::fs::File;
use std::path::Path;

use eframe::egui::Key;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::imageops;
use rankscope::internal::{Settings, ThemeChoice, demo};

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
            .click("Close this run"),
        "hot-spot",
    );
    save(one.click("Overview"), "overview");
    save(one.click("Flame"), "flame");
    save(
        one.click("Flat")
            .click("Exclusive over ranks: Lost")
            .find("burn_cell"),
        "imbalance",
    );
    save(one.click("Formula…").click("waste"), "formula");

    let mut two = open(&[], ThemeChoice::Light);
    save(two.click("Open the demo"), "comparison");
    save(two.click("Side by side"), "side-by-side");
    save(two.click("Overview"), "changes");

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

    let gpu = folder.path().join("gpu");
    std::fs::create_dir(&gpu).unwrap();
    crate::support::gpu::write(&gpu).unwrap();
    let mut kernels = open(&[&gpu], ThemeChoice::Dark);
    let layout = &mut kernels.app().settings_mut().layout;
    (layout.panes.shows_ranks, layout.panes.shows_source) = (false, false);
    save(kernels.control(Key::M).enter("GKER"), "gpu");

    // The dialog shows paths, so the folder has a plain name.
    let folder = tempfile::Builder::new()
        .prefix("runs")
        .rand_bytes(0)
        .tempdir()
        .unwrap();
    let [before, after] = demo::write(folder.path()).unwrap();
    let mut export = open(&[&before, &after], ThemeChoice::Dark);
    export.click("Flat").find("MPI_Allreduce").control(Key::E);
    save(
        export
            .click("File to write")
            .control(Key::A)
            .type_text(&folder.path().join("allreduce.pdf").to_string_lossy()),
        "export",
    );
}
