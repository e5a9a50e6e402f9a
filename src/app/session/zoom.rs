//! How far each plot is zoomed. It is part of the place, so undo brings it back.

use super::Session;
use crate::engine::plot::{Plot, PlotKind};
use crate::figure::{Stretch, Zoom};

/// All that gives a zoom's fractions their meaning.
#[derive(Clone, Debug, PartialEq)]
pub struct Zoomable {
    plot: Plot,
    has_log_axis: bool,
}

/// Of the rank plot, the flame graph and the matrix.
pub type PlotZooms = [Option<(Zoomable, Zoom)>; 3];

impl Zoomable {
    pub fn new(plot: &Plot, log: bool) -> Self {
        let plot = Plot { highlight: String::new(), amount: Default::default(), ..plot.clone() };
        Self { has_log_axis: log && plot.kind.has_log_axis(), plot }
    }

    fn pane(&self) -> usize {
        match self.plot.kind {
            PlotKind::Flame => 1,
            PlotKind::Matrix => 2,
            _ => 0,
        }
    }

    fn has_same_ranks_as(&self, other: &Self) -> bool {
        let (one, other) = (&self.plot, &other.plot);
        matches!(one.kind, PlotKind::Ranks | PlotKind::Sorted | PlotKind::Map)
            && (one.kind, &one.study, one.grouping, one.map) == (other.kind, &other.study, other.grouping, other.map)
    }
}

impl Session {
    /// A stretch of ranks stays while the selection moves, but a stretch of values would mean nothing in another row.
    pub fn plot_zoom(&self, shown: &Zoomable) -> Zoom {
        match &self.place.plot_zooms[shown.pane()] {
            Some((zoomed, zoom)) if zoomed == shown => *zoom,
            Some((zoomed, [across, _])) if zoomed.has_same_ranks_as(shown) => [*across, Stretch::default()],
            _ => Zoom::default(),
        }
    }

    pub(super) fn zoom_plot(&mut self, plot: Zoomable, zoom: Zoom, is_step: bool) {
        if is_step {
            self.record();
        }
        let pane = plot.pane();
        self.place.plot_zooms[pane] = Some((plot, zoom));
    }
}
