//! The machine as a tree, and the axes of rank plots.

use std::fs;

use serde_json::{Value, json};

use crate::findings::{MAIN, profile};
use crate::program::Program;
use crate::support::kamping::{Document, Node};
use crate::support::studies::write_profile;

/// Three processes of two threads, two processes to a node. Location n takes n + 1 seconds.
fn ramp() -> Program {
    profile(
        3,
        2,
        &[MAIN, (1, "solve", |location| location as f64 + 1.0)],
        Vec::new(),
    )
}

fn lines(document: &Value, keys: &[&str]) -> Vec<String> {
    let line = |part: &Value| {
        let fields = keys
            .iter()
            .map(|key| &part[key])
            .filter(|field| !field.is_null());
        fields
            .map(Value::to_string)
            .collect::<Vec<_>>()
            .join(" ")
            .replace('"', "")
    };
    document["parts"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn each_level_has_the_sum_the_mean_and_the_maximum_of_its_ranks() {
    let program = ramp();
    let keys = ["level", "node", "process", "ranks", "total", "mean", "max"];
    let tree = program.json("machine run --function solve --down-to process");
    let expected = [
        "machine 6 21.0 3.5 6.0",
        "node n1 2 11.0 5.5 6.0",
        "process n1 2 2 11.0 5.5 6.0",
        "node n0 4 10.0 2.5 4.0",
        "process n0 1 2 7.0 3.5 4.0",
        "process n0 0 2 3.0 1.5 2.0",
    ];
    assert_eq!(lines(&tree, &keys), expected);

    let chosen = program.json("machine run --in-order --process 0,2 --thread 1");
    let found = lines(&chosen, &["process", "thread", "total"]);
    assert_eq!(
        found,
        ["8.0", "2.0", "0 2.0", "0 1 2.0", "6.0", "2 6.0", "2 1 6.0"]
    );
}

#[test]
fn a_ratio_is_never_summed() {
    let tree =
        ramp().json("machine run --derive 'rate=1/time' --metric rate --down-to node --in-order");
    assert_eq!(tree["combined"], "formula");
    let first_node = &tree["parts"][1];
    assert_eq!([&first_node["total"], &first_node["max"]], [0.1, 1.0]);
}

#[test]
fn the_figure_has_the_numbers_of_the_command() {
    let program = ramp();
    program.text("plot machine run --down-to thread -o a.csv -o a.svg");
    let read = |name| fs::read_to_string(program.folder().join(name)).unwrap();
    assert_eq!(read("a.csv"), program.text("machine run --format csv"));
    assert!(read("a.svg").contains("Node n1"));
}

#[test]
fn nodes_are_not_invented() {
    let program = Program::in_empty_folder();
    let timer = Node {
        depth: 0,
        name: "solve".into(),
        modes: vec!["gather"],
        samples: vec![vec![1.0, 3.0]],
    };
    let document = Document {
        nodes: vec![timer],
        is_counter: false,
        config: Vec::new(),
    };
    fs::write(program.folder().join("run"), document.simple_json()).unwrap();
    let tree = program.json("machine run");
    let found = lines(&tree, &["level", "node", "process", "max"]);
    assert_eq!(found, ["machine 3.0", "process 1 3.0", "process 0 1.0"]);
    assert!(
        program
            .text("machine run")
            .contains("Nodes are not recorded")
    );
}

#[test]
fn runs_pair_by_process_and_keep_their_nodes_only_where_those_agree() {
    let program = Program::in_empty_folder();
    for (name, processes, seconds) in [("a", 2, 1.0), ("b", 2, 3.0), ("c", 4, 2.0)] {
        write_profile(
            &program.folder().join(name),
            processes,
            &[("solve", seconds, 1.0)],
        );
    }
    let keys = ["run", "level", "process", "ranks"];
    let same = program.json("machine a b --in-order --down-to node");
    assert_eq!(
        lines(&same, &keys),
        ["0 machine 2", "1 machine 2", "0 node 2", "1 node 2"]
    );

    let wider = program.json("machine a c --in-order");
    let found = lines(&wider, &keys);
    assert_eq!(
        found[4..],
        [
            "0 process 1 1",
            "1 process 1 1",
            "1 process 2 1",
            "1 process 3 1"
        ]
    );
    assert!(
        wider["notes"][0]
            .as_str()
            .unwrap()
            .contains("differently over nodes")
    );
}

#[test]
fn an_axis_that_leaves_out_zero_says_so_and_no_rank_reads_as_a_decimal() {
    let program = profile(
        2,
        2,
        &[MAIN, (1, "solve", |location| 100.0 + location as f64)],
        Vec::new(),
    );
    let figure = |options: &str| {
        program.text(&format!("plot ranks run {options} -o a.svg"));
        fs::read_to_string(program.folder().join("a.svg")).unwrap()
    };
    let from_zero = figure("");
    assert!(from_zero.contains(">0<") && !from_zero.contains("not from zero"));
    assert!(from_zero.contains(">p1.t1<") && !from_zero.contains(">1.1<"));
    let spread = figure("--y-axis spread");
    assert!(
        spread.contains("Axis not from zero")
            && spread.contains(">102.0<")
            && !spread.contains(">0<")
    );
    assert_eq!(
        program.json("ranks run")["ranks"],
        json!(["0.0", "0.1", "1.0", "1.1"])
    );
}
