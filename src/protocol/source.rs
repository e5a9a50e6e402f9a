//! A row's source: where it is in each run, the file's text, and what each of its lines costs.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::study::Study;
use crate::analysis::run::RunId;
use crate::analysis::source::alignment::AlignedLine;
use crate::analysis::source::line_costs::LineCost;
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::error::ErrorData;

/// The source of a row. One request gives all text that follows from a selection, so that it costs one round trip.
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
    /// The run whose version of the file to align with it. It stands in if only its file is found.
    pub against: Option<usize>,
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
    /// `None` unless a diff was asked for and the shown file was found.
    pub other: Option<Result<OtherVersion, NoDiff>>,
}

/// The shown file as another run has it.
#[derive(Serialize, Deserialize)]
pub struct OtherVersion {
    pub run: usize,
    /// As recorded.
    pub file: String,
    pub text: Arc<SourceText>,
    /// The run that comes first in the study is the earlier.
    pub lines: Vec<AlignedLine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NoDiff {
    NotFound,
    OtherFile,
    OneFileForTwoVersions,
}

impl NoDiff {
    pub fn cause(self) -> &'static str {
        match self {
            Self::NotFound => "the other run's version of this file is not found",
            Self::OtherFile => "the other run has this row in a different file",
            Self::OneFileForTwoVersions => {
                "both runs lead to one file, but its functions start on other lines in each, so it was edited in between"
            }
        }
    }
}

/// Two versions of a file. Each pair has the earlier first.
pub struct SourceDiff<'a> {
    pub runs: [usize; 2],
    /// As recorded.
    pub files: [&'a str; 2],
    pub texts: [&'a Arc<SourceText>; 2],
    pub lines: &'a [AlignedLine],
}

impl RowSource {
    pub fn diff(&self) -> Option<SourceDiff<'_>> {
        let shown = self.shown.as_ref()?;
        let (FileText::Found(text), Some(Ok(other))) = (&shown.text, &self.other) else {
            return None;
        };
        let mut diff = SourceDiff {
            runs: [self.run, other.run],
            files: [&shown.place.file, &other.file],
            texts: [text, &other.text],
            lines: &other.lines,
        };
        if other.run < self.run {
            diff.runs.reverse();
            diff.files.reverse();
            diff.texts.reverse();
        }
        Some(diff)
    }

    /// The line that the row is about: in a function, its hot line.
    pub fn marked_line(&self) -> Option<u32> {
        let shown = self.shown.as_ref()?;
        match self.places.hot_line {
            Some(hot_line) if !shown.is_call => Some(hot_line),
            _ => Some(shown.place.line),
        }
    }
}

impl SourceDiff<'_> {
    /// Which version gives a line's text, and the line's index there. Where both have it, the later does.
    pub fn origin(line: AlignedLine) -> (usize, usize) {
        let version = usize::from(line[1].is_some());
        (
            version,
            line[version].map_or(0, |number| number as usize - 1),
        )
    }
}

/// One kind of cost of one line, in two runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CostChange {
    /// `None` where a run has no such cost on the line.
    pub values: [Option<f64>; 2],
    /// `None` where neither has. NaN where it is unknown.
    pub change: Option<f64>,
}

impl CostChange {
    /// That of the line itself, and that of its calls.
    pub fn of_line(line: AlignedLine, margins: [&Margin; 2]) -> [Self; 2] {
        let costs = [0, 1].map(|version| margins[version].at(line[version]?));
        let own = costs.map(|cost| cost?.own);
        let calls = costs.map(|cost| cost?.calls);
        [own, calls].map(|values| {
            let [before, after] =
                [0, 1].map(|version| values[version].unwrap_or(margins[version].of_other_lines()));
            Self {
                values,
                change: (values != [None; 2]).then_some(after - before),
            }
        })
    }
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

/// What the lines of one file cost in one run. It is asked after the text, which it would otherwise hold up, and it
/// stays the same while the selection moves within the file.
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
    /// As recorded. Empty where the run lacks the metric.
    pub file: String,
    pub lines: Vec<LineCost>,
    /// The whole program's value; NaN for a metric whose values are no parts of it.
    pub total: f64,
    pub title: String,
    pub unit: String,
}

impl Margin {
    /// The cost of a line that is not listed: nothing, where the lines' costs are known parts of a whole.
    fn of_other_lines(&self) -> f64 {
        if self.file.is_empty() || self.total.is_nan() {
            f64::NAN
        } else {
            0.0
        }
    }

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
