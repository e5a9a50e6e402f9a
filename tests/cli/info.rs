//! `rankscope info`

use serde_json::json;

use crate::program::Program;
use crate::support::cubex::{Encoding, Metric, Report};

/// Four processes run for 8 s. The last computes for 6 s, and the others for 2 s before they wait.
fn with_report() -> Program {
    let computes = |rank: usize| if rank == 3 { 6.0 } else { 2.0 };
    let metric = |name, depth, storage, value| Metric {
        name,
        depth,
        storage,
        value_type: "DOUBLE",
        value,
    };
    let metrics = vec![
        metric(
            "time",
            0,
            "EXCLUSIVE",
            Box::new(move |path, rank| [0.0, computes(rank), 8.0 - computes(rank)][path]),
        ),
        metric(
            "mpi_wait_nxn",
            1,
            "EXCLUSIVE",
            Box::new(move |path, rank| [0.0, 0.0, 6.0 - computes(rank)][path]),
        ),
        metric("execution", 1, "POSTDERIVED", Box::new(|_, _| 0.0)),
    ];
    let call_paths = vec![
        (0, "main".into()),
        (1, "=solve\u{1b}".into()),
        (1, "MPI_Allreduce".into()),
    ];
    let report = Report {
        call_paths,
        processes: 4,
        threads: 1,
        metrics,
        encoding: Encoding::default(),
    };
    let program = Program::with_demo();
    std::fs::create_dir(program.folder().join("run")).unwrap();
    for name in ["run/profile.cubex", "run/scout.cubex"] {
        report.write(&program.folder().join(name)).unwrap();
    }
    program
}

#[test]
fn json_has_the_contents_and_the_findings() {
    let info = with_report().json("info run");
    assert_eq!(
        (&info["format"], &info["contexts"], &info["ranks"][3]),
        (&json!("cubex"), &json!(4), &json!("3.0"))
    );
    assert_eq!(info["runs"], json!(["scout.cubex", "profile.cubex"]));
    assert_eq!(
        info["metrics"][0],
        json!({"name": "time", "unit": "sec", "total": 32.0})
    );
    assert!(info["metrics"][2]["total"].is_null() && info["metrics"][2]["unavailable"].is_string());
    let overview = &info["overview"];
    assert_eq!(
        overview["hottest"][0],
        json!({"name": "MPI_Allreduce", "exclusive": 20.0, "share": 0.625})
    );
    assert_eq!(
        (
            &overview["imbalance"][0]["lost"],
            &overview["imbalance"][0]["slowest"]
        ),
        (&json!(3.0), &json!(["3.0"]))
    );
    assert_eq!(
        overview["shares"],
        json!({"computation": 0.375, "mpi": 0.625})
    );
    assert_eq!(
        (
            &overview["efficiency"]["load_balance"],
            &overview["efficiency"]["parallel"]
        ),
        (&json!(0.5), &json!(0.375))
    );
    assert_eq!(
        (
            &overview["waits"][0]["metric"],
            &overview["waits"][0]["seconds"]
        ),
        (&json!("mpi_wait_nxn"), &json!(12.0))
    );
}

#[test]
fn a_filter_does_not_make_the_run_look_efficient() {
    assert_eq!(
        with_report().json("info run --hide 'MPI_*'")["overview"]["efficiency"]["parallel"],
        0.375
    );
}

#[test]
fn text_and_csv_say_the_same_and_keep_names_as_text() {
    let program = with_report();
    let text = program.text("info run --run 1");
    for expected in [
        "* 1  profile.cubex",
        "=solve\\u{1b} loses 3.00 s",
        "slowest is rank 3, on n1",
        "37.5%  Parallel efficiency",
    ] {
        assert!(text.contains(expected), "{expected} is not in\n{text}");
    }
    assert!(
        program
            .text("info run --format csv")
            .contains("\nimbalance,'=solve\\u{1b},3,sec,,\"rank 3, on n1\"\n")
    );
}

#[test]
fn an_unavailable_metric_is_refused_with_the_reason() {
    assert!(
        with_report()
            .refusal("info run --metric execution")
            .contains("CubePL")
    );
}

#[test]
fn the_count_of_events_is_grouped_for_people_alone() {
    let program = Program::with_demo();
    let text = program.text("info trace");
    let document = program.json("info trace");
    let shown = text
        .lines()
        .find_map(|line| line.strip_prefix("Events: "))
        .unwrap();
    assert!(
        shown.contains(',') && document["facts"]["Events"] == shown.replace(',', ""),
        "{shown}"
    );
}
