//! The command line's numbers, which the window's must equal.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

pub const TIME: &str = "time (sec)";

pub fn json(arguments: &[&str], paths: &[&Path]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rankscope"));
    let output = command
        .args(arguments)
        .args(paths)
        .args(["--format", "json"])
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A function's value over all its contexts. Its stored name need only contain `name`.
pub fn function(path: &Path, name: &str, scope: &str, metric: &str) -> f64 {
    let table = json(&["tree", "--view", "flat", "--depth", "1"], &[path]);
    let row = table["rows"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["name"].as_str().unwrap().contains(name));
    row.unwrap()[scope][metric].as_f64().unwrap_or(0.0)
}

pub fn total(path: &Path, options: &[&str]) -> f64 {
    json(&[&["tree", "--depth", "0"], options].concat(), &[path])["rows"][0]["inclusive"][TIME]
        .as_f64()
        .unwrap()
}

/// A function's exclusive time on every rank.
pub fn ranks(path: &Path, function: &str) -> Vec<f64> {
    let answer = json(&["ranks", "--exclusive", "--function", function], &[path]);
    answer["values"]
        .as_array()
        .unwrap()
        .iter()
        .map(|value| value.as_f64().unwrap())
        .collect()
}
