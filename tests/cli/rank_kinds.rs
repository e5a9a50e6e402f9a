//! Ranks clustered by behaviour, on profiles whose kinds are planted.

use std::fs;

use serde_json::{Value, json};

use crate::findings::{MAIN, Path, profile};
use crate::program::{Program, assert_close};

/// Up to a hundredth either way, and the same in every test.
fn jitter(rank: usize) -> f64 {
    1.0 + ((rank * 7919) % 101) as f64 / 5000.0 - 0.01
}

fn kinds(program: &Program, options: &str) -> Vec<Value> {
    let document = program.json(&format!("kinds run {options}"));
    document["runs"][0]["kinds"].as_array().unwrap().clone()
}

fn three_kinds() -> Program {
    let paths: [Path; 4] = [
        MAIN,
        (1, "solve", |rank| {
            jitter(rank) * if rank >= 3072 { 9.0 } else { 6.0 }
        }),
        (1, "write_output", |rank| if rank == 0 { 3.0 } else { 0.0 }),
        (1, "MPI_Barrier", |rank| {
            if rank == 0 || rank >= 3072 { 1.0 } else { 4.0 }
        }),
    ];
    profile(4096, 1, &paths, Vec::new())
}

#[test]
fn four_thousand_ranks_read_as_three_kinds_with_what_sets_each_apart() {
    let program = three_kinds();
    let found = kinds(&program, "");
    let of_kind = |kind: &Value| json!([kind["count"], kind["processes"]]);
    let expected = json!([[3071, "1-3071"], [1024, "3072-4095"], [1, "0"]]);
    assert_eq!(found.iter().map(of_kind).collect::<Value>(), expected);
    let differences = found[2]["differences"].as_array().unwrap();
    let output = differences
        .iter()
        .find(|one| one["name"] == "write_output")
        .unwrap();
    assert_eq!([&output["own"], &output["other"]], [3.0, 0.0]);
    assert!(
        program
            .text("kinds run")
            .contains("Kind 2, 1,024 ranks: processes 3072-4095")
    );
    assert_eq!(kinds(&program, "--threads 1"), found);

    // The Overview's groups are these kinds.
    let info = program.json("info run");
    let findings = info["overview"]["findings"].as_array().unwrap();
    let groups = findings
        .iter()
        .find(|one| one["kind"] == "groups" || one["kind"] == "slow_node");
    let slow: Value = [0].into_iter().chain(3072..4096).collect();
    assert_eq!(groups.unwrap()["processes"], slow);

    let positions = found[1]["positions"].as_str().unwrap();
    let within = kinds(&program, &format!("--ranks {positions}"));
    assert_eq!(
        [&within[0]["count"], &within[0]["text"]],
        [&json!(1024), &json!("They are alike.")]
    );
    assert_close(
        within[0]["mean"].as_f64().unwrap(),
        found[1]["mean"].as_f64().unwrap(),
    );
}

#[test]
fn the_plot_has_the_ranks_kind_after_kind() {
    let program = three_kinds();
    program.text("plot kinds run --function write_output -o a.csv -o a.svg");
    let read = |name| fs::read_to_string(program.folder().join(name)).unwrap();
    let data = read("a.csv");
    let mut order: Vec<_> = data
        .lines()
        .map(|line| line.rsplit(',').next().unwrap())
        .collect();
    order.dedup();
    assert_eq!(order.len(), 4);
    assert!(
        data.lines().last().unwrap().starts_with("run,0.0,n0,3"),
        "{}",
        data.lines().last().unwrap()
    );
    assert!(read("a.svg").contains("Kind 3, 1 rank"));
}

#[test]
fn a_ramp_is_one_kind_but_is_not_called_alike() {
    let program = profile(
        64,
        1,
        &[MAIN, (1, "solve", |rank| 1.0 + rank as f64)],
        Vec::new(),
    );
    let found = kinds(&program, "");
    assert_eq!(found.len(), 1);
    assert!(
        found[0]["text"]
            .as_str()
            .unwrap()
            .contains("most in solve, from 1.0 s to 64.0 s"),
        "{found:?}"
    );
}

#[test]
fn jobs_of_equal_length_differ_and_regular_members_are_named_briefly() {
    let paths: [Path; 3] = [
        MAIN,
        (
            1,
            "ocean",
            |location| if location % 4 == 0 { 5.0 } else { 0.0 },
        ),
        (
            1,
            "air",
            |location| if location % 4 == 0 { 0.0 } else { 5.0 },
        ),
    ];
    let text = profile(40, 2, &paths, Vec::new()).text("kinds run");
    assert!(
        text.contains("Kind 2, 20 ranks: thread 0 of processes 0, 2, 4 … 38"),
        "{text}"
    );
    assert!(text.contains("More in ocean than kind 1 (5"), "{text}");
}

#[test]
fn a_function_that_only_one_rank_runs_is_named_though_it_is_none_of_the_costliest() {
    const NAMES: [&str; 20] = [
        "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p", "q", "r",
        "s", "t",
    ];
    let mut paths: Vec<Path> = vec![
        MAIN,
        (1, "checkpoint", |rank| if rank == 7 { 4.0 } else { 0.0 }),
    ];
    for name in NAMES {
        paths.push((1, name, |_| 1.0));
    }
    let found = kinds(&profile(64, 1, &paths, Vec::new()), "");
    assert_eq!(
        [&found[1]["processes"], &found[1]["differences"][0]["name"]],
        ["7", "checkpoint"]
    );
}
