//! `tree` and `ranks`

use serde_json::Value;

use crate::program::{Program, assert_close};

const TIME: &str = "time (sec)";

fn rows(document: &Value) -> &[Value] {
    document["rows"].as_array().unwrap()
}

fn row<'a>(document: &'a Value, name: &str) -> &'a Value {
    rows(document)
        .iter()
        .find(|row| row["name"].as_str().unwrap().contains(name))
        .unwrap()
}

fn time(row: &Value, scope: &str) -> f64 {
    row[scope]
        .get(TIME)
        .map_or(0.0, |value| value.as_f64().unwrap())
}

fn numbers(array: &Value) -> Vec<f64> {
    array
        .as_array()
        .unwrap()
        .iter()
        .map(|value| value.as_f64().unwrap())
        .collect()
}

#[test]
fn json_has_every_row_and_metric_and_csv_the_same_numbers() {
    let program = Program::with_demo();
    let tree = program.json("tree before");
    let info = program.json("info before");
    assert_eq!(rows(&tree).len(), info["contexts"]);
    for metric in info["metrics"].as_array().unwrap() {
        assert_eq!(
            rows(&tree)[0]["inclusive"][metric["name"].as_str().unwrap()],
            metric["total"]
        );
    }
    let csv = program.text("tree before --format csv");
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let header = reader.headers().unwrap().clone();
    let records: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(records.len(), rows(&tree).len());
    for (record, row) in records.iter().zip(rows(&tree)) {
        let field =
            |name: &str| &record[header.iter().position(|heading| heading == name).unwrap()];
        assert_eq!(
            (field("name"), field("depth")),
            (row["name"].as_str().unwrap(), &*row["depth"].to_string())
        );
        assert_eq!(
            field("time (sec):exclusive").parse(),
            Ok(time(row, "exclusive"))
        );
        assert!(row["depth"] == 0 || field("path").ends_with(field("name")));
    }
}

#[test]
fn depth_and_top_keep_the_largest_children() {
    let program = Program::with_demo();
    let all = program.json("tree before --view flat --depth 1");
    let few = program.json("tree before --view flat --depth 1 --top 3");
    assert_eq!(rows(&few), &rows(&all)[..4]);
    assert!(rows(&all).is_sorted_by(|a, b| time(a, "inclusive") >= time(b, "inclusive")));
    let callers = program.json("tree before --view bottom-up");
    assert_eq!(
        rows(&callers)
            .iter()
            .map(|row| row["depth"].as_u64().unwrap())
            .max(),
        Some(2)
    );
}

#[test]
fn no_filter_changes_the_total() {
    let program = Program::with_demo();
    let total = time(&rows(&program.json("tree before"))[0], "inclusive");
    for (filter, keeps_mpi) in [
        ("--hide", false),
        ("--hide-frame", false),
        ("--hide-callees", true),
    ] {
        let flat = program.json(&format!(
            "tree before --view flat --depth 1 {filter} '*MPI_*'"
        ));
        assert_close(
            rows(&flat).iter().map(|row| time(row, "exclusive")).sum(),
            total,
        );
        assert_eq!(
            rows(&flat)
                .iter()
                .any(|row| row["name"].as_str().unwrap().contains("MPI_")),
            keeps_mpi
        );
    }
}

#[test]
fn a_functions_ranks_sum_to_its_row_and_give_its_statistics() {
    let program = Program::with_demo();
    let flat = program.json("tree before --view flat --stats --metric time --process 10-14");
    let values =
        numbers(&program.json("ranks before --function burn_cell --process 10-14")["values"]);
    let row = row(&flat, "burn_cell");
    assert_eq!(values.len(), 5 * 4);
    assert_close(values.iter().sum(), time(row, "inclusive"));
    assert_close(
        values.iter().sum::<f64>() / 20.0,
        row["stats"][TIME]["mean"].as_f64().unwrap(),
    );
    assert_eq!(
        values.iter().copied().fold(0.0, f64::max),
        row["stats"][TIME]["max"]
    );
}

#[test]
fn a_context_is_found_by_the_files_own_id() {
    let program = Program::with_demo();
    let tree = program.json("tree before");
    let row = row(&tree, "apply_laplacian");
    let values = program.json(&format!("ranks before --context {} --exclusive", row["id"]));
    assert_close(
        numbers(&values["values"]).iter().sum(),
        time(row, "exclusive"),
    );
}

#[test]
fn a_formula_is_evaluated_on_each_rows_sums() {
    let tree = Program::with_demo().json("tree before --view flat --derive 'per_cycle=flops/$1'");
    let values = &row(&tree, "apply_laplacian")["inclusive"];
    assert_eq!(
        values["per_cycle"],
        values["flops"].as_f64().unwrap() / values["cycles"].as_f64().unwrap()
    );
}

#[test]
fn text_says_what_it_leaves_out() {
    let text = Program::with_demo().text("tree before --stats --ranks 0-3 --hide-callees 'MPI_*'");
    for part in [
        "time (s)",
        "pressure::apply_laplacian",
        "Only 4 of the 128 ranks",
        "Filtered by MPI_*",
        "below 1 %",
    ] {
        assert!(text.contains(part), "no {part} in\n{text}");
    }
}

#[test]
fn mistakes_are_pointed_at() {
    let program = Program::with_demo();
    for (arguments, message) in [
        ("tree before --derive 'x=time+*2'", "  time+*2\n       ^"),
        ("tree before --ranks 0-3,x", "  0-3,x\n      ^"),
        ("tree before --ranks 128", "Positions run from 0 to 127"),
        ("tree before --metric cycels", "Near it are: cycles"),
        ("tree before --hide ''", "pattern is empty"),
        ("tree before --run 1", "there is no run 1"),
        ("ranks before --function burn_cel", "plume::burn_cell"),
        ("ranks before --context 999999", "no row has the id 999999"),
        ("tree missing", "missing: "),
        ("tree before/src", "no experiment found"),
    ] {
        let refusal = program.refusal(arguments);
        assert!(refusal.contains(message), "{arguments}: {refusal}");
    }
}

#[test]
fn min_share_keeps_the_same_call_paths_whatever_sorts_them() {
    let program = Program::with_demo();
    for command in ["tree before", "diff before after"] {
        let count = |options: &str| rows(&program.json(&format!("{command} {options}"))).len();
        let kept = count("--min-share 2");
        assert!(3 < kept && kept < count(""), "{command}");
        assert_eq!(
            ["exclusive", "name"].map(|by| count(&format!("--min-share 2 --sort {by}"))),
            [kept; 2]
        );
    }
}

#[test]
fn min_share_takes_a_formula_only_if_it_adds_up() {
    let program = Program::with_demo();
    for command in ["tree before", "diff before after"] {
        let count = |options: &str| {
            rows(&program.json(&format!("{command} {options} --min-share 2"))).len()
        };
        for formula in ["3*cycles-cycles", "-2*cycles"] {
            assert_eq!(
                count(&format!("--derive f={formula} --metric f")),
                count("--metric cycles"),
                "{command}"
            );
        }
        let ratio = format!("{command} --derive r=1/time --metric r");
        assert!(
            program
                .refusal(&format!("{ratio} --min-share 2"))
                .contains("--top")
        );
        program.text(&format!("{ratio} --min-share 0"));
    }
}
