//! A file's lines with their costs, and two runs' files as a diff.

use std::fs;

use serde_json::Value;

use crate::program::{Program, assert_close};

fn line_with(document: &Value, code: &str) -> Value {
    let mut lines = document["lines"].as_array().unwrap().iter();
    lines
        .find(|line| line["text"].as_str().unwrap().contains(code))
        .unwrap()
        .clone()
}

#[test]
fn a_line_that_has_moved_is_compared_with_itself() {
    let program = Program::with_demo();
    let [before, after] = ["before", "after"]
        .map(|run| program.json(&format!("source {run} --function apply_laplacian")));
    let diff = program.json("source before after --function apply_laplacian");
    let hot = line_with(&diff, before["lines"][77]["text"].as_str().unwrap());
    assert_eq!([&hot["line_a"], &hot["line_b"]], [78, 95]);
    let own = [&before["lines"][77], &after["lines"][94]].map(|line| line["own"].as_f64().unwrap());
    assert_eq!([&hot["own_a"], &hot["own_b"]], own);
    assert_close(hot["own_change"].as_f64().unwrap(), own[1] - own[0]);

    let new = line_with(&diff, "call precondition");
    assert!(new["line_a"].is_null() && new["calls_a"].is_null());
    let tree = program.json("ranks after --function precondition");
    let total: f64 = tree["values"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_f64)
        .sum();
    assert_close(new["calls_change"].as_f64().unwrap(), total);

    // A function that only one run has is in a file that both have.
    let of_new = program.json("source before after --function precondition");
    assert_eq!(of_new["lines"], diff["lines"]);
    assert!(
        program
            .text("source before after --function precondition")
            .contains("+       call precondition")
    );
}

#[test]
fn one_file_does_not_stand_for_two_versions() {
    let program = Program::with_demo();
    for run in ["before", "after"] {
        let folder = program.folder();
        fs::rename(
            folder.join(run).join("src"),
            folder.join(format!("{run}-source")),
        )
        .unwrap();
    }
    let command = "source before after --function apply_laplacian";
    assert!(
        program
            .refusal(command)
            .contains("pressure.f90 is not found")
    );
    let one = format!("{command} --source-folder after-source");
    assert!(program.refusal(&one).contains("edited in between"));
    let both = program.json(&format!(
        "{command} --source-folder before-source --source-folder after-source"
    ));
    assert!(line_with(&both, "call precondition")["line_a"].is_null());
}
