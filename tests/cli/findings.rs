//! What `info` says to fix, on profiles with one planted fault each, and the region of interest.

use serde_json::{Value, json};

use crate::program::{Program, assert_close};
use crate::support::cubex::{Encoding, Metric, Report};

/// A call path's depth, its name, and its exclusive value on a location. Two processes share a node.
pub type Path = (usize, &'static str, fn(usize) -> f64);

fn metric(name: &'static str, values: Vec<fn(usize) -> f64>) -> Metric {
    Metric {
        name,
        depth: 0,
        storage: "EXCLUSIVE",
        value_type: if name == "visits" { "UINT64" } else { "DOUBLE" },
        value: Box::new(move |path, location| values[path](location)),
    }
}

pub fn profile(processes: usize, threads: usize, paths: &[Path], more: Vec<Metric>) -> Program {
    let program = Program::in_empty_folder();
    let mut metrics = vec![metric("time", paths.iter().map(|path| path.2).collect())];
    metrics.extend(more);
    let report = Report {
        call_paths: paths.iter().map(|path| (path.0, path.1.into())).collect(),
        processes,
        threads,
        metrics,
        encoding: Encoding::default(),
    };
    report.write(&program.folder().join("run")).unwrap();
    program
}

fn findings(program: &Program, options: &str) -> Vec<Value> {
    let info = program.json(&format!("info run {options}"));
    info["overview"]["findings"].as_array().unwrap().clone()
}

fn assert_only(program: &Program, kind: &str, name: &str, processes: Value, gain: f64) {
    let found = findings(program, "");
    assert_eq!(found.len(), 1, "{found:?}");
    assert_eq!([&found[0]["kind"], &found[0]["name"]], [kind, name]);
    assert_eq!(found[0]["processes"], processes);
    assert_close(found[0]["gain"].as_f64().unwrap(), gain);
    assert!(
        program
            .text("info run")
            .replace("\n  ", " ")
            .contains(found[0]["text"].as_str().unwrap())
    );
}

pub const MAIN: Path = (0, "main", |_| 0.0);

#[test]
fn an_uneven_function_is_named_with_its_processes_and_its_gain() {
    let paths: [Path; 4] = [
        MAIN,
        (1, "solve", |_| 5.0),
        (
            1,
            "burn",
            |rank| if rank == 3 || rank == 6 { 5.0 } else { 1.0 },
        ),
        (1, "MPI_Barrier", |rank| {
            if rank == 3 || rank == 6 { 0.0 } else { 4.0 }
        }),
    ];
    let program = profile(8, 1, &paths, Vec::new());
    assert_only(&program, "imbalance", "burn", json!([3, 6]), 3.0);
    let text = program.text("info run");
    assert!(
        text.contains("on processes 3 and 6") && text.contains("7.00 s instead of 10.0 s"),
        "{text}"
    );
    // Hiding the waiting changes no finding.
    assert_eq!(findings(&program, "--hide 'MPI_*'"), findings(&program, ""));
}

#[test]
fn callees_that_are_slow_on_the_same_rank_are_one_finding() {
    let paths: [Path; 4] = [
        MAIN,
        (1, "burn", |rank| if rank == 1 { 5.0 } else { 1.0 }),
        (2, "rate", |rank| if rank == 1 { 3.0 } else { 1.0 }),
        (1, "MPI_Barrier", |rank| if rank == 1 { 0.0 } else { 6.0 }),
    ];
    assert_only(
        &profile(4, 1, &paths, Vec::new()),
        "imbalance",
        "burn",
        json!([1]),
        4.5,
    );
}

#[test]
fn ranks_with_different_jobs_of_equal_length_have_nothing_to_fix() {
    let paths: [Path; 4] = [
        MAIN,
        (1, "ocean", |rank| if rank < 2 { 9.9 } else { 0.0 }),
        (1, "air", |rank| if rank < 2 { 0.0 } else { 9.9 }),
        (1, "MPI_Allreduce", |_| 0.1),
    ];
    let program = profile(6, 1, &paths, Vec::new());
    assert_eq!(findings(&program, ""), [Value::Null; 0]);
    assert!(program.text("info run").contains("Nothing is worth fixing"));
}

#[test]
fn a_choice_of_ranks_is_not_taken_for_all_that_was_measured() {
    let paths: [Path; 2] = [MAIN, (1, "solve", |_| 9.9)];
    let serial = profile(1, 1, &paths, Vec::new()).text("info run");
    assert!(
        serial.contains("Only one thread was measured, so no imbalance between threads can show."),
        "{serial}"
    );

    let program = profile(4, 1, &paths, Vec::new());
    for (ranks, verdict) in [
        ("2", "Only one CPU thread is chosen"),
        ("1-2", "No findings for the chosen ranks."),
    ] {
        let text = program.text(&format!("info run --ranks {ranks}"));
        assert!(text.contains(verdict), "{text}");
    }
}

#[test]
fn a_slow_node_is_blamed_unless_its_processes_make_more_calls() {
    let paths: [Path; 4] = [
        MAIN,
        (1, "solve", |rank| if rank / 2 == 2 { 6.0 } else { 4.0 }),
        (1, "flux", |rank| if rank / 2 == 2 { 3.0 } else { 2.0 }),
        (
            1,
            "MPI_Barrier",
            |rank| if rank / 2 == 2 { 0.0 } else { 3.0 },
        ),
    ];
    let program = profile(8, 1, &paths, vec![metric("visits", vec![|_| 10.0; 4])]);
    assert_only(&program, "slow_node", "solve", json!([4, 5]), 3.0);
    assert!(program.text("info run").contains("on node n2"));

    let more_calls = metric(
        "visits",
        vec![|rank| if rank / 2 == 2 { 15.0 } else { 10.0 }; 4],
    );
    let found = findings(&profile(8, 1, &paths, vec![more_calls]), "");
    assert!(
        found.len() == 2 && found.iter().all(|one| one["kind"] == "imbalance"),
        "{found:?}"
    );
}

#[test]
fn ranks_that_fall_into_groups_are_reported_once() {
    let paths: [Path; 3] = [
        MAIN,
        (1, "solve", |rank| if rank % 2 == 0 { 10.0 } else { 6.0 }),
        (
            1,
            "MPI_Barrier",
            |rank| if rank % 2 == 0 { 0.0 } else { 4.0 },
        ),
    ];
    let program = profile(8, 1, &paths, Vec::new());
    assert_only(&program, "groups", "solve", json!([0, 2, 4, 6]), 2.0);
}

#[test]
fn a_tiny_function_is_blamed_for_its_measurement() {
    let paths: [Path; 3] = [
        (0, "main", |_| 5.9),
        (1, "index", |_| 4.0),
        (1, "MPI_Barrier", |_| 0.1),
    ];
    let visits = metric("visits", vec![|_| 1.0, |_| 5e7, |_| 1.0]);
    assert_only(
        &profile(2, 1, &paths, vec![visits]),
        "tiny_function",
        "index",
        Value::Null,
        5.0,
    );
}

#[test]
fn serial_code_lowers_the_hybrid_efficiency_of_a_run_without_mpi() {
    let paths: [Path; 4] = [
        MAIN,
        (
            1,
            "read_mesh",
            |thread| if thread == 0 { 10.0 } else { 0.0 },
        ),
        (1, "!$omp parallel @a.c:1|openmp|parallel", |_| 10.0),
        (
            2,
            "!$omp implicit barrier @a.c:9|openmp|implicit barrier",
            |_| 0.0,
        ),
    ];
    let program = profile(1, 4, &paths, Vec::new());
    assert_only(&program, "serial_code", "read_mesh", Value::Null, 7.5);
    let efficiency = &program.json("info run")["overview"]["efficiency"];
    for (key, value) in [
        ("mpi", 1.0),
        ("openmp", 0.625),
        ("hybrid", 0.625),
        ("openmp_load_balance", 0.625),
    ] {
        assert_close(efficiency[key].as_f64().unwrap(), value);
    }
    assert_eq!(
        [&efficiency["serialisation"], &efficiency["transfer"]],
        [&Value::Null; 2]
    );
}

#[test]
fn the_delay_costs_of_a_scalasca_report_show_imbalance_that_the_sums_hide() {
    // Each rank is the late one in turn.
    let paths: [Path; 3] = [MAIN, (1, "burn", |_| 9.0), (1, "MPI_Barrier", |_| 0.9)];
    let scalasca = vec![
        metric("delay_barrier", vec![|_| 0.0, |_| 0.9, |_| 0.0]),
        metric("critical_path", vec![|_| 0.0, |_| 9.9 / 4.0, |_| 0.0]),
    ];
    assert_only(
        &profile(4, 1, &paths, scalasca),
        "delay",
        "burn",
        Value::Null,
        0.9,
    );
}

#[test]
fn timers_that_do_not_tell_work_from_waiting_promise_no_gain() {
    let paths: [Path; 3] = [
        MAIN,
        (1, "sort", |rank| if rank == 0 { 9.0 } else { 3.0 }),
        (1, "exchange", |rank| if rank == 0 { 0.0 } else { 6.0 }),
    ];
    let found = findings(&profile(4, 1, &paths, Vec::new()), "");
    assert_eq!(found.len(), 1, "{found:?}");
    assert_eq!(
        [&found[0]["name"], &found[0]["gain"]],
        [&json!("sort"), &Value::Null]
    );
}

#[test]
fn a_region_leaves_out_all_else_and_is_saved_with_the_view() {
    let paths: [Path; 6] = [
        MAIN,
        (1, "read", |rank| if rank == 0 { 8.0 } else { 0.0 }),
        (1, "MPI_Bcast", |rank| if rank == 0 { 0.0 } else { 8.0 }),
        (1, "time_loop", |_| 1.0),
        (2, "solve", |rank| if rank == 2 { 9.0 } else { 5.0 }),
        (2, "MPI_Allreduce", |rank| if rank == 2 { 0.0 } else { 4.0 }),
    ];
    let program = profile(4, 1, &paths, Vec::new());
    assert_eq!(findings(&program, "")[0]["name"], "read");

    let info = program.json("info run --region time_loop --save-view loop.rankscope");
    let overview = &info["overview"];
    assert_close(info["metrics"][0]["total"].as_f64().unwrap(), 40.0);
    assert_close(overview["efficiency"]["run_time"].as_f64().unwrap(), 10.0);
    assert_close(overview["efficiency"]["parallel"].as_f64().unwrap(), 0.7);
    assert_eq!(overview["findings"].as_array().unwrap().len(), 1);
    assert_eq!(overview["findings"][0]["processes"], json!([2]));
    assert_eq!(program.json("info loop.rankscope"), info);

    let tree = program.json("tree run --region time_loop --metric time --stats");
    let inclusive = |name: &str| {
        let rows = tree["rows"].as_array().unwrap();
        let row = rows.iter().find(|row| row["name"] == name).unwrap();
        row["inclusive"]["time"].as_f64().unwrap_or(0.0)
    };
    assert_eq!(["main", "read", "solve"].map(inclusive), [40.0, 0.0, 24.0]);
    assert!(
        program
            .refusal("info run --region time_lop")
            .contains("Near it are: time_loop")
    );
}
