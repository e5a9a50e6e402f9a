//! Every plot zooms, pans and measures in the same way.

use eframe::egui::{
    Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, Rect, TouchPhase,
    vec2,
};
use egui_kittest::kittest::Queryable;
use rankscope::internal::demo::TRACE;

use crate::driver::{Window, before};
use crate::reference::total;

fn plot(window: &Window, label: &str) -> Rect {
    window.harness.get_by_label_contains(label).rect()
}

/// What the tooltip says at that place.
fn pointed(window: &mut Window, place: Pos2, part: &str) -> String {
    window.harness.hover_at(place);
    window.settle().text_with(part)
}

fn wheel(window: &mut Window, place: Pos2, modifiers: Modifiers, down: f32) {
    window.harness.hover_at(place);
    let unit = MouseWheelUnit::Point;
    let phase = TouchPhase::Move;
    let source = MouseWheelSource::Unknown;
    window.harness.event_modifiers(
        Event::MouseWheel {
            unit,
            delta: vec2(0.0, down),
            modifiers,
            phase,
            source,
        },
        modifiers,
    );
    window.settle();
}

/// Begins a drag with Shift.
fn measuring(window: &mut Window, from: Pos2, to: Pos2) {
    let modifiers = Modifiers::SHIFT;
    window.harness.hover_at(from);
    window.harness.event(Event::PointerButton {
        pos: from,
        button: PointerButton::Primary,
        pressed: true,
        modifiers,
    });
    for place in [from.lerp(to, 0.5), to, to, to] {
        window
            .harness
            .event_modifiers(Event::PointerMoved(place), modifiers);
    }
    window.settle();
}

/// What the tooltip says before that drag ends.
fn measured(window: &mut Window, from: Pos2, to: Pos2, part: &str) -> String {
    measuring(window, from, to);
    let text = window.text_with(part);
    window.harness.drop_at(to);
    window.settle();
    text
}

#[test]
fn the_matrix_zooms_to_a_box_and_at_the_pointer_and_pans() {
    let mut window = Window::open(&[&before().with_file_name(TRACE)]);
    let matrix = plot(window.click("Communication"), "Figure: Messages");
    let middle = matrix.center();
    let inner = matrix.lerp_inside(vec2(0.3, 0.3));
    let whole = pointed(&mut window, inner, "Sender ");
    window.drag(
        matrix.lerp_inside(vec2(0.27, 0.25)),
        matrix.lerp_inside(vec2(0.33, 0.35)),
    );
    assert!(window.has("Show all"));
    let sender = |text: &str| text.split(' ').nth(1).unwrap().parse::<u32>().unwrap();
    let near_bottom = pointed(&mut window, matrix.lerp_inside(vec2(0.5, 0.8)), "Sender ");
    assert!(
        sender(&near_bottom).abs_diff(sender(&whole)) <= 2,
        "{near_bottom} is far from {whole}"
    );
    assert_eq!(pointed(window.click("Show all"), inner, "Sender "), whole);

    wheel(&mut window, inner, Modifiers::COMMAND, 200.0);
    assert!(window.has("Show all"));
    assert_eq!(
        pointed(&mut window, inner, "Sender "),
        whole,
        "what is under the pointer stays there"
    );
    let zoomed = pointed(&mut window, middle, "Sender ");
    assert_ne!(
        pointed(window.key(Key::D).key(Key::D), middle, "Sender "),
        zoomed
    );
    assert_eq!(
        pointed(window.key(Key::A).key(Key::A), middle, "Sender "),
        zoomed
    );
    assert!(!window.command("Show all of the plot").has("Show all"));
    assert_eq!(pointed(window.control(Key::Z), middle, "Sender "), zoomed);
    assert!(!window.key(Key::Home).has("Show all"));
}

#[test]
fn the_flame_graph_is_magnified_by_a_drag_and_measured_with_shift() {
    let mut window = Window::open(&[before()]);
    let graph = plot(window.click("Flame"), "Figure: Whole program").shrink2(vec2(4.4, 0.0));
    let at = |across: f32| graph.lerp_inside(vec2(across, 0.3));
    let seconds = |window: &mut Window| {
        let text = measured(window, at(0.25), at(0.75), "time, inclusive: ");
        text.split(' ').nth(3).unwrap().parse::<f64>().unwrap()
    };
    let whole = total(before(), &[]);
    assert!((seconds(&mut window) / whole - 0.5).abs() < 0.01);
    assert!((seconds(window.drag(at(0.5), at(0.75))) / whole - 0.125).abs() < 0.003);
    assert!((seconds(window.key(Key::S)) / whole - 0.1875).abs() < 0.004);
    assert!(window.command("Export figure").has("--x-zoom 0."));
    assert!(!window.click("Whole plot").has("--x-zoom"));
    window.key(Key::Escape);
    assert!(!window.click("Show all").has("Show all"));
}

#[test]
fn a_measure_counts_the_ranks_in_its_box() {
    for kind in ["Ranks", "Histogram"] {
        let mut window = Window::open_whole(&[before()]);
        let area = plot(window.click(kind), "Rank plot: ").shrink(1.0);
        measuring(&mut window, area.left_top(), area.right_bottom());
        assert!(
            window.harness.query_by_label("128 ranks").is_some() && window.has("Δ time, "),
            "{kind}"
        );
        window.harness.drop_at(area.right_bottom());
        assert!(!window.settle().has("Show all"));
    }
}

#[test]
fn the_ranks_that_a_zoom_shows_can_be_chosen_in_a_plot_and_in_a_map() {
    for (kind, label) in [("Ranks", "Rank plot: "), ("Map", "Figure: ")] {
        let mut window = Window::open_whole(&[before()]);
        let area = plot(
            window.click("Flat").click("Drag to zoom").click(kind),
            label,
        );
        window.drag(
            area.lerp_inside(vec2(0.4, 0.5)),
            area.lerp_inside(vec2(0.6, 0.5)),
        );
        assert!(window.has("All 128 ranks"));
        let chosen = window.click("Restrict to these").text_with(" of 128 ranks");
        let count: usize = chosen.split(' ').next().unwrap().parse().unwrap();
        assert!((20..40).contains(&count), "{kind}: {chosen}");
        assert!(!window.has("Show all") && window.app().settings_mut().layout.drag_zooms);
    }
}
