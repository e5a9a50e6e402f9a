//! The findings of `info` against the flat view of the same run.

use std::path::Path;

use serde_json::Value;

use crate::cells::{list, printed, text};

pub fn check(folder: &Path) {
    // Whether a run must be refused is for its format's check to say.
    if rankscope::Experiment::open(folder).is_err() {
        return;
    }
    let info = printed("info", folder, &[]);
    let overview = &info["overview"];
    let Some(metric) = overview["metric"].as_str() else { return };
    let flat = printed("tree", folder, &["--view", "flat", "--depth", "1", "--metric", metric]);
    let rows = list(&flat["rows"]);
    let cost = |row: &Value, scope: &str| row[scope][metric].as_f64().unwrap_or(0.0);

    for hot in overview["hottest"].as_array().into_iter().flatten() {
        let value = hot["exclusive"].as_f64().unwrap();
        let is_its_row = |row: &Value| (cost(row, "exclusive") - value).abs() <= 1e-9 * value;
        assert!(rows.iter().any(is_its_row), "no row has the cost of {hot}");
        assert!(hot["share"].as_f64().is_none_or(|share| share <= 1.0 + 1e-9), "more than the whole: {hot}");
    }
    for uneven in overview["imbalance"].as_array().into_iter().flatten() {
        assert!(!text(&uneven["name"]).starts_with("MPI_"), "waiting is blamed for an imbalance: {uneven}");
    }
    for key in ["load_balance", "communication", "parallel"] {
        if let Some(efficiency) = overview["efficiency"][key].as_f64() {
            assert!(efficiency > 0.0 && efficiency <= 1.0 + 1e-9, "{key} is {efficiency}");
        }
    }

    let Some(shares) = overview["shares"].as_object() else { return };
    if shares.is_empty() {
        return;
    }
    let sum: f64 = shares.values().map(|share| share.as_f64().unwrap()).sum();
    assert!((sum - 1.0).abs() < 1e-3, "the shares add up to {sum}");

    // Without threads, the parallel efficiency is about the share outside MPI, or more by MPI's start and end.
    let efficiency = &overview["efficiency"];
    if let Some(parallel) = efficiency["parallel"].as_f64()
        && efficiency["master_threads_only"] == false
    {
        let computation = shares["computation"].as_f64().unwrap();
        assert!(parallel > computation - 0.05, "the efficiency is {parallel}, and computation {computation}");
    }

    // Instrumented calls of MPI do not nest, so their rows add up to MPI's share, but for idle threads and pauses.
    let is_instrumented = matches!(text(&info["format"]), "cubex" | "otf2");
    if is_instrumented && !shares.contains_key("idle") {
        let calls = rows.iter().filter(|row| text(&row["name"]).to_uppercase().starts_with("MPI_"));
        let in_calls = calls.map(|row| cost(row, "inclusive")).sum::<f64>() / cost(&rows[0], "inclusive");
        let share = |key: &str| shares.get(key).and_then(Value::as_f64).unwrap_or(0.0);
        let difference = (share("mpi") - in_calls).abs();
        assert!(difference <= 1e-3 + share("measurement"), "MPI has {}, and its calls {in_calls}", share("mpi"));
    }
}
