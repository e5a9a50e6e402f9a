//! Which files hold timers. KaMPIng's output has no name, extension or mark of its own.

use std::path::{Path, PathBuf};

use memchr::memmem;

use super::{flat, json};
use crate::bytes::Bytes;
use crate::bytes::glance;
use crate::formats::common::paths::file_name;

pub const LARGEST_FILE: u64 = 1 << 30;

/// Manuals and programs quote timers as examples. They are read only when they are named.
const NO_OUTPUT: [&str; 20] = [
    "md", "markdown", "rst", "adoc", "tex", "html", "ipynb", "c", "cc", "cpp", "cxx", "h", "hpp",
    "rs", "py", "r", "jl", "js", "sh", "patch",
];

/// The file itself, or those of a folder that a program may have printed, by name.
pub fn candidates(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = glance::paths_in(path) else {
        return vec![path.to_owned()];
    };
    let is_output = |file: &PathBuf| {
        let has_extension = |extension: &&str| {
            file.extension()
                .is_some_and(|own| own.eq_ignore_ascii_case(extension))
        };
        !file_name(file).starts_with('.') && !NO_OUTPUT.iter().any(has_extension)
    };
    entries.into_iter().filter(is_output).collect()
}

/// Whether the file is text with something like a document in it. A log is searched piece by piece, since it can be huge.
pub fn mentions_timers(path: &Path) -> bool {
    const PIECE: u64 = 1 << 20;
    const LOOKAHEAD: usize = 256;
    let Ok(file) = Bytes::open(path) else {
        return false;
    };
    let piece = |start: u64, length: u64| {
        file.range(start, length.min(file.size() - start), "the text")
            .unwrap_or_default()
    };
    let has_document = |start| {
        let text = piece(start, PIECE + LOOKAHEAD as u64);
        let from = |at: usize| String::from_utf8_lossy(&text[at..text.len().min(at + LOOKAHEAD)]);
        memmem::find_iter(&text, b"\"root\"").any(|at| json::is_root_key(&from(at)))
            || memmem::find_iter(&text, b"root.").any(|at| flat::has_item(&from(at)))
    };
    // Timers are mostly printed last, so a log that is too large to read is told by its end.
    let searched = file.size().saturating_sub(LARGEST_FILE)..file.size();
    is_text(&piece(0, 1024)) && searched.step_by(PIECE as usize).any(has_document)
}

/// Whether a file with this start is text. Zeros alone prove nothing: ranks that write to one log leave holes in it.
fn is_text(start: &[u8]) -> bool {
    const BELL: u8 = 0x07;
    const ESCAPE: u8 = 0x1b;
    /// Where a tar archive, whose header is text and zeros too, has its mark.
    const TAR_MARK: usize = 257;
    if !start.contains(&0) {
        return true;
    }
    let is_archive = start
        .get(TAR_MARK..)
        .is_some_and(|rest| rest.starts_with(b"ustar"));
    !is_archive
        && start
            .iter()
            .all(|&byte| matches!(byte, 0 | BELL..=b'\r' | ESCAPE | b' '..))
}
