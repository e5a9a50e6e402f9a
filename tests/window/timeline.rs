//! The timeline pane.

use std::path::Path;

use eframe::egui::{Key, Pos2, Role, vec2};
use egui_kittest::kittest::{NodeT, Queryable};

use crate::driver::{Window, before};

fn timeline(path: &Path) -> Window {
    let mut window = Window::open(&[path]);
    window.control(Key::Num6);
    window
}

/// A place in the figure, as shares of its size.
fn at(window: &Window, across: f32, down: f32) -> Pos2 {
    window.node("Timeline of ranks").rect().lerp_inside(vec2(across, down))
}

fn click_at(window: &mut Window, place: Pos2) {
    window.harness.hover_at(place);
    window.harness.drag_at(place);
    window.harness.drop_at(place);
    window.settle();
}

/// The text beside a label of the details.
fn fact(window: &Window, label: &str) -> String {
    let texts = window.harness.query_all_by_role(Role::Label).filter_map(|node| node.accesskit_node().value());
    texts.skip_while(|text| text != label).nth(1).unwrap_or_else(|| panic!("no {label} is shown"))
}

fn is_zoomed(window: &Window) -> bool {
    !window.harness.get_by_role_and_label(Role::Button, "Show everything").accesskit_node().is_disabled()
}

#[test]
fn a_call_has_the_same_times_at_any_zoom_and_is_selected_in_the_tree() {
    let mut window = timeline(before());
    let place = at(&window, 0.5, 0.5);
    // The first click hits a caller, and the second the innermost call in its middle.
    click_at(&mut window, place);
    click_at(window.click("Zoom to it"), place);
    let facts = |window: &Window| ["Rank", "Sampled for", "From", "To"].map(|label| fact(window, label));
    let first = facts(&window);

    window.click("Zoom to it").key(Key::Escape);
    assert!(is_zoomed(&window) && window.has("Nothing selected"));
    click_at(&mut window, place);
    assert_eq!(facts(&window), first);

    let selected = window.click("Show in the top-down tree").selected().name;
    assert!(window.control(Key::Num6).has(&format!("Highlight {selected}")));
}

#[test]
fn a_box_zooms_undoably_and_restricts_the_trees() {
    let mut window = Window::open(&[before()]);
    let whole = window.control(Key::Num2).rows()[0].number(0);
    window.control(Key::Num6);
    let (from, to) = (at(&window, 0.3, 0.3), at(&window, 0.8, 0.7));
    assert!(is_zoomed(window.drag(from, to)));
    assert!(!is_zoomed(window.control(Key::Z)));
    assert!(is_zoomed(window.key(Key::W)));
    assert!(!is_zoomed(window.key(Key::Home)));

    window.drag(from, to).click("Restrict trees to the view");
    assert!(window.has("of 128 ranks"));
    // About half of the time, on about half of the ranks.
    let share = window.control(Key::Num2).rows()[0].number(0) / whole;
    assert!((0.15..0.35).contains(&share), "{share}");
}

#[test]
fn the_depth_follows_buttons_and_keys_and_stays_in_range() {
    let mut window = timeline(before());
    (0..12).for_each(|_| _ = window.key(Key::OpenBracket));
    assert!(window.has("0 of "));
    assert!(window.click("Deeper").has("1 of "));
}

#[test]
fn the_worst_wait_is_zoomed_to_with_what_the_late_rank_was_running() {
    let folder = tempfile::tempdir().unwrap();
    rankscope::internal::demo::otf2::simulation::write_demo(folder.path()).unwrap();
    let mut window = Window::open(&[folder.path()]);
    window.control(Key::Num7).control(Key::Num6);
    assert!(is_zoomed(&window));
    assert!(fact(&window, "Late rank").starts_with(['5', '6']));
    assert!(fact(&window, "It was running").starts_with("burn_cells"));
    let waited = fact(&window, "Waited");
    assert_eq!(fact(window.key(Key::S).key(Key::D), "Waited"), waited);
}
