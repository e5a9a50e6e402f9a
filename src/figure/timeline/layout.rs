//! Where the panels of a timeline lie, and how times and rows map to positions in them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::analysis::timeline::lineup::LinesInView;
use crate::figure::Rect;
use crate::model::{Ticks, TraceRowId};

/// The height of a panel's heading, in units of the font size.
pub(super) const HEADING: f32 = 1.9;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layout {
    pub window: Range<Ticks>,
    pub overview: Option<Rect>,
    pub rows: Rect,
    pub stack: Option<Rect>,
    /// What is left for the counter tracks.
    pub tracks: Rect,
}

impl Layout {
    /// It lies outside the panel for a time outside the window.
    fn x_of(&self, time: Ticks) -> f64 {
        let fraction =
            (time - self.window.start) as f64 / (self.window.end - self.window.start) as f64;
        f64::from(self.rows.left) + fraction * f64::from(self.rows.width())
    }

    pub fn x_within(&self, time: Ticks) -> f32 {
        (self.x_of(time) as f32).clamp(self.rows.left, self.rows.right)
    }

    /// How far along the time axis a position is, from 0 to 1.
    pub fn fraction_at(&self, x: f32) -> f64 {
        f64::from((x - self.rows.left) / self.rows.width()).clamp(0.0, 1.0)
    }

    pub fn time_at(&self, x: f32) -> Ticks {
        self.window.start
            + (self.fraction_at(x) * (self.window.end - self.window.start) as f64) as Ticks
    }

    /// The top and the bottom of some of the `count` lines in view.
    pub(super) fn edges(&self, lines: &Range<usize>, count: usize) -> [f32; 2] {
        [lines.start, lines.end]
            .map(|line| self.rows.top + self.rows.height() * line as f32 / count as f32)
    }

    /// The same of a row's line. A row that is not in view has no height, and lies where it would be.
    pub(super) fn row_edges(&self, lines: &LinesInView, row: TraceRowId) -> [f32; 2] {
        self.edges(&lines.edges(row), lines.count())
    }

    pub(super) fn row_middle(&self, lines: &LinesInView, row: TraceRowId) -> f32 {
        let [top, bottom] = self.row_edges(lines, row);
        (top + bottom) / 2.0
    }
}
