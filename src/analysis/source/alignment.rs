//! Which lines of two versions of a file are the same, wherever they have moved.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::model::Symbols;

/// Two huge files with nothing in common would take minutes. After this long the diff is right, but not the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

/// A line's number in the earlier and in the later version. One that was removed or added has only one.
pub type AlignedLine = [Option<u32>; 2];

/// Every line of both, in the order of a unified diff. A line that is only indented differently can be the same.
pub fn align(texts: [&[String]; 2]) -> Vec<AlignedLine> {
    let exact = align_by(texts, |line| line);
    let loose = align_by(texts, str::trim);
    // Indentation tells the heads of nested loops apart, so it is ignored only where that pairs more lines.
    if loose.len() < exact.len() {
        loose
    } else {
        exact
    }
}

fn align_by(texts: [&[String]; 2], key: fn(&str) -> &str) -> Vec<AlignedLine> {
    let [before, after] = texts.map(|lines| lines.iter().map(|line| key(line)).collect::<Vec<_>>());
    let deadline = Some(Instant::now() + PATIENCE);
    let number = |index: usize| Some(index as u32 + 1);
    let mut lines = Vec::new();
    for step in capture_diff_slices_deadline(Algorithm::Patience, &before, &after, deadline) {
        let (tag, old, new) = step.as_tag_tuple();
        if tag == DiffTag::Equal {
            lines.extend(old.zip(new).map(|(old, new)| [number(old), number(new)]));
        } else {
            lines.extend(old.map(|old| [number(old), None]));
            lines.extend(new.map(|new| [None, number(new)]));
        }
    }
    lines
}

/// Whether some function starts on another line in one run than in the other. Then they were not built from one text.
pub fn has_moved_functions(runs: [(&Symbols, &str); 2]) -> bool {
    let [before, after] = runs.map(|(symbols, file)| {
        let mut starts: FxHashMap<&str, Vec<u32>> = FxHashMap::default();
        for function in symbols.functions() {
            if function.line > 0 && symbols.file(function.file) == file {
                starts
                    .entry(&function.name)
                    .or_default()
                    .push(function.line);
            }
        }
        starts
    });
    before.iter().any(|(name, lines)| {
        let later = after.get(name);
        later.is_some_and(|later| !lines.iter().any(|line| later.contains(line)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shifted_and_indented_lines_pair_and_changed_ones_do_not() {
        let lines = |text: &str| text.split('|').map(str::to_owned).collect::<Vec<_>>();
        let found = align([&lines("a|b|c"), &lines("if (x)|  a|B|c")]);
        let expected = [
            [None, Some(1)],
            [Some(1), Some(2)],
            [Some(2), None],
            [None, Some(3)],
            [Some(3), Some(4)],
        ];
        assert_eq!(found, expected);
    }
}
