//! Which files of a folder can be traces, and what their names tell.

use std::path::{Path, PathBuf};

use crate::bytes::glance;
use crate::formats::common::paths::file_name;
use crate::model::natural_order;
use crate::order::OrderBy;

const KINETO_ENDING: &str = ".pt.trace.json";

/// The file itself, or the JSON files of a folder by name.
pub fn candidates(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = glance::paths_in(path) else {
        return vec![path.to_owned()];
    };
    let is_json = |file: &PathBuf| {
        let name = file_name(file).to_ascii_lowercase();
        !name.starts_with('.') && unpacked_name(&name).ends_with(".json") && glance::is_file(file)
    };
    let mut files: Vec<PathBuf> = entries.into_iter().filter(is_json).collect();
    files.order_by(|a, b| natural_order(&file_name(a), &file_name(b)));
    files
}

fn unpacked_name(name: &str) -> &str {
    name.strip_suffix(".gz").unwrap_or(name)
}

/// Kineto calls its files `<worker>.<time>.pt.trace.json`.
pub fn worker_name(file_name: &str) -> &str {
    let parts = unpacked_name(file_name)
        .strip_suffix(KINETO_ENDING)
        .and_then(|stem| stem.rsplit_once('.'));
    match parts {
        Some((worker, time)) if time.parse::<u128>().is_ok() => worker,
        _ => file_name,
    }
}
