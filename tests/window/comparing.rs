use serde_json::json;

use crate::driver::{Window, after, before};
use crate::reference::total;
use crate::support::studies::{timers, write_json, write_profile};

#[test]
fn side_by_side_each_tree_has_its_own_run_and_both_follow_one_selection() {
    let mut window = Window::open(&[before(), after()]);
    let rows = window.click("Side by side").find("precondition").rows();
    let (left, right) = rows.split_at(rows.len() / 2);
    left[0].assert_shows(0, total(before(), &[]));
    right[0].assert_shows(0, total(after(), &[]));
    let selected = left.iter().position(|row| row.is_selected).unwrap();
    assert!(right[selected].is_selected && right[selected].number(0) > 0.0);
    assert_eq!(left[selected].cells[0], "–");
    assert!(
        window
            .click("Merged")
            .headers()
            .contains(&"time, inclusive: B / A".into())
    );
}

#[test]
fn per_process_divides_by_the_processes() {
    let mut window = Window::open(&[before(), after()]);
    window
        .click("Per process")
        .row("Whole program")
        .assert_shows(1, total(after(), &[]) / 32.0);
}

#[test]
fn each_of_three_runs_has_a_column_against_the_baseline() {
    let folder = tempfile::tempdir().unwrap();
    let [again, _] = rankscope::internal::demo::write(folder.path()).unwrap();
    let window = Window::open(&[before(), after(), &again]);
    assert_eq!(
        window.headers()[..5],
        ["A", "B", "C", "B − A", "C − A"].map(|title| format!("time, inclusive: {title}"))
    );
    let root = window.row("Whole program");
    root.assert_shows(3, total(after(), &[]) - total(before(), &[]));
    assert_eq!(root.cells[4], "");
}

#[test]
fn closing_the_baseline_leaves_the_other_run_alone() {
    let mut window = Window::open(&[before(), after()]);
    window
        .click("time, inclusive: B / A")
        .click("A  before")
        .click("Close this run");
    window
        .row("Whole program")
        .assert_shows(0, total(after(), &[]));
    assert_eq!(window.headers()[0], "time: Inclusive");
}

#[test]
fn a_new_formula_comes_into_view_for_both_runs() {
    let mut window = Window::open_whole(&[before(), after()]);
    let headers = window
        .click("Flat")
        .click("Formula…")
        .click("waste")
        .click("Add column")
        .headers();
    for title in ["A", "B", "B − A"] {
        assert!(
            headers.contains(&format!("waste, exclusive: {title}")),
            "{headers:?}"
        );
    }
}

#[test]
fn repetitions_show_their_spread_and_what_is_beyond_it() {
    let folder = tempfile::tempdir().unwrap();
    let groups = ["a", "b"].map(|name| folder.path().join(name));
    for (repetition, noise) in [-0.1, 0.1, -0.05, 0.05].into_iter().enumerate() {
        for (group, solve, read) in [(&groups[0], 5.0, 2.0), (&groups[1], 7.0, 2.01)] {
            let document = timers(
                &[("solve", solve + noise), ("read", read - noise / 2.0)],
                json!({}),
            );
            write_json(&group.join(format!("app.r{repetition}.json")), &document);
        }
    }
    let mut window = Window::open(&[&groups[0], &groups[1]]);
    assert_eq!(
        window.headers()[..6],
        ["A", "σ", "B", "σ", "B − A", "±"].map(|title| format!("Time, inclusive: {title}"))
    );
    window.click("Overview");
    assert!(window.has("Run time") && window.has("1 function changed beyond noise"));
}

#[test]
fn runs_of_different_sizes_open_as_a_scaling_study_by_size() {
    let folder = tempfile::tempdir().unwrap();
    let runs = [(8, 3.0), (2, 8.0), (4, 5.0)].map(|(processes, seconds)| {
        let run = folder.path().join(format!("p{processes}"));
        write_profile(&run, processes, &[("solve", seconds, 1.0)]);
        run
    });
    let mut window = Window::open(&[&runs[0], &runs[1], &runs[2]]);
    assert!(window.has("A  p2") && window.has("C  p8"));
    assert!(window.copied_by("Copy as command").contains("--strong"));

    let line = format!(
        "rankscope {} {} --no-scaling --better higher",
        runs[0].display(),
        runs[1].display()
    );
    let mut window = Window::from_command(&line);
    assert!(window.has("A  p8") && window.has("These are sums over 8 and 2 processes"));
    let copied = window.copied_by("Copy as command");
    assert!(
        copied.contains("--no-scaling") && copied.contains("higher"),
        "{copied}"
    );
}

#[test]
fn a_formula_that_names_runs_has_one_column() {
    let paths = format!("{} {}", before().display(), after().display());
    let line =
        format!("rankscope {paths} --tab top-down --derive ratio=B.time/A.time --metric ratio");
    let window = Window::from_command(&line);
    let ratio = window.number("Whole program", "ratio, inclusive: All runs");
    assert!((ratio - total(after(), &[]) / total(before(), &[])).abs() < 0.01);
}
