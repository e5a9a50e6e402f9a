//! Caliper's profiles.

use serde_json::{Value, json};

use crate::program::Program;
use crate::support::caliper::{Records, per_rank};

fn with_file(name: &str, text: impl AsRef<[u8]>) -> Program {
    let program = Program::in_empty_folder();
    std::fs::write(program.folder().join(name), text).unwrap();
    program
}

fn row<'a>(tree: &'a Value, name: &str) -> &'a Value {
    let rows = tree["rows"].as_array().unwrap();
    rows.iter().find(|row| row["name"] == name).unwrap()
}

/// The sums and extremes of inclusive seconds over four ranks, of which only one entered `write`.
fn spot() -> Records {
    let rows = [
        ("main", [40.0, 9.5, 10.5, 10.0]),
        ("main/loop/solve", [24.0, 4.0, 9.0, 6.0]),
        ("main/write", [2.0, 2.0, 2.0, 2.0]),
    ];
    Records {
        attributes: vec![
            "sum#inclusive#scale#sum#time.duration",
            "min#inclusive#scale#sum#time.duration",
            "max#inclusive#scale#sum#time.duration",
            "avg#inclusive#scale#sum#time.duration",
        ],
        rows: rows
            .map(|(path, numbers)| (path.into(), numbers.into()))
            .into(),
        metadata: vec![("jobsize", "4".into())],
    }
}

#[test]
fn both_formats_give_the_same_run_however_they_were_saved() {
    let cali = per_rank().to_cali();
    let from_windows = format!("\u{feff}{}", cali.replace('\n', "\r\n"));
    for (name, text) in [
        ("a.cali", cali),
        ("b.cali", from_windows),
        ("c.json", per_rank().to_json()),
    ] {
        let program = with_file(name, text);
        let info = program.json("info .");
        assert_eq!(info["format"], "caliper");
        assert_eq!(info["ranks"], json!(["0", "1"]));
        assert_eq!(info["overview"]["shares"]["mpi"], 2.5 / 11.0);
        let tree = program.json("tree .");
        assert_eq!(row(&tree, "solve, a=1")["inclusive"]["time"], 6.5);
        assert!(program.text("info .").contains("Outside all regions: 1.0"));
    }
}

#[test]
fn whole_numbers_without_a_unit_are_microseconds() {
    let mut records = per_rank();
    records
        .rows
        .iter_mut()
        .for_each(|(_, numbers)| numbers[1] *= 1e6);
    let tree = with_file("run.cali", records.to_cali()).json("tree run.cali");
    assert_eq!(row(&tree, "main")["inclusive"]["time"], 11.0);
}

#[test]
fn a_summary_has_extremes_but_no_ranks_and_no_shares_without_mpi() {
    let program = with_file("run.cali", spot().to_cali());
    let info = program.json("info run.cali");
    assert_eq!(info["ranks"], json!([]));
    assert!(
        program
            .text("info run.cali")
            .contains("MPI was not measured")
    );
    let tree = program.json("tree run.cali");
    assert_eq!(row(&tree, "main")["exclusive"]["time"], 14.0);
    assert_eq!(row(&tree, "loop")["inclusive"]["time"], 24.0);
    assert_eq!(row(&tree, "solve")["inclusive"]["time.max"], 9.0);
    assert!(row(&tree, "loop")["inclusive"]["time.max"].is_null());
}

#[test]
fn a_cut_file_is_warned_of_and_a_foreign_one_refused() {
    let text = spot().to_cali();
    let cut = &text[..text.find("=2.000000").unwrap() + 3];
    let outcome = with_file("run.cali", cut).run("tree run.cali");
    assert!(
        outcome.errors.contains("The file is cut"),
        "{}",
        outcome.errors
    );
    assert!(outcome.output.contains("solve") && !outcome.output.contains("write"));

    let json = per_rank().to_json();
    for (text, cause) in [
        ("time,region\n1,main\n", "does not start with __rec="),
        ("__rec=ctx,ref=77\n", "line 1: node 77 is not defined"),
        ("__rec=globals\n", "no record names a region"),
        (&json[..json.len() / 2], "EOF"),
    ] {
        let refusal = with_file("run.cali", text).refusal("info run.cali");
        assert!(
            refusal.contains("run.cali") && refusal.contains(cause),
            "{refusal}"
        );
    }
}
