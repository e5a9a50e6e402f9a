//! What the user has chosen in the rank plot, the flame graph, the matrix and the timeline.
use crate::analysis::ranks::groups::Grouping;
use crate::analysis::run::RunId;
use crate::analysis::timeline::arrangement::Arrangement;
use crate::analysis::timeline::overlay::Layer;
use crate::analysis::view::ViewKind;
use crate::figure::Zoom;
use crate::figure::kinds::distribution::ValueAxis;
use crate::figure::kinds::map::MapLayout;
use crate::figure::kinds::matrix::{Amount, TrafficKind};
use crate::protocol::plot::PlotKind;
use crate::protocol::timeline::Viewpoint;

/// The plots that zoom by fractions of their axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlotPane {
    Ranks,
    Flame,
    Matrix,
    Runs,
}

/// Both plots of a comparison side by side follow it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RankPlotState {
    /// Never the scaling plot, which a scaling study shows unless `hides_scaling`.
    pub kind: PlotKind,
    pub hides_scaling: bool,
    pub log: bool,
    /// It has no effect on a logarithmic axis.
    pub y_axis: ValueAxis,
    pub grouping: Grouping,
    pub map: Option<MapLayout>,
    pub zoom: Zoom,
}

impl RankPlotState {
    pub fn choose(&mut self, kind: PlotKind, is_scaling_study: bool) {
        if kind == PlotKind::Scaling {
            self.hides_scaling = false;
        } else {
            self.kind = kind;
            self.hides_scaling = is_scaling_study;
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FlameState {
    pub is_inverted: bool,
    /// In a comparison, the position of the one run to show. `None` shows the change.
    pub only_run: Option<usize>,
    pub zoom: Zoom,
}

impl FlameState {
    /// The tree whose zoom and selection it shares.
    pub fn view(&self) -> ViewKind {
        if self.is_inverted {
            ViewKind::BottomUp
        } else {
            ViewKind::TopDown
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MatrixState {
    /// The histogram of sizes stands in place of the matrix.
    pub shows_sizes: bool,
    /// `None` takes what the run has.
    pub traffic: Option<TrafficKind>,
    pub amount: Amount,
    pub log: bool,
    pub zoom: Zoom,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimelineState {
    /// The run that the viewpoint is of. `None` stands for the first that has a trace.
    pub run: Option<RunId>,
    pub viewpoint: Viewpoint,
    pub marks: TimelineMarks,
}

/// What a timeline shows beside the calls, and how it arranges them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimelineMarks {
    pub hidden_layers: Vec<Layer>,
    /// `None` shows the first few.
    pub counters: Option<Vec<String>>,
    pub highlights_selection: bool,
    /// `None` shows it in the Causes tab only.
    pub shows_critical_path: Option<bool>,
    pub arrangement: Arrangement,
    /// In a comparison, the other traces are not drawn above and below.
    pub shows_one_run: bool,
}
