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

#[test]
fn a_thread_that_starts_in_code_without_a_name_is_no_worker() {
    let program = Program::in_empty_folder();
    let folder = program.folder().join("run");
    fs::create_dir(&folder).unwrap();
    for (thread, start) in ["main", "addr=<2aaac53e0670>"].into_iter().enumerate() {
        let profile = format!(
            "3 templated_functions_MULTI_TIME\n\
             # Name Calls Subrs Excl Incl ProfileCalls #\n\
             \".TAU application\" 1 1 0 9000000 0 GROUP=\"TAU_DEFAULT\"\n\
             \"{start}\" 1 0 9000000 9000000 0 GROUP=\"TAU_DEFAULT\"\n\
             \".TAU application => {start}\" 1 0 9000000 9000000 0 GROUP=\"TAU_CALLPATH\"\n\
             0 aggregates\n\
             0 userevents\n"
        );
        fs::write(folder.join(format!("profile.0.0.{thread}")), profile).unwrap();
    }
    let tree = program.text("tree run --stats");
    assert!(tree.contains("over 1 of 2 ranks"), "{tree}");
}
