//! What a timeline shows.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::clock::Clock;
use crate::analysis::causes::Segment;
use crate::analysis::timeline::overlay::Layer;
use crate::analysis::timeline::subject::Subject;
use crate::analysis::timeline::{Focus, Lanes, TraceSummary};
use crate::model::communication::{Member, Reading, Thinned};
use crate::model::{Ticks, TraceRowId};

/// Its layout does not depend on `lanes`, `layers` or the pixels of the other parts, so it is laid out first and
/// then filled for exactly the pixels that it got.
pub struct Timeline {
    pub summary: Arc<TraceSummary>,
    pub window: Range<Ticks>,
    /// Those in view, ascending.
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

impl Timeline {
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
