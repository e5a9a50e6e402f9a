//! What users come for, each ending on the numbers that it must show.

use std::process::Command;

use eframe::egui::{Key, vec2};
use rankscope::internal::demo::TRACE;
use serde_json::Value;

use crate::browsing::wait_for;
use crate::driver::{Window, after, before};
use crate::reference::{TIME, function, json, ranks, total};
use crate::timeline::{fact, is_zoomed};
use crate::timers::weak_scaling;

#[test]
fn find_the_hot_spot() {
    let mut window = Window::open_whole(&[before()]);
    let line = window.command("Collapse all").click("Hot path").selected();
    assert_eq!(line.name, "pressure.f90: 78");
    assert!(window.has(&format!("Line 78: own {:.0} s", line.number(1))));

    window
        .right_click("pressure::apply_laplacian")
        .click("Show in bottom-up");
    assert!(
        window.has("pressure.f90:78"),
        "a function's source opens at its hot line"
    );
    let rows = window.rows();
    assert_eq!(
        [&rows[1].name, &rows[2].name],
        ["pressure::apply_laplacian", "pressure::conjugate_gradient"]
    );
    let flat = window.command("Show in flat").selected();
    flat.assert_shows(0, function(before(), "apply_laplacian", "inclusive", TIME));
    flat.assert_shows(1, function(before(), "apply_laplacian", "exclusive", TIME));
}

#[test]
fn find_load_imbalance() {
    let mut window = Window::open_whole(&[before()]);
    let rows = window
        .click("Flat")
        .click("Exclusive over ranks: Lost")
        .rows();
    assert!(rows[1..6].is_sorted_by_key(|row| -row.number(2)));
    // Of each process's four threads, only the master could have called it.
    assert_eq!(rows[1].name, "MPI_Waitall");
    let series: Vec<f64> = ranks(before(), &rows[1].name)
        .into_iter()
        .step_by(4)
        .collect();
    let mean = series.iter().sum::<f64>() / series.len() as f64;
    rows[1].assert_shows(2, series.into_iter().fold(0.0, f64::max) - mean);

    let plot = window
        .find("burn_cell")
        .node("Rank plot: plume::burn_cell(…)")
        .rect();
    assert!(
        window.has("p12.t0 on 0a000102"),
        "the slowest rank is named with its node"
    );
    let outliers = (
        plot.left_top() + vec2(2.0, 2.0),
        plot.lerp_inside(vec2(1.0, 0.62)),
    );
    assert!(
        window
            .click("Drag to zoom")
            .drag(outliers.0, outliers.1)
            .has("Show all")
            && window.has("All 128 ranks")
    );
    window
        .click("Show all")
        .click("Drag to choose ranks")
        .drag(outliers.0, outliers.1);
    let dragged = window.text_with(" ranks: process ");
    let processes = dragged.rsplit(' ').next().unwrap();
    assert!(processes.starts_with("12-1"), "{dragged}");
    window
        .row("Whole program")
        .assert_shows(0, total(before(), &["--process", processes]));

    window.control(Key::R).enter("12-13,20");
    window
        .row("Whole program")
        .assert_shows(0, total(before(), &["--process", "12-13,20"]));
    assert!(window.has("12 of 128 ranks"));
}

#[test]
fn compare_before_and_after() {
    let mut window = Window::open(&[before(), after()]);
    let largest = window.click("Flat").rows().remove(1);
    assert_eq!(largest.name, "pressure::apply_laplacian");
    let [a, b] =
        [before(), after()].map(|path| function(path, "apply_laplacian", "exclusive", TIME));
    [a, b, b - a, b / a]
        .into_iter()
        .enumerate()
        .for_each(|(column, value)| largest.assert_shows(4 + column, value));
    assert_eq!(window.row("pressure::precondition").cells[4], "–");
    window.click("Swap A and B").rows()[1].assert_shows(6, a - b);
    assert_eq!(window.row("pressure::precondition").cells[5], "–");
}

#[test]
fn find_scaling_loss() {
    let folder = tempfile::tempdir().unwrap();
    let [small, medium, large] = weak_scaling(folder.path());
    let mut window = Window::with_settings(&[&small, &medium, &large], Default::default());
    // The runs take longer as they grow, so they open as a weak scaling study.
    window.row("Whole program").assert_shows(0, 20.0);
    assert_eq!(
        window.headers()[..2],
        [
            "Scaling loss, A to C: Inclusive",
            "Scaling loss, A to C: Exclusive"
        ]
    );
    let end_of_hot_path = window.selected();
    assert_eq!(end_of_hot_path.name, "exchange");
    end_of_hot_path.assert_shows(1, 100.0 * (30.0 - 10.0) / 125.0);
    assert!(window.has("Figure: exchange"));
    window
        .click("Strong scaling")
        .row("exchange")
        .assert_shows(0, 100.0 * (480.0 - 40.0) / 2000.0);
    assert!(window.click("Overview").has("4 to 16") && window.has("80.0"));
}

#[test]
fn rank_by_waste() {
    let mut window = Window::open_whole(&[before()]);
    assert!(
        window
            .click("Flat")
            .click("Formula…")
            .type_text("16 * cycels + 1")
            .has("There is no metric cycels")
    );
    window
        .control(Key::A)
        .type_text("16 * cy")
        .key(Key::Tab)
        .type_text(" - $2")
        .click("Save in my library");
    window
        .click("Name")
        .enter("waste")
        .click("Formula…")
        .click("efficiency")
        .click("Add column");
    assert_eq!(
        window.app().settings_mut().formulas[0].text,
        "16 * cycles - flops"
    );

    let worst = window.rows().remove(1);
    assert!(
        worst.is_selected,
        "a selection that the user did not make follows the order"
    );
    let [cycles, flops] = ["cycles", "flops"]
        .map(|metric| function(before(), "apply_laplacian", "exclusive", metric));
    let headers = window.headers();
    let column = |name: &str| headers.iter().position(|header| header == name).unwrap();
    let efficiency = column("efficiency: Exclusive");
    worst.assert_shows(column("waste: Exclusive"), (16.0 * cycles - flops) / 1e9);
    worst.assert_shows(efficiency, flops / (16.0 * cycles));
    assert_eq!(
        window.row("main").cells[efficiency],
        "n/a",
        "a division by zero is undefined"
    );
    assert_eq!(
        window.click("Flatten").selected().name,
        "loop at pressure.f90: 77"
    );
    assert!(window.has("pressure.f90:77") && window.has("Line 78: own "));
    assert!(!window.click("Flame").has("shows time"));
    assert!(
        window.control(Key::M).enter("efficiency").has("shows time"),
        "a ratio has no bars"
    );
}

#[test]
fn a_named_number_serves_other_formulas_and_takes_no_column() {
    let mut window = Window::open(&[before()]);
    let headers = window.click("Flat").headers();
    assert_eq!(
        window
            .click("Formula…")
            .type_text("16")
            .click("Name")
            .enter("peak")
            .headers(),
        headers
    );
    window
        .click("Formula…")
        .type_text("peak * cycles − flops")
        .click("Name")
        .enter("waste");
    let [cycles, flops] = ["cycles", "flops"]
        .map(|metric| function(before(), "apply_laplacian", "exclusive", metric));
    window
        .selected()
        .assert_shows(3, (16.0 * cycles - flops) / 1e9);
}

#[test]
fn find_why_ranks_wait() {
    let trace = before().with_file_name(TRACE);
    let worst = json(&["waits"], &[&trace])["waits"][0].take();
    let mut window = Window::open(&[&trace]);
    assert!(is_zoomed(window.click("Waits")));
    let start = worst["start"].as_f64().unwrap();
    let seconds = worst["seconds"].as_f64().unwrap();
    assert_eq!(fact(&window, "Waited"), format!("{:.2} ms", 1e3 * seconds));
    assert_eq!(fact(&window, "From"), format!("{:.6} ms", 1e3 * start));
    assert!(
        fact(&window, "Late rank").starts_with("6 on ")
            && fact(&window, "It was running").starts_with("burn_cells")
    );
    assert_eq!(fact(&window, "Members"), "16 ranks");

    window
        .click("Restrict trees to its time")
        .click("Top-down")
        .row("Whole program")
        .assert_shows(0, 16e3 * seconds);
}

#[test]
fn make_a_figure_for_a_paper() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::with_settings(&[before()], Default::default());
    window.click("Flat").find("burn_cell");
    let mut export = |name: &str| {
        window
            .control(Key::E)
            .click("File to write")
            .enter(folder.path().join(name).to_str().unwrap());
        std::fs::read_to_string(folder.path().join(name)).unwrap()
    };
    let figure = export("ranks.svg");
    assert!(
        figure.contains("width=\"85mm\"") && figure.contains("time, exclusive (s)"),
        "{figure}"
    );
    let data = export("ranks.csv");
    let column = data
        .lines()
        .next()
        .unwrap()
        .split(',')
        .position(|title| title == "value")
        .unwrap();
    let values: Vec<f64> = data
        .lines()
        .skip(1)
        .map(|line| line.split(',').nth(column).unwrap().parse().unwrap())
        .collect();
    assert_eq!(
        values,
        ranks(before(), "plume::burn_cell(double&, double&, double)")
    );
}

#[test]
fn gate_a_regression() {
    let mut gate = Command::new(env!("CARGO_BIN_EXE_rankscope"));
    let limits = [
        "--fail-above",
        "5%",
        "--min-change",
        "0.1s",
        "--format",
        "json",
    ];
    let verdict = gate
        .arg("diff")
        .args([before(), after()])
        .args(limits)
        .output()
        .unwrap();
    assert_eq!(verdict.status.code(), Some(1));
    let verdict: Value = serde_json::from_slice(&verdict.stdout).unwrap();
    let mut window = Window::open(&[before(), after()]);
    window.click("Flat");
    for name in ["precondition", "pow"] {
        let mut regressions = verdict["regressions"].as_array().unwrap().iter();
        let found = regressions
            .find(|found| found["name"].as_str().unwrap().contains(name))
            .unwrap();
        let row = window
            .rows()
            .into_iter()
            .find(|row| row.name.contains(name))
            .unwrap();
        let [a, b] = ["a", "b"].map(|run| found[run].as_f64().unwrap_or(0.0));
        row.assert_shows(5, b);
        row.assert_shows(6, b - a);
    }
}

#[test]
fn work_on_a_cluster() {
    let last_changes = || {
        let entries = before()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().metadata().unwrap());
        entries
            .chain(before().metadata())
            .map(|file| file.modified().unwrap())
            .collect::<Vec<_>>()
    };
    let untouched = last_changes();
    let in_terminal = total(before(), &["--read", "positioned", "--jobs", "1"]);
    let mut window = Window::open(&[]);
    window
        .click("Browse…")
        .control(Key::A)
        .type_text(&format!("{}/bef", before().parent().unwrap().display()));
    wait_for(&mut window, "before, run");
    window
        .key(Key::ArrowDown)
        .key(Key::Enter)
        .click("Top-down")
        .row("Whole program")
        .assert_shows(0, in_terminal);
    window
        .click("Timeline")
        .click("Overview")
        .command("Close all runs");
    assert_eq!(last_changes(), untouched);
}

#[test]
fn only_the_first_formula_that_adds_up_takes_over_the_sort() {
    let mut window = Window::open(&[before()]);
    let by_time = window.click("Flat").names();
    let mut add = |text: &str, name: &str| {
        window
            .click("Formula…")
            .type_text(text)
            .click("Name")
            .enter(name);
        assert!(
            window
                .headers()
                .iter()
                .any(|header| header.starts_with(name))
        );
        window.names()
    };
    assert_eq!(add("cycles / flops", "ratio"), by_time);
    let by_work = add("2 * flops", "work");
    assert_ne!(by_work, by_time);
    assert_eq!(add("2 * cycles", "twice"), by_work);
}
