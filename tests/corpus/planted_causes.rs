//! Simulated programs whose slowness has a known cause, against the simulator's own runs of the changed programs.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::cells::{list, text};

const TOLERANCE: f64 = 0.02;

/// `RANKSCOPE_PYTHON` names a Python that has the package `otf2`, and `RANKSCOPE_SEEDS` how many seeds to try.
#[test]
#[ignore = "needs RANKSCOPE_CORPUS to name a folder with tools/make_planted_causes.py"]
fn the_guilty_function_is_the_first_cause_and_predictions_hold() {
    let root =
        PathBuf::from(std::env::var_os("RANKSCOPE_CORPUS").expect("RANKSCOPE_CORPUS is not set"));
    let python = std::env::var_os("RANKSCOPE_PYTHON").unwrap_or("python3".into());
    let seeds: u32 = std::env::var("RANKSCOPE_SEEDS").map_or(3, |count| count.parse().unwrap());
    let mut worst: f64 = 0.0;
    for seed in 1..=seeds {
        let folder = tempfile::tempdir().unwrap();
        let mut simulator = Command::new(&python);
        simulator
            .arg(root.join("tools/make_planted_causes.py"))
            .arg(folder.path());
        let status = simulator
            .args(["--seed", &seed.to_string()])
            .status()
            .unwrap();
        assert!(
            status.success(),
            "the simulator needs `pip install otf2==3.2`"
        );
        let truths: Value =
            serde_json::from_slice(&std::fs::read(folder.path().join("truth.json")).unwrap())
                .unwrap();
        for (program, truth) in truths.as_object().unwrap() {
            let error = check(
                &folder.path().join(program),
                truth,
                &format!("{program} of seed {seed}"),
            );
            worst = worst.max(error);
        }
    }
    println!(
        "The worst prediction of {seeds} seeds is off by {:.2} %",
        100.0 * worst
    );
}

/// Returns the largest relative error of a prediction.
fn check(trace: &Path, truth: &Value, what: &str) -> f64 {
    let first = &json(trace, &["causes", "--top", "1"])["causes"][0];
    assert_eq!(first["name"], truth["guilty"]["function"], "{what}");
    let guilty = list(&truth["guilty"]["ranks"]);
    let blamed = list(&first["processes"]);
    assert!(
        !blamed.is_empty() && blamed.iter().all(|process| guilty.contains(process)),
        "{what}: {first}"
    );

    let mut scenarios = vec![("ideal_network".to_owned(), "--ideal-network".to_owned())];
    for (role, name) in [
        ("guilty", &truth["guilty"]["function"]),
        ("decoy", &truth["decoy"]),
    ] {
        scenarios.push((
            format!("{role}_balanced"),
            format!("--balance={}", text(name)),
        ));
        scenarios.push((
            format!("{role}_twice_as_fast"),
            format!("--faster={}=2", text(name)),
        ));
    }
    let mut worst: f64 = 0.0;
    for (key, option) in scenarios {
        let predicted = json(trace, &["whatif", &option])["predicted"]
            .as_f64()
            .unwrap();
        let simulated = truth[&key].as_f64().unwrap();
        let error = (predicted / simulated - 1.0).abs();
        assert!(
            error <= TOLERANCE,
            "{what}: {key} is {predicted}, not {simulated}"
        );
        worst = worst.max(error);
    }
    worst
}

fn json(trace: &Path, arguments: &[&str]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rankscope"));
    let output = command
        .args(arguments)
        .arg(trace)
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
