//! Where a series of runs changed.

use serde_json::{Value, json};

use crate::program::Program;
use crate::support::studies::{timers, write_json};

/// 30 nights with 2 % of noise. `solve` is slower by half while the compiler is `new`, from the 12th to the 20th. The
/// files' names run against the dates.
fn nights() -> Program {
    let program = Program::in_empty_folder();
    let mut random = fastrand::Rng::with_seed(7);
    for night in 0..30 {
        let is_new = (12..20).contains(&night);
        let mut noisy = |seconds: f64| seconds * (0.98 + 0.04 * random.f64());
        let seconds = [
            ("solve", noisy(if is_new { 1.5 } else { 1.0 })),
            ("output", noisy(20.0)),
        ];
        let config = json!({
            "compiler": if is_new { "new" } else { "old" },
            "date": format!("2030-01-{:02}", night + 1),
            "job_id": 500 + night,
        });
        let file = program
            .folder()
            .join(format!("nights/app.r{}.json", 30 - night));
        write_json(&file, &timers(&seconds, config));
    }
    program
}

fn changes(document: &Value) -> Vec<(u64, &str)> {
    let changes = document["changes"].as_array().unwrap().iter();
    changes
        .map(|own| (own["run"].as_u64().unwrap(), own["name"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_step_that_was_undone_is_found_with_what_else_differs_there() {
    let program = nights();
    let document = program.json("history nights");
    assert_eq!(changes(&document), [(12, "solve"), (20, "solve")]);
    assert_eq!(document["runs"][12], "nights/app.r18.json");
    let first = &document["changes"][0];
    assert!(
        (first["after"].as_f64().unwrap() / first["before"].as_f64().unwrap() - 1.5).abs() < 0.03
    );
    assert_eq!(
        first["differences"],
        json!([{"key": "compiler", "before": "old", "after": "new"}])
    );
    for format in ["text", "markdown"] {
        let text = program.text(&format!("history nights --format {format}"));
        assert!(text.contains("compiler: old → new"), "{text}");
    }
}

#[test]
fn another_key_orders_the_runs_and_conditions_choose_them() {
    let program = nights();
    assert_eq!(
        changes(&program.json("history nights --over r")),
        [(10, "solve"), (18, "solve")]
    );
    let text = program.text("history nights --where compiler=old");
    assert!(
        text.contains("Among 22 runs, ordered by date, no change stands out"),
        "{text}"
    );
    assert!(
        program
            .text("history nights --where 'r<3'")
            .contains("cannot tell a change from noise")
    );
}

#[test]
fn a_series_of_two_configurations_in_turn_is_warned_of() {
    let program = Program::in_empty_folder();
    for run in 0..12 {
        let document = timers(
            &[("solve", f64::from(1 + run % 2) + 0.5)],
            json!({"n": run % 2}),
        );
        write_json(
            &program.folder().join(format!("mixed/r{run}.json")),
            &document,
        );
    }
    let errors = program.run("history mixed").errors;
    assert!(errors.contains("--where n=0"), "{errors}");
}

#[test]
fn the_plot_has_each_run_with_its_level() {
    let program = nights();
    program.text("plot history nights --function solve --exclusive -o data.csv -o figure.pdf");
    let data = std::fs::read_to_string(program.folder().join("data.csv")).unwrap();
    let level = |line: &str| {
        line.split(',')
            .nth(3)
            .unwrap()
            .parse::<f64>()
            .unwrap()
            .round()
    };
    let levels: Vec<f64> = data.lines().skip(1).map(level).collect();
    assert_eq!(
        levels,
        [vec![2.0; 12], vec![3.0; 8], vec![2.0; 10]].concat()
    );
}
