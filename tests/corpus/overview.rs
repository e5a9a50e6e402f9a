//! The findings of `info` against the flat view of the same run.

use std::path::Path;

use serde_json::Value;

use crate::cells::{list, printed, text};

/// A finding may be `null`, but a key that is missing would make its check pass unseen.
fn field<'a>(object: &'a Value, key: &str) -> &'a Value {
    object
        .get(key)
        .unwrap_or_else(|| panic!("there is no {key} in {object}"))
}

pub fn check(folder: &Path) {
    let info = printed("info", folder, &[]);
    let overview = field(&info, "overview");
    let Some(metric) = field(overview, "metric").as_str() else {
        assert!(
            list(&info["metrics"])
                .iter()
                .all(|metric| metric["total"].is_null()),
            "no metric is examined"
        );
        return;
    };
    let flat = printed(
        "tree",
        folder,
        &["--view", "flat", "--depth", "1", "--metric", metric],
    );
    let rows = list(&flat["rows"]);
    let cost = |row: &Value, scope: &str| row[scope][metric].as_f64().unwrap_or(0.0);

    let hottest = list(field(overview, "hottest"));
    let has_own_costs = rows[1..].iter().any(|row| cost(row, "exclusive") > 0.0);
    assert!(
        !hottest.is_empty() || !has_own_costs,
        "no function is named as hot"
    );
    for hot in hottest {
        let value = hot["exclusive"].as_f64().unwrap();
        let is_its_row = |row: &Value| (cost(row, "exclusive") - value).abs() <= 1e-9 * value;
        assert!(rows.iter().any(is_its_row), "no row has the cost of {hot}");
        assert!(
            field(hot, "share")
                .as_f64()
                .is_none_or(|share| share <= 1.0 + 1e-9),
            "more than the whole: {hot}"
        );
    }
    for uneven in field(overview, "imbalance")
        .as_array()
        .into_iter()
        .flatten()
    {
        assert!(
            !text(&uneven["name"]).starts_with("MPI_"),
            "waiting is blamed for an imbalance: {uneven}"
        );
    }
    let efficiency = field(overview, "efficiency");
    if !efficiency.is_null() {
        for key in ["load_balance", "communication", "parallel"] {
            let factor = field(efficiency, key).as_f64();
            assert!(
                factor.is_none_or(|factor| factor > 0.0 && factor <= 1.0 + 1e-9),
                "{key} is {factor:?}"
            );
        }
    }

    let Some(shares) = field(overview, "shares").as_object() else {
        return;
    };
    if shares.is_empty() {
        return;
    }
    // This run's kernels and copies have metrics of their own, so its threads' time is the driver's and not the GPU's.
    if folder.ends_with("bandwidth-gpu") {
        assert!(!shares.contains_key("gpu") && shares["gpu_runtime"].as_f64() > Some(0.65));
    }
    let sum: f64 = shares.values().map(|share| share.as_f64().unwrap()).sum();
    assert!((sum - 1.0).abs() < 1e-3, "the shares add up to {sum}");

    // Without threads, the parallel efficiency is about the share outside MPI, or more by MPI's start and end.

    if let Some(parallel) = efficiency["parallel"].as_f64()
        && field(efficiency, "master_threads_only") == false
    {
        let computation = shares["computation"].as_f64().unwrap();
        assert!(
            parallel > computation - 0.05,
            "the efficiency is {parallel}, and computation {computation}"
        );
    }

    // Instrumented calls of MPI do not nest, so their rows add up to MPI's share, but for idle threads and pauses.
    let is_instrumented = matches!(text(&info["format"]), "cubex" | "otf2");
    if is_instrumented && !shares.contains_key("idle") {
        let calls = rows
            .iter()
            .filter(|row| text(&row["name"]).to_uppercase().starts_with("MPI_"));
        let in_calls =
            calls.map(|row| cost(row, "inclusive")).sum::<f64>() / cost(&rows[0], "inclusive");
        let share = |key: &str| shares.get(key).and_then(Value::as_f64).unwrap_or(0.0);
        let difference = (share("mpi") - in_calls).abs();
        assert!(
            difference <= 1e-3 + share("measurement"),
            "MPI has {}, and its calls {in_calls}",
            share("mpi")
        );
    }
}
