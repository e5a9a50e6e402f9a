//! The timeline of a run's trace: its picture, and the facts about what is in it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::study::{Source, Study};
use crate::analysis::table::RowKey;
use crate::analysis::timeline::IdList;
use crate::analysis::timeline::overlay::Layer;
use crate::analysis::timeline::subject::{Subject, Visit, with_room};
use crate::analysis::view::ViewKind;
use crate::figure::color::Rgb;
use crate::figure::timeline::{Clock, HitMap};
use crate::figure::{Look, Scene};
use crate::model::communication::Wait;
use crate::model::{ContextId, RankId, Ticks, TraceRowId};

/// The shortest window.
pub const FEWEST_TICKS: Ticks = 8;

/// Which part of a trace is looked at. The default is all of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Viewpoint {
    /// `None` is the study's time range.
    pub window: Option<Range<Ticks>>,
    /// Of the study's ranks, only those among these rows.
    pub rows: Option<Range<TraceRowId>>,
    /// `None` picks one that suits the trace.
    pub depth: Option<usize>,
    /// The row whose call stack is shown.
    pub unfolded: Option<TraceRowId>,
    pub selected: Option<TimelineTarget>,
}

/// What the user pointed at.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TimelineTarget {
    Subject(Subject),
    /// The waits that lead from this one back to the work that began them.
    Chain(Wait),
    /// The visit that made a pixel show `frame`: on one of the rows that share it, and within `slack` of `time`.
    Pixel {
        rows: Vec<TraceRowId>,
        frame: ContextId,
        time: Ticks,
        slack: Ticks,
    },
}

impl TimelineTarget {
    /// The whole call that a stretch of it belongs to.
    pub fn within(stretch: &Visit) -> Self {
        Self::Pixel {
            rows: vec![stretch.row],
            frame: stretch.frame,
            time: stretch.span.start.midpoint(stretch.span.end),
            slack: 0,
        }
    }
}

/// A run's trace, and the clocks that its timeline is on.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TimelineSource {
    pub source: Source,
    pub raw_clocks: bool,
    /// The calls are on the repaired clocks too. The first picture does without that, since only the communication
    /// tells whether there is anything to repair.
    pub is_shifted: bool,
}

impl TimelineSource {
    /// Its calls are as they were recorded.
    pub fn new(source: Source, raw_clocks: bool) -> Self {
        Self {
            source,
            raw_clocks,
            is_shifted: false,
        }
    }
}

/// All that says what a timeline shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TimelineChoice {
    pub study: Study,
    /// Its position in the study.
    pub run: usize,
    pub viewpoint: Viewpoint,
    /// Any of these, or a counter, makes the first answer wait until all communication is read.
    pub layers: Vec<Layer>,
    pub counters: Vec<String>,
    pub shows_critical_path: bool,
    /// As `Extras::has_shifts` has told.
    pub is_shifted: bool,
    /// A row of a tree, beside which all else fades.
    pub highlight: Option<(ViewKind, RowKey)>,
    pub has_overview: bool,
}

impl TimelineChoice {
    pub fn source(&self) -> &Source {
        &self.study.runs[self.run]
    }

    pub fn trace(&self) -> TimelineSource {
        TimelineSource {
            source: self.source().clone(),
            raw_clocks: self.study.raw_clocks,
            is_shifted: self.is_shifted,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TimelineOf(pub TimelineChoice, pub Look);

/// A drawn timeline, with what is needed to point at things and to move on from it.
#[derive(Clone, Serialize, Deserialize)]
pub struct TimelinePicture {
    pub scene: Scene,
    /// `None` where no chosen rank was traced.
    pub hit_map: Option<HitMap>,
    pub clock: Clock,
    pub is_sampled: bool,
    /// The whole run.
    pub span: Range<Ticks>,
    /// What is shown without zoom: the study's time range.
    pub home: Range<Ticks>,
    /// The time in view.
    pub window: Range<Ticks>,
    pub chosen: ChosenRows,
    /// The positions of the rows in view among the chosen ones.
    pub positions: Range<usize>,
    pub depth: usize,
    pub deepest: usize,
    /// The short label of the row whose call stack is shown.
    pub unfolded_label: Option<String>,
}

/// The trace's rows of all chosen ranks, in view or not, ascending.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChosenRows {
    rows: IdList,
    /// For each row, its rank in the profile or `NO_RANK`.
    ranks: IdList,
}

impl ChosenRows {
    const NO_RANK: u32 = u32::MAX;

    pub fn new(rows: &[TraceRowId], rank_of: impl Fn(TraceRowId) -> Option<RankId>) -> Self {
        Self {
            rows: rows.iter().map(|row| row.0).collect(),
            ranks: rows
                .iter()
                .map(|&row| rank_of(row).map_or(Self::NO_RANK, |rank| rank.0))
                .collect(),
        }
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn heap_bytes(&self) -> usize {
        self.rows.heap_bytes() + self.ranks.heap_bytes()
    }

    pub fn row(&self, position: usize) -> TraceRowId {
        TraceRowId(self.rows.get(position))
    }

    pub fn rank(&self, position: usize) -> Option<RankId> {
        match self.ranks.get(position) {
            Self::NO_RANK => None,
            rank => Some(RankId(rank)),
        }
    }

    /// The positions of those that lie in a range of rows.
    pub fn positions_of(&self, rows: &Range<TraceRowId>) -> Range<usize> {
        self.rows.count_below(rows.start.0)..self.rows.count_below(rows.end.0)
    }

    /// The positions of those that a viewpoint shows. If it is zoomed to none of them, it shows all.
    pub fn in_view(&self, viewpoint: &Viewpoint) -> Range<usize> {
        match viewpoint.rows.as_ref().map(|rows| self.positions_of(rows)) {
            Some(positions) if !positions.is_empty() => positions,
            _ => 0..self.count(),
        }
    }
}

/// The window moved, and if need be cut, to lie in the span.
pub fn fitted(window: Range<Ticks>, span: &Range<Ticks>) -> Range<Ticks> {
    let length = window
        .end
        .saturating_sub(window.start)
        .max(FEWEST_TICKS)
        .min(span.end - span.start);
    let start = window.start.clamp(span.start, span.end - length);
    start..start + length
}

/// The exact facts about one thing. The answer is `None` where the trace has no such thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Explain(pub TimelineSource, pub TimelineTarget);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Details {
    pub title: String,
    /// Labels with their texts.
    pub facts: Vec<(String, String)>,
    /// The thing itself, and then what belongs to it, such as the message of a wait.
    pub subjects: Vec<Subject>,
    /// For a chain, a line about each of the subjects. Otherwise empty.
    pub steps: Vec<String>,
    /// The row that it happened on, with its short label.
    pub row: Option<(TraceRowId, String)>,
    /// The call that it happened in, in the unfiltered tree.
    pub context: Option<ContextId>,
    /// From the outermost frame.
    pub stack: Vec<(ContextId, String)>,
}

impl Details {
    /// What to zoom to: the thing, or all of a chain, with room on both sides.
    pub fn surroundings(&self) -> Range<Ticks> {
        let shown = self.subjects.iter().take(self.steps.len().max(1));
        let spans = shown.map(Subject::span);
        with_room(
            spans
                .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
                .unwrap_or_default(),
        )
    }
}

/// The functions that take the most time in a part of a timeline, the longest first. The answer is `None` where
/// there are too many events to add up.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BusiestOf {
    pub study: Study,
    /// Its position in the study.
    pub run: usize,
    pub is_shifted: bool,
    pub window: Range<Ticks>,
    /// Among the chosen rows.
    pub positions: Range<usize>,
    /// A deeper call counts for its caller at this depth.
    pub depth: usize,
    pub most: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BusyFunction {
    /// One of the function's contexts in the unfiltered tree.
    pub frame: ContextId,
    pub name: String,
    pub color: Rgb,
    /// Summed over the rows.
    pub seconds: f64,
    /// Of the time in which the rows are active.
    pub share: f64,
}

/// What a timeline can show beside its rows. It is a request of its own, so that the rows need not wait until all
/// communication is read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ExtrasOf(pub TimelineSource);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Extras {
    /// Those of which the trace has anything.
    pub layers: Vec<Layer>,
    pub counters: Vec<String>,
    pub has_critical_path: bool,
    /// Its clocks were repaired, so that its calls must be shifted to fit the layers.
    pub has_shifts: bool,
}
