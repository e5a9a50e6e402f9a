//! What a timeline shows.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::clock::Clock;
use crate::analysis::causes::Segment;
use crate::analysis::overview::Activity;
use crate::analysis::timeline::lineup::LinesInView;
use crate::analysis::timeline::overlay::Layer;
use crate::analysis::timeline::subject::Subject;
use crate::analysis::timeline::{Focus, Frames, Lanes, TraceSummary};
use crate::figure::number::Style;
use crate::model::communication::{Member, Reading, Thinned};
use crate::model::{ContextId, Ticks, TraceRowId};

/// The timelines of one or more runs, one above the other on the same scale of time.
pub struct Timelines(pub Vec<Timeline>);

/// Its layout does not depend on `lanes`, `layers` or the pixels of the other parts, so it is laid out first and
/// then filled for exactly the pixels that it got.
pub struct Timeline {
    pub summary: Arc<TraceSummary>,
    /// The call stacks that filters leave, where there are any.
    pub filtered: Arc<Option<Frames>>,
    /// By context, where the colours go by category.
    pub activities: Option<Arc<Vec<Activity>>>,
    /// Only among several.
    pub run_label: Option<String>,
    /// What it leaves out, and its order.
    pub remarks: Vec<String>,
    /// It is for the window, where labels can be clicked, and a hover completes a shortened name.
    pub is_interactive: bool,
    pub window: Range<Ticks>,
    pub lines: LinesInView,
    /// Those that the lines draw, ascending.
    pub rows: Vec<TraceRowId>,
    pub depth: usize,
    pub lanes: Lanes,
    /// The whole run, for the strip on top.
    pub overview: Option<Arc<Lanes>>,
    /// The unfolded row, with a lane for each depth of its call stack.
    pub stack: Option<(TraceRowId, Lanes)>,
    pub layers: Vec<(Layer, Thinned<Subject>)>,
    pub flushes: Vec<Subject>,
    /// Its segments in the window, whether their rows are in view or not. Empty unless it is shown.
    pub critical_path: Vec<Segment>,
    /// The members to draw of each collective in `layers` and `selected`, by its position.
    pub members: FxHashMap<usize, Vec<Member>>,
    pub tracks: Vec<Track>,
    /// What is selected, and what belongs to it.
    pub selected: Vec<Subject>,
    /// All else is faded.
    pub focus: Option<Arc<Focus>>,
}

/// One counter's panel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Track {
    pub name: String,
    pub unit: String,
    /// Each with the thread, process or node that it describes. The first is drawn on top.
    pub curves: Vec<(String, Vec<Reading>)>,
    /// How many places in view recorded it.
    pub places: usize,
}

/// How many rows are not worth a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    pub empty: usize,
    pub nearly_idle: usize,
}

impl LeftOut {
    pub fn count(self) -> usize {
        self.empty + self.nearly_idle
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let empty = Style::Typeset.counted(self.empty, "empty row");
        let idle = Style::Typeset.counted(self.nearly_idle, "mostly idle thread");
        match (self.empty, self.nearly_idle) {
            (_, 0) => out.write_str(&empty),
            (0, _) => out.write_str(&idle),
            _ => write!(out, "{empty} and {idle}"),
        }
    }
}

impl Timeline {
    pub fn frames(&self) -> &Frames {
        Option::as_ref(&self.filtered).unwrap_or(&self.summary.frames)
    }

    pub fn is_in_focus(&self, frame: ContextId) -> bool {
        let focus = self.focus.as_ref();
        focus.is_none_or(|focus| focus.top_of(frame).is_some())
    }

    pub fn clock(&self) -> Clock {
        Clock::of(&*self.summary.trace)
    }

    /// What is drawn over the rows, in the order of drawing.
    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.flushes
            .iter()
            .chain(self.layers.iter().flat_map(|(_, found)| &found.items))
    }
}
