//! The Overview's findings lead to their rows.

use eframe::egui::Key;
use egui_kittest::kittest::Queryable;

use crate::driver::{Window, before};

#[test]
fn the_hottest_function_leads_to_the_top_of_the_flat_view() {
    let mut window = Window::open(&[before()]);
    window.click("Overview");
    assert!(
        window.has("Load balance") && window.has("master threads") && window.has("Worst imbalance")
    );
    window
        .harness
        .get_all_by_label_contains("apply_laplacian")
        .next()
        .unwrap()
        .click();
    window.settle();
    assert!(window.selected().name.contains("apply_laplacian"));
    assert!(window.rows()[1].is_selected, "{:?}", window.names());
}

#[test]
fn the_share_of_mpi_leads_to_its_largest_call() {
    let mut window = Window::open(&[before()]);
    window.click("Overview");
    window
        .harness
        .get_all_by_label_contains("MPI ")
        .next_back()
        .unwrap()
        .click();
    assert!(window.settle().selected().name.starts_with("MPI_"));
}

#[test]
fn one_process_is_not_called_the_busiest() {
    let mut window = Window::open(&[before()]);
    assert!(window.click("Overview").has("is busy the longest"));
    assert!(
        window.control(Key::R).enter("3").has("of 1 process") && !window.has("is busy the longest")
    );
}
