//! Which files are Caliper's.

use std::path::{Path, PathBuf};

use crate::bytes::glance;
use crate::formats::common::gzip::start_of;
use crate::formats::common::paths::{file_name, is_named_as_chrome_trace};
use crate::formats::common::text::text_of;

pub const LARGEST_FILE: u64 = 1 << 30;

/// The file itself, or the one profile of a folder. A folder with several is no run, but many.
pub fn only_profile(path: &Path) -> Option<PathBuf> {
    let Ok(entries) = glance::paths_in(path) else {
        return is_profile(path).then(|| path.to_owned());
    };
    let mut profiles = entries.into_iter().filter(|file| {
        (has_extension(file, "cali") || has_extension(file, "json"))
            && !is_named_as_chrome_trace(file)
            && glance::is_file(file)
            && is_profile(file)
    });
    let first = profiles.next()?;
    match profiles.next() {
        Some(_) => None,
        None => Some(first),
    }
}

fn has_extension(file: &Path, wanted: &str) -> bool {
    // macOS leaves a `._NAME` beside each file that it copies.
    !file_name(file).starts_with("._")
        && file
            .extension()
            .is_some_and(|own| own.eq_ignore_ascii_case(wanted))
}

fn is_profile(file: &Path) -> bool {
    if has_extension(file, "cali") {
        return true;
    }
    let start = start_of(file, 64 << 10).unwrap_or_default();
    let Ok(text) = text_of(&start) else {
        return false;
    };
    let text = text.trim_start();
    // Caliper writes the rows first, and a tool that sorts keys puts the columns before them.
    let letters = text.chars().filter(|letter| !letter.is_whitespace());
    let starts_with_rows = letters.take(10).eq("{\"data\":[[".chars());
    text.starts_with("__rec=")
        || starts_with_rows
        || (text.starts_with('{') && text.contains("\"column_metadata\""))
}
