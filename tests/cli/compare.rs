//! `diff`, its gate, `scaling`, and their plots.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::program::{Program, assert_close};

const TIME: &str = "time (sec)";

/// Writes KaMPIng timers that take the same seconds on each of `ranks`.
pub fn write_timers(program: &Program, file: &str, ranks: usize, timers: &[(&str, f64)]) {
    // Only the timer's six decimals tell whole seconds from a count.
    let timer = |&(name, seconds): &(&str, f64)| {
        let values = vec![format!("{seconds:.6}"); ranks].join(", ");
        format!(r#""{name}": {{"statistics": {{"gather": [[{values}]]}}}}"#)
    };
    let timers = timers.iter().map(timer).collect::<Vec<_>>().join(", ");
    let text =
        format!(r#"{{"data": {{"root": {{"statistics": {{}}, {timers}}}}}, "config": {{}}}}"#);
    std::fs::write(program.folder().join(file), text).unwrap();
}

fn rows(document: &Value) -> &Vec<Value> {
    document["rows"].as_array().unwrap()
}

fn row<'a>(document: &'a Value, name: &str) -> &'a Value {
    rows(document)
        .iter()
        .find(|row| row["name"].as_str().unwrap().contains(name))
        .unwrap()
}

#[test]
fn each_side_of_a_diff_is_its_run_alone() {
    let program = Program::with_demo();
    for view in ["top-down", "bottom-up", "flat"] {
        let merged = program.json(&format!("diff before after --view {view}"));
        for (side, run) in [("a", "before"), ("b", "after")] {
            let sorted = |rows: &mut dyn Iterator<Item = &Value>| {
                let mut rows: Vec<_> = rows
                    .map(|row| json!([row["id"], row["inclusive"], row["exclusive"]]).to_string())
                    .collect();
                rows.sort();
                rows
            };
            let alone = program.json(&format!("tree {run} --view {view}"));
            let mut sides = rows(&merged)
                .iter()
                .map(|row| &row[side])
                .filter(|side| !side.is_null());
            assert_eq!(
                sorted(&mut sides),
                sorted(&mut rows(&alone).iter()),
                "{run}, {view}"
            );
        }
    }
}

#[test]
fn the_demos_changes_are_found_and_explained() {
    let program = Program::with_demo();
    let flat = program.json("diff before after --view flat --depth 1");
    assert_eq!(
        ["smooth_limiter", "minmod", "apply_laplacian"].map(|name| &row(&flat, name)["status"]),
        ["new", "gone", "both"]
    );
    let new = row(&flat, "precondition");
    assert_eq!(
        (&new["a"], &new["delta"]["inclusive"][TIME]),
        (&Value::Null, &new["b"]["inclusive"][TIME])
    );

    let own = |row: &Value, side: &str, scope: &str| row[side][scope][TIME].as_f64().unwrap_or(0.0);
    let top_down = program.json("diff before after");
    let lonely = rows(&top_down).iter().filter(|row| {
        row["status"] != "both"
            && ["function", "inlined"]
                .map(Value::from)
                .contains(&row["kind"])
    });
    let unpaired: f64 = lonely
        .map(|row| own(row, "a", "exclusive") + own(row, "b", "exclusive"))
        .sum();
    let total = own(&flat["rows"][0], "a", "inclusive") + own(&flat["rows"][0], "b", "inclusive");
    assert_close(flat["matched"].as_f64().unwrap(), 1.0 - unpaired / total);

    let text = program.text("diff before after");
    let first_explaining = text
        .lines()
        .skip_while(|line| !line.starts_with("The largest changes"))
        .nth(2)
        .unwrap();
    assert!(first_explaining.ends_with("apply_laplacian"), "{text}");
}

#[test]
fn a_third_run_gets_its_own_side_and_change() {
    let program = Program::with_demo();
    [("a", 1.0), ("b", 2.0), ("c", 4.0)]
        .into_iter()
        .for_each(|(file, seconds)| write_timers(&program, file, 1, &[("solve", seconds)]));
    let merged = program.json("diff a b c");
    let changes =
        ["c", "delta", "delta_c"].map(|key| &row(&merged, "solve")[key]["inclusive"]["time"]);
    assert_eq!(changes, [4.0, 1.0, 3.0]);
    assert!(
        program
            .text("diff a b c --format csv")
            .lines()
            .next()
            .unwrap()
            .contains("time:inclusive:delta:c")
    );
}

#[test]
fn the_gate_needs_both_thresholds_and_counts_new_functions() {
    let program = Program::with_demo();
    write_timers(
        &program,
        "a",
        1,
        &[
            ("solve", 100.0),
            ("tiny", 0.01),
            ("halo", 10.0),
            ("old", 20.0),
        ],
    );
    write_timers(
        &program,
        "b",
        1,
        &[
            ("solve", 104.0),
            ("tiny", 0.05),
            ("halo", 11.0),
            ("fresh", 0.5),
        ],
    );
    let offenders = |options: &str| {
        let outcome = program.run(&format!("diff a b --format json {options}"));
        let found = serde_json::from_str::<Value>(&outcome.output).unwrap()["regressions"]
            .as_array()
            .unwrap()
            .clone();
        assert_eq!(outcome.code, i32::from(!found.is_empty()), "{options}");
        found
            .iter()
            .map(|found| {
                format!(
                    "{} {} {}",
                    found["name"].as_str().unwrap(),
                    found["a"],
                    found["b"]
                )
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(
        offenders("--fail-above 5% --min-change 100ms"),
        ["halo 10.0 11.0", "fresh 0.0 0.5"]
    );
    assert_eq!(offenders("--min-change 2"), ["solve 100.0 104.0"]);
    assert_eq!(offenders("--fail-above 50%"), ["fresh 0.0 0.5"]);
    assert_eq!(
        offenders("--fail-above 50% --min-change 0"),
        ["fresh 0.0 0.5", "tiny 0.01 0.05"]
    );
    assert_eq!(offenders("--fail-above 10% --min-change 0.5s"), [""; 0]);

    let failed = program.run("diff a b --fail-above 5% --min-change 0.1s");
    assert!(
        failed.code == 1 && failed.output.contains("halo") && !failed.output.contains("solve"),
        "{}",
        failed.output
    );
    assert!(
        program
            .text("diff after after --fail-above 0%")
            .contains("Passed")
    );
}

#[test]
fn many_small_regressions_fail_through_the_total() {
    let program = Program::with_demo();
    write_timers(&program, "a", 1, &[("x", 1.0), ("y", 1.0)]);
    write_timers(&program, "b", 1, &[("x", 1.5), ("y", 1.5)]);
    let outcome = program.run("diff a b --min-change 0.75");
    assert!(
        outcome.code == 1 && outcome.output.contains("Total"),
        "{}",
        outcome.output
    );
}

#[test]
fn the_gate_never_passes_what_it_cannot_check() {
    let program = Program::with_demo();
    write_timers(&program, "timers", 1, &[("solve", 1.0)]);
    write_timers(&program, "idle", 1, &[("solve", 0.0)]);
    assert!(
        program
            .refusal("diff before timers --fail-above 5% --metric cycles")
            .contains("timers: it has no metric cycles")
    );
    assert!(
        program
            .refusal("diff timers idle --fail-above 5%")
            .contains("nothing was measured")
    );
    assert!(
        program
            .refusal("diff before after --metric cycles --min-change 1s")
            .contains("not measured in s")
    );
    program.refusal("diff before missing --fail-above 5%");
    program.refusal("diff before after --fail-above much");
}

#[test]
fn the_gate_refuses_a_run_that_lost_what_it_sums() {
    let program = Program::with_demo();
    let intact = Program::with_demo();
    let cut = |file: &str| {
        let file = std::fs::File::options()
            .write(true)
            .open(program.folder().join(file))
            .unwrap();
        file.set_len(file.metadata().unwrap().len() / 2 + 1)
            .unwrap();
    };
    let whole = intact.folder().join("trace").display().to_string();
    cut("trace/traces/1.evt");
    for runs in [format!("'{whole}' trace"), format!("trace '{whole}'")] {
        let refusal = program.refusal(&format!("diff {runs} --fail-above 5%"));
        assert!(
            refusal.contains("error: trace: part of the run is lost"),
            "{refusal}"
        );
    }
    let warning = &program.json(&format!("diff '{whole}' trace --depth 0"))["warnings"][0];
    assert!(
        warning["run"] == "b" && warning["text"].as_str().unwrap().contains("1.evt"),
        "{warning}"
    );

    // The sums of a sampled run do not come from its trace.
    cut("after/app-000000-000-0a000101-10000-0.hpctrace");
    assert!(
        program
            .text("diff after after --fail-above 5%")
            .contains("nothing grew by more than 5%.")
    );
    assert!(
        program
            .refusal("diff after after --fail-above 5% --time 0..1")
            .contains("is lost")
    );

    std::fs::write(
        program.folder().join("log.txt"),
        "RESULT root.a:max=[1.5]\nRESULT root.a:max=[2.5\n",
    )
    .unwrap();
    assert!(
        program
            .refusal("diff log.txt log.txt --fail-above 5%")
            .contains("is lost")
    );
}

#[test]
fn a_regression_fails_even_if_nobody_reads_the_output() {
    let program = Program::with_demo();
    let mut child = program
        .command("diff before after --fail-above 5% --format json")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn metrics_pair_by_hand() {
    let program = Program::with_demo();
    let by_hand = program.json("diff before after --depth 0 --pair cycles=flops --metric cycles");
    let flops = &program.json("tree after --depth 0")["rows"][0]["inclusive"]["flops"];
    assert_eq!(&by_hand["rows"][0]["b"]["inclusive"]["cycles"], flops);
}

#[test]
fn scaling_loss_is_a_share_of_the_largest_run() {
    let program = Program::with_demo();
    write_timers(&program, "p4", 4, &[("halo", 10.0), ("solve", 90.0)]);
    write_timers(&program, "p16", 16, &[("halo", 30.0), ("solve", 95.0)]);
    let losses = |arguments: &str| {
        let study = program.json(&format!("scaling {arguments}"));
        (
            study["workers"].clone(),
            [&study["rows"][0], row(&study, "halo")]
                .map(|row| row["loss"]["inclusive"].as_f64().unwrap()),
        )
    };
    assert_eq!(losses("--weak p4 p16"), (json!([4, 16]), [0.2, 0.16]));
    assert_eq!(losses("--weak p16 p4"), (json!([16, 4]), [0.2, 0.16]));
    assert_eq!(losses("--strong p4 p16"), (json!([4, 16]), [0.8, 0.22]));
    assert_eq!(
        losses("--weak p4 p16 --workers 4,40"),
        (json!([4, 40]), [-1.0, 0.04])
    );
    assert_eq!(
        losses("--strong p4 p16 --process 0"),
        (json!([4, 16]), [0.8, 0.22])
    );
    assert_eq!(
        losses("--weak p4 p16 --ranks 0-7"),
        (json!([4, 16]), [0.2, 0.16])
    );
    assert!(
        program
            .text("scaling --weak p4 p16")
            .starts_with("Weak scaling from 4 to 16 workers loses 20.0%")
    );
    assert!(
        program
            .refusal("scaling --weak p4 p16 --workers 4")
            .contains("one for each")
    );
    program.refusal("scaling p4 p16");

    program.text("plot scaling --strong p16 p4 --function halo -o halo.csv -o halo.svg");
    let data = std::fs::read_to_string(program.folder().join("halo.csv")).unwrap();
    assert_eq!(
        data,
        "run,workers,per_worker,ideal,unit\np4,4,10,10,s\np16,16,30,2.5,s\n"
    );
    assert!(
        program
            .refusal("plot scaling p4 p16 -o plot.svg")
            .contains("--strong or --weak")
    );
}

#[test]
fn the_chart_of_changes_adds_up_to_the_total() {
    let program = Program::with_demo();
    write_timers(
        &program,
        "a",
        1,
        &[("solve", 9.0), ("halo", 2.0), ("io", 1.0)],
    );
    write_timers(
        &program,
        "b",
        1,
        &[("solve", 4.0), ("fresh", 3.0), ("io", 1.5)],
    );
    program.text("plot changes a b --top 2 -o changes.csv");
    let data = std::fs::read_to_string(program.folder().join("changes.csv")).unwrap();
    assert_eq!(
        data,
        "name,a,b,delta,unit\nsolve,9,4,-5,s\nfresh,,3,3,s\n2 other functions,,,-1.5,s\n"
    );
    assert!(
        program
            .refusal("plot changes a -o plot.svg")
            .contains("two runs")
    );
}

#[test]
fn runs_of_one_name_keep_it_behind_what_tells_them_apart() {
    let program = Program::with_demo();
    for folder in ["old", "new"] {
        std::fs::create_dir(program.folder().join(folder)).unwrap();
        write_timers(&program, &format!("{folder}/sort"), 1, &[("solve", 1.0)]);
    }
    assert_eq!(
        program.json("diff old/sort new/sort")["runs"],
        json!(["old/sort", "new/sort"])
    );
}

#[test]
fn a_ratio_is_not_divided_by_the_workers() {
    let program = Program::with_demo();
    write_timers(&program, "p2", 2, &[("solve", 3.0)]);
    write_timers(&program, "p8", 8, &[("solve", 6.0)]);
    for kind in ["--weak", "--strong"] {
        let command = format!("scaling {kind} p2 p8 --derive 'part=time/@time' --metric part");
        assert_eq!(
            row(&program.json(&command), "solve")["loss"]["inclusive"],
            0.0
        );
        let text = program.text(&command);
        assert!(
            text.starts_with("From 2 to 8 workers, part goes") && !text.contains("Efficiency"),
            "{text}"
        );
    }
    let doubled = program.json("scaling --weak p2 p8 --derive 'twice=2*time' --metric twice");
    assert_eq!(row(&doubled, "solve")["loss"]["inclusive"], 0.5);
}

#[test]
fn a_row_that_leads_to_cancelling_changes_is_kept() {
    let program = Program::with_demo();
    let write = |file: &str, pack: f64, send: f64| {
        let line = format!(
            "RESULT root.step:sum=[50.0] root.step.halo:sum=[30.0] root.step.halo.pack:sum=[{pack:.6}] \
             root.step.halo.send:sum=[{send:.6}] root.output:sum=[9.0] root.output.flush:sum=[8.0]"
        );
        std::fs::write(program.folder().join(file), line).unwrap();
    };
    write("a", 20.0, 5.0);
    write("b", 8.0, 17.0);
    for command in [
        "diff a b --min-share 2",
        "scaling --strong a b --workers 2,4 --min-share 2",
    ] {
        let document = program.json(command);
        let mut names: Vec<_> = rows(&document)[1..]
            .iter()
            .map(|row| row["name"].as_str().unwrap())
            .collect();
        names.sort_unstable();
        assert_eq!(names, ["halo", "pack", "send", "step"], "{command}");
    }
}

#[test]
fn a_filter_that_matches_in_no_run_gets_a_warning() {
    let program = Program::with_demo();
    write_timers(&program, "a", 1, &[("solve", 1.0)]);
    write_timers(&program, "b", 1, &[("solve", 1.0), ("fresh", 1.0)]);
    let errors = program
        .run("diff a b --hide fresh --hide-frame 'slove*'")
        .errors;
    assert!(
        errors.contains("slove* matches no row") && !errors.contains("fresh"),
        "{errors}"
    );
    assert!(
        program
            .run("tree a --hide fresh")
            .errors
            .contains("fresh matches no row")
    );
}

#[test]
fn instances_of_a_template_are_told_apart_and_found_without_parameters() {
    let program = Program::with_demo();
    let upwind = "void flow::advance<Upwind, 2>(Field<double>&, Boundary const&)";
    let central = "void flow::advance<Central, 2>(Field<double>&, Boundary const&)";
    write_timers(&program, "a", 1, &[(upwind, 1.0), (central, 2.0)]);
    write_timers(&program, "b", 1, &[(upwind, 3.0), (central, 5.0)]);
    let verdict = program.run("diff a b --fail-above 5%").output;
    assert!(
        verdict.contains("advance<Upwind, 2>(…)") && verdict.contains("advance<Central, 2>(…)"),
        "{verdict}"
    );
    assert_eq!(
        program.json("ranks a --function 'advance<Central,2>'")["values"],
        json!([2.0])
    );
    assert!(
        program
            .refusal("ranks a --function advance")
            .contains("several functions")
    );
}
