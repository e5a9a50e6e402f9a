//! A row's source: where it is in each run, the file's text, and what each of its lines costs.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::study::Study;
use crate::analysis::run::RunId;
use crate::analysis::source::line_costs::LineCost;
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::error::ErrorData;

/// The source of a row. One request gives all that follows from a selection, so that it costs one round trip.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourceOf {
    pub study: Study,
    pub view: ViewKind,
    pub row: RowKey,
    pub metric: String,
    /// A position among the study's runs.
    pub run: usize,
    /// Whether the first run that has the row stands in, if `run` lacks it.
    pub takes_any_run: bool,
    /// The call site or the callee. `None` takes the one that the row is about, or else the one whose file is there.
    pub wants_call: Option<bool>,
    /// What the user located for one run, which comes before the recorded place.
    pub located: Vec<(RunId, PathBuf)>,
    /// What the user located for any run.
    pub remembered: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct RowSource {
    pub run: usize,
    pub places: Places,
    /// `None` where the row has no place.
    pub shown: Option<ShownFile>,
}

#[derive(Serialize, Deserialize)]
pub struct ShownFile {
    pub place: SourcePlace,
    pub is_call: bool,
    pub text: FileText,
}

#[derive(Serialize, Deserialize)]
pub enum FileText {
    Found(Arc<SourceText>),
    Missing,
    Unreadable(ErrorData),
}

/// What the lines of that file cost. It is asked beside the text, which it would otherwise hold up.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MarginBeside(pub SourceOf);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Places {
    pub has_row: bool,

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

/// In the unit that the study's runs share.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Margin {
    /// As recorded.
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
