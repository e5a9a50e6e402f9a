use crate::driver::{Window, after, before};
use crate::reference::total;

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
