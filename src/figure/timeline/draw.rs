//! The timeline as a figure: its title, the order in which its parts are drawn, and its data.

use super::arrange::{arrange, natural_height};
use super::content::{Timeline, Timelines};
use super::fills::Fills;
use super::gutter::Gutter;
use super::words::{draw_legend, legend_lines};
use super::{counters, marks, palette};
use crate::analysis::timeline::{Cell, IDLE, Lanes, equal_runs};
use crate::figure::draw::canvas::LINE_HEIGHT;
use crate::figure::number::Style;
use crate::figure::{Canvas, Data, Datum, Figure, Key, Look, Rect};
use crate::model::{ContextId, RankId};

impl Figure for Timelines {
    fn title(&self) -> String {
        let [only] = &self.0[..] else {
            return format!("Timelines of {} runs", self.0.len());
        };
        let ranks = Style::Typeset.counted(only.lines.rows().len(), "rank");
        if only.depth >= only.frames().deepest() {
            format!("Timeline of {ranks}")
        } else {
            format!("Timeline of {ranks} at depth {}", only.depth)
        }
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let look = canvas.look;
        // Until all have their pixels, it is only being laid out.
        let is_filled = |it: &Timeline| it.rows.is_empty() || !it.lanes.cells.is_empty();
        let mut fills = Vec::new();
        if self.0.iter().all(is_filled) {
            fills.extend(self.0.iter().map(|it| Fills::new(it, look.ink)));
        }
        let is_interactive = self.0.iter().any(|it| it.is_interactive);
        draw_legend(canvas, &self.legend(&fills, look), is_interactive);
        let gutters = self.0.iter().map(|it| Gutter::of(it, look).width());
        let gutter = gutters.fold(0.0, f32::max).min(canvas.area.width() / 2.0);
        for (position, area) in self.areas(canvas.area, look).into_iter().enumerate() {
            let timeline = &self.0[position];
            canvas.area = area;
            if timeline.rows.is_empty() {
                canvas.message("None of the chosen ranks was traced");
                continue;
            }
            let layout = arrange(timeline, position, canvas, gutter);
            if let Some(fills) = fills.get(position) {
                let marks = marks::all(timeline, &layout, look);
                fills.draw(canvas, &layout, &marks);
                for mark in marks {
                    canvas.mark(mark);
                }
                counters::draw(&timeline.tracks, canvas, &layout);
            }
        }
    }

    fn natural_height(&self, look: &Look) -> Option<f32> {
        let timelines: f32 = self.0.iter().map(|it| natural_height(it, look)).sum();
        Some(timelines + legend_lines(look) as f32 * LINE_HEIGHT * look.font_size)
    }

    /// Runs of equal pixels. Exact times are in the trace, and exact sums in the trees.
    fn data(&self) -> Data<'_> {
        let mut header = vec![
            "first rank",
            "last rank",
            "drawn from (s)",
            "drawn to (s)",
            "function",
            "brief function",
        ];
        if self.0.len() > 1 {
            header.push("run");
        }
        let rows = self.0.iter().flat_map(|timeline| {
            let lanes = timeline.lanes.iter().enumerate();
            lanes.flat_map(|(lane, cells)| timeline.lane_data(lane, cells))
        });
        Data::new(&header, rows)
    }
}

impl Timelines {
    /// The marks, and then the fills.
    fn legend(&self, fills: &[Fills<'_>], look: &Look) -> Vec<(Key, String)> {
        let mut legend = Vec::new();
        for entry in self.0.iter().flat_map(|it| marks::legend(it, look.ink)) {
            if !legend.contains(&entry) {
                legend.push(entry);
            }
        }
        let swatches = fills.iter().flat_map(|fills| fills.palette.swatches());
        legend.extend(palette::legend(swatches));
        legend
    }

    /// Each gets the share of the height that it would take by itself.
    fn areas(&self, whole: Rect, look: &Look) -> Vec<Rect> {
        let heights: Vec<f32> = self.0.iter().map(|it| natural_height(it, look)).collect();
        let scale = whole.height() / heights.iter().sum::<f32>();
        let mut area = whole;
        let mut areas = Vec::new();
        for height in heights {
            area.bottom = area.top + height * scale;
            areas.push(area);
            area.top = area.bottom;
        }
        areas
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
        let shared = Lanes::rows_of(lane, self.lanes.count(), self.lines.count());
        let rows: Vec<_> = self.lines.drawn(shared).collect();
        let table = self.summary.trace.rows();
        let first = Datum::from(table.dotted_label(RankId(rows[0].0)));
        let last = Datum::from(table.dotted_label(RankId(rows[rows.len() - 1].0)));
        let mut lines = Vec::new();
        for (columns, cell) in equal_runs(cells, |cell| *cell) {
            let from = seconds(columns.start);
            let to = seconds(columns.end);
            let mut line = vec![
                first.clone(),
                last.clone(),
                from,
                to,
                name(cell.main),
                name(cell.brief),
            ];
            line.extend(self.run_label.clone().map(Datum::from));
            lines.push(line);
        }
        lines
    }
}
