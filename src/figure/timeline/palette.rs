//! The colour of each frame in a timeline, and the legend's entries for them.

use rustc_hash::FxHashMap;

use super::content::Timeline;
use crate::analysis::overview::Activity;
use crate::analysis::timeline::{Cell, IDLE, Lanes, equal_runs};
use crate::figure::color::Rgb;
use crate::figure::{Ink, Key, color};
use crate::model::{Category, ContextId, FunctionId, GpuClass, StandIn};
use crate::order::OrderBy;

/// A frame counts so many times as much for the legend where it is the main one of a cell.
const MAIN_WEIGHT: usize = 4;
/// More than any legend has room for.
const NAMED_IN_LEGEND: usize = 400;

/// An entry of the legend, and the room that its colour takes. That is no share, since pixels are no measure of time.
pub struct Swatch {
    pub name: String,
    pub color: Rgb,
    pub cells: usize,
}

pub struct Palette<'a> {
    timeline: &'a Timeline,
    ink: Ink,
    /// Each frame's colour, and the cells that it has in the rows.
    frames: FxHashMap<ContextId, (Rgb, usize)>,
}

impl<'a> Palette<'a> {
    pub fn new(timeline: &'a Timeline, ink: Ink) -> Self {
        let mut palette = Self {
            timeline,
            ink,
            frames: FxHashMap::default(),
        };
        palette.add(IDLE, 0);
        if let Some((_, levels)) = &timeline.stack {
            palette.add_lanes(levels, 0);
        }
        if let Some(overview) = &timeline.overview {
            palette.add_lanes(overview, 0);
        }
        palette.add_lanes(&timeline.lanes, 1);
        palette
    }

    /// With a `weight` of 0 its cells do not count for the legend.
    fn add_lanes(&mut self, lanes: &Lanes, weight: usize) {
        for (at, Cell { main, brief }) in equal_runs(&lanes.cells, |cell| *cell) {
            self.add(main, weight * MAIN_WEIGHT * at.len());
            self.add(brief, weight * at.len());
        }
        for (_, stripes) in &lanes.shares {
            for (at, frame) in equal_runs(stripes, |frame| *frame) {
                self.add(frame, weight * at.len());
            }
        }
    }

    fn add(&mut self, frame: ContextId, cells: usize) {
        let fill = || (fill(self.timeline, self.ink, frame), 0);
        self.frames.entry(frame).or_insert_with(fill).1 += cells;
    }

    pub fn color(&self, frame: ContextId) -> Rgb {
        self.frames[&frame].0
    }

    /// One for each function in the rows, or for each category.
    pub fn swatches(&self) -> Vec<Swatch> {
        let timeline = self.timeline;
        let tree = &timeline.summary.tree;
        let mut groups = FxHashMap::<(&str, Option<FunctionId>), (usize, ContextId)>::default();
        for (&frame, &(_, cells)) in &self.frames {
            let is_listed = cells > 0 && tree.kind(frame).is_frame() && timeline.is_in_focus(frame);
            if is_listed && !is_blank(timeline, frame) {
                let key = match category_of(timeline, frame) {
                    Some((title, _)) => (title, None),
                    None => ("", Some(tree.site(frame).function)),
                };
                let (sum, first) = groups.entry(key).or_insert((0, frame));
                *sum += cells;
                *first = frame.min(*first);
            }
        }
        let mut largest: Vec<_> = groups.into_values().collect();
        largest.order_by(|a, b| b.cmp(a));
        let swatch = |(place, (cells, frame)): (usize, (usize, ContextId))| Swatch {
            name: match category_of(timeline, frame) {
                Some((title, _)) => title.to_owned(),
                // Further entries are only counted, so their names are not made.
                None if place >= NAMED_IN_LEGEND => place.to_string(),
                None => timeline.summary.frame_name(frame),
            },
            color: self.color(frame),
            cells,
        };
        largest.into_iter().enumerate().map(swatch).collect()
    }
}

/// The swatches of all timelines of a figure, each name once, the largest first.
pub fn legend(swatches: impl Iterator<Item = Swatch>) -> Vec<(Key, String)> {
    let mut sums = FxHashMap::<(String, Rgb), usize>::default();
    for swatch in swatches {
        *sums.entry((swatch.name, swatch.color)).or_default() += swatch.cells;
    }
    let mut largest: Vec<((String, Rgb), usize)> = sums.into_iter().collect();
    largest.order_by(|((a, a_color), a_cells), ((b, b_color), b_cells)| {
        (b_cells, a, a_color.0).cmp(&(a_cells, b, b_color.0))
    });
    let entries = largest.into_iter();
    entries
        .map(|((name, color), _)| (Key::fill(color), name))
        .collect()
}

/// No activity, or a profiler's name for that.
pub fn is_blank(timeline: &Timeline, frame: ContextId) -> bool {
    if let Some(activities) = &timeline.activities {
        return frame == IDLE || activities[frame.index()] == Activity::Idle;
    }
    frame == IDLE || timeline.summary.tree.function(frame).stand_in == Some(StandIn::Idle)
}

/// With its title. `None` unless the colours go by category.
fn category_of(timeline: &Timeline, frame: ContextId) -> Option<(&'static str, Category)> {
    let activity = timeline.activities.as_ref()?[frame.index()];
    let name = &timeline.summary.tree.function(frame).name;
    if activity == Activity::Gpu && GpuClass::of_kernel(name) == GpuClass::Communication {
        return Some(("GPU collectives", Category::Mpi));
    }
    Some((activity.title(), activity.category()?))
}

fn fill(timeline: &Timeline, ink: Ink, frame: ContextId) -> Rgb {
    if is_blank(timeline, frame) {
        return ink.paper;
    }
    let summary = &timeline.summary;
    let function = summary.tree.function(summary.frames.innermost(frame));
    let color = match category_of(timeline, frame) {
        Some((_, category)) => color::category(category),
        None => color::function(&function.name, function.category),
    };
    // On dark paper the fills recede a little, so that light arrows show on them. More would turn orange to brown.
    let fading = match (timeline.is_in_focus(frame), ink.paper.ink() == Rgb::WHITE) {
        (false, _) => 0.82,
        (true, true) => 0.08,
        (true, false) => 0.0,
    };
    color.mix(ink.paper, fading)
}
