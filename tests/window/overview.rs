//! The Overview's findings lead to their rows.

use eframe::egui::Key;
use egui_kittest::kittest::Queryable;
use rankscope::internal::{Launch, Settings};

use crate::driver::{Window, before};
use crate::reference::total;

#[test]
fn the_hottest_function_leads_to_the_top_of_the_flat_view() {
    let mut window = Window::open(&[before()]);
    window.click("Overview");
    assert!(
        window.has("Load balance")
            && window.has("Hybrid efficiency")
            && window.has("Worst imbalance")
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
        window.control(Key::R).enter("3").has("in 1 process") && !window.has("is busy the longest")
    );
}

#[test]
fn a_run_opens_on_its_findings_which_lead_to_their_rows() {
    let mut window = Window::launch(Launch::of([before()]), Settings::default());
    assert!(window.has("What to fix") && window.has("instead of"));
    let link = window.text_with("Show plume::burn_cell");
    window.click(&link);
    assert_eq!(format!("Show {}", window.selected().name), link);
}

#[test]
fn a_row_becomes_the_region_of_interest_until_that_is_undone() {
    let mut window = Window::open(&[before()]);
    let name = "pressure::apply_laplacian";
    window
        .click("Flat")
        .click(name)
        .command("Use as region of interest");
    let in_region = total(before(), &["--region", name]);
    assert!(window.has("Region: ") && in_region < total(before(), &[]));
    window.row("Whole program").assert_shows(0, in_region);
    assert!(!window.control(Key::Z).has("Region: "));
}
