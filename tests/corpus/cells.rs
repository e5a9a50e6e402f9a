//! Reading expected values, and holding single numbers against them.

use std::path::Path;
use std::process::Command;

use rankscope::Context;
use serde_json::Value;

pub fn list(value: &Value) -> &[Value] {
    value
        .as_array()
        .unwrap_or_else(|| panic!("{value} is no list"))
}

pub fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is no text"))
}

/// The names from below the root down to the context.
pub fn path(context: Context<'_>) -> Vec<String> {
    let upwards = std::iter::successors(Some(context), |context| context.parent());
    let mut names: Vec<String> = upwards.map(|context| context.name().into_owned()).collect();
    names.pop();
    names.reverse();
    names
}

/// Within 1e-9 of the expected value, or of `scale` where that is larger. `None` is unknown.
#[track_caller]
pub fn assert_close(found: Option<f64>, expected: Option<f64>, scale: f64, what: &str) {
    let is_close = match (found, expected) {
        (Some(found), Some(expected)) => {
            (found - expected).abs() <= 1e-9 * expected.abs().max(scale.abs())
        }
        _ => found == expected,
    };
    assert!(is_close, "{what} is {found:?}, not {expected:?}");
}

/// What the command line prints about an experiment.
pub fn printed(subcommand: &str, folder: &Path, options: &[&str]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rankscope"));
    let output = command
        .arg(subcommand)
        .arg(folder)
        .args(["--format", "json"])
        .args(options)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The command line leaves out zeros, and writes `null` for what is unknown.
pub fn cell(row: &Value, scope: &str, metric: &str) -> Option<f64> {
    row[scope].get(metric).map_or(Some(0.0), Value::as_f64)
}

/// `unlisted` is what a metric that an expected row leaves out stands for.
pub fn check_flat(folder: &Path, expected: &Value, metrics: &[&str], unlisted: Option<f64>) {
    let flat = printed("tree", folder, &["--view", "flat", "--depth", "1"]);
    for function in list(&expected["flat"]) {
        let name = &function["function"];
        // The reference tools merge functions of one name, such as a kernel and its stub.
        let rows: Vec<&Value> = list(&flat["rows"])[1..]
            .iter()
            .filter(|row| row["name"] == *name)
            .collect();
        assert!(!rows.is_empty(), "{name} is missing");
        for (&metric, scope) in metrics
            .iter()
            .flat_map(|metric| [(metric, "inclusive"), (metric, "exclusive")])
        {
            let value = function[scope][metric].as_f64();
            let scale = function["inclusive"][metric].as_f64();
            assert_close(
                rows.iter().map(|row| cell(row, scope, metric)).sum(),
                value.or(unlisted),
                scale.unwrap_or(0.0),
                &format!("{scope} {metric} of {name}"),
            );
        }
    }
}
