//! `waits`, `comms`, `plot matrix` and `--time`.

use serde_json::{Value, json};

use crate::program::{Program, assert_close};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn total(program: &Program, arguments: &str, metric: &str) -> f64 {
    let tree = program.json(&format!("tree {arguments} --depth 0 --metric '{metric}'"));
    tree["rows"][0]["inclusive"][metric].as_f64().unwrap_or(0.0)
}

#[test]
fn the_listed_waits_name_their_cause_and_add_up_to_the_metric() {
    let program = Program::with_demo();
    let report = program.json("waits trace --metric late_sender");
    let waits = report["waits"].as_array().unwrap();
    assert!(waits.is_sorted_by(|a, b| number(&a["seconds"]) >= number(&b["seconds"])));
    assert_close(
        waits.iter().map(|wait| number(&wait["seconds"])).sum(),
        total(&program, "trace", "late_sender"),
    );
    assert_eq!(
        waits[0]["path"],
        json!(["main", "step", "exchange_halo", "MPI_Waitall"])
    );
    assert_eq!(
        waits[0]["cause_path"],
        json!(["main", "step", "burn_cells"])
    );
    assert!(
        [5, 6]
            .iter()
            .any(|rank| waits[0]["cause"] == format!("MPI Rank {rank} / Master thread"))
    );

    let one_rank = program.json("waits trace --process 4 --top 3");
    assert_eq!(one_rank["waits"].as_array().unwrap().len(), 3);
    assert_close(
        number(&one_rank["totals"]["late_sender"]),
        total(&program, "trace --process 4", "late_sender"),
    );
    assert_eq!(
        program
            .text("waits trace --top 2 --format csv")
            .lines()
            .count(),
        3
    );
    assert!(program.text("waits trace").contains("burn_cells in step"));
}

#[test]
fn comms_and_the_matrix_count_the_same_traffic() {
    let program = Program::with_demo();
    let comms = program.json("comms trace");
    assert_eq!(comms["messages"]["matched"], 16 * 12 * 2);
    assert_eq!(
        comms["messages"]["pairs"][0],
        json!({"sender": 0, "receiver": 1, "count": 12, "bytes": 12 << 18})
    );
    assert_eq!(comms["collectives"]["count"]["blocking:allreduce"], 12);
    assert_eq!(
        comms["rma"][0],
        json!({"origin": 5, "target": 7, "count": 3, "bytes_put": 72 << 20, "bytes_get": 0})
    );
    assert!(
        program
            .text("comms trace --format csv")
            .contains("\nmessage,0,1,,,,12,3145728,,\n")
    );
    assert!(program.text("comms trace").contains("MPI_Allreduce"));

    program.text("plot matrix trace --traffic rma --amount count -o matrix.csv -o matrix.svg");
    let data = std::fs::read_to_string(program.folder().join("matrix.csv")).unwrap();
    assert!(
        data.starts_with("origin,target,count,bytes\n5,7,3,75497472\n"),
        "{data}"
    );
}

#[test]
fn adjacent_time_ranges_add_up_for_events_and_for_samples() {
    let program = Program::with_demo();
    let main = program.json("info before")["metrics"][0]["name"]
        .as_str()
        .unwrap()
        .to_owned();
    for (path, metric, cut) in [
        ("trace", "time", 0.05),
        ("trace", "wait_at_nxn", 0.05),
        ("before", &*main, 1.0),
    ] {
        let [early, late, whole] = [format!("..{cut}"), format!("{cut}.."), "0..".into()]
            .map(|range| total(&program, &format!("{path} --time {range}"), metric));
        assert!(early > 0.0 && late > 0.0);
        assert_close(early + late, whole);
    }
    assert_close(
        total(&program, "trace --time 0.05..0.06 --process 3", "time"),
        0.01,
    );
    assert!(
        program
            .text("tree before --time 1..2")
            .contains("by the durations of samples")
    );
}

#[test]
fn what_a_run_cannot_answer_is_refused_with_the_reason() {
    let program = Program::with_demo();
    assert!(
        program
            .refusal("waits before")
            .contains("records no communication")
    );
    assert!(
        program
            .refusal("plot matrix before -o matrix.svg")
            .contains("OTF2")
    );
    assert!(
        program
            .refusal("waits trace --metric visits")
            .contains("late_sender")
    );
    assert!(
        program
            .refusal("tree trace --time 60..")
            .contains("the trace ends at")
    );
}
