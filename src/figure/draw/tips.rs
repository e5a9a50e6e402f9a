//! What hovering says, worked out in advance for every place of a scene, so that pointing needs no figure.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::figure::{Frame, Point, Rect, Scene};

/// Things that lie closer than this many points share a tip: that of the one which stands out most.
pub const FINEST_TIP: f32 = 4.0;

/// Along each axis, so that the tips of a large window stay few.
const MOST_TIPS_ALONG: usize = 160;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tip {
    /// Where the pointer must be.
    pub area: Rect,
    /// The point that is described, if it is one. Where areas overlap, the nearest wins.
    pub marker: Option<Point>,
    pub text: String,
}

impl Tip {
    pub fn over(area: Rect, text: String) -> Self {
        Self {
            area,
            marker: None,
            text,
        }
    }

    /// Squared. Neighbouring ranks lie side by side, so a step across counts for more than one up.
    fn distance(&self, [x, y]: Point) -> f32 {
        match self.marker {
            Some([own_x, own_y]) => (3.0 * (own_x - x)).powi(2) + (own_y - y).powi(2),
            None => 0.0,
        }
    }
}

/// The items of a heat map's two axes, gathered into cells that are large enough to point at.
pub struct TipGrid {
    frame: Frame,
    /// Across and up.
    items: [Range<usize>; 2],
    cells: [usize; 2],
}

impl TipGrid {
    pub fn new(frame: Frame) -> Self {
        let items = [frame.x.items(), frame.y.items()];
        let lengths = [frame.rect.width(), frame.rect.height()];
        let cells = [0, 1].map(|axis| {
            let room = (lengths[axis] / FINEST_TIP) as usize;
            room.min(MOST_TIPS_ALONG).min(items[axis].len()).max(1)
        });
        Self {
            frame,
            items,
            cells,
        }
    }

    pub fn cell_count(&self) -> usize {
        self.cells[0] * self.cells[1]
    }

    /// `None` for an item that is out of view.
    pub fn cell_of(&self, item: [usize; 2]) -> Option<usize> {
        let along = |axis: usize| {
            let shown = &self.items[axis];
            if !shown.contains(&item[axis]) {
                return None;
            }
            Some((item[axis] - shown.start) * self.cells[axis] / shown.len())
        };
        Some(along(1)? * self.cells[0] + along(0)?)
    }

    pub fn first_item(&self, cell: usize) -> [usize; 2] {
        self.corner(cell, 0)
    }

    pub fn area(&self, cell: usize) -> Rect {
        let [low, high] = [0, 1].map(|end| self.corner(cell, end).map(|item| item as f64 - 0.5));
        self.frame.rect_between(low, high)
    }

    /// The first item of the cell that lies `beyond` cells further along both axes.
    fn corner(&self, cell: usize, beyond: usize) -> [usize; 2] {
        let place = [cell % self.cells[0], cell / self.cells[0]];
        [0, 1].map(|axis| {
            let shown = &self.items[axis];
            shown.start + ((place[axis] + beyond) * shown.len()).div_ceil(self.cells[axis])
        })
    }
}

/// A figure as a pane shows it. It is plain data, and no larger than the pane can tell apart.
#[derive(Clone, Serialize, Deserialize)]
pub struct Drawing {
    pub title: String,
    pub scene: Scene,
    pub tips: Vec<Tip>,
}

impl Drawing {
    /// Of equally near ones, the one that was drawn last.
    pub fn tip_at(&self, pointer: Point) -> Option<&Tip> {
        self.tips
            .iter()
            .rev()
            .filter(|tip| tip.area.contains(pointer))
            .min_by(|a, b| a.distance(pointer).total_cmp(&b.distance(pointer)))
    }

    pub fn heap_bytes(&self) -> usize {
        let texts: usize = self.tips.iter().map(|tip| tip.text.capacity()).sum();
        self.scene.heap_bytes() + size_of_val(&self.tips[..]) + texts
    }
}
