//! Sorting, zooming, filtering and comparing lose neither selection, expansion nor columns.

use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::NodeT;

use crate::driver::{Window, after, before};

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort();
    names
}

#[test]
fn sort_zoom_and_filter_combine_and_are_undone_one_by_one() {
    let mut window = Window::open(&[before()]);
    window
        .click("Columns…")
        .click("flops, exclusive")
        .click("Done")
        .command("Collapse all");
    window.find("burn_cell").key(Key::ArrowRight);
    let selected = window.selected();
    let headers = window.headers();
    let first = window.rows();

    let reversed = window.click("time: Inclusive").rows();
    assert_ne!(reversed, first);
    assert_eq!(
        sorted(window.names()),
        sorted(first.iter().map(|row| row.name.clone()).collect())
    );
    let zoomed = window.type_text("f").rows();
    assert_eq!(zoomed[0].name, selected.name);
    window
        .click("Filter…")
        .click("The frame")
        .enter("plume::Solver::step*");
    assert!(window.has("Merged into caller"));
    assert_eq!((window.rows(), window.headers()), (zoomed.clone(), headers));
    assert_eq!(
        window.click("Whole program").selected().depth,
        selected.depth - 1
    );

    window.control(Key::Z).control(Key::Z);
    assert!(window.rows() == zoomed && !window.has("Merged into caller"));
    assert_eq!(window.control(Key::Z).rows(), reversed);
    assert_eq!(window.control(Key::Z).rows(), first);
    assert_eq!(
        window
            .chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z)
            .rows(),
        reversed
    );
}

#[test]
fn hiding_a_row_that_was_closed_leaves_its_caller_open() {
    let mut window = Window::open(&[before()]);
    window
        .find("apply_laplacian")
        .key(Key::ArrowLeft)
        .command("Hide with callees");
    assert!(window.names().contains(&"pressure::global_dot".into()));
    assert!(!window.names().contains(&"pressure::apply_laplacian".into()));
}

#[test]
fn the_selection_survives_a_visit_to_the_other_views() {
    let mut window = Window::open(&[before()]);
    window
        .control(Key::F)
        .type_text("MPI_Allreduce")
        .key(Key::Enter)
        .key(Key::Escape);
    let second_call = window.selected();
    assert_eq!(window.click("Flat").selected().name, "MPI_Allreduce");
    assert_eq!(window.click("Bottom-up").selected().name, "MPI_Allreduce");
    assert_eq!(window.click("Top-down").selected(), second_call);
}

#[test]
fn a_row_outside_the_zoom_is_still_shown_when_it_is_asked_for() {
    let mut window = Window::open(&[before()]);
    window
        .find("burn_cell")
        .type_text("f")
        .click("Flat")
        .right_click("pressure::apply_laplacian");
    assert_eq!(
        window.click("Show in top-down").selected().name,
        "pressure::apply_laplacian"
    );
}

#[test]
fn the_selection_survives_comparing_and_swapping() {
    let mut window = Window::open(&[before()]);
    let alone = window.find("burn_cell").selected();
    let compared = window
        .command("Compare with")
        .enter(after().to_str().unwrap())
        .selected();
    assert_eq!(
        (&compared.name, compared.number(0)),
        (&alone.name, alone.number(0))
    );
    assert_eq!(
        window.click("Swap A and B").selected().number(1),
        alone.number(0)
    );
}

#[test]
fn the_window_comes_back_with_its_theme_panes_and_columns() {
    let mut window = Window::open(&[before()]);
    window
        .command("Light theme")
        .click("Ranks pane")
        .click("Columns…")
        .click("cycles, exclusive")
        .click("Spread")
        .click("Done");
    let saved = serde_json::to_vec(window.app().settings_mut()).unwrap();
    let later = Window::with_settings(
        &[after()],
        rankscope::internal::Settings::parse(&saved).unwrap(),
    );
    assert_eq!(later.headers(), window.headers());
    assert_eq!(later.node("Rows").rect(), window.node("Rows").rect());
    assert!(!later.harness.ctx.global_style().visuals.dark_mode);
}

#[test]
fn a_saved_formula_comes_back_with_its_columns_and_its_constant() {
    let mut window = Window::open(&[before()]);
    window
        .click("Formula…")
        .type_text("16")
        .click("Name")
        .enter("peak");
    window
        .click("Formula…")
        .type_text("peak * cycles - flops")
        .click("Save in my library")
        .click("Name")
        .enter("waste");
    let saved = serde_json::to_vec(window.app().settings_mut()).unwrap();
    let later = Window::with_settings(
        &[before()],
        rankscope::internal::Settings::parse(&saved).unwrap(),
    );
    let waste = |window: &Window| window.number("Whole program", "waste: Inclusive");
    assert!(waste(&window) > 0.0 && waste(&later) == waste(&window));
}

#[test]
fn the_palette_reaches_the_runs_and_the_controls_of_panes() {
    let mut window = Window::open_whole(&[before(), after()]);
    let [a, b] = [0, 1].map(|run| window.row("Whole program").number(run));
    assert_eq!(
        window
            .command("run B baseline")
            .row("Whole program")
            .number(0),
        b
    );
    assert_eq!(
        window
            .command("Close run A")
            .command("Read again")
            .row("Whole program")
            .number(0),
        a
    );
    assert!(window.find("apply_laplacian").has("pressure.f90:78"));
    assert!(!window.command("call site").has("pressure.f90:78"));
    assert!(window.command("Map of rows").has("Figure: "));
    let depth = |window: &Window| {
        window
            .node("Depth of the call stack")
            .accesskit_node()
            .numeric_value()
            .unwrap()
    };
    let shallower = depth(window.command("Go to timeline").command("Shallower"));
    assert_eq!(depth(window.command("Deeper")), shallower + 1.0);
}

#[test]
fn a_formula_rests_while_a_time_range_lacks_its_input() {
    let mut window = Window::open(&[before()]);
    window
        .click("Formula…")
        .type_text("16 * cycles - flops")
        .click("Name")
        .enter("waste");
    let whole = window.number("Whole program", "waste: Inclusive");
    window
        .click("Timeline")
        .key(Key::W)
        .click("Restrict trees to the view")
        .click("Top-down");
    assert!(
        window
            .headers()
            .iter()
            .all(|header| !header.contains("waste"))
    );
    let chip = window.text_with(" s to ");
    assert_eq!(
        window
            .click(&chip)
            .number("Whole program", "waste: Inclusive"),
        whole
    );
}
