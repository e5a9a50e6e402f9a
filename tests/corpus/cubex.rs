//! Cube4 reports against CubeLib.

use std::path::Path;

use rankscope::{Context, Experiment};
use serde_json::Value;

use crate::cells::{assert_close, check_flat, list, text};

pub fn check(folder: &Path, expected: &Value) {
    let run = Experiment::open(folder).unwrap();
    assert_eq!(run.format(), "cubex");
    assert_eq!(run.warnings().collect::<Vec<_>>(), [""; 0]);
    assert_eq!(
        run.ranks().collect::<Vec<_>>(),
        list(&expected["ranks"])
            .iter()
            .map(text)
            .collect::<Vec<_>>()
    );
    assert_eq!(run.contexts().count() - 1, expected["context_count"]);
    let summed = check_metrics(&run, expected);
    check_flat(folder, expected, &summed, Some(0.0));
    let context = |row: &Value| {
        run.contexts()
            .find(|context| context.id() == row["id"].as_u64())
            .unwrap()
    };
    for row in list(&expected["contexts"]) {
        check_context(context(row), row, &summed);
    }
    for row in list(&expected["per_rank"])
        .iter()
        .filter(|row| !is_derived(expected, text(&row["metric"])))
    {
        check_ranks(context(row), row);
    }
}

fn is_derived(expected: &Value, name: &str) -> bool {
    list(&expected["metrics"])
        .iter()
        .any(|metric| metric["name"] == name && text(&metric["type"]).contains("DERIVED"))
}

/// Gives the names of the metrics that have sums.
fn check_metrics<'a>(run: &Experiment, expected: &'a Value) -> Vec<&'a str> {
    let is_added = |name: &str| name == "kernel_launches" || name.ends_with(".per_launch");
    assert_eq!(
        run.metrics()
            .filter(|metric| !is_added(metric.name()))
            .count(),
        list(&expected["metrics"]).len()
    );
    let mut summed = Vec::new();
    for metric in list(&expected["metrics"]) {
        let name = text(&metric["name"]);
        assert_eq!(
            run.metrics()
                .find(|found| found.name() == name)
                .unwrap()
                .unit(),
            metric["unit"]
        );
        let total = if is_derived(expected, name) {
            None
        } else {
            metric["total"].as_f64()
        };
        assert_close(
            run.root().inclusive(name).unwrap(),
            total,
            0.0,
            &format!("the total of {name}"),
        );
        if total.is_some() {
            summed.push(name);
        }
    }
    summed
}

fn check_context(context: Context<'_>, row: &Value, metrics: &[&str]) {
    assert_eq!(
        crate::cells::path(context),
        list(&row["path"]).iter().map(text).collect::<Vec<_>>()
    );
    for &metric in metrics {
        let [inclusive, exclusive] =
            ["inclusive", "exclusive"].map(|scope| row[scope][metric].as_f64().unwrap_or(0.0));
        let what = format!("{metric} of call path {}", row["id"]);
        assert_close(
            context.inclusive(metric).unwrap(),
            Some(inclusive),
            0.0,
            &what,
        );
        assert_close(
            context.exclusive(metric).unwrap(),
            Some(exclusive),
            inclusive,
            &what,
        );
    }
}

fn check_ranks(context: Context<'_>, row: &Value) {
    let metric = text(&row["metric"]);
    let scope = text(&row["scope"]);
    let inclusive = context.inclusive_by_rank(metric).unwrap();
    let found = if scope == "exclusive" {
        context.exclusive_by_rank(metric).unwrap()
    } else {
        inclusive.clone()
    };
    let visits = context.exclusive_by_rank("visits").ok();
    assert_eq!(found.len(), list(&row["values"]).len());
    for (rank, value) in list(&row["values"]).iter().enumerate() {
        let is_masked = scope == "stored"
            && visits
                .as_ref()
                .is_some_and(|visits| visits[rank] == Some(0.0));
        let what = format!("{scope} {metric} of call path {} on rank {rank}", row["id"]);
        let expected = if is_masked { None } else { value.as_f64() };
        assert_close(found[rank], expected, inclusive[rank].unwrap_or(0.0), &what);
    }
}
