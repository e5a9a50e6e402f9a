//! Learning what to fix in the demo's trace, and what that would gain.

use eframe::egui::Key;
use egui_kittest::kittest::Queryable;
use rankscope::internal::demo::TRACE;

use crate::driver::{Window, before};
use crate::reference::json;
use crate::waits::lines;

fn open_at(tab: &str) -> Window {
    let mut window = Window::open(&[&before().with_file_name(TRACE)]);
    window.click(tab);
    window
}

#[test]
fn a_cause_leads_to_its_worst_moment_and_its_row() {
    let mut window = open_at("Causes");
    let first = lines(&window, "balanced")[0].0.clone();
    assert!(first.contains("burn_cell"), "{first}");
    window.click(&first);
    assert!(lines(&window, &first)[0].1 && window.has("Duration"));
    assert!(
        window
            .click("Top-down")
            .selected()
            .name
            .contains("burn_cell")
    );
}

#[test]
fn the_overview_leads_from_a_cause_to_its_moment() {
    let mut window = open_at("Overview");
    assert!(window.text_with("takes longer on").contains("burn_cell"));
    assert!(window.has("If balanced, the run would take"));
    window
        .harness
        .get_all_by_label("See it in the timeline")
        .next()
        .unwrap()
        .click();
    window.settle();
    assert!(window.copied_by("Copy as command").contains("--span"));
}

#[test]
fn a_row_offers_changes_whose_prediction_outlasts_the_window() {
    let mut window = open_at("Top-down");
    window.find("burn_cells").command("If this were balanced");
    let balanced = window.text_with("would take");
    assert!(
        balanced.contains("less") && window.has("cannot foresee"),
        "{balanced}"
    );
    window
        .command("If this were faster")
        .command("With an ideal network");
    let all = window.text_with("would take");
    assert_ne!(all, balanced);
    let printing = window.copied_by("Copy the command that prints it");
    let words = shlex::split(&printing).unwrap();
    assert_eq!(words[1], "whatif");
    let printed = json(&Vec::from_iter(words[1..].iter().map(String::as_str)), &[]);
    let saved = 100.0 * printed["gain"].as_f64().unwrap() / printed["run_time"].as_f64().unwrap();
    assert!(
        all.contains(&format!("which is {saved:.1}")),
        "{all}: {saved}"
    );

    let command = window.copied_by("Copy as command");
    assert!(
        command.contains("--balance-row") && command.contains("--ideal-network"),
        "{command}"
    );
    assert_eq!(Window::from_command(&command).text_with("would take"), all);

    window.control(Key::Z).control(Key::Z);
    assert_eq!(window.text_with("would take"), balanced);
}

#[test]
fn a_wait_is_followed_to_the_code_that_began_it() {
    let mut window = open_at("Waits");
    window.click("Follow it to its cause");
    assert!(window.text_with("It began with").contains("burn_cell"));
    assert!(window.has("works in burn_cell") && window.has(" waits "));
}

#[test]
fn raw_clocks_are_shown_and_copied() {
    let mut window = open_at("Waits");
    window.command("Clocks as recorded");
    assert!(window.has("Clocks as recorded"));
    assert!(window.copied_by("Copy as command").contains("--raw-clocks"));
    assert!(
        window
            .copied_by("Copy the command that prints it")
            .contains("--raw-clocks")
    );
}
