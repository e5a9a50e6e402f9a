//! The Runs tab of a folder of runs.

use std::path::PathBuf;

use eframe::egui::{Key, Modifiers};

use crate::driver::{Window, before};

fn demo_folder(name: &str) -> PathBuf {
    before().with_file_name(name)
}

fn study() -> Window {
    Window::open(&[&demo_folder("study")])
}

/// The label of the table's row for the run.
fn line_of(window: &Window, run: &str) -> String {
    window.text_with(&format!("{run}.json, "))
}

fn choose_small_grid(window: &mut Window) {
    window
        .click("Choose runs")
        .click("grid = 256")
        .key(Key::Escape);
}

#[test]
fn a_folder_opens_on_its_runs_which_can_be_sorted_chosen_and_grouped() {
    let mut window = study();
    assert!(window.has("30 runs") && window.has("10 groups"));
    window.click("Sort by Run time (s)");
    assert!(window.has("plume.p64.grid256.r1") && !window.has("plume.p4.grid384.r1"));
    choose_small_grid(&mut window);
    assert!(window.has("15 runs"));
    window.click("5 groups");
    assert!(window.has("Mean of 3: plume.p4.grid256.r1"));
    window.control(Key::Z).control(Key::Z);
    assert!(window.has("30 runs"));
}

#[test]
fn a_run_or_a_pair_opens_in_the_other_tabs_and_undo_leads_back() {
    let mut window = study();
    let first = line_of(&window, "plume.p4.grid256.r2");
    let second = line_of(&window, "plume.p4.grid256.r3");
    window
        .click(&first)
        .click_with(Modifiers::COMMAND, &second)
        .click("Compare the two");
    let command = window.copied_by("Copy the command that prints it");
    assert!(command.starts_with("rankscope diff"), "{command}");
    assert!(
        command.contains("grid256.r2.json") && command.contains("grid256.r3.json"),
        "{command}"
    );
    window.control(Key::Z);
    assert!(window.has("30 runs"));
}

#[test]
fn predictions_need_one_line_and_rank_the_functions() {
    let mut window = study();
    window
        .click("Choose grid=256")
        .click("Size to predict")
        .enter("1024");
    assert!(window.has("At 1024 workers, time per worker is predicted to be"));
    let reduction = window.text_with("pressure_reduction, ");
    window.click(&reduction);
    assert!(window.has("Figure: pressure_reduction"));
    window.click("pressure_reduction").click("chemistry");
    assert!(window.has("Figure: chemistry"));
}

#[test]
fn a_scaling_study_of_the_chosen_runs_is_named_by_its_folder() {
    let mut window = study();
    choose_small_grid(&mut window);
    window.click("Scaling study").click("Strong scaling");
    assert!(window.has("Speed-up and efficiencies"));
    let command = window.copied_by("Copy the command that prints it");
    assert!(
        command.contains("study ") && command.contains("grid=256"),
        "{command}"
    );
    assert!(!command.contains(".json"), "{command}");
}

#[test]
fn nightly_runs_open_as_a_history_that_names_what_else_changed() {
    let mut window = Window::open(&[&demo_folder("nightly")]);
    assert!(window.has("The largest is in chemistry, at plume-2025-02-07.json"));
    assert!(window.has("compiler: gcc-13 → gcc-14"));
    let change = window.text_with("chemistry, +");
    window.click(&change);
    assert!(window.has("Figure: chemistry") && window.has("Compare the two"));
}

#[test]
fn the_tab_comes_back_from_a_saved_view_and_from_its_command() {
    let folder = tempfile::tempdir().unwrap();
    let view = folder.path().join("runs.rankscope");
    let mut window = study();
    choose_small_grid(&mut window);
    window.click("Predict workers 128").click("5 groups");
    let sentence = window.text_with("At 128 workers");
    window
        .control(Key::S)
        .click("File")
        .enter(view.to_str().unwrap());
    let saved = Window::from_command(&format!("rankscope {}", view.display()));
    assert!(saved.has(&sentence) && saved.has("Mean of 3"));
    let command = window.copied_by("Copy as command");
    assert!(Window::from_command(&command).has(&sentence), "{command}");
}

#[test]
fn the_plot_zooms_until_it_shows_something_else() {
    let mut window = study();
    let plot = window.node("Figure: Whole program").rect();
    window.drag(plot.center(), plot.center() + plot.size() / 4.0);
    assert!(window.has("Show all"));
    assert!(window.click("10 groups").has("Show all"));
    assert!(!window.click("History").has("Show all"));
}

#[test]
fn in_a_small_window_the_plot_and_the_predictions_take_turns() {
    let mut settings = rankscope::internal::Settings::default();
    settings.window_size = [720.0, 540.0];
    let mut window = Window::with_settings(&[&demo_folder("study")], settings);
    assert!(window.node("Figure: Whole program").rect().height() > 120.0);
    assert!(
        window
            .click("Predictions")
            .has("The runs differ in more than")
    );
}
