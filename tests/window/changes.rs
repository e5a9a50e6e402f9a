//! The Overview of a comparison, the advice where one is blocked, and scaling studies.

use eframe::egui::Key;
use rankscope::internal::Settings;

use crate::driver::{Window, after, before};
use crate::reference::{json, total};
use crate::timers::{timer, weak_scaling};

#[test]
fn the_overview_leads_to_the_largest_unpaired_row() {
    let mut window = Window::open(&[before(), after()]);
    assert!(
        window.click("Overview").has("Functions that explain it")
            && window.has("of the cost is in paired rows")
    );
    let link = "pressure::precondition only in B";
    window.node(link).scroll_to_me();
    let selected = window.settle().click(link).selected();
    assert!(selected.name.contains("precondition"));
}

#[test]
fn runs_with_nothing_in_common_are_offered_the_comparison_by_function() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(&[
        &timer(folder.path(), "sort", 2),
        &timer(folder.path(), "merge", 2),
    ]);
    assert!(window.has("Almost nothing pairs"));
    assert!(
        !window
            .click("Compare by function")
            .has("Almost nothing pairs")
    );
    window.row("merge").assert_shows(1, 20.0);
}

#[test]
fn two_metrics_are_paired_by_hand() {
    let folder = tempfile::tempdir().unwrap();
    let counter = folder.path().join("counter.json");
    std::fs::write(
        &counter,
        r#"{"data": {"root": {"statistics": {}, "main": {"statistics": {"gather": [[4, 6]]}}}}}"#,
    )
    .unwrap();
    let mut window = Window::open(&[before(), &counter]);
    assert!(window.has("no metric in common"));
    assert!(
        window
            .headers()
            .iter()
            .any(|header| header.ends_with("inclusive: B")),
        "{:?}",
        window.headers()
    );
    window.click("Pair metrics by hand…").click("Pair");
    window
        .row("Whole program")
        .assert_shows(2, 10.0 - total(before(), &[]));
    assert!(!window.has("no metric in common"));
}

#[test]
fn a_corrected_number_of_workers_changes_the_loss() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(&[
        &timer(folder.path(), "solve", 2),
        &timer(folder.path(), "solve", 8),
    ]);
    assert!(
        window
            .click("Change")
            .click("Per process")
            .click("Strong scaling")
            .row("solve")
            .cells[0]
            .starts_with("75.0")
    );
    assert!(
        !window
            .headers()
            .iter()
            .any(|header| header.contains("per process"))
    );
    window
        .click("Worker counts…")
        .click("Weak")
        .click("Workers of B")
        .type_text("4")
        .key(Key::Enter);
    assert!(window.row("solve").cells[0].starts_with("50.0"));
    assert!(window.click("Overview").has("2 to 4"));
}

#[test]
fn a_study_asks_for_the_workers_that_no_file_records() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(&[
        &timer(folder.path(), "solve", 0),
        &timer(folder.path(), "sort", 0),
    ]);
    window
        .click("Strong scaling")
        .click("Workers of A")
        .type_text("1")
        .click("Workers of B")
        .type_text("4");
    assert!(window.click("Apply").row("Whole program").cells[0].starts_with("75.0"));
}

#[test]
fn the_overview_splits_the_change_as_each_run_alone_does() {
    let mut window = Window::open(&[before(), after()]);
    let [a, b] = [before(), after()].map(|path| json(&["info"], &[path])["overview"].take());
    let balance =
        [&a, &b].map(|found| 100.0 * found["efficiency"]["load_balance"].as_f64().unwrap());
    let expected = format!(
        "Load balance {:.1}\u{2009}% {:.1}\u{2009}%",
        balance[0], balance[1]
    );
    assert!(window.click("Overview").has(&expected), "{expected}");
    let in_mpi = [(a, before()), (b, after())]
        .map(|(found, path)| found["shares"]["mpi"].as_f64().unwrap() * total(path, &[]));
    let expected = format!("MPI {:.2} s {:.2} s", in_mpi[0], in_mpi[1]);
    assert!(window.has(&expected), "{expected}");
}

#[test]
fn sums_over_different_numbers_of_ranks_are_pointed_out() {
    let folder = tempfile::tempdir().unwrap();
    let [few, _, many] = weak_scaling(folder.path());
    let mut window = Window::open(&[&few, &many]);
    window.click("Change");
    assert!(window.click("Overview").has("sums over 4 and 16 processes"));
    assert!(!window.click("Per process").has("sums over") && window.has("+25.0"));
}

#[test]
fn in_a_narrow_window_the_runs_and_the_measures_fold_into_lists() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b, c] = weak_scaling(folder.path());
    let mut settings = Settings::default();
    settings.window_size = [720.0, 600.0];
    let mut window = Window::with_settings(&[&a, &b, &c], settings);
    window
        .click("Weak scaling loss")
        .click("Weak scaling")
        .click("Change in sums")
        .click("Weak scaling")
        .row("Whole program")
        .assert_shows(0, 20.0);
    window
        .click("3 runs")
        .click("Close C  weak-16.json")
        .row("Whole program")
        .assert_shows(0, 100.0 * 9.0 / 109.0);
}

#[test]
fn the_overview_exports_its_chart_of_changes() {
    assert!(
        Window::open(&[before(), after()])
            .click("Overview")
            .control(Key::E)
            .has("rankscope plot changes")
    );
}
