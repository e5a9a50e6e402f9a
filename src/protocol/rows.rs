//! Naming rows, and finding them by name or from another view.

use super::row_path::RowPath;
use serde::{Deserialize, Serialize};

use super::study::Study;
use crate::analysis::table::{Column, RowKey};
use crate::analysis::view::{Role, ViewKind};
use crate::model::{Category, Kind};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub key: RowKey,
    pub kind: Kind,
    pub role: Role,
    pub category: Category,
    /// The profiler made the frame up where there is no function.
    pub is_placeholder: bool,
    /// As the file stores it: what a literal filter takes.
    pub stored_name: String,
    /// Demangled.
    pub full_name: String,
    /// With templates and parameters folded.
    pub short_name: String,
    /// What tells it from siblings of the same name: parameters, or the function of a loop in the flat view.
    pub detail: Option<String>,
    /// Paths are empty and lines are 0 where unknown.
    pub file: String,
    /// `file` is a path, and no remark that it is unknown.
    pub has_source: bool,
    pub line: u32,
    pub call_file: String,
    pub call_line: u32,
    pub module: String,
    /// For each run, whether it has the row. Empty in a list of findings.
    pub in_runs: Vec<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    Root,
    /// By the id that the first run's file gives it.
    Context(u32),
    /// In all its contexts.
    Function(String),
    /// Any row of any view.
    Path(RowPath),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FindRow(pub Study, pub Target);

/// The row of another view that stands for the same code: of several contexts, the most costly.
/// It is the root where that view has none.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Counterpart {
    pub study: Study,
    pub from: ViewKind,
    pub row: RowKey,
    pub to: ViewKind,
    pub metric: String,
}

/// The last row of the hot path. `Expansion::Reveal` opens the way to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HotPath {
    pub study: Study,
    pub view: ViewKind,
    pub from: RowKey,
    pub column: Column,
}

/// The label of a key's row, or of the root where the view has none for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LabelOf {
    pub study: Study,
    pub view: ViewKind,
    pub row: RowKey,
}

/// The keys and names of a row and of the nearest rows above it, from the row upwards.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Upwards {
    pub study: Study,
    pub view: ViewKind,
    pub row: RowKey,
}

/// Each row's path, or `None` where its view has no row for the key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PathsOf {
    pub study: Study,
    pub rows: Vec<(ViewKind, RowKey)>,
}

/// Each path's row, or `None` where that is gone or no longer one row.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RowsAt {
    pub study: Study,
    pub paths: Vec<RowPath>,
}
