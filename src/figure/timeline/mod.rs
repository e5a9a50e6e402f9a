//! The timeline: ranks down, time across, and a colour for each function.

mod clock;
mod counters;
mod fills;
mod layout;
mod marks;

use std::ops::Range;
use std::sync::Arc;

pub use clock::Clock;
pub use counters::Track;
pub use layout::Layout;

use super::number::Style;
use super::{Canvas, Data, Datum, Figure, Look};
use crate::analysis::timeline::overlay::{Layer, Subject};
use crate::analysis::timeline::{Cell, Digest, Focus, Grid, IDLE, Lanes};
use crate::model::communication::Thinned;
use crate::model::{ContextId, RankId, Ticks, TraceRowId};

/// Its layout does not depend on `lanes`, `layers` or the pixels of the other parts, so it is laid out first and
/// then filled for exactly the pixels that it got.
pub struct Timeline {
    pub digest: Arc<Digest>,
    pub window: Range<Ticks>,
    /// Those in view, ascending.
    pub rows: Vec<TraceRowId>,
    pub depth: usize,
    pub lanes: Lanes,
    /// The whole run, for the strip on top.
    pub overview: Option<Arc<Lanes>>,
    pub stack: Option<(TraceRowId, Lanes)>,
    pub layers: Vec<(Layer, Thinned<Subject>)>,
    pub flushes: Vec<Subject>,
    pub tracks: Vec<Track>,
    /// What is selected, and what belongs to it.
    pub selected: Vec<Subject>,
    /// All else is faded.
    pub focus: Option<Arc<Focus>>,
}

impl Timeline {
    pub fn clock(&self) -> Clock {
        Clock::of(&*self.digest.trace)
    }

    /// How far from its pixel something may have happened.
    pub fn blur(&self) -> Ticks {
        let grid = Grid { window: self.window.clone(), columns: self.lanes.columns.max(1) };
        grid.blur(self.rows.len())
            .tolerated
            .saturating_add(1)
            .saturating_mul(4)
            .min(self.window.end - self.window.start)
    }

    fn row_label(&self, row: TraceRowId) -> String {
        row_label(&self.digest, row)
    }
}

pub fn row_label(digest: &Digest, row: TraceRowId) -> String {
    digest.trace.rows().short_label(RankId(row.0))
}

pub fn frame_name(digest: &Digest, frame: ContextId) -> String {
    if frame == IDLE { "No activity".into() } else { digest.names.context_in_list(&digest.tree, frame) }
}

impl Figure for Timeline {
    fn title(&self) -> String {
        let ranks = Style::Typeset.counted(self.rows.len(), "rank");
        match self.depth >= self.digest.frames.deepest() {
            true => format!("Timeline of {ranks}"),
            false => format!("Timeline of {ranks} at depth {}", self.depth),
        }
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        if self.rows.is_empty() {
            return canvas.message("None of the chosen ranks was traced");
        }
        if self.lanes.cells.is_empty() {
            // It is only being laid out.
            Layout::draw(self, canvas, Vec::new());
            return;
        }
        let fills = fills::Fills::new(self, canvas.look.ink);
        let legend = marks::legend(self, canvas.look.ink).into_iter().chain(fills.legend());
        let layout = Layout::draw(self, canvas, legend.collect());
        let marks = marks::all(self, &layout, canvas.look);
        fills.draw(canvas, &layout, &marks);
        marks.into_iter().for_each(|mark| canvas.mark(mark));
        counters::draw(self, canvas, &layout);
    }

    fn natural_height(&self, look: &Look) -> Option<f32> {
        Some(layout::natural_height(self, look))
    }

    /// Runs of equal pixels. Exact times are in the trace, and exact sums in the trees.
    fn data(&self) -> Data<'_> {
        let (columns, length) = (self.lanes.columns as f64, (self.window.end - self.window.start) as f64);
        let seconds = move |column: usize| {
            Datum::from((self.window.start as f64 + length * column as f64 / columns) * self.clock().seconds(1))
        };
        let name = |frame| Datum::from(if frame == IDLE { "" } else { &self.digest.tree.function(frame).name });
        let of_lane = move |(lane, cells): (usize, &[Cell])| {
            let rows = &self.rows[Lanes::rows_of(lane, self.lanes.count(), self.rows.len())];
            let [first, last] = [rows[0], rows[rows.len() - 1]].map(|row| Datum::from(self.row_label(row)));
            let line = |(at, Cell { main, brief }): (Range<usize>, Cell)| {
                vec![first.clone(), last.clone(), seconds(at.start), seconds(at.end), name(main), name(brief)]
            };
            fills::runs(cells, |cell| *cell).map(line).collect::<Vec<_>>()
        };
        let header = ["first rank", "last rank", "drawn from (s)", "drawn to (s)", "function", "brief function"];
        Data::new(&header, self.lanes.iter().enumerate().flat_map(of_lane))
    }
}
