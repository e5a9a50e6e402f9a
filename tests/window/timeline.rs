//! The timeline pane.

use std::path::Path;

use eframe::egui::{
    Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, Pos2, Role, TouchPhase, vec2,
};
use egui_kittest::kittest::{NodeT, Queryable};
use rankscope::internal::demo::TRACE;

use crate::driver::{Window, after, before};
use crate::reference::json;
use crate::support::otf2::{self, Layout, Writer};

fn timeline(path: &Path) -> Window {
    let mut window = Window::open(&[path]);
    window.control(Key::Num6);
    window
}

/// A place in the figure, as shares of its size.
fn at(window: &Window, across: f32, down: f32) -> Pos2 {
    window
        .node("Timeline of ranks")
        .rect()
        .lerp_inside(vec2(across, down))
}

fn click_at(window: &mut Window, place: Pos2) {
    window.harness.hover_at(place);
    window.harness.drag_at(place);
    window.harness.drop_at(place);
    window.settle();
}

/// The text beside a label of the details.
pub fn fact(window: &Window, label: &str) -> String {
    let texts = window
        .harness
        .query_all_by_role(Role::Label)
        .filter_map(|node| node.accesskit_node().value());
    texts
        .skip_while(|text| text != label)
        .nth(1)
        .unwrap_or_else(|| panic!("no {label} is shown"))
}

pub fn is_zoomed(window: &Window) -> bool {
    !window
        .harness
        .get_by_role_and_label(Role::Button, "Show all")
        .accesskit_node()
        .is_disabled()
}

#[test]
fn a_call_has_the_same_times_at_any_zoom_and_is_selected_in_the_tree() {
    let mut window = timeline(before());
    let place = at(&window, 0.5, 0.5);
    // The first click hits a caller, and the second the innermost call in its middle.
    click_at(&mut window, place);
    click_at(window.click("Zoom to it"), place);
    let facts =
        |window: &Window| ["Rank", "Sampled for", "From", "To"].map(|label| fact(window, label));
    let first = facts(&window);

    window.click("Zoom to it").key(Key::Escape);
    assert!(is_zoomed(&window) && window.has("Time in view"));
    click_at(&mut window, place);
    assert_eq!(facts(&window), first);

    let selected = window.click("Show in the top-down tree").selected().name;
    assert!(
        window
            .control(Key::Num6)
            .has(&format!("Highlight {selected}"))
    );
}

#[test]
fn a_box_zooms_undoably_and_restricts_the_trees() {
    let mut window = Window::open(&[before()]);
    let whole = window.control(Key::Num2).rows()[0].number(0);
    window.control(Key::Num6);
    let from = at(&window, 0.3, 0.3);
    let to = at(&window, 0.8, 0.7);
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

/// From and to, in seconds, as the export dialog's command has them.
fn time_in_view(window: &mut Window) -> [f64; 2] {
    let command = window
        .control(Key::E)
        .harness
        .get_by_label_contains("rankscope plot")
        .accesskit_node()
        .value();
    window.key(Key::Escape);
    let words = shlex::split(&command.unwrap()).unwrap();
    let range = words
        .iter()
        .skip_while(|word| *word != "--span")
        .nth(1)
        .unwrap()
        .split_once("..")
        .unwrap();
    [range.0, range.1].map(|end| end.parse().unwrap())
}

fn wheel(window: &mut Window, place: Pos2, modifiers: Modifiers, lines: f32) {
    window.harness.hover_at(place);
    let unit = MouseWheelUnit::Line;
    let delta = vec2(0.0, lines);
    let phase = TouchPhase::Move;
    window.harness.event_modifiers(
        Event::MouseWheel {
            unit,
            delta,
            modifiers,
            phase,
            source: MouseWheelSource::Wheel,
        },
        modifiers,
    );
    window.settle();
}

#[test]
fn the_wheel_and_the_keys_zoom_and_pan() {
    let mut window = timeline(&before().with_file_name(TRACE));
    let place = at(&window, 0.5, 0.5);
    wheel(&mut window, place, Modifiers::COMMAND, 3.0);
    let [from, to] = time_in_view(&mut window);
    wheel(&mut window, place, Modifiers::SHIFT, -1.0);
    let [later, end] = time_in_view(&mut window);
    assert!(
        later > from && (end - later - (to - from)).abs() < 1e-8,
        "{from}..{to}, then {later}..{end}"
    );

    let [earlier, _] = time_in_view(window.key(Key::A).key(Key::ArrowLeft).key(Key::D));
    assert!(
        (later - earlier - 0.15 * (to - from)).abs() < 1e-8,
        "{later}, then {earlier}"
    );
    let [start, end] = time_in_view(window.key(Key::W).key(Key::W).key(Key::S));
    assert!(
        (end - start - (to - from) / 1.5).abs() < 1e-8,
        "{start}..{end}"
    );
}

#[test]
fn the_time_in_view_is_that_of_the_flat_view_and_leads_to_it() {
    let trace = before().with_file_name(TRACE);
    let mut window = timeline(&trace);
    let from = at(&window, 0.3, 0.5);
    let to = at(&window, 0.7, 0.5);
    let [from, to] = time_in_view(window.drag(from, to));
    let flat = json(
        &[
            "tree",
            "--view",
            "flat",
            "--depth",
            "1",
            "--time",
            &format!("{from}..{to}"),
        ],
        &[&trace],
    );
    let row = flat["rows"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["name"] == "burn_cells")
        .unwrap();
    let line = window
        .harness
        .get_by_label_contains("burn_cells ")
        .accesskit_node()
        .label()
        .unwrap();
    // It is shown with three digits.
    let expected = 1e3 * row["exclusive"]["time"].as_f64().unwrap();
    let expected: f64 = format!("{expected:.2e}").parse().unwrap();
    let shown: f64 = line.split(' ').nth(1).unwrap().parse().unwrap();
    assert_eq!(shown, expected, "{line}: {row}");
    assert_eq!(
        window.click(&line).click("Flat").selected().name,
        "burn_cells"
    );
}

#[test]
fn a_drag_with_shift_measures_without_zooming() {
    let mut window = timeline(before());
    let from = at(&window, 0.3, 0.5);
    let to = at(&window, 0.7, 0.5);
    window
        .harness
        .event(Event::ModifiersChanged(Modifiers::SHIFT));
    window
        .drag(from, to)
        .harness
        .event(Event::ModifiersChanged(Modifiers::NONE));
    assert!(!is_zoomed(window.settle()) && window.has("Time in the range"));
    assert!(window.key(Key::Escape).has("Time in view"));
}

#[test]
fn a_filter_takes_a_function_out_of_the_time_in_view() {
    let mut window = timeline(&before().with_file_name(TRACE));
    assert!(window.has("burn_cells "));
    window.click("Top-down").find("burn_cells").type_text("m");
    window.key(Key::Escape).click("Timeline");
    let line = window.harness.query_all_by_label_contains("burn_cells ");
    assert_eq!(
        line.filter(|node| node
            .accesskit_node()
            .label()
            .is_some_and(|it| it.starts_with("burn_cells ")))
            .count(),
        0
    );
}

fn with_long_start(folder: &Path) {
    let layout = Layout {
        processes: 2,
        threads: 2,
        big_endian: false,
    };
    let mut writer = Writer::create(folder, layout).unwrap();
    for row in [0, 2] {
        writer.push(row, 0, otf2::Event::Enter("MPI_Init"));
        writer.push(row, 3000, otf2::Event::Leave("MPI_Init"));
        writer.push(row, 3000, otf2::Event::Enter("solve"));
        writer.push(row, 4000, otf2::Event::Leave("solve"));
    }
    writer.finish().unwrap();
}

#[test]
fn it_says_what_it_leaves_out_and_one_step_shows_that() {
    let folder = tempfile::tempdir().unwrap();
    with_long_start(folder.path());
    let mut window = timeline(folder.path());
    assert!(
        window.has("Without MPI_Init: 1.01 µs of 4.00 µs") && window.has("2 empty rows hidden")
    );
    assert!(!is_zoomed(window.key(Key::Home)) && !window.has("Without MPI_Init"));
    assert!(window.control(Key::Z).has("Without MPI_Init"));

    window.click("Show the whole run").click("Show them");
    assert!(window.has("Hide 2 empty rows"));
    let command = window.control(Key::E).text_with("rankscope plot");
    assert!(
        command.contains("--whole-run") && command.contains("--show-idle"),
        "{command}"
    );
}

#[test]
fn two_traces_lie_one_above_the_other_and_are_exported_so() {
    let mut window = Window::open(&[before(), after()]);
    window.click("Timeline");
    let from = at(&window, 0.3, 0.75);
    let to = at(&window, 0.6, 0.75);
    assert!(is_zoomed(window.drag(from, to)));
    let command = window.control(Key::E).text_with("rankscope plot");
    let has = |command: &str, run: &Path| command.contains(&*run.to_string_lossy());
    assert!(
        has(&command, before()) && has(&command, after()) && command.contains("--span"),
        "{command}"
    );

    // The drag was on the second run, which stays.
    window.key(Key::Escape).click("One above the other");
    let command = window.control(Key::E).text_with("rankscope plot");
    assert!(
        !has(&command, before()) && has(&command, after()),
        "{command}"
    );
}
