//! The timeline of a run's trace, for the window and for files.

pub mod busiest;
pub mod details;
mod parts;

use std::ops::Range;
use std::sync::Arc;

use self::details::{Explain, Target};
use self::parts::{FocusOf, Overview, RowsOf, TellingDepth, WaitsToMark};
use super::study::Prepared;
use super::{Engine, Keep, Query};
use crate::analysis::table::RowKey;
use crate::analysis::timeline::overlay::{Layer, Overlay};
use crate::analysis::timeline::{Digest, Grid, Lanes};
use crate::analysis::view::ViewKind;
use crate::error::{Error, Result};
use crate::figure::timeline::{Clock, Layout, Timeline, Track};
use crate::figure::{Look, Rect, Scene};
use crate::model::communication::Communication;
use crate::model::communication::CounterTrack;
use crate::model::{Ticks, TraceRowId};
use crate::progress::Progress;
use crate::protocol::{Source, Study};

pub use parts::Extras;
pub use parts::{DigestOf, ExtrasOf};

/// The shortest window.
pub const FEWEST_TICKS: Ticks = 8;

/// Which part of a trace is looked at. The default is all of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Viewpoint {
    /// `None` is the study's time range.
    pub window: Option<Range<Ticks>>,
    /// Of the study's ranks, only those among these rows.
    pub rows: Option<Range<TraceRowId>>,
    /// `None` picks one that suits the trace.
    pub depth: Option<usize>,
    /// The row whose call stack is shown.
    pub unfolded: Option<TraceRowId>,
    pub selected: Option<Target>,
}

/// All that says what a timeline shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TimelineChoice {
    pub study: Study,
    /// Its position in the study.
    pub run: usize,
    pub viewpoint: Viewpoint,
    /// Any of these, or a counter, makes the first answer wait until all communication is read.
    pub layers: Vec<Layer>,
    pub counters: Vec<String>,
    /// A row of a tree, beside which all else fades.
    pub highlight: Option<(ViewKind, RowKey)>,
    pub has_overview: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TimelineOf(pub TimelineChoice, pub Look);

pub struct Picture {
    pub timeline: Timeline,
    pub scene: Scene,
    /// `None` where no chosen rank was traced.
    pub layout: Option<Layout>,
    /// The rows of all chosen ranks, in view or not.
    pub chosen_rows: Arc<Vec<TraceRowId>>,
    /// What is shown without zoom: the study's time range.
    pub home: Range<Ticks>,
}

impl Query for TimelineOf {
    type Answer = Picture;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Picture> {
        let Self(choice, look) = self;
        let timeline = choice.figure(look, engine, progress)?;
        let (chosen_rows, home) = (engine.get(&choice.rows(), progress)?, choice.home(&timeline.digest));
        let scene = Scene::of(&timeline, look);
        Ok(Picture { layout: Layout::of(&timeline, &scene), timeline, scene, chosen_rows, home })
    }
}

/// The window moved, and if need be cut, to lie in the span.
pub fn fitted(window: Range<Ticks>, span: &Range<Ticks>) -> Range<Ticks> {
    let length = window.end.saturating_sub(window.start).max(FEWEST_TICKS).min(span.end - span.start);
    let start = window.start.clamp(span.start, span.end - length);
    start..start + length
}

impl TimelineChoice {
    pub fn source(&self) -> &Source {
        &self.study.runs[self.run]
    }

    pub fn figure(&self, look: &Look, engine: &Engine, progress: &Progress) -> Result<Timeline> {
        let mut timeline = self.outline(engine, progress)?;
        self.fill(&mut timeline, engine, look, progress)?;
        Ok(timeline)
    }

    fn rows(&self) -> RowsOf {
        RowsOf(self.study.clone(), self.run)
    }

    fn home(&self, digest: &Digest) -> Range<Ticks> {
        let (clock, span) = (Clock::of(&*digest.trace), digest.span());
        let range = self.study.time.map(|time| clock.ticks(time.from)..clock.ticks(time.to).min(span.end));
        fitted(range.unwrap_or(span.clone()), &span)
    }

    /// All that does not depend on the size.
    fn outline(&self, engine: &Engine, progress: &Progress) -> Result<Timeline> {
        let (source, view) = (self.source(), &self.viewpoint);
        let digest = engine.get(&DigestOf(source.clone()), progress)?;
        let chosen_rows = engine.get(&self.rows(), progress)?;
        let depth = match view.depth {
            Some(depth) => depth.min(digest.frames.deepest()),
            None => *engine.get(&TellingDepth(source.clone()), progress)?,
        };
        let before = |limit: TraceRowId| chosen_rows.partition_point(|&row| row < limit);
        let zoomed = view.rows.as_ref().and_then(|rows| chosen_rows.get(before(rows.start)..before(rows.end)));
        let overview = Overview { rows: self.rows(), depth };
        let focus = self.highlight.map(|(view, row)| FocusOf { study: self.study.clone(), run: self.run, view, row });
        let explain = view.selected.clone().map(|target| Explain(source.clone(), target));
        let details = explain.map(|explain| engine.get(&explain, progress)).transpose()?;
        if let Some(row) = view.unfolded.filter(|row| row.index() >= digest.trace.rows().len()) {
            return Err(Error::in_file(&source.path, format!("the trace has no row {}", row.0)));
        }
        Ok(Timeline {
            window: view.window.clone().map_or(self.home(&digest), |window| fitted(window, &digest.span())),
            rows: zoomed.filter(|rows| !rows.is_empty()).unwrap_or(&chosen_rows).to_vec(),
            depth,
            lanes: Lanes::default(),
            overview: self.has_overview.then(|| engine.get(&overview, progress)).transpose()?,
            stack: None,
            layers: Vec::new(),
            flushes: Vec::new(),
            tracks: Vec::new(),
            selected: details
                .iter()
                .flat_map(|details| details.iter())
                .flat_map(|found| found.subjects.clone())
                .collect(),
            focus: focus.map(|focus| engine.get(&focus, progress)).transpose()?,
            digest,
        })
    }

    fn fill(&self, timeline: &mut Timeline, engine: &Engine, look: &Look, progress: &Progress) -> Result<()> {
        let digest = timeline.digest.clone();
        let is_wanted = !self.layers.is_empty() || !self.counters.is_empty();
        let communication = if is_wanted { digest.trace.communication(progress)? } else { None };
        let track = |name: &String| self.track(timeline, communication, name, look.pixels(look.width));
        timeline.tracks = self.counters.iter().map(track).collect::<Result<_>>()?;

        // The width does not depend on the call stack, but the height that it leaves to the rows does.
        let Some(mut rect) = room_for_rows(timeline, look) else { return Ok(()) };
        let grid = Grid { window: timeline.window.clone(), columns: look.pixels(rect.width()) };
        if let Some(row) = self.viewpoint.unfolded {
            timeline.stack = Some((row, digest.call_stack(row, &grid, progress)?));
            rect = room_for_rows(timeline, look).unwrap_or(rect);
        }
        let shown = |context| {
            let frame = digest.frames.down_to(context, timeline.depth);
            // What is highlighted shows even if it lies below the depth.
            timeline.focus.as_ref().and_then(|focus| focus.top_of(context)).map_or(frame, |top| frame.max(top))
        };
        let lanes = || digest.lanes(&timeline.rows, look.pixels(rect.height()), &grid, &shown, progress);
        let Some(communication) = communication.filter(|_| !self.layers.is_empty()) else {
            timeline.lanes = lanes()?;
            return Ok(());
        };
        let marks_waits = self.layers.contains(&Layer::Waits);
        let longest = marks_waits.then(|| engine.get(&WaitsToMark(self.source().clone()), progress)).transpose()?;
        let runs = engine.get(&Prepared(self.study.clone()), progress)?;
        let waits = if marks_waits { runs.runs[self.run].waits(progress)? } else { None };
        let room = (rect.width() * rect.height() / look.font_size.powi(2) / 7.0).clamp(100.0, 1000.0) as usize;
        let waits = waits.zip(longest.as_deref());
        let overlay = Overlay { communication, waits, grid: &grid, rows: &timeline.rows, room };
        let layers = Layer::ALL.into_iter().filter(|layer| self.layers.contains(layer));
        let (layers, lanes) = rayon::join(|| layers.map(|layer| (layer, overlay.layer(layer))).collect(), lanes);
        (timeline.flushes, timeline.layers, timeline.lanes) = (overlay.flushes(), layers, lanes?);
        Ok(())
    }

    /// The curve of the unfolded row comes first.
    fn track(&self, timeline: &Timeline, log: Option<&Communication>, name: &str, points: usize) -> Result<Track> {
        const MOST_CURVES: usize = 12;
        let counters = log.map_or(&[][..], |log| &log.counters);
        let mut named: Vec<&CounterTrack> = counters.iter().filter(|counter| counter.name == name).collect();
        let Some(&any) = named.first() else {
            let advice = match parts::counter_names(counters) {
                names if names.is_empty() => "It has none.".to_owned(),
                names => format!("It has: {}.", names.join(", ")),
            };
            return Err(
                Error::in_file(&self.source().path, format!("the trace has no counter {name:?}")).advise(advice)
            );
        };
        named.retain(|counter| counter.row.is_none_or(|row| timeline.rows.binary_search(&row).is_ok()));
        named.sort_by_key(|counter| counter.row.is_none() || counter.row != self.viewpoint.unfolded);
        let rate = timeline.digest.trace.ticks_per_second();
        let curve =
            |counter: &&CounterTrack| (counter.scope.clone(), counter.curve(timeline.window.clone(), points, rate));
        Ok(Track {
            name: if any.is_accumulated { format!("{name} per second") } else { name.to_owned() },
            unit: any.unit.clone(),
            curves: named.iter().step_by(named.len().div_ceil(MOST_CURVES).max(1)).map(curve).collect(),
            places: named.len(),
        })
    }
}

fn room_for_rows(timeline: &Timeline, look: &Look) -> Option<Rect> {
    Some(Layout::of(timeline, &Scene::of(timeline, look))?.rows)
}
