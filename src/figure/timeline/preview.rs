//! The first picture of a trace. What is not read yet is chequered, so that it cannot be taken for idle time.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::names::{demangle, shorten};
use crate::figure::color::{self, Rgb};
use crate::figure::draw::canvas::LINE_HEIGHT;
use crate::figure::number::Style::Typeset;
use crate::figure::{Axis, Canvas, Data, Datum, Figure, Ink, Key, Rect};
use crate::model::{FunctionId, TracePreview};
use crate::order::OrderBy;

/// More than the legend has room for. Further entries are only counted, so their names are not made.
const NAMED_IN_LEGEND: usize = 40;
/// In units of the font size.
const TALLEST_LANE: f32 = 6.0;

pub struct Preview {
    trace: Arc<TracePreview>,
    /// Each lane's samples at one moment of the reading.
    lanes: Vec<Vec<FunctionId>>,
}

impl Preview {
    pub fn of(trace: Arc<TracePreview>) -> Self {
        let lanes = trace
            .lanes
            .iter()
            .map(|lane| lane.samples.lock().clone())
            .collect();
        Self { trace, lanes }
    }

    fn seconds(&self) -> f64 {
        self.trace.length as f64 / self.trace.ticks_per_second as f64
    }

    fn label(&self, lane: usize) -> String {
        self.trace.ranks.short_label(self.trace.lanes[lane].rank)
    }

    fn caveat(&self) -> String {
        let moments = Typeset.counted(TracePreview::MOMENTS, "moment");
        let all = Typeset.counted(self.trace.ranks.len(), "rank");
        let ranks = if self.lanes.len() < self.trace.ranks.len() {
            format!(" on {} of {all}", self.lanes.len())
        } else {
            String::new()
        };
        format!("Preview: what ran at {moments}{ranks}. Calls between them are not shown yet.")
    }

    fn fill(&self, function: FunctionId, ink: Ink) -> Rgb {
        if function == FunctionId::default() {
            return ink.paper;
        }
        let function = self.trace.symbols.function(function);
        color::function(&function.name, function.category)
    }

    /// How many samples each function has.
    fn counts(&self) -> BTreeMap<FunctionId, usize> {
        let mut counts = BTreeMap::new();
        for run in self
            .lanes
            .iter()
            .flat_map(|lane| lane.chunk_by(|a, b| a == b))
        {
            *counts.entry(run[0]).or_default() += run.len();
        }
        counts
    }

    fn legend(&self, counts: &BTreeMap<FunctionId, usize>, ink: Ink) -> Vec<(Key, String)> {
        let mut entries = Vec::new();
        if self
            .lanes
            .iter()
            .any(|lane| lane.len() < TracePreview::MOMENTS)
        {
            entries.push((Key::fill(unread(ink)), "Not read yet".to_owned()));
        }
        let mut functions: Vec<FunctionId> = counts.keys().copied().collect();
        functions.retain(|&function| function != FunctionId::default());
        functions.order_by_key(|function| Reverse(counts[function]));
        for (place, &function) in functions.iter().enumerate() {
            if place >= NAMED_IN_LEGEND {
                entries.push((Key::None, "…".to_owned()));
                continue;
            }
            let name = demangle(&self.trace.symbols.function(function).name);
            entries.push((
                Key::fill(self.fill(function, ink)),
                shorten(&name).into_owned(),
            ));
        }
        entries
    }
}

fn unread(ink: Ink) -> Rgb {
    ink.paper.mix(ink.subdued, 0.18)
}

impl Figure for Preview {
    fn title(&self) -> String {
        "Preview of the timeline".into()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let em = canvas.em();
        let ink = canvas.look.ink;
        let counts = self.counts();
        canvas.note(&self.caveat());

        // The legend gets one line whatever it lists, so that nothing moves while the picture fills in.
        let whole = canvas.area;
        canvas.area.bottom = whole.top + 3.0 * LINE_HEIGHT * em + 1.0;
        canvas.legend(&self.legend(&counts, ink));
        let top = whole.top + LINE_HEIGHT * em;
        let tallest = (self.lanes.len() + 1) as f32 * TALLEST_LANE * em;
        canvas.area = Rect {
            top,
            bottom: whole.bottom.min(top + tallest),
            ..whole
        };

        let labels: Vec<String> = (0..self.lanes.len()).map(|lane| self.label(lane)).collect();
        let title = self.trace.ranks.axis().title();
        let ranks = Axis::items(title, labels.len(), move |lane| labels[lane].clone());
        let time = Axis::span("Time", "s", 0.0, self.seconds());
        let rect = canvas.axes(&time, &ranks.reversed()).rect;

        let fills: FxHashMap<FunctionId, Rgb> = counts
            .keys()
            .map(|&function| (function, self.fill(function, ink)))
            .collect();
        let lane_height = rect.height() / self.lanes.len().max(1) as f32;
        let lanes_per_square = (em / lane_height).ceil().max(1.0) as usize;
        let moments_per_square = (em * TracePreview::MOMENTS as f32 / rect.width())
            .ceil()
            .max(1.0) as usize;
        let mut colors = Vec::new();
        for (position, lane) in self.lanes.iter().enumerate() {
            colors.extend(lane.iter().map(|function| fills[function]));
            for moment in lane.len()..TracePreview::MOMENTS {
                let square = position / lanes_per_square + moment / moments_per_square;
                colors.push(if square.is_multiple_of(2) {
                    unread(ink)
                } else {
                    unread(ink).mix(ink.paper, 0.6)
                });
            }
        }
        canvas.cells(rect, TracePreview::MOMENTS, colors);
    }

    fn data(&self) -> Data<'_> {
        let step = self.seconds() / TracePreview::MOMENTS as f64;
        let of_lane = move |(position, lane): (usize, &Vec<FunctionId>)| {
            let line = |(moment, &function): (usize, &FunctionId)| {
                let name = &*self.trace.symbols.function(function).name;
                vec![
                    Datum::from(self.label(position)),
                    ((moment as f64 + 0.5) * step).into(),
                    name.into(),
                ]
            };
            lane.iter().enumerate().map(line).collect::<Vec<_>>()
        };
        Data::new(
            &["rank", "time (s)", "function"],
            self.lanes.iter().enumerate().flat_map(of_lane),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figure::{Look, Mark, Scene, Size};
    use crate::model::fixture::experiment;

    #[test]
    fn what_is_not_read_differs_from_idle_time_and_is_named() {
        let run = experiment("main 1");
        let trace = Arc::new(TracePreview::new(
            1000,
            1000,
            run.tree.symbols().clone(),
            run.ranks.clone(),
        ));
        let look = Look::print(Size::default());
        let draw = |samples: usize| {
            for lane in &trace.lanes {
                *lane.samples.lock() = vec![FunctionId::default(); samples];
            }
            Scene::of(&Preview::of(trace.clone()), &look)
        };
        let says_unread = |scene: &Scene| scene.texts().any(|text| text.text == "Not read yet");
        let early = draw(300);
        let Some(Mark::Cells(cells)) = early.marks.last() else {
            panic!("the lanes are drawn last")
        };
        let (read, unread) = cells.colors[..TracePreview::MOMENTS].split_at(300);
        assert!(read.iter().all(|&color| color == look.ink.paper));
        assert!(unread.iter().all(|&color| color != look.ink.paper));
        assert!(says_unread(&early));
        assert!(!says_unread(&draw(TracePreview::MOMENTS)));
    }
}
