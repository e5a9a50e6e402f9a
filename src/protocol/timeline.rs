//! The timeline of a run's trace: its picture, and the facts about what is in it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::study::{Source, Study};
use crate::analysis::ranks::choice::NumberSet;
use crate::analysis::run::RunId;
use crate::analysis::table::RowKey;
use crate::analysis::timeline::IdList;
use crate::analysis::timeline::arrangement::Arrangement;
use crate::analysis::timeline::lineup::Lineup;
use crate::analysis::timeline::overlay::Layer;
use crate::analysis::timeline::presence::Opening;
use crate::analysis::timeline::subject::{Subject, Visit, with_room};
use crate::analysis::view::ViewKind;
use crate::figure::color::Rgb;
use crate::figure::timeline::{Clock, HitMap, LeftOut};
use crate::figure::{Look, Scene};
use crate::model::communication::Wait;
use crate::model::{ContextId, RankId, Ticks, TraceRowId};

/// The shortest window.
pub const FEWEST_TICKS: Ticks = 8;

/// More runs one above the other would leave each too little room.
pub const MOST_RUNS: usize = 4;

/// Which part of a trace is looked at. The default is the part that it opens on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Viewpoint {
    /// `None` is the study's time range, or the opening within that.
    pub window: Option<Range<Ticks>>,
    /// Only the lines from that of the first of these rows to that of the last. Sorted lines can make it run backwards.
    pub rows: Option<Range<TraceRowId>>,
    /// `None` picks one that suits the trace.
    pub depth: Option<usize>,
    /// The row whose call stack is shown.
    pub unfolded: Option<TraceRowId>,
    pub selected: Option<TimelineTarget>,
}

impl Viewpoint {
    /// What a run that is drawn above or below shares of it. Its window has to be converted.
    pub fn for_companion(&self) -> Self {
        Self {
            rows: self.rows.clone(),
            depth: self.depth,
            ..Self::default()
        }
    }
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
    pub arrangement: Arrangement,
    /// What the lines are sorted by, if they are.
    pub metric: String,
    /// The other runs to draw above or below, on the same scale of time.
    pub companions: Vec<Companion>,
    /// It is for the window, which says by itself what is left out, and has the strip of the whole run.
    pub is_interactive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Companion {
    /// Its position in the study.
    pub run: usize,
    /// As its own `Extras::has_shifts` has told.
    pub is_shifted: bool,
}

impl TimelineChoice {
    /// The same picture, with the run of a companion as the one that is looked at through `viewpoint`.
    pub fn seen_from(&self, companion: Companion, viewpoint: Viewpoint) -> Self {
        let mut companions = self.companions.clone();
        companions.retain(|other| *other != companion);
        companions.push(Companion {
            run: self.run,
            is_shifted: self.is_shifted,
        });
        Self {
            run: companion.run,
            is_shifted: companion.is_shifted,
            viewpoint,
            companions,
            ..self.clone()
        }
    }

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

/// The drawn timelines of one or more runs.
#[derive(Clone, Serialize, Deserialize)]
pub struct TimelinePicture {
    pub scene: Scene,
    /// From top to bottom.
    pub panels: Vec<Panel>,
}

/// What is needed to point at things in one run's timeline, and to move on from it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Panel {
    pub run: RunId,
    /// `None` where no chosen rank was traced.
    pub hit_map: Option<HitMap>,
    pub times: Times,
    pub is_sampled: bool,
    /// The time in view.
    pub window: Range<Ticks>,
    pub chosen: ChosenLines,
    /// The positions of the lines in view.
    pub positions: Range<usize>,
    /// The rows that get no line by default, whether they have one now or not.
    pub idle: LeftOut,
    /// In words, unless it is by rank.
    pub order: Option<String>,
    pub has_nodes: bool,
    pub has_teams: bool,
    pub depth: usize,
    pub deepest: usize,
    /// The label of the row whose call stack is shown, as `--unfold` takes it.
    pub unfolded_label: Option<String>,
}

/// The stretches of a run's time that a view can return to. Among several runs, each holds those of the others too.
#[derive(Clone, Serialize, Deserialize)]
pub struct Times {
    pub clock: Clock,
    /// The whole run.
    pub span: Range<Ticks>,
    /// What the trees count: the study's time range.
    pub home: Range<Ticks>,
    /// The part of that which matters, where it is less.
    pub opening: Option<Opening>,
    /// The moment that lies above or below the origins of the other runs.
    pub origin: Ticks,
}

impl Times {
    /// What is shown without zoom.
    pub fn at_rest(&self, arrangement: &Arrangement) -> Range<Ticks> {
        match &self.opening {
            Some(opening) if !arrangement.whole_run => opening.window.clone(),
            _ => self.home.clone(),
        }
    }

    /// The stretch of this run that lies level with one of another.
    pub fn level_with(&self, other: &Self, window: &Range<Ticks>) -> Range<Ticks> {
        let own = |time: Ticks| {
            let seconds = other.clock.seconds(time.saturating_sub(other.origin));
            self.origin.saturating_add(self.clock.ticks(seconds))
        };
        let start = own(window.start);
        start..own(window.end).max(start.saturating_add(1))
    }
}

/// All lines of a timeline, in view or not, and the rows that they stand for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChosenLines {
    /// Line by line.
    rows: IdList,
    /// For each row, its rank in the profile or `NO_RANK`.
    ranks: IdList,
    /// For each line and for the end, the position of its first row.
    starts: IdList,
}

impl ChosenLines {
    const NO_RANK: u32 = u32::MAX;

    pub fn new(lineup: &Lineup, rank_of: impl Fn(TraceRowId) -> Option<RankId>) -> Self {
        let rank = |&row: &TraceRowId| rank_of(row).map_or(Self::NO_RANK, |rank| rank.0);
        let start = |line| lineup.start_of(line) as u32;
        Self {
            rows: lineup.rows.iter().map(|row| row.0).collect(),
            ranks: lineup.rows.iter().map(rank).collect(),
            starts: (0..=lineup.lines.len()).map(start).collect(),
        }
    }

    pub fn count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub fn heap_bytes(&self) -> usize {
        self.rows.heap_bytes() + self.ranks.heap_bytes() + self.starts.heap_bytes()
    }

    /// `None` where the lines are all that there are.
    fn positions_in(&self, lines: Range<usize>) -> Option<Range<usize>> {
        if lines.is_empty() || lines.len() >= self.count() || lines.end > self.count() {
            return None;
        }
        Some(self.starts.get(lines.start) as usize..self.starts.get(lines.end) as usize)
    }

    /// `None` stands for all, here and in the next two.
    pub fn rows_in(&self, lines: Range<usize>) -> Option<NumberSet> {
        Some(
            self.positions_in(lines)?
                .map(|position| self.rows.get(position))
                .collect(),
        )
    }

    pub fn ranks_in(&self, lines: Range<usize>) -> Option<NumberSet> {
        let ranks = self
            .positions_in(lines)?
            .map(|position| self.ranks.get(position));
        let mut known = ranks.filter(|&rank| rank != Self::NO_RANK).peekable();
        known.peek()?;
        Some(known.collect())
    }

    /// What a viewpoint holds to show these lines.
    pub fn bounds_of(&self, lines: Range<usize>) -> Option<Range<TraceRowId>> {
        let positions = self.positions_in(lines)?;
        let last = self.rows.get(positions.end - 1);
        Some(TraceRowId(self.rows.get(positions.start))..TraceRowId(last + 1))
    }

    /// The positions of the lines that a viewpoint shows. If it is zoomed to none of them, it shows all.
    pub fn in_view(&self, viewpoint: &Viewpoint) -> Range<usize> {
        let bounded = viewpoint.rows.as_ref().and_then(|rows| self.between(rows));
        bounded.unwrap_or(0..self.count())
    }

    /// A bound that is not chosen gives way to the nearest row inside.
    fn between(&self, bounds: &Range<TraceRowId>) -> Option<Range<usize>> {
        let rows = || self.rows.iter().zip(0_u32..);
        let (first_row, first) = rows().filter(|&(row, _)| row >= bounds.start.0).min()?;
        let (_, last) = rows().filter(|&(row, _)| row < bounds.end.0).max()?;
        if !bounds.is_empty() && first_row >= bounds.end.0 {
            return None;
        }
        let line_of = |position: u32| self.starts.count_below(position + 1).saturating_sub(1);
        Some(line_of(first.min(last))..line_of(first.max(last)) + 1)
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
    /// Of the chosen rows, only these.
    pub rows: Option<NumberSet>,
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
