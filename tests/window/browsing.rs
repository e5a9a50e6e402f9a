//! The file browser inside the window.

use std::time::{Duration, Instant};

use eframe::egui::Key;

use crate::driver::{Window, after, before};
use crate::reference::total;

/// Folders are read outside the window's jobs, so `settle` does not wait for them.
#[track_caller]
pub fn wait_for(window: &mut Window, text: &str) {
    let start = Instant::now();
    while !window.settle().has(text) {
        assert!(
            start.elapsed() < Duration::from_secs(30),
            "{text} never showed"
        );
    }
}

#[test]
fn a_run_is_opened_and_its_plot_exported_through_the_browser() {
    let mut window = Window::open(&[]);
    window
        .click("Browse…")
        .control(Key::A)
        .type_text(&format!("{}/bef", before().parent().unwrap().display()));
    wait_for(&mut window, "before, run");
    window.key(Key::ArrowDown).key(Key::Enter);
    assert!(
        window
            .control(Key::Num2)
            .names()
            .contains(&"main".to_owned())
    );

    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("paper/figures")).unwrap();
    window.control(Key::Num5).control(Key::E).click("Browse…");
    window
        .control(Key::A)
        .type_text(&format!("{}/pa", folder.path().display()));
    wait_for(&mut window, "paper");
    window.key(Key::Tab);
    wait_for(&mut window, "figures");
    window
        .type_text("flame.svg")
        .click("Save here")
        .click("Export");
    assert!(
        std::fs::read_to_string(folder.path().join("paper/flame.svg"))
            .unwrap()
            .contains("apply_laplacian")
    );
}

#[test]
fn a_missing_folder_is_explained_and_cancelling_opens_nothing() {
    let mut window = Window::open(&[]);
    window
        .click("Browse…")
        .enter(&format!("{}/gone/", before().display()));
    wait_for(&mut window, "Check the path");
    window.click("Cancel");
    assert!(window.has("Open a run") && !window.has("Open this"));
}

#[test]
fn the_path_field_completes_a_name() {
    let mut window = Window::open(&[]);
    window
        .click("Path")
        .type_text(&format!("{}/aft", before().parent().unwrap().display()));
    wait_for(&mut window, "after, run");
    window.key(Key::Tab).key(Key::Enter);
    assert!(
        window
            .control(Key::Num2)
            .names()
            .contains(&"main".to_owned())
    );
    assert!(window.has("after"));
}

#[test]
fn the_run_to_compare_with_is_looked_for_beside_the_open_one() {
    let change = total(after(), &[]) - total(before(), &[]);
    let mut window = Window::open(&[before()]);
    wait_for(window.command("Compare with"), "after, run");
    window
        .click("after, run")
        .row("Whole program")
        .assert_shows(2, change);

    // A whole path replaces the offered folder, and keeps a doubled separator of its own.
    let whole = format!("{}//after", before().parent().unwrap().display());
    window
        .click("B  after")
        .click("Close this run")
        .command("Compare with")
        .type_text(&whole)
        .key(Key::Enter);
    window.row("Whole program").assert_shows(2, change);
}
