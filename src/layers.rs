//! Checks that imports go one way.

use std::path::Path;

/// A module may use only those before it.
const LAYERS: [&str; 17] = [
    "error", "progress", "bytes", "threads", "cache", "model", "formats", "analysis", "figure",
    "protocol", "engine", "view", "demo", "settings", "cli", "app", "api",
];

/// The modules that the file's code names, apart from its tests, which may use the writers in `demo`.
fn imports(path: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(path).unwrap();
    let is_test = path.iter().any(|part| {
        part.to_string_lossy()
            .trim_end_matches(".rs")
            .ends_with("tests")
    });
    let code = if is_test {
        ""
    } else {
        text.split("#[cfg(test)]\nmod tests {").next().unwrap()
    };
    let first_name = |rest: &str| {
        rest.chars()
            .take_while(|letter| letter.is_alphanumeric() || *letter == '_')
            .collect()
    };
    code.split("crate::").skip(1).map(first_name).collect()
}

#[test]
fn a_module_imports_only_from_those_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for (position, layer) in LAYERS.iter().enumerate() {
        let mut pending = vec![
            [source.join(layer), source.join(format!("{layer}.rs"))]
                .into_iter()
                .find(|path| path.exists())
                .unwrap(),
        ];
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
                continue;
            }
            let forbidden = imports(&path)
                .into_iter()
                .filter(|used| !LAYERS[..=position].contains(&used.as_str()));
            faults.extend(forbidden.map(|used| format!("{} uses crate::{used}", path.display())));
        }
    }
    assert_eq!(faults, [""; 0]);
}
