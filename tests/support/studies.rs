//! Small runs to fill the folders of a study with.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::cubex::{Encoding, Metric, Report};

/// Writes `folder/profile.cubex`, in which `main` calls each function: its name, and its seconds and calls on every
/// process.
pub fn write_profile(folder: &Path, processes: usize, functions: &[(&str, f64, f64)]) {
    let callees = functions.iter().map(|(name, ..)| (1, name.to_string()));
    let metric = |name, value_type, values: Vec<f64>| Metric {
        name,
        depth: 0,
        storage: "EXCLUSIVE",
        value_type,
        value: Box::new(move |path, _| values[path]),
    };
    let seconds = functions.iter().map(|function| function.1);
    let calls = functions.iter().map(|function| function.2);
    let report = Report {
        call_paths: [(0, "main".to_owned())]
            .into_iter()
            .chain(callees)
            .collect(),
        processes,
        threads: 1,
        metrics: vec![
            metric("visits", "UINT64", [1.0].into_iter().chain(calls).collect()),
            metric("time", "DOUBLE", [0.0].into_iter().chain(seconds).collect()),
        ],
        encoding: Encoding::default(),
    };
    std::fs::create_dir_all(folder).unwrap();
    report.write(&folder.join("profile.cubex")).unwrap();
}

/// A document of KaMPIng's timer, with these seconds on each of two ranks.
pub fn timers(seconds: &[(impl AsRef<str>, f64)], config: Value) -> Value {
    let timer = |(name, seconds): &(_, f64)| {
        let name: &str = AsRef::as_ref(name);
        (
            name.to_owned(),
            json!({"statistics": {"gather": [[seconds, seconds]]}}),
        )
    };
    let mut root: Map<String, Value> = seconds.iter().map(timer).collect();
    root.insert("statistics".to_owned(), json!({}));
    json!({"data": {"root": root}, "config": config})
}

/// Makes the folders above the file too.
pub fn write_json(file: &Path, document: &Value) {
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(file, document.to_string()).unwrap();
}
