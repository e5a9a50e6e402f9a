//! The Overview of a comparison, the advice where one is blocked, and scaling studies.

use std::path::{Path, PathBuf};

use eframe::egui::Key;
use serde_json::json;

use crate::driver::{Window, after, before};
use crate::reference::total;

/// A KaMPIng timer that takes 10 s, as each of `ranks` measured it or, with none, as their maximum.
fn timer(folder: &Path, name: &str, ranks: usize) -> PathBuf {
    let statistics = if ranks > 0 { json!({"gather": [vec![10.0; ranks]]}) } else { json!({"max": [10.0]}) };
    let document = json!({"data": {"root": {"statistics": {}, name: {"statistics": statistics}}}, "config": {}});
    let path = folder.join(format!("{name}-{ranks}.json"));
    std::fs::write(&path, document.to_string()).unwrap();
    path
}

#[test]
fn the_overview_leads_to_the_largest_unpaired_row() {
    let mut window = Window::open(&[before(), after()]);
    assert!(window.click("Overview").has("Functions that explain it") && window.has("of the cost is in paired rows"));
    assert!(window.click("pressure::precondition only in B").selected().name.contains("precondition"));
}

#[test]
fn runs_with_nothing_in_common_are_offered_the_comparison_by_function() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(&[&timer(folder.path(), "sort", 2), &timer(folder.path(), "merge", 2)]);
    assert!(window.has("Almost nothing pairs"));
    assert!(!window.click("Compare by function").has("Almost nothing pairs"));
    window.row("merge").assert_shows(1, 20.0);
}

#[test]
fn two_metrics_are_paired_by_hand() {
    let folder = tempfile::tempdir().unwrap();
    let counter = folder.path().join("counter.json");
    std::fs::write(&counter, r#"{"data": {"root": {"statistics": {}, "main": {"statistics": {"gather": [[4, 6]]}}}}}"#)
        .unwrap();
    let mut window = Window::open(&[before(), &counter]);
    assert!(window.has("no metric in common"));
    assert!(window.headers().iter().any(|header| header.ends_with("inclusive: B")), "{:?}", window.headers());
    window.click("Pair metrics by hand…").click("Pair");
    window.row("Whole program").assert_shows(2, 10.0 - total(before(), &[]));
    assert!(!window.has("no metric in common"));
}

#[test]
fn a_corrected_number_of_workers_changes_the_loss() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(&[&timer(folder.path(), "solve", 2), &timer(folder.path(), "solve", 8)]);
    assert!(window.click("Per process").click("Strong scaling").row("solve").cells[0].starts_with("75.0"));
    assert!(!window.headers().iter().any(|header| header.contains("per process")));
    window.click("Worker counts…").click("Weak").click("Workers of B").type_text("4").key(Key::Enter);
    assert!(window.row("solve").cells[0].starts_with("50.0"));
    assert!(window.click("Overview").has("2 to 4"));
}

#[test]
fn a_study_asks_for_the_workers_that_no_file_records() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(&[&timer(folder.path(), "solve", 0), &timer(folder.path(), "sort", 0)]);
    window.click("Strong scaling").click("Workers of A").type_text("1").click("Workers of B").type_text("4");
    assert!(window.click("Apply").row("Whole program").cells[0].starts_with("75.0"));
}
