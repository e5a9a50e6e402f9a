//! A row's source: where it is in each run, the file's text, and what each of its lines costs.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::study::Study;
use crate::analysis::source::line_costs::LineCost;
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;

/// Where a row is in the source, for each run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PlacesOf {
    pub study: Study,
    pub view: ViewKind,
    pub row: RowKey,
    pub metric: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Places {
    pub has_row: bool,
    /// Relative paths start here.
    pub folder: PathBuf,
    /// The row's own code; for a call, the callee.
    pub code: Option<SourcePlace>,
    pub call: Option<SourcePlace>,
    /// Where the row is a function: its most costly line.
    pub hot_line: Option<u32>,
    /// The row is about the call rather than the callee.
    pub is_call: bool,
    /// The row has no source, and these are the places of the nearest code above its most costly context that has.
    pub is_above: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourcePlace {
    /// As recorded.
    pub file: String,
    /// 0 where unknown.
    pub line: u32,
}

/// What the lines of one file cost in one run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MarginOf {
    /// Its ranks, time range and filters apply.
    pub study: Study,
    /// A position among the study's runs.
    pub run: usize,
    /// As recorded.
    pub file: String,
    /// Its name.
    pub metric: String,
}

/// In the unit that the study's runs share.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Margin {
    pub file: String,
    pub lines: Vec<LineCost>,
    /// The whole program's value; NaN for a metric whose values are no parts of it.
    pub total: f64,
    pub title: String,
    pub unit: String,
}

impl Margin {
    pub fn at(&self, line: u32) -> Option<&LineCost> {
        self.lines
            .binary_search_by_key(&line, |cost| cost.line)
            .ok()
            .map(|at| &self.lines[at])
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextOf {
    pub recorded: String,
    /// The experiment's folder.
    pub folder: PathBuf,
    /// What the user located for this very run, which comes before the recorded place.
    pub chosen: Vec<PathBuf>,
    /// What the user located for any run.
    pub remembered: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct Lookup {
    pub recorded: String,
    /// `None` where the file is not found.
    pub text: Option<Arc<SourceText>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SourceText {
    pub path: PathBuf,
    /// Without line ends, tabs and other control characters.
    pub lines: Vec<String>,
    /// In characters.
    pub width: usize,
    /// It is not UTF-8, and some characters were replaced.
    pub is_lossy: bool,
    /// A hash of the content.
    pub fingerprint: u64,
}

/// A text is part of a query that is asked in every frame, so comparing two must be quick.
impl PartialEq for SourceText {
    fn eq(&self, other: &Self) -> bool {
        (self.fingerprint, &self.path) == (other.fingerprint, &other.path)
    }
}

impl Eq for SourceText {}

impl Hash for SourceText {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.fingerprint.hash(hasher);
    }
}
