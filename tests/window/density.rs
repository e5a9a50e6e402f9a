//! A display of twice the density shows the same window, only finer.

use eframe::egui::ViewportId;
use rankscope::internal::{Settings, ThemeChoice};

use crate::driver::{Window, before};

#[test]
fn twice_the_density_gives_the_same_picture_in_twice_the_pixels() {
    let mut settings = Settings::default();
    (settings.theme, settings.window_size) = (ThemeChoice::Dark, [1000.0, 600.0]);
    let mut window = Window::with_settings(&[before()], settings);
    let selected = window.selected();
    let coarse = window.harness.render().unwrap();
    window
        .harness
        .input_mut()
        .viewports
        .entry(ViewportId::ROOT)
        .or_default()
        .native_pixels_per_point = Some(2.0);
    let fine = window.settle().harness.render().unwrap();
    assert_eq!(
        (window.selected(), fine.dimensions()),
        (selected, (2000, 1200))
    );

    // Text that vanished or kept its size in pixels would change the brightness of its part of the window.
    let brightness = |picture: &image::RgbaImage| {
        let side = picture.width() / 5;
        let mut tiles = [0.0; 15];
        for (x, y, pixel) in picture.enumerate_pixels() {
            tiles[(y / side * 5 + x / side) as usize] +=
                f64::from(pixel[1]) / f64::from(side * side);
        }
        tiles
    };
    let coarse = brightness(&coarse);
    let fine = brightness(&fine);
    assert!(
        coarse
            .iter()
            .zip(fine)
            .all(|(coarse, fine)| (fine / coarse - 1.0).abs() < 0.1),
        "{coarse:?} {fine:?}"
    );
}
