//! KaMPIng's output against the library's own aggregated tree.

use std::path::Path;

use rankscope::Experiment;
use serde_json::Value;

use crate::cells::{assert_close, cell, check_flat, list, path, printed, text};

pub fn check(folder: &Path, expected: &Value) {
    let run = Experiment::open(folder).unwrap();
    assert_eq!(run.format(), "kamping");
    assert_eq!(
        run.ranks().collect::<Vec<_>>(),
        list(&expected["ranks"])
            .iter()
            .map(text)
            .collect::<Vec<_>>()
    );
    assert_close(
        run.root().inclusive("time").unwrap(),
        expected["metrics"][0]["total"].as_f64(),
        0.0,
        "the total",
    );
    assert_eq!(
        run.contexts().count() - 1,
        list(&expected["contexts"]).len()
    );
    check_flat(folder, expected, &["time"], None);
    check_documents(folder, list(&expected["documents"]));
    let context = |row: &Value| {
        let names: Vec<&str> = list(&row["path"]).iter().map(text).collect();
        run.contexts()
            .find(|&context| path(context) == names)
            .unwrap_or_else(|| panic!("{names:?} is missing"))
    };
    for row in list(&expected["contexts"]) {
        for metric in ["time", "time.min", "time.max"] {
            let what = format!("{metric} of {}", row["path"]);
            assert_close(
                context(row).inclusive(metric).unwrap(),
                row["inclusive"][metric].as_f64(),
                1.0,
                &what,
            );
            assert_close(
                context(row).exclusive(metric).unwrap(),
                row["exclusive"][metric].as_f64(),
                1.0,
                &what,
            );
        }
    }
    for row in list(&expected["per_rank"]) {
        let found = if row["scope"] == "inclusive" {
            context(row).inclusive_by_rank("time")
        } else {
            context(row).exclusive_by_rank("time")
        };
        let found = found.unwrap();
        assert_eq!(found.len(), list(&row["values"]).len());
        for (found, value) in found.into_iter().zip(list(&row["values"])) {
            assert_close(
                found,
                value.as_f64(),
                1.0,
                &format!("a rank of {}", row["path"]),
            );
        }
    }
}

/// Each timer document is a run, and the counter document of the same number belongs to it.
fn check_documents(folder: &Path, documents: &[Value]) {
    let mut documents: Vec<&Value> = documents.iter().collect();
    documents.sort_by_key(|document| text(&document["file"]));
    let (timers, counters): (Vec<&Value>, Vec<&Value>) = documents
        .iter()
        .partition(|document| document["kind"] == "timer");
    assert_eq!(
        list(&printed("info", folder, &[])["runs"]).len().max(1),
        timers.len()
    );
    for (run, timer) in timers.iter().enumerate() {
        let options = ["--run", &run.to_string()];
        let info = printed("info", folder, &options);
        let tree = printed("tree", folder, &options);
        for (key, value) in timer["config"]
            .as_object()
            .unwrap()
            .iter()
            .filter(|(_, value)| value.is_string())
        {
            assert_eq!(info["facts"][key], *value);
        }
        let rows = list(&tree["rows"]);
        assert_eq!(rows.len() - 1, list(&timer["nodes"]).len());
        for node in list(&timer["nodes"]) {
            let names = list(&node["path"]);
            let row = rows
                .iter()
                .find(|row| row["depth"] == names.len() && Some(&row["name"]) == names.last())
                .unwrap();
            assert_close(
                cell(row, "inclusive", "time"),
                sum(node),
                1.0,
                &format!("{names:?} of run {run}"),
            );
        }
        for node in counters
            .get(run)
            .map_or(&[][..], |counter| list(&counter["nodes"]))
        {
            let name = text(&node["path"][0]);
            assert_close(
                cell(&rows[0], "inclusive", name),
                sum(node),
                0.0,
                &format!("the counter {name} of run {run}"),
            );
        }
    }
}

/// Over ranks and samples.
fn sum(node: &Value) -> Option<f64> {
    match &node["statistics"]["gather"] {
        Value::Array(samples) => samples.iter().flat_map(list).map(Value::as_f64).sum(),
        _ => node["statistics"]["sum"]
            .as_array()?
            .iter()
            .map(Value::as_f64)
            .sum(),
    }
}
