//! Rectangles of whole pixels.

use std::ops::Range;

use eframe::egui::Rect;

/// Whole pixels.
#[derive(Clone)]
pub struct Area {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Area {
    pub fn rounded(rect: Rect, width: usize, height: usize) -> Self {
        let edge = |position: f32, limit: usize| (position.round() as usize).min(limit);
        Self {
            columns: edge(rect.min.x, width)..edge(rect.max.x, width),
            rows: edge(rect.min.y, height)..edge(rect.max.y, height),
        }
    }

    /// The part whose pixel centres lie in `rect`, if there is one.
    pub fn covered_by(&self, rect: Rect) -> Option<Self> {
        let columns = centres_between(rect.min.x, rect.max.x, &self.columns);
        let rows = centres_between(rect.min.y, rect.max.y, &self.rows);
        if columns.is_empty() || rows.is_empty() {
            None
        } else {
            Some(Self { columns, rows })
        }
    }
}

/// The pixels of `within` whose centres lie in `from..to`, so that neighbours share none.
#[inline]
pub fn centres_between(from: f32, to: f32, within: &Range<usize>) -> Range<usize> {
    // `ceil` is a library call on baseline x86-64.
    let first_from = |position: f32| {
        let below = (position - 0.5) as u32;
        below as usize + usize::from((below as f32) < position - 0.5)
    };
    first_from(from).max(within.start)..first_from(to).min(within.end)
}
