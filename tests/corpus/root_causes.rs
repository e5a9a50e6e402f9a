//! Clock repair, the critical path, delay costs, predictions and efficiencies against a reference script's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rankscope::Experiment;
use rankscope::internal::{
    AnalysedTrace, Change, Engine, Progress, Scenario, Study, TableOf, ViewKind, calls_of,
    pop_times, predict,
};
use serde_json::Value;

use crate::cells::{list, text};

pub const METRICS: [&str; 4] = [
    "critical_path",
    "critical_imbalance",
    "delay_short",
    "delay_long",
];

/// Collects the differences, so that one run shows them all.
#[derive(Default)]
struct Differences(Vec<String>);

impl Differences {
    fn compare(&mut self, found: f64, expected: &Value, what: &str) {
        let expected = expected.as_f64().unwrap_or(0.0);
        let is_close = (found - expected).abs() <= 1e-9 + 1e-6 * expected.abs();
        if !is_close {
            self.0.push(format!("{what} is {found}, not {expected}"));
        }
    }

    fn compare_lists(&mut self, found: &[f64], expected: &Value, what: &str) {
        assert_eq!(found.len(), list(expected).len(), "the length of {what}");
        for (position, (&found, expected)) in found.iter().zip(list(expected)).enumerate() {
            self.compare(found, expected, &format!("{what}[{position}]"));
        }
    }

    /// What is missing on either side is zero.
    fn compare_maps(&mut self, found: &BTreeMap<String, f64>, expected: &Value, what: &str) {
        let only_expected = expected
            .as_object()
            .unwrap()
            .keys()
            .filter(|key| !found.contains_key(*key));
        for key in found.keys().chain(only_expected) {
            let value = found.get(key).copied().unwrap_or(0.0);
            self.compare(value, &expected[key], &format!("{what} of {key}"));
        }
    }
}

#[test]
#[ignore = "needs RANKSCOPE_CORPUS to name a folder with corpus/ and expected/"]
fn every_trace_has_its_expected_causes() {
    let root =
        PathBuf::from(std::env::var_os("RANKSCOPE_CORPUS").expect("RANKSCOPE_CORPUS is not set"));
    let mut checked = 0;
    let mut failed = Vec::new();
    for entry in root.join("expected/root-causes").read_dir().unwrap() {
        let file = entry.unwrap().path();
        if file.extension().is_none_or(|extension| extension != "json") {
            continue;
        }
        let expected: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        let path = text(&expected["path"]);
        let differences = check(&root.join("corpus").join(path), &expected);
        failed.extend(
            differences
                .0
                .iter()
                .map(|difference| format!("{path}: {difference}")),
        );
        checked += 1;
    }
    assert!(checked > 0, "no trace was found");
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

fn check(folder: &Path, expected: &Value) -> Differences {
    let progress = Progress::default();
    let engine = Engine::default();
    let table = engine
        .get(&TableOf(Study::of([folder]), ViewKind::TopDown), &progress)
        .unwrap();
    let whole = &table.runs()[0].whole;
    let trace = AnalysedTrace::of(whole).unwrap();
    let graph = trace.graph(&progress).unwrap();
    let rows = graph.rows();
    let seconds = |ticks: i64| graph.seconds(ticks as f64);
    let mut differences = Differences::default();

    let repair = graph.repair.as_deref();
    let clocks = &expected["clocks"];
    let worst = repair.map_or(0, |repair| repair.worst_violation);
    differences.compare(
        seconds(worst),
        &clocks["worst_violation"],
        "the worst violation",
    );
    let worst = repair.map_or(0, |repair| repair.worst_after_offsets);
    differences.compare(
        seconds(worst),
        &clocks["worst_after_shifts"],
        "the worst violation after shifts",
    );
    let shift_of = |&row| seconds(repair.map_or(0, |repair| repair.row(row).offset));
    differences.compare_lists(
        &rows.iter().map(shift_of).collect::<Vec<_>>(),
        &clocks["shifts"],
        "shifts",
    );
    differences.compare(
        seconds(graph.run_time()),
        &expected["run_time"],
        "the run time",
    );

    let mut waiting = BTreeMap::new();
    for stall in rows.iter().flat_map(|&row| graph.stalls(row)) {
        let kind = match stall.pattern.map(|pattern| pattern.name()) {
            None => "idle",
            Some(name) if name.starts_with("omp_") => "omp_barrier",
            Some(name) => name,
        };
        *waiting.entry(kind.to_owned()).or_default() += seconds(stall.end - stall.start);
    }
    differences.compare_maps(&waiting, &expected["waiting"], "waiting");

    let threads: Vec<usize> = rows.iter().map(|row| row.index()).collect();
    check_metrics(folder, &threads, expected, &mut differences);

    let schedule = trace.schedule(&progress).unwrap();
    trace.keep_work(&progress).unwrap();
    let kept = trace.kept_work().unwrap();
    let predicted = |scenario: Scenario| {
        let from_memory = kept
            .predict(&graph, &schedule, &scenario, &progress)
            .unwrap();
        let from_events =
            predict(&graph, &schedule, &[scenario], &graph.span, &progress).unwrap()[0];
        assert!(
            (from_memory / from_events - 1.0).abs() < 1e-12,
            "{folder:?}: {from_memory} from memory, {from_events} from the events"
        );
        graph.seconds(from_events)
    };
    differences.compare(
        predicted(Scenario::default()),
        &expected["run_time"],
        "the plain replay",
    );
    let ideal = Scenario {
        has_ideal_network: true,
        ..Scenario::default()
    };
    differences.compare(
        predicted(ideal),
        &expected["what_if"]["ideal_network"],
        "the ideal network",
    );
    for (name, times) in expected["what_if"]["functions"].as_object().unwrap() {
        for (key, change) in [
            ("twice_as_fast", Change::Faster(2.0)),
            ("balanced", Change::Balanced),
        ] {
            let contexts = calls_of(&whole.tree, |context| whole.tree.name(context) == **name);
            differences.compare(
                predicted(Scenario::of(contexts, change)),
                &times[key],
                &format!("{name} {key}"),
            );
        }
    }

    let times = pop_times(whole, None, &progress).unwrap().unwrap();
    let mean =
        |times: &[(_, f64)]| times.iter().map(|&(_, time)| time).sum::<f64>() / times.len() as f64;
    let max = |times: &[(_, f64)]| times.iter().map(|&(_, time)| time).fold(0.0, f64::max);
    for (key, value) in [
        ("parallel", mean(&times.outside_mpi) / times.run_time),
        (
            "serialisation",
            max(&times.outside_mpi) / times.ideal_run_time,
        ),
        ("transfer", times.ideal_run_time / times.run_time),
        ("hybrid", mean(&times.useful) / times.run_time),
        (
            "openmp_communication",
            max(&times.useful) / max(&times.outside_mpi),
        ),
    ] {
        differences.compare(value, &expected["efficiency"][key], key);
    }
    differences
}

/// `threads` are the positions of the ranks that the expected values list.
fn check_metrics(
    folder: &Path,
    threads: &[usize],
    expected: &Value,
    differences: &mut Differences,
) {
    let run = Experiment::open(folder).unwrap();
    for metric in METRICS {
        let expected = &expected[metric];
        let total = run.root().inclusive(metric).unwrap().unwrap();
        differences.compare(total, &expected["total"], metric);

        let by_rank = run.root().inclusive_by_rank(metric).unwrap();
        let by_thread: Vec<f64> = threads.iter().map(|&rank| by_rank[rank].unwrap()).collect();
        differences.compare_lists(&by_thread, &expected["by_location"], metric);

        let mut by_function = BTreeMap::new();
        for (position, context) in run.contexts().enumerate() {
            let name = if position == 0 {
                "(no function)".into()
            } else {
                context.name().into_owned()
            };
            *by_function.entry(name).or_default() += context.exclusive(metric).unwrap().unwrap();
        }
        differences.compare_maps(&by_function, &expected["by_function"], metric);
    }
}
