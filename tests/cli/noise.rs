//! `diff` on repetitions: intervals, the gate beyond noise, and what a comparison leads with.

use std::path::Path;

use serde_json::{Value, json};

use crate::program::{Program, assert_close};
use crate::support::studies::{timers, write_json, write_profile};

/// Writes a timer document for each of the seconds of `solve`, beside a function that never varies.
fn write_group(program: &Program, folder: &str, seconds: &[f64]) {
    for (repetition, &solve) in seconds.iter().enumerate() {
        let document = timers(&[("solve", solve), ("read", 1.5)], json!({}));
        let file = format!("{folder}/app.r{repetition}.json");
        write_json(&program.folder().join(file), &document);
    }
}

/// Eight runs of 150 functions that each vary by up to 9 %. The costliest is multiplied by `factor`.
fn write_noisy_group(folder: &Path, seed: u64, factor: f64) {
    let mut random = fastrand::Rng::with_seed(seed);
    for repetition in 0..8 {
        let mut seconds = Vec::new();
        for function in 1..=150 {
            let noise = 1.0 + 0.09 * (random.f64() - random.f64());
            let factor = if function == 1 { factor } else { 1.0 };
            seconds.push((
                format!("f{function}"),
                factor * noise * 10.0 / f64::from(function),
            ));
        }
        let file = folder.join(format!("app.r{repetition}.json"));
        write_json(&file, &timers(&seconds, json!({})));
    }
}

fn gate(program: &Program, arguments: &str) -> (i32, Value) {
    let outcome = program.run(&format!("diff {arguments} --format json"));
    (outcome.code, serde_json::from_str(&outcome.output).unwrap())
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn among_many_functions_only_the_slower_one_fails() {
    let program = Program::in_empty_folder();
    for (name, seed, factor) in [("base", 1, 1.0), ("same", 2, 1.0), ("slow", 3, 1.25)] {
        write_noisy_group(&program.folder().join(name), seed, factor);
    }
    let limits = "--fail-above 2% --min-change 0";
    let (code, same) = gate(&program, &format!("base same {limits}"));
    assert_eq!((code, &same["repetitions"]), (0, &json!([8, 8])));
    assert!(same["within_noise"].as_array().unwrap().len() > 5);
    let text = program.text(&format!("diff base same {limits}"));
    assert!(
        text.contains("not distinguishable from noise") && !text.contains("unchanged"),
        "{text}"
    );

    let (code, slow) = gate(&program, "base slow --fail-above 10%");
    let [found] = &slow["regressions"].as_array().unwrap()[..] else {
        panic!("{}", slow["regressions"]);
    };
    assert_eq!((code, &found["name"]), (1, &json!("f1")));
    assert!(
        (0.15..0.25).contains(&number(&found["low"]))
            && (0.25..0.4).contains(&number(&found["high"]))
    );
    assert_eq!(slow["changes"][0]["beyond_noise"], true);
    assert_eq!(slow["changes"][1]["beyond_noise"], false);
}

#[test]
fn rows_have_their_scatter_and_the_interval_of_their_change() {
    let program = Program::in_empty_folder();
    write_group(&program, "a", &[4.5, 5.5, 6.5]);
    write_group(&program, "b", &[6.5, 7.5, 8.5]);
    // On two ranks, a standard deviation of 2 s in each group. Student's quantile for 4 degrees of freedom is 2.776445.
    let margin = 2.776_445 * (8.0_f64 / 3.0).sqrt();
    // A hidden function's cost goes to the root.
    for (options, position) in [("", 1), ("--hide solve", 0)] {
        let document = program.json(&format!("diff a b {options}"));
        let row = &document["rows"][position];
        assert_close(number(&row["delta"]["exclusive"]["time"]), 4.0);
        assert_close(number(&row["scatter_b"]["exclusive"]["time"]), 2.0);
        assert!((number(&row["margin"]["exclusive"]["time"]) - margin).abs() < 1e-5);
    }
    let run_time = &program.json("diff a b")["run_time"];
    assert_close(number(&run_time["a"]), 7.0);
    assert!(number(&run_time["low"]) < 0.0 && run_time["beyond_noise"] == false);
    // Outside the region of interest, no repetition has any cost.
    assert_eq!(gate(&program, "a b --region read --fail-above 5%").0, 0);
    let csv = program.text("diff a b --metric time --format csv");
    assert!(csv.contains("time:inclusive:scatter:a") && csv.contains("time:exclusive:margin"));
}

#[test]
fn with_too_few_runs_the_limits_decide_and_the_gate_says_so() {
    let program = Program::in_empty_folder();
    write_group(&program, "a", &[4.5, 5.5]);
    write_group(&program, "b", &[5.0, 6.5]);
    let (code, document) = gate(&program, "a b --fail-above 5%");
    assert_eq!((code, &document["noise_tested"]), (1, &json!(false)));
    assert!(
        document["warnings"][0]["text"]
            .as_str()
            .unwrap()
            .starts_with("Too few repetitions")
    );
    let single = program.run("diff a/app.r0.json b/app.r0.json --fail-above 5%");
    assert!(single.code == 1 && single.output.contains("the limits alone decide"));
}

#[test]
fn one_disturbed_run_neither_hides_a_regression_nor_makes_one() {
    let program = Program::in_empty_folder();
    write_group(&program, "base", &[5.1, 4.9, 5.05, 4.95, 5.02, 4.98]);
    write_group(&program, "slow", &[6.1, 5.9, 6.05, 50.5, 6.02, 5.98]);
    write_group(&program, "same", &[5.1, 4.9, 5.05, 50.5, 5.02, 4.98]);
    assert_eq!(gate(&program, "base slow --fail-above 5%").0, 1);
    assert_eq!(gate(&program, "base same --fail-above 5%").0, 0);
}

#[test]
fn a_rate_fails_when_it_falls_beyond_noise() {
    let program = Program::in_empty_folder();
    write_group(&program, "base", &[5.1, 4.9, 5.05, 4.95]);
    write_group(&program, "slow", &[7.1, 6.9, 7.05, 6.95]);
    let rate = "--derive speed=100/time --metric speed --better higher --fail-above 5%";
    let (code, document) = gate(&program, &format!("base slow {rate}"));
    assert!(code == 1 && number(&document["regressions"][0]["high"]) < -0.2);
    assert_eq!(gate(&program, &format!("slow base {rate}")).0, 0);
}

#[test]
fn a_group_that_cannot_be_judged_is_refused() {
    let program = Program::in_empty_folder();
    for group in ["base", "stopped"] {
        write_group(&program, group, &[5.1, 4.9, 5.05, 4.95]);
    }
    let stopped = timers(&[("read", 1.5)], json!({}));
    write_json(&program.folder().join("stopped/app.r9.json"), &stopped);
    assert!(
        program
            .refusal("diff base stopped --fail-above 5%")
            .contains("above all solve")
    );

    for size in [1, 2] {
        let file = program.folder().join(format!("sizes/app.n{size}.json"));
        write_json(&file, &stopped);
    }
    assert!(program.refusal("diff base sizes").contains("--where n=1"));
    assert!(
        program
            .refusal("diff sizes sizes --where n=3")
            .contains("no run has n=3")
    );
}

#[test]
fn a_comparison_leads_with_the_run_time_and_lists_what_else_differs() {
    let program = Program::in_empty_folder();
    write_profile(
        &program.folder().join("app.size30"),
        2,
        &[("solve", 10.0, 1.0)],
    );
    write_profile(
        &program.folder().join("app.size40"),
        8,
        &[("solve", 9.0, 1.0)],
    );
    let document = program.json("diff app.size30 app.size40");
    assert_eq!(document["run_time"], json!({"a": 10.0, "b": 9.0}));
    let differences = document["differences"].as_array().unwrap();
    assert_eq!(
        differences[0],
        json!({"key": "processes", "a": "2", "b": "8"})
    );
    assert!(differences.contains(&json!({"key": "size", "a": "30", "b": "40"})));
    let text = program.text("diff app.size30 app.size40");
    assert!(
        text.lines()
            .nth(3)
            .unwrap()
            .starts_with("Run time, A to B: 10.0 s -> 9.00 s"),
        "{text}"
    );
}

#[test]
fn a_formula_can_name_runs() {
    let program = Program::in_empty_folder();
    write_profile(&program.folder().join("a"), 2, &[("solve", 4.0, 1.0)]);
    write_profile(
        &program.folder().join("b"),
        2,
        &[("solve", 6.0, 1.0), ("new", 2.0, 1.0)],
    );
    let formulas =
        r#"--derive 'ratio=B.time/A."time"' --derive twice=2*ratio --derive relative=time/@A.time"#;
    let document = program.json(&format!(
        "diff a b {formulas} --metric ratio --metric twice --metric relative"
    ));
    let rows = document["rows"].as_array().unwrap();
    let row = |name: &str| rows.iter().find(|row| row["name"] == name).unwrap();
    assert_eq!(
        rows[0]["b"]["inclusive"],
        json!({"ratio": 2.0, "twice": 4.0, "relative": 2.0})
    );
    assert_eq!(
        row("solve")["a"]["inclusive"],
        json!({"ratio": 1.5, "twice": 3.0, "relative": 1.0})
    );
    assert_eq!(row("new")["notes"]["ratio:inclusive:b"], "undefined");
    assert!(
        program
            .refusal("tree a --derive r=B.time")
            .contains("there is no run B")
    );
    assert!(
        program
            .refusal("diff a b --derive r=B.time --metric r --fail-above 1%")
            .contains("names runs")
    );
}

#[test]
fn a_row_that_the_baseline_lacks_is_one_row_in_many_runs() {
    let program = Program::in_empty_folder();
    let mut paths = Vec::new();
    for run in 0..30 {
        let mut functions = vec![("solve", 4.0, 1.0)];
        if run % 7 == 3 {
            functions.push(("rare", 1.0, 1.0));
        }
        if run > 14 {
            functions.push(("late", 1.0, 1.0));
        }
        paths.push(format!("run{run}"));
        write_profile(&program.folder().join(&paths[run]), 1, &functions);
    }
    for view in ["top-down", "flat --depth 1"] {
        let document = program.json(&format!(
            "diff {} --sort name --view {view}",
            paths.join(" ")
        ));
        let names: Vec<&Value> = document["rows"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| &row["name"])
            .collect();
        assert_eq!(names.len(), 5, "{names:?}");
    }
}

#[test]
fn every_plot_of_two_files_shows_the_means_of_their_documents() {
    let program = Program::in_empty_folder();
    for (name, seconds) in [("a.json", [1.0, 2.0, 6.0]), ("b.json", [4.0, 5.0, 12.0])] {
        let document = |solve: f64| timers(&[("solve", solve + 0.5)], json!({})).to_string();
        std::fs::write(
            program.folder().join(name),
            seconds.map(document).join("\n"),
        )
        .unwrap();
    }
    let plotted = |runs: &str| -> Vec<f64> {
        program.text(&format!("plot band {runs} --function solve -o out.csv"));
        let text = std::fs::read_to_string(program.folder().join("out.csv")).unwrap();
        let rows = text.lines().filter(|line| line.contains("solve"));
        rows.map(|line| line.rsplit(',').nth(1).unwrap().parse().unwrap())
            .collect()
    };
    assert_eq!(plotted("a.json b.json"), [3.5, 7.5]);
    assert_eq!(plotted("a.json b.json --run 1 --run mean"), [2.5, 7.5]);
    assert_eq!(plotted("b.json --run mean"), [7.5]);
    assert!(
        program
            .run("tree b.json")
            .errors
            .contains("b.json holds 3 runs, and this is run 0")
    );
    assert_eq!(program.run("tree b.json --run 0").errors, "");
}
