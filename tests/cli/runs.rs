//! Folders of runs: which runs are found, their parameters and groups, and a group in place of a run.

use serde_json::{Value, json};

use crate::program::{Program, assert_close};
use crate::support::studies::{timers, write_json, write_profile};

/// Two sizes on 2 and 4 processes, twice each. A process makes `size` steps of 0.1 s, or 0.3 s the second time.
pub fn grid() -> Program {
    let program = Program::in_empty_folder();
    for processes in [2, 4] {
        for size in [10, 20] {
            for (repetition, step) in [(1, 0.1), (2, 0.3)] {
                let name = format!("grid/app.p{processes}.size{size}.r{repetition}");
                let steps = f64::from(size);
                let functions = [
                    ("solve", step * steps, steps),
                    ("MPI_Allreduce", 1.0, steps),
                ];
                write_profile(&program.folder().join(name), processes, &functions);
            }
        }
    }
    program
}

fn paths(document: &Value) -> Vec<&str> {
    let runs = document["runs"].as_array().unwrap();
    runs.iter()
        .map(|run| run["path"].as_str().unwrap())
        .collect()
}

fn inclusive_time(document: &Value, name: &str) -> f64 {
    let rows = document["rows"].as_array().unwrap();
    let row = rows.iter().find(|row| row["name"] == name).unwrap();
    row["inclusive"]["time"].as_f64().unwrap()
}

#[test]
fn names_give_the_parameters_and_repetitions_share_a_group() {
    let program = grid();
    std::fs::write(program.folder().join("grid/notes.txt"), "nothing").unwrap();
    let outcome = program.run("runs grid --format json");
    assert_eq!((outcome.code, &*outcome.errors), (0, ""));
    let document: Value = serde_json::from_str(&outcome.output).unwrap();
    assert_eq!(document["parameters"], json!(["p", "size"]));
    let last = &document["runs"][7];
    assert_eq!(
        last["parameters"],
        json!({"p": 4, "processes": 4, "r": 2, "size": 20, "workers": 4})
    );
    assert_close(last["total"].as_f64().unwrap(), 28.0);
    assert_close(last["run_time"].as_f64().unwrap(), 7.0);
    assert_close(last["efficiency"].as_f64().unwrap(), 6.0 / 7.0);
    assert_eq!(
        document["groups"][1],
        json!({"parameters": {"p": 2, "size": 20}, "runs": [2, 3]})
    );
    let by_size = program.json("runs grid --group-by size");
    assert_eq!(by_size["groups"][0]["runs"], json!([0, 1, 4, 5]));
    let text = program.text("runs grid");
    assert!(
        text.starts_with("8 runs in 4 groups differ in p (2, 4) and size (10, 20)."),
        "{text}"
    );
}

#[test]
fn conditions_choose_runs_and_an_empty_choice_says_what_there_is() {
    let program = grid();
    let chosen = program.json("runs grid --where 'workers>2' --where size=10,30 --where r!=1");
    assert_eq!(paths(&chosen), ["grid/app.p4.size10.r2"]);
    let refusal = program.refusal("runs grid --where size=15");
    assert!(refusal.contains("size (10, 20)"), "{refusal}");
    let refusal = program.refusal("runs grid --where szie=10");
    assert!(refusal.contains("The parameters are size, "), "{refusal}");
}

#[test]
fn a_damaged_run_is_left_out_with_a_warning_unless_its_name_rules_it_out() {
    let program = grid();
    let damaged = program.folder().join("grid/app.p2.size10.r1/profile.cubex");
    std::fs::write(damaged, "cut").unwrap();
    let outcome = program.run("runs grid");
    assert!(outcome.code == 0 && outcome.output.starts_with("7 runs"));
    assert!(
        outcome.errors.contains("app.p2.size10.r1"),
        "{}",
        outcome.errors
    );
    assert_eq!(program.run("runs grid --where size=20").errors, "");
    program.refusal("runs grid/app.p2.size10.r1 grid/app.p2.size10.r2");
}

#[test]
fn each_timer_document_is_a_run_and_its_circumstances_split_no_group() {
    let program = Program::in_empty_folder();
    let document = |size: u32, host: &str, rate: f64| {
        let config = json!({"n": size, "hostname": host, "gflops": rate});
        timers(&[("sort", 1.5)], config)
    };
    let log = json!([document(1, "a", 1.23456), document(2, "b", 2.34567)]);
    write_json(&program.folder().join("logs/deep/r10.json"), &log);
    write_json(
        &program.folder().join("logs/deep/r9.json"),
        &document(1, "c", 1.23987),
    );
    let found = program.json("runs logs");
    assert_eq!(
        paths(&found),
        [
            "logs/deep/r9.json",
            "logs/deep/r10.json",
            "logs/deep/r10.json"
        ]
    );
    assert_eq!(found["parameters"], json!(["n"]));
    assert_eq!(found["groups"][0]["runs"], json!([0, 1]));
}

#[test]
fn counters_stay_with_the_timers_of_their_folder() {
    let program = Program::in_empty_folder();
    for (name, count) in [("a.n1", 3), ("a.n2", 5)] {
        let folder = program.folder().join("study").join(name);
        write_json(
            &folder.join("timer.json"),
            &timers(&[("sort", 1.5)], json!({})),
        );
        let counter = json!({"root": {"bytes": {"gather": [[count, count]]}}});
        write_json(&folder.join("counter.json"), &counter);
    }
    let found = program.json("runs study --metric bytes");
    assert_eq!(paths(&found), ["study/a.n1", "study/a.n2"]);
    assert_eq!(found["runs"][1]["total"], 10.0);
}

#[test]
fn a_folder_of_repetitions_opens_as_their_mean() {
    let program = grid();
    let refusal = program.refusal("tree grid");
    assert!(
        refusal.contains("p (2, 4) and size (10, 20)")
            && refusal.contains("--where p=2 --where size=10"),
        "{refusal}"
    );
    let mean = program.json("tree grid --where p=2 --where size=10");
    assert_close(inclusive_time(&mean, "solve"), 2.0 * 2.0);

    write_profile(&program.folder().join("two/r1"), 2, &[("a", 1.0, 1.0)]);
    let both = [("b", 3.0, 1.0), ("a", 2.0, 1.0)];
    write_profile(&program.folder().join("two/r2"), 2, &both);
    let mean = program.json("tree two --process 1");
    let times = ["a", "b", "main"].map(|name| inclusive_time(&mean, name));
    assert_eq!(times, [1.5, 1.5, 3.0]);
}

#[test]
fn a_metric_that_one_repetition_lacks_is_unknown_there() {
    let program = Program::in_empty_folder();
    write_profile(&program.folder().join("mixed/r1"), 2, &[("a", 1.0, 8.0)]);
    let file = program.folder().join("mixed/r2/timer.json");
    write_json(&file, &timers(&[("a", 1.5)], json!({})));
    let list = program.json("runs mixed --metric visits");
    assert_eq!(list["runs"][1]["total"], Value::Null);
    let mean = program.json("tree mixed --metric visits");
    assert_eq!(mean["rows"][0]["inclusive"]["visits"], 18.0);
}

#[test]
fn costs_per_call_divide_by_the_calls_of_one_process() {
    let program = grid();
    let run = "tree grid/app.p4.size20.r2 --per-call";
    let divided = program.json(&format!("{run} MPI_Allreduce --hide MPI_*"));
    assert_close(inclusive_time(&divided, "solve"), 4.0 * 0.3);
    assert!(
        program
            .refusal(&format!("{run} step"))
            .contains("no call of step")
    );
}

#[cfg(unix)]
#[test]
fn a_run_that_a_link_leads_to_counts_once() {
    let program = grid();
    let link = |target, name: &str| std::os::unix::fs::symlink(target, program.folder().join(name));
    link("app.p4.size20.r2", "grid/a-latest").unwrap();
    link(".", "grid/loop").unwrap();
    let found = program.json("runs grid");
    assert_eq!(
        (paths(&found).len(), paths(&found)[7]),
        (8, "grid/app.p4.size20.r2")
    );
}

#[cfg(unix)]
#[test]
fn more_runs_than_descriptors_open() {
    let program = Program::in_empty_folder();
    for run in 0..120 {
        let folder = program.folder().join(format!("many/r{run}"));
        write_profile(&folder, 2, &[("solve", f64::from(run), 1.0)]);
    }
    let output = std::process::Command::new("sh")
        .args([
            "-c",
            "ulimit -n 64 && \"$0\" tree many --read positioned --format json",
        ])
        .arg(env!("CARGO_BIN_EXE_rankscope"))
        .current_dir(program.folder())
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    let mean: Value = serde_json::from_slice(&output.stdout).expect(&errors);
    assert_close(inclusive_time(&mean, "solve"), 119.0);
}
