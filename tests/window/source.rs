//! The source pane follows the selection, and finds files that have moved.

use eframe::egui::Key;
use egui_kittest::kittest::{NodeT, Queryable};
use rankscope::internal::{Settings, demo};

use crate::driver::{Window, after, before};

#[test]
fn one_located_folder_serves_every_file_and_the_margin_has_the_rows_cost() {
    let folder = tempfile::tempdir().unwrap();
    let [before, _] = demo::write(folder.path()).unwrap();
    let moved = folder.path().join("moved");
    std::fs::rename(before.join("src"), &moved).unwrap();
    let mut settings = Settings::default();
    settings.layout.panes.shows_ranks = false;
    let mut window = Window::with_settings(&[&before], settings);
    assert!(window.has("Source file not found"));

    assert!(
        window
            .click("Locate…")
            .has("the folder that has pressure.f90")
    );
    window.enter(moved.to_str().unwrap()).key(Key::Enter);
    let row = window.selected();
    let start = format!("Line {}: own ", row.name.rsplit(' ').next().unwrap());
    let label = window
        .harness
        .get_by_label_contains(&start)
        .accesskit_node()
        .label()
        .unwrap();
    let (seconds, _) = label[start.len()..].split_once(" s").unwrap();
    let share = seconds.parse::<f64>().unwrap() / row.number(0);
    assert!((share - 1.0).abs() < 0.005, "{label} for {row:?}");

    window.find("conjugate_gradient");
    assert!(window.has("pressure.f90:") && !window.has("Source file not found"));
    window.find("project_velocity").click("Call site");
    assert!(window.has("solver.cpp:") && !window.has("Source file not found"));
}

#[test]
fn a_line_far_down_a_longer_file_stays_in_view() {
    let mut window = Window::open_whole(&[before()]);
    window
        .click("Flat")
        .click("Loops")
        .click("loop at advection.cpp: 17")
        .click("loop at pressure.f90: 93");
    (0..20).for_each(|_| window.harness.step());
    assert!(window.has("Line 94: own "));
}

#[test]
fn a_comparison_shows_one_diff_in_which_a_moved_line_meets_itself() {
    let mut window = Window::open_whole(&[before(), after()]);
    assert!(window.has("Line 78 in A, 95 in B: own "));
    assert!(
        window
            .click("Side by side")
            .has("Line 78 in A, 95 in B: own ")
    );
    assert!(!window.click("Apart").has("in A, "));
    assert!(window.click("Diff").has("Line 78 in A, 95 in B: own "));
}

#[test]
fn side_by_side_the_marked_lines_are_level() {
    let mut window = Window::open_whole(&[before(), after()]);
    window.click("Side by side").click("Apart");
    let [a, b] = ["Line 78: own ", "Line 95: own "]
        .map(|line| window.harness.get_by_label_contains(line).rect().top());
    assert_eq!(a, b);
}

#[test]
fn a_librarys_function_shows_its_most_costly_call() {
    let mut window = Window::open_whole(&[before()]);
    assert!(
        window.click("Flat").click("MPI_Allreduce").has("caller") && window.has("pressure.f90:")
    );
}
