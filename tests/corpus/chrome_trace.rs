//! Chrome traces against the values of a reference reader.

use std::path::Path;

use rankscope::{Context, Experiment};
use serde_json::Value;

use crate::cells::{assert_close, check_flat, list, printed, text};

const METRICS: [&str; 2] = ["time", "visits"];

pub fn check(folder: &Path, expected: &Value) {
    let run = Experiment::open(folder).unwrap();
    assert_eq!(run.format(), "chrome-trace");
    assert_eq!(run.ranks().count(), list(&expected["ranks"]).len());
    for (label, expected) in run.ranks().zip(list(&expected["ranks"])) {
        // Ours add the names of the process and the thread.
        let (process, thread) = text(expected).split_once(" / ").unwrap();
        assert!(
            label.starts_with(process) && label.contains(thread),
            "{label} is not {expected}"
        );
    }
    assert_eq!(run.contexts().count() - 1, expected["context_count"]);
    check_tree(&run, expected);
    check_flat(folder, expected, &METRICS, None);
    check_time_ranges(folder, expected);
    check_gpu(folder, expected);
}

fn check_gpu(folder: &Path, expected: &Value) {
    let report = printed("gpu", folder, &[]);
    for key in ["gpu", "kernels", "steps"] {
        assert_holds(&report[key], &expected[key], key);
    }
    let sum = |table: &str, key: &str| -> f64 {
        let rows = list(&report[table]).iter();
        rows.map(|row| row[key].as_f64().unwrap()).sum()
    };
    assert_close(
        Some(sum("idle", "seconds")),
        Some(sum("gpu", "idle")),
        0.0,
        "the charged idle time",
    );
}

/// Whatever is expected must be found, and may have more keys there.
fn assert_holds(found: &Value, expected: &Value, what: &str) {
    match expected {
        Value::Object(members) => {
            for (key, value) in members.iter().filter(|(key, _)| *key != "late_starter") {
                assert_holds(&found[key], value, &format!("{what}.{key}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(list(found).len(), items.len(), "the length of {what}");
            for (position, item) in items.iter().enumerate() {
                assert_holds(&found[position], item, &format!("{what}[{position}]"));
            }
        }
        Value::Number(number) if number.is_f64() => {
            assert_close(found.as_f64(), number.as_f64(), 0.0, what)
        }
        _ => assert_eq!(found, expected, "{what}"),
    }
}

/// A kernel can have the name of its sibling, so a path may lead to several.
fn contexts<'a>(run: &'a Experiment, row: &Value) -> Vec<Context<'a>> {
    let mut found = vec![run.root()];
    for name in list(&row["path"]) {
        let children = found.iter().flat_map(|parent| parent.children());
        found = children
            .filter(|child| child.name() == text(name))
            .collect();
    }
    found
}

fn check_tree(run: &Experiment, expected: &Value) {
    for metric in list(&expected["metrics"]) {
        let name = text(&metric["name"]);
        assert_close(
            run.root().inclusive(name).unwrap(),
            metric["total"].as_f64(),
            0.0,
            name,
        );
    }
    for row in list(&expected["contexts"]) {
        let [context] = contexts(run, row)[..] else {
            panic!("{} is not one context", row["path"])
        };
        for name in METRICS {
            let what = format!("{name} of {}", row["path"]);
            let found = [context.inclusive(name), context.exclusive(name)];
            for (scope, found) in ["inclusive", "exclusive"].into_iter().zip(found) {
                assert_close(found.unwrap(), row[scope][name].as_f64(), 0.0, &what);
            }
        }
    }
    for row in list(&expected["per_rank"]) {
        let context = contexts(run, row)[0];
        let name = text(&row["metric"]);
        let found = match text(&row["scope"]) {
            "inclusive" => context.inclusive_by_rank(name).unwrap(),
            _ => context.exclusive_by_rank(name).unwrap(),
        };
        assert_eq!(found.len(), list(&row["values"]).len());
        for (found, value) in found.into_iter().zip(list(&row["values"])) {
            assert_close(
                found,
                value.as_f64(),
                0.0,
                &format!("{name} of {}", row["path"]),
            );
        }
    }
}

/// Three ranges that tile the run add up to it.
fn check_time_ranges(folder: &Path, expected: &Value) {
    let duration = expected["trace"]["duration"].as_f64().unwrap();
    let [early, late] = [0.3, 0.999].map(|share| share * duration);
    let ranges = [
        format!("..{early}"),
        format!("{early}..{late}"),
        format!("{late}.."),
    ];
    let parts = ranges.map(|range| printed("tree", folder, &["--depth", "0", "--time", &range]));
    for metric in list(&expected["metrics"]) {
        let name = text(&metric["name"]);
        let of_part = |part: &Value| part["rows"][0]["inclusive"][name].as_f64().unwrap_or(0.0);
        let sum = parts.iter().map(of_part).sum();
        assert_close(
            Some(sum),
            metric["total"].as_f64(),
            0.0,
            &format!("{name} over three ranges"),
        );
    }
}
