//! Caliper's and TAU's profiles, whose contexts are known by their paths.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rankscope::{Context, Experiment};
use serde_json::Value;

use crate::cells::{assert_close, check_flat, list, path, text};
use crate::overview;

pub fn check_caliper(folder: &Path, expected: &Value) {
    let file = in_corpus(folder, &expected["path"]);
    let is_study = expected.get("folder").is_some();
    let run = check(if is_study { &file } else { folder }, "caliper", expected);
    assert_eq!(run.warnings().collect::<Vec<_>>(), [""; 0]);
    if !is_study {
        return;
    }
    overview::check(&file);
    for row in list(&expected["runs"]["rows"]) {
        let name = text(&row[0]);
        let run = Experiment::open(folder.join(name)).unwrap();
        assert_close(
            run.root().inclusive("time").unwrap(),
            row[2].as_f64(),
            0.0,
            name,
        );
    }
}

pub fn check_tau(folder: &Path, expected: &Value) {
    let run = check(folder, "tau", expected);
    let is_estimate = run.warnings().any(|warning| warning.contains("estimate"));
    assert_eq!(is_estimate, expected["tree"] == "estimated");
}

/// `folder` is that of an experiment.
fn in_corpus(folder: &Path, relative: &Value) -> PathBuf {
    folder.ancestors().nth(2).unwrap().join(text(relative))
}

fn check(opened: &Path, format: &str, expected: &Value) -> Experiment {
    let run = Experiment::open(opened).unwrap();
    assert_eq!(run.format(), format);
    let ranks: Vec<&str> = list(&expected["ranks"]).iter().map(text).collect();
    assert_eq!(run.ranks().collect::<Vec<_>>(), ranks);
    assert_eq!(run.contexts().count() - 1, expected["context_count"]);

    let metrics = list(&expected["metrics"]);
    let stored = run.metrics().filter(|it| it.name() != "time (idle)");
    assert_eq!(stored.count(), metrics.len());
    assert_eq!(run.metrics().next().unwrap().name(), metrics[0]["name"]);
    let mut summed = Vec::new();
    for metric in metrics {
        let name = text(&metric["name"]);
        let found = run.metrics().find(|it| it.name() == name).unwrap();
        assert_eq!(found.unit(), metric["unit"]);
        let total = metric["total"].as_f64();
        assert_close(run.root().inclusive(name).unwrap(), total, 0.0, name);
        if total.is_some() {
            summed.push(name);
        }
    }
    check_flat(opened, expected, &summed, Some(0.0));
    check_contexts(&run, expected, &summed);
    run
}

fn check_contexts(run: &Experiment, expected: &Value, summed: &[&str]) {
    let by_path: HashMap<Vec<String>, Context<'_>> =
        run.contexts().map(|it| (path(it), it)).collect();
    let context = |row: &Value| {
        let names: Vec<String> = list(&row["path"])
            .iter()
            .map(|it| text(it).into())
            .collect();
        *by_path
            .get(&names)
            .unwrap_or_else(|| panic!("{names:?} is missing"))
    };
    for row in list(&expected["contexts"]) {
        for metric in list(&expected["metrics"])
            .iter()
            .map(|it| text(&it["name"]))
        {
            let what = format!("{metric} of {}", row["path"]);
            let found = context(row).inclusive(metric).unwrap();
            let inclusive = row["inclusive"][metric].as_f64();
            if !summed.contains(&metric) {
                assert_close(found, inclusive, 0.0, &what);
                continue;
            }
            let inclusive = inclusive.unwrap_or(0.0);
            assert_close(found, Some(inclusive), 0.0, &what);
            let exclusive = row["exclusive"][metric].as_f64().unwrap_or(0.0);
            let found = context(row).exclusive(metric).unwrap();
            assert_close(found, Some(exclusive), inclusive, &what);
        }
    }
    for row in list(&expected["per_rank"]) {
        let metric = text(&row["metric"]);
        let inclusive = context(row).inclusive_by_rank(metric).unwrap();
        let found = if row["scope"] == "exclusive" {
            context(row).exclusive_by_rank(metric).unwrap()
        } else {
            inclusive.clone()
        };
        assert_eq!(found.len(), list(&row["values"]).len());
        for (rank, value) in list(&row["values"]).iter().enumerate() {
            let what = format!("{metric} of {} on rank {rank}", row["path"]);
            assert_close(found[rank], value.as_f64(), inclusive[rank].unwrap(), &what);
        }
    }
}
