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
    let paths = ["", "docs"].into_iter().flat_map(in_folder);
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

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase();
    let kept = words.replace(
        |letter: char| !letter.is_alphanumeric() && !" -_".contains(letter),
        "",
    );
    kept.replace(' ', "-")
}

/// Whether the target of a link on `page` exists.
fn exists(page: &Path, target: &str) -> bool {
    let (file, fragment) = target.split_once('#').unwrap_or((target, ""));
    let path = if file.is_empty() {
        page.to_owned()
    } else {
        page.with_file_name(file)
    };
    if fragment.is_empty() {
        return path.exists();
    }
    let text = std::fs::read_to_string(path).unwrap_or_default();
    text.lines()
        .any(|line| line.starts_with('#') && anchor(line) == fragment)
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let mut broken = Vec::new();
    for (path, text) in pages() {
        let targets = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for target in targets {
            if !target.contains("://") && !exists(&path, target) {
                broken.push(format!("{}: {target}", path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
