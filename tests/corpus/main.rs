//! Holds every experiment of a corpus against the values that the reference tools compute for it.

mod cells;
mod chrome_trace;
mod compare;
mod cubex;
mod hpctoolkit;
mod kamping;
mod otf2;
mod overview;
mod planted_causes;
mod profiles;
mod root_causes;

use std::path::{Path, PathBuf};

use serde_json::Value;

/// Panics at the first difference between an experiment and its expected values.
type Check = fn(experiment: &Path, expected: &Value);

const FAMILIES: &[(&str, Check)] = &[
    ("hpctoolkit-xml", hpctoolkit::check),
    ("hpctoolkit-sparse", hpctoolkit::check),
    ("cubex", cubex::check),
    ("kamping", kamping::check),
    ("otf2", otf2::check),
    ("caliper", profiles::check_caliper),
    ("tau", profiles::check_tau),
    ("chrome-trace", chrome_trace::check),
];

/// `RANKSCOPE_CORPUS_ONLY` narrows the test to the experiments whose `family/name` contains it.
#[test]
#[ignore = "needs RANKSCOPE_CORPUS to name a folder with corpus/ and expected/"]
fn every_experiment_equals_its_expected_values() {
    let root =
        PathBuf::from(std::env::var_os("RANKSCOPE_CORPUS").expect("RANKSCOPE_CORPUS is not set"));
    let only = std::env::var("RANKSCOPE_CORPUS_ONLY").unwrap_or_default();
    let scratch = tempfile::tempdir().unwrap();
    let mut checked = 0;
    let mut failed = Vec::new();
    for (family, check) in FAMILIES {
        for name in experiment_names(&root.join("expected").join(family)) {
            let label = format!("{family}/{name}");
            if !label.contains(&only) {
                continue;
            }
            let expected = std::fs::read(root.join(format!("expected/{label}.json"))).unwrap();
            let expected: Value = serde_json::from_slice(&expected).unwrap();
            let folder = unpacked(&root.join("corpus").join(family), &name, scratch.path());
            checked += 1;
            let check_all = || {
                check(&folder, &expected);
                if expected["opens"] != false && expected.get("folder").is_none() {
                    overview::check(&folder);
                }
            };
            if std::panic::catch_unwind(check_all).is_err() {
                eprintln!("^^^ in {label}");
                failed.push(label);
            }
        }
    }
    assert!(checked > 0, "no experiment was found");
    assert!(
        failed.is_empty(),
        "{} of {checked} differ: {failed:?}",
        failed.len()
    );
    println!("{checked} experiments equal their expected values");
}

fn experiment_names(expected: &Path) -> Vec<String> {
    let files = expected
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> = files
        .filter_map(|file| file.strip_suffix(".json").map(str::to_owned))
        .collect();
    names.sort();
    names
}

fn unpacked(family: &Path, name: &str, scratch: &Path) -> PathBuf {
    let archive = family.join(format!("{name}.tar.xz"));
    if !archive.exists() {
        return family.join(name);
    }
    let status = std::process::Command::new("tar")
        .arg("-xJf")
        .arg(archive)
        .arg("-C")
        .arg(scratch)
        .status()
        .unwrap();
    assert!(status.success(), "cannot unpack {name}");
    scratch.join(name)
}
