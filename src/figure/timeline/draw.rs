//! The timeline as a figure: its title, the order in which its parts are drawn, and its data.

use super::arrange::{arrange, natural_height};
use super::content::Timeline;
use super::fills::Fills;
use super::{counters, marks};
use crate::analysis::timeline::{Cell, IDLE, Lanes, equal_runs};
use crate::figure::number::Style;
use crate::figure::{Canvas, Data, Datum, Figure, Look};
use crate::model::ContextId;

impl Figure for Timeline {
    fn title(&self) -> String {
        let ranks = Style::Typeset.counted(self.rows.len(), "rank");
        if self.depth >= self.summary.frames.deepest() {
            format!("Timeline of {ranks}")
        } else {
            format!("Timeline of {ranks} at depth {}", self.depth)
        }
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        if self.rows.is_empty() {
            canvas.message("None of the chosen ranks was traced");
            return;
        }
        if self.lanes.cells.is_empty() {
            // It is only being laid out.
            arrange(self, canvas, &[]);
            return;
        }
        let fills = Fills::new(self, canvas.look.ink);
        let mut legend = marks::legend(self, canvas.look.ink);
        legend.extend(fills.legend());
        let layout = arrange(self, canvas, &legend);
        let marks = marks::all(self, &layout, canvas.look);
        fills.draw(canvas, &layout, &marks);
        for mark in marks {
            canvas.mark(mark);
        }
        counters::draw(&self.tracks, canvas, &layout);
    }

    fn natural_height(&self, look: &Look) -> Option<f32> {
        Some(natural_height(self, look))
    }

    /// Runs of equal pixels. Exact times are in the trace, and exact sums in the trees.
    fn data(&self) -> Data<'_> {
        let header = [
            "first rank",
            "last rank",
            "drawn from (s)",
            "drawn to (s)",
            "function",
            "brief function",
        ];
        Data::new(
            &header,
            self.lanes
                .iter()
                .enumerate()
                .flat_map(|(lane, cells)| self.lane_data(lane, cells)),
        )
    }
}

impl Timeline {
    fn lane_data(&self, lane: usize, cells: &[Cell]) -> Vec<Vec<Datum>> {
        let length = (self.window.end - self.window.start) as f64;
        let seconds = |column: usize| {
            let ticks =
                self.window.start as f64 + length * column as f64 / self.lanes.columns as f64;
            Datum::from(ticks * self.clock().seconds(1))
        };
        let name = |frame: ContextId| {
            Datum::from(if frame == IDLE {
                ""
            } else {
                &self.summary.tree.function(frame).name
            })
        };
        let rows = &self.rows[Lanes::rows_of(lane, self.lanes.count(), self.rows.len())];
        let first = Datum::from(self.summary.row_label(rows[0]));
        let last = Datum::from(self.summary.row_label(rows[rows.len() - 1]));
        let mut lines = Vec::new();
        for (columns, cell) in equal_runs(cells, |cell| *cell) {
            let from = seconds(columns.start);
            let to = seconds(columns.end);
            lines.push(vec![
                first.clone(),
                last.clone(),
                from,
                to,
                name(cell.main),
                name(cell.brief),
            ]);
        }
        lines
    }
}
