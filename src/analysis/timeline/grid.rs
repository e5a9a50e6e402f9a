//! The columns of pixels that a window of time is cut into, and how much detail they need.

use std::ops::Range;

use crate::model::Ticks;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    pub window: Range<Ticks>,
    pub columns: usize,
}

/// Calls that are shorter than this may be merged with their neighbours.
#[derive(Clone, Copy)]
pub struct Blur {
    pub wanted: Ticks,
    /// A coarser limit, which is accepted where it saves reading the file.
    pub tolerated: Ticks,
}

impl Grid {
    /// A column's width, rounded down.
    pub fn grain(&self) -> Ticks {
        (self.window.end - self.window.start) / self.columns as Ticks
    }

    /// Many rows are read more coarsely, which keeps the cost near that of the pixels.
    pub fn blur(&self, rows: usize) -> Blur {
        let wanted = self
            .grain()
            .saturating_mul((rows / 512).clamp(1, 16) as Ticks);
        let tolerated = wanted.saturating_mul((rows / 16).clamp(1, 4) as Ticks);
        Blur { wanted, tolerated }
    }

    pub(super) fn column_ends(&self) -> Vec<Ticks> {
        let length = i128::from(self.window.end - self.window.start);
        let columns = self.columns as i128;
        (1..=columns)
            .map(|column| self.window.start + (length * column / columns) as Ticks)
            .collect()
    }
}
