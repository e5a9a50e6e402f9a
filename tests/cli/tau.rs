//! TAU's profiles.

use std::fs;

use serde_json::{Value, json};

use crate::program::Program;
use crate::support::chrome_trace::gzipped;
use crate::support::tau::{CUT_PATHS, FLAT, Line, merged, table, write_folder};

fn with_folder(lines: &[Line<'_>], processes: u32) -> Program {
    let program = Program::in_empty_folder();
    write_folder(&program.folder().join("run"), "TIME", lines, processes).unwrap();
    program
}

/// A value of each row of this name.
fn values(tree: &Value, name: &str, scope: &str, metric: &str) -> Vec<Value> {
    let rows = tree["rows"].as_array().unwrap().iter();
    rows.filter(|row| row["name"] == name)
        .map(|row| row[scope][metric].clone())
        .collect()
}

#[test]
fn without_callers_inclusive_values_are_shown_but_never_added() {
    let program = with_folder(FLAT, 1);
    let tree = program.json("tree run/profile.0.0.0");
    assert_eq!(tree["rows"][0]["inclusive"]["time"], 10.0);
    assert_eq!(values(&tree, "solve", "inclusive", "time"), [9.0]);
    assert_eq!(
        values(&tree, "void \"dot\"() C", "exclusive", "time"),
        [3.0]
    );

    let files = program.json("tree run --view flat --by file");
    assert_eq!(values(&files, "a.c", "inclusive", "time"), [Value::Null]);
    let filtered = program.json("tree run --hide-callees solve");
    assert_eq!(values(&filtered, "solve", "exclusive", "time"), [4.0]);
    program.text("plot flame run -o flame.csv");
    let flame = fs::read_to_string(program.folder().join("flame.csv")).unwrap();
    let bar = flame.lines().find(|line| line.contains("solve")).unwrap();
    assert!(bar.split(',').any(|cell| cell == "4"), "{flame}");
}

#[test]
fn cut_paths_give_an_estimate_and_samples_a_metric_of_their_own() {
    let program = with_folder(CUT_PATHS, 1);
    assert!(program.run("info run").errors.contains("is an estimate"));
    let tree = program.json("tree run");
    assert_eq!(tree["rows"][0]["inclusive"]["time"], 11.0);
    assert_eq!(values(&tree, "MPI_Send()", "exclusive", "time"), [3.0, 1.0]);
    assert_eq!(values(&tree, "a", "inclusive", "time (sampled)"), [0.5]);
}

#[test]
fn a_tree_that_would_explode_is_shown_flat() {
    let names: Vec<String> = (0..12)
        .flat_map(|caller| (0..12).map(move |callee| format!("f{caller} => f{callee}")))
        .chain((0..12).map(|function| format!("f{function}")))
        .collect();
    let calls = |name: &str| if name.contains("=>") { 1 } else { 13 };
    let lines: Vec<Line<'_>> = names
        .iter()
        .map(|it| (&**it, calls(it), 1e6, 2e6))
        .collect();
    let outcome = with_folder(&lines, 1).run("info run");
    assert!(
        outcome.errors.contains("without callers"),
        "{}",
        outcome.errors
    );
    assert!(outcome.output.contains("13 contexts"));
}

#[test]
fn every_layout_gives_the_same_run() {
    let program = with_folder(CUT_PATHS, 2);
    let folder = program.folder();
    write_folder(&folder.join("multi/MULTI__TIME"), "TIME", CUT_PATHS, 2).unwrap();
    write_folder(&folder.join("multi/MULTI__CYCLES"), "CYCLES", CUT_PATHS, 2).unwrap();
    fs::write(folder.join("any.xml"), merged(CUT_PATHS, 2)).unwrap();
    fs::write(
        folder.join("any.gz"),
        gzipped(&merged(CUT_PATHS, 2)).unwrap(),
    )
    .unwrap();
    let rows = |path: &str| program.json(&format!("tree {path} --metric time"))["rows"].clone();
    assert_eq!(rows("run")[0]["inclusive"]["time"], 33.0);
    for path in ["multi", "any.xml", "any.gz"] {
        assert_eq!(rows(path), rows("run"), "{path}");
    }
    assert_eq!(
        program.json("tree multi")["rows"][0]["inclusive"]["CYCLES"],
        33e6
    );
}

#[test]
fn a_worker_outside_all_timers_is_idle() {
    let program = with_folder(FLAT, 1);
    let worker = [
        (".TAU application", 1, 6e6, 10e6),
        ("solve [{a.c} {3}]", 1, 4e6, 4e6),
    ];
    fs::write(
        program.folder().join("run/profile.0.0.1"),
        table("TIME", &worker, 1.0),
    )
    .unwrap();
    let overview = &program.json("info run")["overview"];
    assert_eq!(overview["shares"]["idle"], 0.3);
    assert_eq!(overview["imbalance"], json!([]));
}

#[test]
fn a_cut_file_costs_only_its_threads() {
    let program = with_folder(FLAT, 2);
    let text = table("TIME", FLAT, 1.0);
    fs::write(
        program.folder().join("run/profile.1.0.0"),
        &text[..text.len() - 40],
    )
    .unwrap();
    let xml = merged(FLAT, 2);
    fs::write(program.folder().join("cut.xml"), &xml[..xml.len() - 50]).unwrap();
    for (path, cause) in [
        ("run", "profile.1.0.0: line 6 is no whole timer"),
        ("cut.xml", "is cut"),
    ] {
        let outcome = program.run(&format!("tree {path} --format json"));
        assert!(outcome.errors.contains(cause), "{}", outcome.errors);
        let tree: Value = serde_json::from_str(&outcome.output).unwrap();
        assert_eq!(tree["rows"][0]["inclusive"]["time"], 10.0);
    }
    fs::write(program.folder().join("run/profile.0.0.0"), "a letter\n").unwrap();
    assert!(
        program
            .refusal("info run")
            .contains("profile.0.0.0: its first line is not that of a TAU profile")
    );
}

fn with_threads(threads: &[&[Line<'_>]]) -> Program {
    let program = Program::in_empty_folder();
    let folder = program.folder().join("run");
    fs::create_dir(&folder).unwrap();
    for (thread, lines) in threads.iter().enumerate() {
        let file = folder.join(format!("profile.0.0.{thread}"));
        fs::write(file, table("TIME", lines, 1e6)).unwrap();
    }
    program
}

#[test]
fn a_thread_that_starts_in_code_without_a_name_does_none_of_the_programs_work() {
    let master = [
        (".TAU application", 1, 0.0, 8.0),
        ("main", 1, 8.0, 8.0),
        (".TAU application => main", 1, 8.0, 8.0),
    ];
    let helper = [
        (".TAU application", 1, 0.0, 12.0),
        ("addr=<2a>", 1, 12.0, 12.0),
        (".TAU application => addr=<2a>", 1, 12.0, 12.0),
        (
            ".TAU application => addr=<2a> => [SAMPLE] poll",
            9,
            12.0,
            12.0,
        ),
    ];
    let program = with_threads(&[&master, &helper]);
    let tree = program.text("tree run --stats");
    assert!(tree.contains("over 1 of 2 ranks"), "{tree}");
    let overview = &program.json("info run")["overview"];
    assert_eq!(overview["shares"]["computation"], 0.4);
    assert_eq!(overview["imbalance"], Value::Null);
    let info = program.text("info run");
    assert!(info.contains("own hottest function is main"), "{info}");
}

#[test]
fn a_workers_unrecorded_wait_at_the_barrier_is_no_work_to_balance() {
    let master = [
        ("OpenMP_Implicit_Task", 1, 0.0, 10.0),
        ("OpenMP_Work_Loop", 1, 9.0, 9.0),
        ("OpenMP_Sync_Region_Barrier", 1, 1.0, 1.0),
    ];
    let worker = [
        ("OpenMP_Implicit_Task", 1, 7.0, 10.0),
        ("OpenMP_Work_Loop", 1, 3.0, 3.0),
        (
            "OpenMP_Implicit_Task => [SAMPLE] __GI___sched_yield",
            70,
            7.0,
            7.0,
        ),
    ];
    let sampled = with_threads(&[&master, &worker]).json("info run");
    assert_eq!(sampled["overview"]["efficiency"]["hybrid"], 0.6);
    let findings = sampled["overview"]["findings"].as_array().unwrap();
    let imbalances: Vec<_> = findings
        .iter()
        .filter(|it| it["kind"] == "imbalance")
        .collect();
    assert_eq!(imbalances.len(), 1, "{findings:?}");
    assert_eq!(imbalances[0]["name"], "OpenMP_Work_Loop");
    assert_eq!(imbalances[0]["gain"], 3.0);

    let unsampled = with_threads(&[&master, &worker[..2]]).run("info run --format json");
    assert!(unsampled.errors.contains("recorded no barriers"));
    let info: Value = serde_json::from_str(&unsampled.output).unwrap();
    assert_eq!(info["overview"]["efficiency"]["hybrid"], Value::Null);
    assert_eq!(info["overview"]["findings"], json!([]));
}

#[test]
fn serial_code_without_a_timer_is_found() {
    let master = [
        (".TAU application", 1, 8.0, 10.0),
        ("OpenMP_PARALLEL_REGION: f", 1, 1.9, 2.0),
        ("OpenMP_IMPLICIT_BARRIER: f", 1, 0.1, 0.1),
    ];
    let program = with_threads(&[&master, &master]);
    let finding = &program.json("info run")["overview"]["findings"][0];
    assert_eq!(finding["kind"], "serial_code");
    assert_eq!(finding["gain"], 4.0);
    let text = finding["text"].as_str().unwrap();
    assert!(
        text.starts_with("Code outside all recorded calls runs for 8"),
        "{text}"
    );
}

#[test]
fn an_imbalance_without_a_timer_starts_its_sentence_with_a_capital() {
    let lines = [
        (".TAU application", 1, 9.9, 10.0),
        ("MPI_Barrier()", 1, 0.1, 0.1),
    ];
    let info = with_folder(&lines, 2).json("info run");
    let text = info["overview"]["findings"][0]["text"].as_str().unwrap();
    assert!(
        text.starts_with("Code outside all recorded calls takes 19.8"),
        "{text}"
    );
}
