//! Scaling studies of folders: their points, what explains them, and what they predict.

use serde_json::{Value, json};

use crate::program::{Program, assert_close};
use crate::runs::grid;
use crate::support::studies::write_profile;

/// On each of `p` processes, `solve` takes 64 / p seconds and `MPI_Allreduce` 0.1 · p.
fn strong_study(sizes: &[usize]) -> Program {
    let program = Program::in_empty_folder();
    for &processes in sizes {
        let p = processes as f64;
        let functions = [("solve", 64.0 / p, 10.0), ("MPI_Allreduce", 0.1 * p, 10.0)];
        write_profile(
            &program.folder().join(format!("study/p{p}")),
            processes,
            &functions,
        );
    }
    program
}

fn row<'a>(document: &'a Value, name: &str) -> &'a Value {
    let rows = document["rows"].as_array().unwrap();
    rows.iter().find(|row| row["name"] == name).unwrap()
}

#[test]
fn a_folder_whose_runs_differ_in_more_than_the_axis_is_refused_with_the_remedy() {
    let program = grid();
    let refusal = program.refusal("scaling grid --weak");
    assert!(
        refusal.contains("size (10, 20)") && refusal.contains("--where size=10"),
        "{refusal}"
    );
    let named = "scaling grid/app.p2.size10.r1 grid/app.p4.size20.r1 --weak";
    assert_eq!(program.json(named)["workers"], json!([2, 4]));
    assert!(
        program
            .refusal(&format!("{named} grid/app.p4.size10.r1"))
            .contains("size (10, 20)")
    );
    let refusal = program.refusal("scaling grid --weak --where p=2 --where size=10");
    assert!(refusal.contains("workers is 2 in every run"), "{refusal}");
}

#[test]
fn each_point_is_the_mean_of_its_repetitions() {
    let document = grid().json("scaling grid --weak --where size=10");
    assert_eq!(document["repetitions"], json!([2, 2]));
    let values = &row(&document, "solve")["values"];
    assert_close(values[0].as_f64().unwrap(), 2.0 * 2.0);
    assert_close(values[1].as_f64().unwrap(), 4.0 * 2.0);
    assert_close(document["speedup"][1].as_f64().unwrap(), 2.0);
    assert_close(document["communication"][1].as_f64().unwrap(), 2.0 / 3.0);
    assert_eq!(document["more_steps"], Value::Null);
}

#[test]
fn a_disturbed_repetition_is_left_out_of_the_mean() {
    let program = strong_study(&[2]);
    for (name, seconds) in [("r1", 10.0), ("r2", 11.0), ("r3", 90.0)] {
        write_profile(
            &program.folder().join("study/p4").join(name),
            4,
            &[("solve", seconds, 1.0)],
        );
    }
    let outcome = program.run("scaling study --strong --format json");
    assert!(
        outcome.errors.contains("r3 is left out"),
        "{}",
        outcome.errors
    );
    let document = serde_json::from_str(&outcome.output).unwrap();
    assert_close(row(&document, "solve")["values"][1].as_f64().unwrap(), 42.0);
}

#[test]
fn another_axis_needs_no_kind_and_more_steps_are_pointed_out() {
    let program = grid();
    let command = "scaling grid --over size --where p=2";
    let document = program.json(command);
    assert_eq!(
        (&document["over"], &document["axis"]),
        (&json!("size"), &json!([10, 20]))
    );
    assert_eq!(document["efficiency"], json!([null, null]));
    assert_eq!(
        document["more_steps"],
        json!({"function": "MPI_Allreduce", "growth": 2.0})
    );
    let text = program.text(command);
    assert!(
        text.contains("goes from 3.00 s to 5.00 s") && text.contains("--per-call MPI_Allreduce"),
        "{text}"
    );
    let per_step = program.json(&format!("{command} --per-call MPI_Allreduce"));
    assert_close(
        row(&per_step, "solve")["values"][1].as_f64().unwrap(),
        2.0 * 0.2,
    );
    assert_eq!(per_step["more_steps"], Value::Null);
}

#[test]
fn predictions_rank_what_will_dominate() {
    let program = strong_study(&[1, 2, 4, 8, 16]);
    let command = "scaling study --strong --predict 32 --predict 64";
    let document = program.json(command);
    assert_eq!(row(&document, "solve")["model"], "64 / p");
    let predicted = &row(&document, "main")["predicted"][1];
    assert_eq!(predicted["at"], 64.0);
    assert_close(predicted["value"].as_f64().unwrap(), 1.0 + 6.4);
    assert_eq!(document["dominant"][0]["name"], "MPI_Allreduce");

    let table = program.text(&format!("{command} --format csv"));
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let column = reader
        .headers()
        .unwrap()
        .iter()
        .position(|name| name == "predicted:32");
    let last = reader.records().last().unwrap().unwrap();
    assert!(last.iter().any(|field| field == "solve"));
    assert_close(last[column.unwrap()].parse().unwrap(), 2.0);
}

#[test]
fn two_points_predict_nothing_and_say_so() {
    let outcome = strong_study(&[2, 4]).run("scaling study --strong --predict 8 --format json");
    assert!(
        outcome.code == 0 && outcome.errors.contains("too few"),
        "{}",
        outcome.errors
    );
    let document = serde_json::from_str(&outcome.output).unwrap();
    assert_eq!(row(&document, "solve")["predicted"], json!([]));
}

#[test]
fn plots_of_a_folder_hold_its_runs_and_the_prediction() {
    let program = strong_study(&[1, 2, 4, 8]);
    let data = |command: &str| {
        program.text(&format!(
            "plot {command} --predict 16 -o data.csv -o figure.svg"
        ));
        let text = std::fs::read_to_string(program.folder().join("data.csv")).unwrap();
        let field =
            |line: &str, column| line.split(',').nth(column).unwrap().parse::<f64>().unwrap();
        let column = if command.starts_with("runs") { 3 } else { 2 };
        text.lines()
            .skip(1)
            .map(|line| field(line, column).round())
            .collect::<Vec<_>>()
    };
    let expected = [64.0, 32.0, 16.0, 8.0, 4.0];
    assert_eq!(data("runs study --function solve"), expected);
    assert_eq!(data("runs study --row top-down:main/solve"), expected);
    assert_eq!(data("scaling study --strong --function solve"), expected);
    assert!(
        program
            .refusal("plot runs study --function slove -o a.svg")
            .contains("solve")
    );
}

#[test]
fn the_whole_program_is_predicted_to_cost_no_less_than_its_functions() {
    let document =
        Program::with_demo().json("scaling study --strong --where grid=256 --predict 256");
    let total = document["rows"][0]["predicted"][0]["value"]
        .as_f64()
        .unwrap();
    // The simulation's formulas give 32.1 s.
    assert!((total / 32.1 - 1.0).abs() < 0.05, "{total}");
}
