//! The metrics that a Cube report does not store: those in CubePL, and the hierarchy of a raw profile.

use serde_json::Value;

use crate::program::Program;
use crate::support::cubex::{Encoding, Metric, Report};

const CALL_PATHS: [(usize, &str); 5] = [
    (0, "main|compiler|function"),
    (1, "!$omp parallel @a.c:3|openmp|parallel"),
    (2, "!$omp implicit barrier @a.c:9|openmp|implicit barrier"),
    (1, "MPI_Recv|mpi|point2point"),
    (1, "MPI_Wait|mpi|point2point"),
];

/// By call path, on two processes of two threads. The last worker misses 2 s of its parallel region.
const EXCLUSIVE_TIME: [[f64; 4]; 5] = [
    [1.0, 0.0, 3.0, 0.0],
    [4.0, 6.0, 6.0, 4.0],
    [2.0, 0.0, 0.0, 0.0],
    [2.0, 0.0, 0.0, 0.0],
    [0.5, 0.0, 0.5, 0.0],
];

/// A profile `run.cubex` with these derived metrics, each as a name and its kind and scripts.
fn with_metrics(derived: &[(&'static str, &'static str)]) -> Program {
    let metric = |name, storage, value_type, value| Metric {
        name,
        depth: 0,
        storage,
        value_type,
        value,
    };
    let visits = |path: usize, rank: usize| 2.0 * f64::from(EXCLUSIVE_TIME[path][rank] > 0.0);
    let time = |path: usize, rank: usize| EXCLUSIVE_TIME[path][rank];
    let mut metrics = vec![
        metric("visits", "EXCLUSIVE", "UINT64", Box::new(visits)),
        metric("time", "EXCLUSIVE", "DOUBLE", Box::new(time)),
    ];
    for &(name, storage) in derived {
        metrics.push(metric(name, storage, "DOUBLE", Box::new(|_, _| 0.0)));
    }
    let report = Report {
        call_paths: CALL_PATHS.map(|(depth, name)| (depth, name.into())).into(),
        processes: 2,
        threads: 2,
        metrics,
        encoding: Encoding::default(),
    };
    let program = Program::in_empty_folder();
    report.write(&program.folder().join("run.cubex")).unwrap();
    program
}

fn listed(info: &Value, name: &str) -> Value {
    let metrics = info["metrics"].as_array().unwrap();
    let found = metrics.iter().find(|metric| metric["name"] == name);
    found.unwrap_or_else(|| panic!("{name} is missing")).clone()
}

fn by_rank(program: &Program, metric: &str) -> Vec<f64> {
    let run = rankscope::Experiment::open(program.folder().join("run.cubex")).unwrap();
    let values = run.root().inclusive_by_rank(metric).unwrap();
    values.into_iter().map(Option::unwrap).collect()
}

#[test]
fn a_raw_profile_has_the_hierarchy_and_its_time_stays() {
    let program = with_metrics(&[]);
    let info = program.json("info run.cubex");
    for (name, total) in [
        ("time", 29.0),
        ("total_time", 38.0),
        ("execution", 29.0),
        ("comp", 24.0),
        ("mpi", 3.0),
        ("mpi_point2point", 2.0),
        ("mpi_request_completion", 1.0),
        ("mpi_collective", 0.0),
        ("omp_ibarrier", 2.0),
        ("omp_idle_threads", 9.0),
        ("omp_limited_parallelism", 2.0),
        ("imbalance", 6.0),
    ] {
        assert_eq!(listed(&info, name)["total"], total, "{name}");
    }
    assert_eq!(info["overview"]["metric"], "time");
    assert_eq!(by_rank(&program, "omp_idle_threads"), [0.0, 3.5, 0.0, 5.5]);
    assert_eq!(by_rank(&program, "imbalance_above"), [0.0, 1.0, 2.0, 0.0]);
    let chosen = program.json("tree run.cubex --metric total_time --process 1");
    assert_eq!(chosen["rows"][0]["inclusive"]["total_time"], 19.0);
}

#[test]
fn the_hierarchy_takes_no_name_and_no_column_from_the_user() {
    let program = with_metrics(&[]);
    assert!(!program.text("tree run.cubex --format csv").contains("comp"));
    let by_prefix = program.json("tree run.cubex --metric t");
    assert_eq!(by_prefix["rows"][0]["inclusive"]["time"], 29.0);
    let own = program.json("tree run.cubex --derive comp=2*time --metric comp");
    assert_eq!(own["rows"][0]["inclusive"]["comp"], 58.0);
}

#[test]
fn cubepl_is_evaluated_per_cell_or_on_sums() {
    let program = with_metrics(&[
        (
            "calls",
            "PREDERIVED_EXCLUSIVE\n${mask}[${calculation::callpath::id}] * metric::time(e)\n\
             { global(mask); ${i} = 0; // the ids count down\n\
               while (${i} < ${cube::#callpaths}) {\n\
                 if (${cube::region::name}[${cube::callpath::calleeid}[${i}]] =~ /^MPI_(Recv|Send)$/) \
                   { ${mask}[${i}] = 1; };\n\
                 ${i} = ${i} + 1; }; }",
        ),
        (
            "rest",
            "POSTDERIVED\nmetric::time() - metric::calls() - metric::absent()",
        ),
        (
            "per_visit",
            "POSTDERIVED\nmetric::time() / metric::visits()",
        ),
        (
            "sum_of_means",
            "PREDERIVED_EXCLUSIVE\nmetric::time() / metric::visits()",
        ),
        (
            "long",
            "PREDERIVED_EXCLUSIVE\n{ if (metric::time() > 3 and not(metric::time() == 6)) { return 1; }; return 0; }",
        ),
        ("doubled", "PREDERIVED_INCLUSIVE\n2 * metric::time()"),
    ]);
    let info = program.json("info run.cubex");
    for (name, total) in [
        ("calls", 2.0),
        ("rest", 27.0),
        ("per_visit", 29.0 / 20.0),
        ("sum_of_means", 14.5),
        ("long", 2.0),
        ("doubled", 58.0),
    ] {
        assert_eq!(listed(&info, name)["total"], total, "{name}");
    }
    assert_eq!(by_rank(&program, "rest"), [7.5, 6.0, 9.5, 4.0]);
    assert_eq!(by_rank(&program, "long"), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(by_rank(&program, "doubled"), [19.0, 12.0, 19.0, 8.0]);
}

#[test]
fn a_script_that_cannot_be_evaluated_costs_only_its_metric() {
    let deep = format!("POSTDERIVED\n{}1", "(".repeat(100_000)).leak();
    let program = with_metrics(&[
        ("egg", "POSTDERIVED\nmetric::hen()"),
        ("hen", "POSTDERIVED\nmetric::egg()"),
        ("deep", deep),
        ("cut", "POSTDERIVED\n{ return 1 +"),
        ("after_cut", "POSTDERIVED\nmetric::cut()"),
        ("local", "PREDERIVED_EXCLUSIVE\n${calculation::sysres::id}"),
        ("endless", "POSTDERIVED\n{ while (1) { }; }"),
        (
            "growing",
            "POSTDERIVED\n{ ${x} = metric::time(); while (1) { ${x} = ${x} * ${x}; }; }",
        ),
        (
            "filling",
            "PREDERIVED_EXCLUSIVE\n{ while (1) { ${a}[${i}] = 1; ${i} = ${i} + 1; }; }",
        ),
    ]);
    let outcome = program.run("info run.cubex --format json");
    let info: Value = serde_json::from_str(&outcome.output).unwrap();
    assert_eq!(listed(&info, "time")["total"], 29.0);
    for (name, reason) in [
        ("egg", "circle"),
        ("deep", "nesting"),
        ("cut", "a value is missing in line 1"),
        ("after_cut", "it needs cut"),
        ("local", "is not supported"),
        ("endless", "steps"),
        ("growing", "terms"),
    ] {
        let metric = listed(&info, name);
        assert!(
            metric["total"].is_null() && metric.to_string().contains(reason),
            "{metric}"
        );
    }
    assert!(listed(&info, "filling")["total"].is_null());
    assert!(
        outcome.errors.contains("array elements"),
        "{}",
        outcome.errors
    );
}
