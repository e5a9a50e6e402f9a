//! Whose time a region's is, and which regions are one function, in Cube reports and OTF2 traces.

use serde_json::{Value, json};

use crate::program::{Program, assert_close};
use crate::support::cubex::{Encoding, Metric, Report};
use crate::support::otf2::Event::{Enter, Leave};
use crate::support::otf2::{Event, Layout, Writer};

/// A call path's depth, its region, and its stored value on each of two processes.
type Path = (usize, &'static str, [f64; 2]);

fn metric(name: &'static str, storage: &'static str, values: Vec<[f64; 2]>) -> Metric {
    let value_type = if name == "visits" { "UINT64" } else { "DOUBLE" };
    Metric {
        name,
        depth: 0,
        storage,
        value_type,
        value: Box::new(move |path, rank| values[path][rank]),
    }
}

fn time(storage: &'static str, paths: &[Path]) -> Metric {
    metric("time", storage, paths.iter().map(|path| path.2).collect())
}

fn report_with(paths: &[Path], metrics: Vec<Metric>) -> Program {
    let program = Program::in_empty_folder();
    let call_paths = paths
        .iter()
        .map(|&(depth, region, _)| (depth, region.into()))
        .collect();
    let report = Report {
        call_paths,
        processes: 2,
        threads: 1,
        metrics,
        encoding: Encoding::default(),
    };
    report.write(&program.folder().join("run")).unwrap();
    program
}

/// The paths' values are exclusive times.
fn report(paths: &[Path]) -> Program {
    report_with(paths, vec![time("EXCLUSIVE", paths)])
}

/// Each row's events have their time in seconds.
fn trace(threads: usize, streams: &[usize], rows: &[Vec<(u64, Event<'static>)>]) -> Program {
    let program = Program::in_empty_folder();
    let layout = Layout {
        processes: rows.len() / threads,
        threads,
        big_endian: false,
    };
    let mut writer = Writer::create(&program.folder().join("run"), layout).unwrap();
    for &row in streams {
        writer.mark_as_stream(row);
    }
    for (row, events) in rows.iter().enumerate() {
        for &(seconds, event) in events {
            writer.push(row, seconds * 1_000_000_000, event);
        }
    }
    writer.finish().unwrap();
    program
}

/// Calls that follow each other from time 0, each with its duration, inside `outer`.
fn calls_in(outer: &'static str, calls: &[(&'static str, u64)]) -> Vec<(u64, Event<'static>)> {
    let mut events = vec![(0, Enter(outer))];
    let mut now = 0;
    for &(name, duration) in calls {
        events.extend([(now, Enter(name)), (now + duration, Leave(name))]);
        now += duration;
    }
    events.push((now, Leave(outer)));
    events
}

fn overview(program: &Program) -> Value {
    program.json("info run")["overview"].take()
}

/// The flat view's times of the functions of that name, the largest first.
fn flat(program: &Program, name: &str, scope: &str) -> Vec<f64> {
    let tree = program.json("tree run --view flat --depth 1");
    let rows = tree["rows"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["name"] == name);
    rows.map(|row| row[scope]["time"].as_f64().unwrap_or(0.0))
        .collect()
}

#[test]
fn paradigm_and_role_decide_whose_time_a_region_is() {
    let program = report(&[
        (0, "main|mpi|function", [1.0, 1.0]),
        (1, "mpi_setup", [1.0, 1.0]),
        (1, "halo|cuda|function", [2.0, 2.0]),
        (1, "!$omp taskgroup @a.c:3|openmp|barrier", [4.0, 4.0]),
        (2, "!$omp taskwait @a.c:5|openmp|taskwait", [3.0, 5.0]),
        (1, "MPI_File_write", [1.0, 1.0]),
        (2, "pwrite|io|file io", [3.0, 3.0]),
        (1, "fsync|io|file io", [2.0, 2.0]),
        (1, "hipMemcpy|hip:HIP_MEMCPY|rma|HIP", [1.0, 1.0]),
        (1, "pthread_join|pthread|thread wait", [2.0, 2.0]),
        (1, "shmem_barrier_all|shmem|barrier", [1.0, 1.0]),
        (1, "TRACE BUFFER FLUSH|measurement|artificial", [2.0, 2.0]),
        (0, "KERNELS|hip|artificial", [0.0, 0.0]),
        (1, "halo|hip:HIP_KERNEL|function", [8.0, 8.0]),
    ]);
    let expected = json!({
        "computation": 0.25, "mpi": 0.125, "pgas": 0.03125, "openmp": 0.125, "threads": 0.0625, "io": 0.0625,
        "gpu": 0.25, "gpu_runtime": 0.03125, "measurement": 0.0625,
    });
    let overview = overview(&program);
    assert_eq!(overview["shares"], expected);
    assert_eq!(overview["imbalance"], json!([]));
    assert_eq!(flat(&program, "halo", "exclusive"), [16.0, 4.0]);
}

#[test]
fn without_a_frame_around_the_mpi_calls_there_are_no_shares_and_no_efficiencies() {
    let program = report(&[
        (0, "MPI_Init", [1.0, 1.0]),
        (0, "!$omp parallel @a.c:3|openmp|parallel", [2.0, 2.0]),
        (0, "MPI_Recv", [1.0, 4.0]),
    ]);
    let overview = overview(&program);
    assert_eq!(overview["shares"], json!({}));
    assert!(overview["efficiency"].is_null());
    assert_eq!(
        overview["left_out"]["shares"],
        overview["left_out"]["efficiency"]
    );
    assert!(
        program
            .text("info run")
            .contains("Where it goes\nLeft out: the time between MPI's calls")
    );
}

#[test]
fn a_task_counts_once_however_it_is_stored() {
    const TASK: &str = "!$omp task @a.c:9|openmp|task";
    for (storage, task_depth, values) in [
        ("INCLUSIVE", 0, [10.0, 8.0, 6.0, 6.0, 6.0, 5.0]),
        ("INCLUSIVE", 1, [10.0, 8.0, 6.0, 6.0, 6.0, 5.0]),
        ("EXCLUSIVE", 1, [2.0, 2.0, 6.0, 0.0, 1.0, 5.0]),
    ] {
        let regions = [
            (0, "app|measurement|artificial"),
            (1, "!$omp barrier @a.c:12|openmp|barrier"),
            (2, TASK),
            (task_depth, "TASKS|openmp|artificial"),
            (task_depth + 1, TASK),
            (task_depth + 2, "solve"),
        ];
        let paths: Vec<Path> = regions
            .into_iter()
            .zip(values)
            .map(|((depth, region), value)| (depth, region, [value, value]))
            .collect();
        let program = report_with(&paths, vec![time(storage, &paths)]);
        assert_eq!(
            overview(&program)["shares"],
            json!({"computation": 0.8, "openmp": 0.2})
        );
        assert_eq!(program.json("ranks run")["values"], json!([10.0, 10.0]));
        assert_eq!(flat(&program, "app", "exclusive"), [4.0]);
        assert_eq!(flat(&program, "!$omp task @a.c:9", "inclusive"), [12.0]);
        assert_eq!(flat(&program, "solve", "exclusive"), [10.0]);

        // Each rank's values are read in another way than their sums.
        let tree = program.json("tree run --stats");
        for row in tree["rows"].as_array().unwrap() {
            let number = |value: &Value| value.as_f64().unwrap_or(0.0);
            assert_eq!(
                2.0 * number(&row["stats"]["time"]["max"]),
                number(&row["inclusive"]["time"]),
                "{row}"
            );
        }
    }
}

#[test]
fn starting_threads_is_openmps_time() {
    let paths = [
        (0, "main", [2.0, 2.0]),
        (1, "!$omp parallel @a.c:3|openmp|parallel", [6.0, 6.0]),
    ];
    let management = metric("omp_management", "EXCLUSIVE", vec![[0.0, 0.0], [1.0, 3.0]]);
    let program = report_with(&paths, vec![time("EXCLUSIVE", &paths), management]);
    assert_eq!(
        overview(&program)["shares"],
        json!({"computation": 0.75, "openmp": 0.25})
    );
}

#[test]
fn a_time_is_the_main_metric_whatever_its_name() {
    let values = || vec![[1.0, 2.0]];
    let shortest = Metric {
        value_type: "MINDOUBLE",
        ..metric("shortest", "EXCLUSIVE", values())
    };
    let metrics = vec![
        metric("visits", "EXCLUSIVE", values()),
        shortest,
        metric("elapsed", "INCLUSIVE", values()),
    ];
    assert_eq!(
        overview(&report_with(&[(0, "main", [0.0; 2])], metrics))["metric"],
        "elapsed"
    );
}

#[test]
fn static_functions_of_one_name_are_two_functions() {
    let profile = report(&[
        (0, "main", [1.0, 1.0]),
        (1, "setup|compiler|function|mesh.c", [3.0, 3.0]),
        (1, "setup|compiler|function|io.c", [2.0, 2.0]),
    ]);
    assert_eq!(flat(&profile, "setup", "exclusive"), [6.0, 4.0]);
    let events = trace(
        1,
        &[],
        &[calls_in("main", &[("setup|mesh.c", 6), ("setup|io.c", 4)])],
    );
    assert_eq!(flat(&events, "setup", "exclusive"), [6.0, 4.0]);
}

#[test]
fn all_that_runs_on_a_stream_is_the_gpus_and_no_host_function() {
    let host = calls_in(
        "main",
        &[
            ("smooth", 1),
            ("nvtx range", 5),
            ("cudaDeviceSynchronize", 2),
        ],
    );
    let stream = calls_in("!$omp parallel", &[("smooth", 6), ("!$omp barrier", 2)]);
    let program = trace(2, &[1], &[host, stream]);
    assert_eq!(
        overview(&program)["shares"],
        json!({"computation": 0.375, "gpu": 0.5, "gpu_runtime": 0.125})
    );
    assert_eq!(flat(&program, "smooth", "exclusive"), [6.0, 1.0]);
}

fn assert_efficiency(overview: &Value, load_balance: f64, communication: f64, run_time: f64) {
    let found = |key: &str| overview["efficiency"][key].as_f64().unwrap();
    assert_close(found("load_balance"), load_balance);
    assert_close(found("communication"), communication);
    assert_close(found("run_time"), run_time);
}

#[test]
fn a_profiles_efficiencies_leave_out_mpis_start_and_end_and_the_pauses() {
    let with_pauses = |pauses: [f64; 2]| {
        overview(&report(&[
            (0, "main", [8.0, 4.0]),
            (1, "MPI_Init_thread", [20.0, 20.0]),
            (1, "MPI_Barrier", [2.0, 6.0]),
            (1, "MEASUREMENT OFF|measurement|artificial", pauses),
            (1, "MPI_Finalize", [5.0, 5.0]),
        ]))
    };
    assert_efficiency(&with_pauses([3.0, 3.0]), 0.75, 0.8, 10.0);
    assert!(
        with_pauses([3.0, 0.0])["left_out"]["efficiency"]
            .as_str()
            .unwrap()
            .contains("paused")
    );
}

#[test]
fn the_time_between_mpis_calls_is_work_however_long_mpi_took_to_start() {
    let process = |work: u64| {
        let calls = [
            ("MPI_Init", 0, 1000),
            ("MPI_Barrier", 1000 + work, 1010),
            ("MPI_Finalize", 1010, 1011),
        ];
        calls
            .into_iter()
            .flat_map(|(name, enter, leave)| [(enter, Enter(name)), (leave, Leave(name))])
            .collect()
    };
    assert_efficiency(
        &overview(&trace(1, &[], &[process(8), process(4)])),
        0.75,
        0.8,
        10.0,
    );
}

#[test]
fn a_traces_efficiencies_leave_out_the_work_before_and_after_mpi() {
    let process = |work: u64| {
        let calls = [
            ("parse", 7),
            ("MPI_Init", 3),
            ("solve", work),
            ("MPI_Barrier", 10 - work),
            ("MPI_Finalize", 2),
            ("save", 9),
        ];
        calls_in("main", &calls)
    };
    let program = trace(1, &[], &[process(8), process(4)]);
    assert_efficiency(&overview(&program), 0.75, 0.8, 10.0);
    assert_efficiency(
        &program.json("info run --time 5..15")["overview"],
        0.9,
        1.0,
        5.0,
    );
}
