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
    for row in list(&expected["per_rank"]) {
        check_ranks(context(row), row);
    }
    if folder.ends_with("btmz-hybrid") {
        check_hierarchy(&run, &folder.with_file_name("btmz-summary"), &[]);
    }
    if folder.ends_with("mapflow-5m-p20") {
        // The rules of Score-P 5 count waiting for a request as point-to-point, and no imbalance was computed.
        let other_rules = [
            "mpi_point2point",
            "mpi_communication",
            "bytes_p2p",
            "bytes_received_p2p",
            "imbalance",
            "imbalance_above",
            "imbalance_below",
        ];
        check_hierarchy(
            &run,
            &folder.with_file_name("mapflow-derived"),
            &other_rules,
        );
    }
}

/// Every cell of a raw profile's hierarchy against what `cube_remap2` made of that profile.
fn check_hierarchy(raw: &Experiment, remapped: &Path, other_rules: &[&str]) {
    let remapped = Experiment::open(remapped).unwrap();
    let mut compared = 0;
    for metric in raw.metrics().map(|metric| metric.name()) {
        let theirs = if metric == "total_time" {
            "time"
        } else {
            metric
        };
        let Ok(Some(whole)) = remapped.root().inclusive(theirs) else {
            continue;
        };
        let is_listed = remapped.metrics().any(|known| known.name() == theirs);
        if !is_listed || metric == "time" || other_rules.contains(&metric) {
            continue;
        }
        compared += 1;
        let scale = whole * 1e-3 + 1e-3;
        for (own, other) in raw.contexts().zip(remapped.contexts()) {
            let what = format!("{metric} of {}", own.name());
            let total = own.inclusive(metric).unwrap();
            assert_close(total, other.inclusive(theirs).unwrap(), scale, &what);
            let cells = own.exclusive_by_rank(metric).unwrap();
            for (found, expected) in cells
                .into_iter()
                .zip(other.exclusive_by_rank(theirs).unwrap())
            {
                assert_close(found, expected, scale, &what);
            }
        }
    }
    assert!(compared > 30, "only {compared} metrics were compared");
}

/// Gives the names of the metrics that have sums.
fn check_metrics<'a>(run: &Experiment, expected: &'a Value) -> Vec<&'a str> {
    // What the reader adds comes after the report's own metrics.
    let own = list(&expected["metrics"]);
    for metric in run.metrics().take(own.len()) {
        assert!(
            own.iter().any(|it| it["name"] == metric.name()),
            "{}",
            metric.name()
        );
    }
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
        let total = metric["total"].as_f64();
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
