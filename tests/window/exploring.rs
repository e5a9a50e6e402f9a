use eframe::egui::{Key, Modifiers, vec2};

use crate::driver::{Row, Window, before};
use crate::reference::{TIME, function, json, total};

#[test]
fn arrows_move_open_and_close() {
    let mut window = Window::open(&[before()]);
    assert_eq!(
        window.command("Collapse all").names(),
        ["Whole program", "<program root>", "<no activity>"]
    );
    window
        .key(Key::ArrowDown)
        .key(Key::ArrowRight)
        .key(Key::ArrowRight);
    assert_eq!(window.selected().name, "main");
    assert!(window.type_text("*").rows().len() > 30);
    assert_eq!(window.key(Key::ArrowLeft).rows().len(), 4);
    assert_eq!(window.key(Key::ArrowLeft).selected().name, "<program root>");
    let last = window.type_text("*").key(Key::End).selected();
    assert!(last.name == "<no activity>" && !window.names().contains(&"main".into()));
    assert_eq!(window.key(Key::Home).selected().name, "Whole program");
}

#[test]
fn a_header_sorts_descending_first() {
    let mut window = Window::open(&[before()]);
    assert_eq!(
        window.click("Flat").click("time: Inclusive").names()[1],
        "main"
    );
    let rows = window.click("time: Inclusive").rows();
    assert!(rows[1..].is_sorted_by_key(|row| row.number(0)), "{rows:?}");
    assert!(window.click("Code").names()[1..].is_sorted_by_key(|name| name.to_lowercase()));
}

#[test]
fn columns_are_chosen_moved_and_resized() {
    let mut window = Window::open(&[before()]);
    window
        .click("Columns…")
        .click("cycles, inclusive")
        .click("time, exclusive")
        .click("Lost")
        .click("Spread")
        .click("Done");
    assert_eq!(window.headers(), ["time: Inclusive", "cycles: Inclusive"]);
    let [time, cycles] =
        ["time: Inclusive", "cycles: Inclusive"].map(|header| window.node(header).rect());
    assert_eq!(
        window.drag(cycles.center(), time.center()).headers(),
        ["cycles: Inclusive", "time: Inclusive"]
    );
    window.drag(time.right_center(), time.right_center() - vec2(30.0, 0.0));
    assert_eq!(
        window.node("cycles: Inclusive").rect().width(),
        time.width() - 30.0
    );
}

#[test]
fn search_steps_through_collapsed_rows() {
    let mut window = Window::open(&[before()]);
    let contexts = json(&["tree"], &[before()]);
    let count = contexts["rows"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["name"] == "MPI_Allreduce")
        .count();
    let first = window
        .command("Collapse all")
        .control(Key::F)
        .type_text("allreduce")
        .selected();
    assert!(first.name == "MPI_Allreduce" && window.has(&format!("1 of {count}")));
    assert_ne!(window.key(Key::Enter).selected(), first);
    assert!(window.has(&format!("2 of {count}")));
    assert_eq!(window.chord(Modifiers::SHIFT, Key::Enter).selected(), first);
    assert!(window.type_text("x").has("No match"));
}

#[test]
fn a_filter_is_shown_keeps_the_total_and_is_removed_by_a_click() {
    let mut window = Window::open(&[before()]);
    window
        .click("Flat")
        .click("Filter…")
        .click("Both")
        .type_text("MPI_");
    assert!(window.has("This hides nothing"));
    window
        .enter("MPI_*")
        .row("Whole program")
        .assert_shows(0, total(before(), &[]));
    assert!(!window.names().iter().any(|name| name.starts_with("MPI_")));
    assert!(
        window
            .click("Remove Hidden with callees: MPI_*")
            .names()
            .contains(&"MPI_Allreduce".into())
    );
}

#[test]
fn hiding_callees_makes_their_cost_the_rows_own() {
    let mut window = Window::open(&[before()]);
    let row = window.find("conjugate_gradient").type_text("c").selected();
    row.assert_shows(
        1,
        function(before(), "conjugate_gradient", "inclusive", TIME),
    );
}

#[test]
fn a_bad_rank_set_is_explained_and_changes_nothing() {
    let mut window = Window::open(&[before()]);
    assert!(window.control(Key::R).enter("3-1").has("runs backwards"));
    assert!(window.enter("4000").has("It has processes 0-31"));
    window
        .key(Key::Escape)
        .row("Whole program")
        .assert_shows(0, total(before(), &[]));
}

#[test]
fn copying_gives_the_row_with_its_values() {
    let mut window = Window::open(&[before()]);
    let Row { name, .. } = window.find("global_dot").selected();
    let text = window.copy();
    assert_eq!(text.lines().count(), 2);
    let fields: Vec<&str> = text.lines().nth(1).unwrap().split('\t').collect();
    assert_eq!(fields[0], name);
    window
        .selected()
        .assert_shows(0, fields[1].parse().unwrap());
}

#[test]
fn several_rows_are_selected_and_copied_in_their_order() {
    let mut window = Window::open(&[before()]);
    let names = window.click("Flat").names();
    let selected = |window: &Window| {
        let rows = window.rows();
        (0..rows.len())
            .filter(|&position| rows[position].is_selected)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        selected(
            window
                .click(&names[4])
                .click_with(Modifiers::SHIFT, &names[2])
        ),
        [2, 3, 4]
    );
    assert_eq!(
        selected(window.chord(Modifiers::SHIFT, Key::ArrowUp)),
        [1, 2, 3, 4]
    );
    window
        .click_with(Modifiers::COMMAND, &names[2])
        .click_with(Modifiers::COMMAND, &names[7]);
    assert!(selected(&window) == [1, 3, 4, 7] && window.has("4 rows selected"));
    let text = window.copy();
    let rows = window.rows();
    assert_eq!(text.lines().count(), 5);
    for (line, position) in text.lines().skip(1).zip([1, 3, 4, 7]) {
        rows[position].assert_shows(1, line.split('\t').nth(2).unwrap().parse().unwrap());
    }
    assert_eq!(selected(window.key(Key::ArrowDown)), [8]);
    assert_eq!(selected(window.control(Key::A)).len(), names.len());
}

#[test]
fn a_tooltip_gives_way_to_a_dialog() {
    let mut window = Window::open(&[before()]);
    window.node("main").hover();
    (0..8).for_each(|_| window.harness.step());
    assert!(window.has("/opt/plume/bin/plume") || window.has("of the whole program"));
    window.control(Key::K);
    assert!(!window.has("/opt/plume/bin/plume") && !window.has("of the whole program"));
}

#[test]
fn the_palette_knows_other_words_and_the_panes_own_actions() {
    let mut window = Window::open_whole(&[before()]);
    assert!(window.command("derived metric").has("Save in my library"));
    assert!(window.key(Key::Escape).command("to loops").names()[1].starts_with("loop at"));
    assert!(!window.click("Close the ranks pane").has("Rank plot: "));
    assert!(window.command("histogram").has("Rank plot: "));
}

#[test]
fn export_writes_all_rows_or_the_expanded_ones_at_full_precision() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(&[before()]);
    let mut export = |rows: &str| {
        let path = folder.path().join(format!("{rows}.csv"));
        window
            .command("Collapse all")
            .click("Export table…")
            .click(rows)
            .click("File")
            .enter(path.to_str().unwrap());
        std::fs::read_to_string(path).unwrap()
    };
    let all = export("All");
    assert_eq!(
        all.lines().count() as u64 - 1,
        json(&["info"], &[before()])["contexts"].as_u64().unwrap()
    );
    assert!(
        all.lines()
            .nth(1)
            .unwrap()
            .contains(&total(before(), &[]).to_string())
    );
    assert_eq!(export("Only the expanded ones").lines().count(), 4);
}

#[test]
fn the_metric_chooser_finds_a_metric_and_the_columns_follow() {
    let mut window = Window::open(&[before()]);
    window.click("Flat").control(Key::M).enter("flops");
    assert_eq!(
        window.headers()[..2],
        ["flops: Inclusive", "flops: Exclusive"]
    );
    assert!(window.rows()[1..].is_sorted_by_key(|row| -row.number(1)));
}

#[test]
fn the_question_mark_lists_the_keys() {
    assert!(Window::open(&[before()]).type_text("?").has("In a tree"));
}

#[test]
fn the_keys_zoom_and_pan_the_rank_plot_and_the_flame_graph() {
    let mut window = Window::open_whole(&[before()]);
    assert!(
        window
            .click("Rank plot: pressure.f90: 78")
            .key(Key::W)
            .key(Key::D)
            .key(Key::ArrowLeft)
            .has("Show all")
    );
    assert!(!window.key(Key::S).has("Show all"));
    window
        .click("Top-down")
        .find("conjugate_gradient")
        .click("Flame");
    assert!(window.key(Key::W).has("Show all"));
    window.key(Key::F);
    assert_eq!(
        window.click("Top-down").names()[0],
        "pressure::conjugate_gradient"
    );
}

#[test]
fn a_run_without_loops_offers_none_and_says_so_when_asked() {
    let trace = before().with_file_name(rankscope::internal::demo::TRACE);
    assert!(!Window::open(&[&trace]).click("Flat").has("Loops"));
    let line = format!("rankscope {} --view flat --by loop", trace.display());
    assert!(Window::from_command(&line).has("No loops"));
}

#[test]
fn rows_without_a_cost_of_their_own_follow_their_inclusive_one() {
    let mut window = Window::open_whole(&[before()]);
    let rows = window.click("Bottom-up").key(Key::End).rows();
    let inclusive: Vec<f64> = rows
        .iter()
        .filter(|row| row.cells[1].is_empty())
        .map(|row| -row.number(0))
        .collect();
    assert!(
        inclusive.len() > 1 && inclusive.is_sorted(),
        "{inclusive:?}"
    );
    assert!(!window.click("Show inclusive").has("no cost of its own"));
}

#[test]
fn a_small_value_keeps_its_digits_and_is_copied_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let small = 0.000_031_470_168_780_171;
    crate::support::studies::write_profile(
        folder.path(),
        1,
        &[("solve", 1200.0, 1.0), ("setup", small, 1.0)],
    );
    let mut window = Window::open(&[folder.path()]);
    assert_eq!(window.row("setup").cells[0], "31 µs");
    let row = window.node("setup").rect();
    let cell = row.right_center() - eframe::egui::vec2(40.0, 0.0);
    window
        .right_click_at(cell)
        .node("Copy the exact value")
        .click();
    assert_eq!(window.clipboard().parse(), Ok(small));
}
