//! OTF2 traces against the reference library, and their waits against Scalasca's formulas.

use std::path::Path;
use std::process::Command;

use rankscope::internal::{Engine, Progress, Study, TableOf, ViewKind};
use rankscope::{Context, Experiment};
use serde_json::Value;

use crate::cells::{list, path, text};
use crate::root_causes;

pub fn check(folder: &Path, expected: &Value) {
    let run = Experiment::open(folder).unwrap().with_raw_clocks();
    assert_eq!(run.format(), "otf2");
    let damage: Vec<String> = run
        .warnings()
        .filter(|warning| warning.contains("event file"))
        .collect();
    assert_eq!(damage, [""; 0]);
    assert_eq!(
        run.ranks().collect::<Vec<_>>(),
        list(&expected["ranks"])
            .iter()
            .map(text)
            .collect::<Vec<_>>()
    );
    assert_eq!(run.contexts().count() - 1, expected["context_count"]);
    check_profile(&run, expected);
    check_flat_view(folder, expected);
    check_waits(&run, expected);
    check_trace(folder, expected);

    let mut comms = command(&["comms"], folder);
    // The reference has no sizes, but they must add up to its messages.
    let sizes = comms["messages"]
        .as_object_mut()
        .unwrap()
        .remove("sizes")
        .unwrap();
    for key in ["count", "bytes"] {
        let sum = |list: &Value| -> u64 {
            list.as_array()
                .unwrap()
                .iter()
                .map(|item| item[key].as_u64().unwrap())
                .sum()
        };
        assert_eq!(sum(&sizes), sum(&expected["messages"]["pairs"]), "{key}");
    }
    for key in ["messages", "rma", "collectives"] {
        assert_same(&comms[key], &expected[key], key);
    }
    assert_same(
        &command(&["waits"], folder)["clock_violations"],
        &expected["clock_violations"],
        "clock violations",
    );
    check_time_ranges(folder, expected);
}

fn command(arguments: &[&str], folder: &Path) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rankscope"));
    let output = command
        .args(arguments)
        .arg(folder)
        .args(["--format", "json", "--raw-clocks"])
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Whole numbers exactly, and others to 1e-9 + 1e-9 relative.
#[track_caller]
fn assert_same(found: &Value, expected: &Value, what: &str) {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => {
            assert_eq!(
                found.len(),
                expected.len(),
                "{what} is {found:?}, not {expected:?}"
            );
            expected
                .iter()
                .for_each(|(key, value)| assert_same(&found[key], value, &format!("{what}.{key}")));
        }
        (Value::Array(found), Value::Array(expected)) => {
            assert_eq!(found.len(), expected.len(), "the length of {what}");
            found
                .iter()
                .zip(expected)
                .zip(0..)
                .for_each(|((a, b), at)| assert_same(a, b, &format!("{what}[{at}]")));
        }
        (Value::Number(a), Value::Number(b)) => {
            let tolerance = if b.is_f64() { 1e-9 } else { 0.0 };
            let a = a.as_f64().unwrap();
            let b = b.as_f64().unwrap();
            assert!(
                (a - b).abs() <= tolerance * (1.0 + b.abs()),
                "{what} is {a}, not {b}"
            );
        }
        _ => assert_eq!(found, expected, "{what}"),
    }
}

fn context<'a>(run: &'a Experiment, row: &Value) -> Context<'a> {
    let child =
        |parent: Context<'a>, name| parent.children().find(|child| child.name() == text(name));
    list(&row["path"])
        .iter()
        .try_fold(run.root(), child)
        .unwrap_or_else(|| panic!("{} is missing", row["path"]))
}

fn check_profile(run: &Experiment, expected: &Value) {
    let metrics = list(&expected["metrics"]);
    assert_eq!(
        run.metrics()
            .filter(|metric| metric.name() != "gpu_idle")
            .count(),
        metrics.len() + expected["waits"].as_object().unwrap().len() + root_causes::METRICS.len()
    );
    for metric in metrics {
        let name = text(&metric["name"]);
        assert_same(
            &run.root().inclusive(name).unwrap().into(),
            &metric["total"],
            name,
        );
        for row in list(&expected["contexts"]) {
            let context = context(run, row);
            let what = format!("{name} of {}", row["path"]);
            assert_same(
                &context.inclusive(name).unwrap().into(),
                &row["inclusive"][name],
                &what,
            );
            assert_same(
                &context.exclusive(name).unwrap().into(),
                &row["exclusive"][name],
                &what,
            );
        }
    }
    for row in list(&expected["per_rank"]) {
        let context = context(run, row);
        let name = text(&row["metric"]);
        let found = if row["scope"] == "inclusive" {
            context.inclusive_by_rank(name)
        } else {
            context.exclusive_by_rank(name)
        };
        assert_same(
            &found.unwrap().into(),
            &row["values"],
            &format!("{name} of {}", row["path"]),
        );
    }
}

fn check_flat_view(folder: &Path, expected: &Value) {
    let flat = command(&["tree", "--view", "flat", "--depth", "1"], folder);
    for function in list(&expected["flat"]) {
        // The reference merges functions of one name, such as a kernel and its stub.
        let name = &function["function"];
        let rows: Vec<&Value> = list(&flat["rows"])
            .iter()
            .filter(|row| row["name"] == *name)
            .collect();
        assert!(!rows.is_empty(), "{name} is missing");
        for scope in ["inclusive", "exclusive"] {
            for (metric, value) in function[scope].as_object().unwrap() {
                let found: f64 = rows
                    .iter()
                    .filter_map(|row| row[scope][metric].as_f64())
                    .sum();
                assert_same(
                    &found.into(),
                    value,
                    &format!("flat {scope} {metric} of {name}"),
                );
            }
        }
    }
}

fn check_waits(run: &Experiment, expected: &Value) {
    for (pattern, waits) in expected["waits"].as_object().unwrap() {
        for row in list(&waits["contexts"]) {
            let context = context(run, row);
            let what = format!("{pattern} of {:?}", path(context));
            assert_same(
                &context.exclusive_by_rank(pattern).unwrap().into(),
                &row["values"],
                &what,
            );
        }
        assert_same(
            &run.root().inclusive(pattern).unwrap().into(),
            &waits["total"],
            pattern,
        );
    }
}

fn check_trace(folder: &Path, expected: &Value) {
    let progress = Progress::default();
    let table = Engine::default()
        .get(&TableOf(Study::of([folder]), ViewKind::TopDown), &progress)
        .unwrap();
    let run = &table.runs()[0].whole;
    assert_eq!(run.origin.events, expected["events"]["total"].as_u64());
    let trace = run.trace.as_ref().unwrap();
    let seconds = |ticks| Value::from(ticks as f64 / trace.ticks_per_second() as f64);
    assert_same(
        &seconds(trace.span().start),
        &expected["trace"]["first"],
        "the first time",
    );
    assert_same(
        &seconds(trace.span().end),
        &expected["trace"]["last"],
        "the last time",
    );
    let communication = trace.communication(&progress).unwrap().unwrap();
    assert_eq!(communication.unattributed, 0);
    let counters = list(&expected["counters"]);
    assert!(communication.counters.iter().all(|track| {
        counters
            .iter()
            .any(|counter| counter["name"] == *track.name)
    }));
    for counter in counters {
        let tracks = || {
            communication
                .counters
                .iter()
                .filter(|track| counter["name"] == *track.name)
        };
        let found = serde_json::json!({
            "name": counter["name"],
            "readings": tracks().map(|track| track.count).sum::<u64>(),
            "min": tracks().map(|track| track.min).reduce(f64::min),
            "max": tracks().map(|track| track.max).reduce(f64::max),
        });
        assert_same(&found, counter, text(&counter["name"]));
    }
}

/// Three ranges that tile the run add up to it, in every metric.
fn check_time_ranges(folder: &Path, expected: &Value) {
    let [first, last] = ["first", "last"].map(|end| expected["trace"][end].as_f64().unwrap());
    let [early, late] = [0.6, 0.9].map(|share| first + share * (last - first));
    let ranges = [
        format!("..{early}"),
        format!("{early}..{late}"),
        format!("{late}.."),
    ];
    let parts = ranges.map(|range| command(&["tree", "--depth", "0", "--time", &range], folder));
    let metrics = list(&expected["metrics"])
        .iter()
        .map(|metric| (text(&metric["name"]), metric));
    for (name, metric) in metrics.chain(
        expected["waits"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, it)| (&**name, it)),
    ) {
        let sum: f64 = parts
            .iter()
            .map(|part| part["rows"][0]["inclusive"][name].as_f64().unwrap_or(0.0))
            .sum();
        assert_same(
            &sum.into(),
            &metric["total"],
            &format!("{name} over three ranges"),
        );
    }
}
