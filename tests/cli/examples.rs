//! The manual's examples and links.

use std::path::{Path, PathBuf};

use crate::program::Program;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let in_folder = |folder| {
        root.join(folder)
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    let paths = ["", "docs", "docs/formats"].into_iter().flat_map(in_folder);
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

#[test]
fn every_example_on_the_demo_runs() {
    let program = Program::with_demo();
    let mut count = 0;
    for (path, text) in pages() {
        for arguments in text
            .replace("\\\n", "")
            .lines()
            .filter_map(|line| line.strip_prefix("rankscope "))
        {
            let words = shlex::split(arguments).unwrap();
            if words.iter().any(|word| {
                program.folder().join(word).is_dir() && word.starts_with(char::is_alphabetic)
            }) {
                let outcome = program.run(arguments);
                let expected = i32::from(arguments.contains("--fail-above"));
                assert_eq!(
                    outcome.code,
                    expected,
                    "{}: {arguments}\n{}",
                    path.display(),
                    outcome.errors
                );
                count += 1;
            }
        }
    }
    assert!(count >= 10, "only {count} examples were found");
}

#[test]
fn every_link_leads_to_a_file() {
    let mut broken = Vec::new();
    for (path, text) in pages() {
        let targets = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        let is_missing =
            |target: &&str| !target.contains("://") && !path.with_file_name(target).exists();
        broken.extend(
            targets
                .filter(is_missing)
                .map(|target| format!("{}: {target}", path.display())),
        );
    }
    assert_eq!(broken, [""; 0]);
}
