//! Where the panels of a timeline lie, and how times and rows map to positions in them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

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

    /// The top and the bottom of a row among those in view. Any other has no height, and lies where it would be.
    pub(super) fn row_edges(&self, rows: &[TraceRowId], row: TraceRowId) -> [f32; 2] {
        let positions = match rows.binary_search(&row) {
            Ok(position) => [position, position + 1],
            Err(gap) => [gap, gap],
        };
        positions.map(|position| {
            self.rows.top + self.rows.height() * position as f32 / rows.len() as f32
        })
    }

    pub(super) fn row_middle(&self, rows: &[TraceRowId], row: TraceRowId) -> f32 {
        let [top, bottom] = self.row_edges(rows, row);
        (top + bottom) / 2.0
    }
}
