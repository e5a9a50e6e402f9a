//! What has nothing to show takes no room, and what the runs cannot use is not offered.

use eframe::egui::{Key, Role};
use egui_kittest::kittest::Queryable;
use rankscope::internal::demo;

use crate::driver::{Window, after, before};
use crate::timers::timer;

fn tree_width(window: &Window) -> f32 {
    let mut rows = window.harness.query_all_by_role(Role::TreeItem);
    rows.next().unwrap().rect().width()
}

#[test]
fn missing_source_takes_a_line_and_the_tree_holds_still_when_a_file_turns_up() {
    let with_source = tree_width(&Window::open_whole(&[before()]));
    let folder = tempfile::tempdir().unwrap();
    let [run, _] = demo::write(folder.path()).unwrap();
    let mut folders = vec![run.join("src")];
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                folders.push(path);
            } else if path.ends_with("pressure.f90") {
                std::fs::remove_file(path).unwrap();
            }
        }
    }
    let mut window = Window::open_whole(&[&run]);
    assert!(window.has("pressure.f90:") && window.has("Source file not found"));
    assert!(window.node("Locate…").rect().top() > 830.0);
    let without_source = tree_width(&window);
    assert!(without_source > with_source + 80.0);

    assert!(window.click("main").has("Line "));
    assert_eq!(tree_width(&window), without_source);
    assert!(
        window
            .find("conjugate_gradient")
            .has("Source file not found")
    );
    assert_eq!(tree_width(&window), without_source);
}

#[test]
fn one_rank_has_no_plot_and_no_commands_about_ranks() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open_whole(&[&timer(folder.path(), "solve", 1)]);
    assert!(tree_width(&window) > 1400.0);
    assert!(!window.has("Ranks pane") && !window.has("Source pane"));
    window.click("Analyse");
    assert!(window.has("Collapse all"));
    for command in [
        "Sort by lost time",
        "Swap A and B",
        "If this were balanced",
        "Unflatten",
    ] {
        assert!(!window.has(command), "{command}");
    }
    window.key(Key::Escape).control(Key::K).type_text("swap");
    assert!(window.has("No command has that name"));
}

#[test]
fn the_panes_can_lie_below_the_tree() {
    let mut window = Window::open_whole(&[before(), after()]);
    assert!(tree_width(window.command("Panes below")) > 1400.0);
    assert!(window.has("Histogram") && window.has("Line "));
}

#[test]
fn a_question_on_the_overview_leads_to_its_answer() {
    let mut window = Window::open(&[before()]);
    assert!(!window.click("Overview").has("What do the GPUs do?"));
    window.click("Which ranks lag?");
    let lost = window
        .headers()
        .iter()
        .position(|header| header.ends_with("Lost"))
        .unwrap();
    let rows = window.rows();
    assert!(rows[1].number(lost) > 0.0 && rows[1].number(lost) >= rows[2].number(lost));
}
