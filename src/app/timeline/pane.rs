//! What the timeline pane keeps between frames. The other files of this folder each add their part of its behaviour.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::run::RunId;
use crate::app::figure_view::Painting;
use crate::app::trace_preview::PreviewView;
use crate::figure::Point;
use crate::figure::timeline::LabelledRow;
use crate::model::Ticks;
use crate::model::communication::Wait;
use crate::protocol::timeline::{BusiestOf, TimelineChoice, TimelinePicture, TimelineTarget};

#[derive(Default)]
pub struct TimelinePane {
    /// What was last asked for.
    pub(super) choice: Option<TimelineChoice>,
    /// The run whose time `measured` is in.
    pub(super) run: Option<RunId>,
    /// The runs that `picture` shows, in the study's order.
    pub(super) drawn_runs: Vec<RunId>,
    /// Kept while the pane is hidden, so that coming back shows something at once.
    pub(super) picture: Option<(Arc<TimelinePicture>, Painting)>,
    pub(super) preview: PreviewView,
    pub(super) measured: Option<Range<Ticks>>,
    /// What is to happen once it is known what a click has hit.
    pub(super) picked: Option<Picked>,
    /// The wait whose chain was selected last. A new one is zoomed to.
    pub(super) chain: Option<Wait>,
    pub(super) gestures: Gestures,
    pub(super) sums: FxHashMap<RunId, Sums>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Picked {
    Select,
    Zoom,
    Follow,
}

#[derive(Default)]
pub struct Gestures {
    pub(super) drag: Option<(Drag, Point)>,
    /// The run whose timeline the pointer is on. A drag or a menu keeps it.
    pub(super) pointed_run: Option<RunId>,
    /// What the wheel has scrolled that does not yet make a whole row.
    pub(super) scrolled: f32,
    /// What the context menu was opened on.
    pub(super) menu: (Option<TimelineTarget>, Option<LabelledRow>),
}

impl Gestures {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Drag {
    Box,
    Measure,
    Pan,
    /// In the overview strip, a new window or the present one.
    Frame,
    Slide,
}

/// Which sums to ask for while the view moves.
pub struct Sums {
    pub(super) asked: BusiestOf,
    pub(super) wanted: BusiestOf,
    pub(super) wanted_since: f64,
}
