//! Gathers what a timeline shows, for exactly the pixels that it gets.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::parts::{
    DefaultDepth, FocusOf, OverviewStrip, RowsOf, TraceSummaryOf, WaitsToMark, counter_names,
    open_trace,
};
use crate::analysis::causes::AnalysedTrace;
use crate::analysis::timeline::launches::launches;
use crate::analysis::timeline::overlay::{Layer, Overlay, members_in_view};
use crate::analysis::timeline::subject::Subject;
use crate::analysis::timeline::{Grid, Lanes, TraceSummary};
use crate::analysis::waits;
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::figure::timeline::{Clock, HitMap, Timeline, Track, layout_in};
use crate::figure::{Look, Rect, Scene};
use crate::model::Ticks;
use crate::model::communication::CounterTrack;
use crate::progress::Progress;
use crate::protocol::timeline::{Explain, TimelineChoice, TimelineOf, TimelinePicture, fitted};

impl Query for TimelineOf {
    type Answer = TimelinePicture;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<TimelinePicture> {
        let Self(choice, look) = self;
        let timeline = choice.figure(look, engine, progress)?;
        let summary = timeline.summary.clone();
        let chosen = engine.get(&choice.rows(), progress)?.chosen.clone();
        let scene = Scene::of(&timeline, look);
        Ok(TimelinePicture {
            clock: timeline.clock(),
            is_sampled: summary.trace.is_sampled(),
            span: summary.span(),
            home: choice.home(&summary),
            window: timeline.window.clone(),
            positions: chosen.in_view(&choice.viewpoint),
            chosen,
            depth: timeline.depth,
            deepest: summary.frames.deepest(),
            unfolded_label: choice.viewpoint.unfolded.map(|row| summary.row_label(row)),
            hit_map: layout_in(&scene, &timeline).map(|layout| HitMap::new(timeline, layout, look)),
            scene,
        })
    }
}

impl TimelineChoice {
    pub fn figure(&self, look: &Look, engine: &Engine, progress: &Progress) -> Result<Timeline> {
        let mut timeline = self.outline(engine, progress)?;
        self.add_tracks(&mut timeline, look, progress)?;
        self.add_pixels(&mut timeline, engine, look, progress)?;
        self.add_critical_path(&mut timeline, engine, look, progress)?;
        add_members(&mut timeline, progress)?;
        Ok(timeline)
    }

    fn rows(&self) -> RowsOf {
        RowsOf {
            study: self.study.clone(),
            run: self.run,
        }
    }

    fn home(&self, summary: &TraceSummary) -> Range<Ticks> {
        let span = summary.span();
        let Some(time) = self.study.time else {
            return span;
        };
        let clock = Clock::of(&*summary.trace);
        fitted(
            clock.ticks(time.from)..clock.ticks(time.to).min(span.end),
            &span,
        )
    }

    /// All that does not depend on the size.
    fn outline(&self, engine: &Engine, progress: &Progress) -> Result<Timeline> {
        let source = self.rows().trace(self.is_shifted)?;
        let viewpoint = &self.viewpoint;
        let summary = engine.get(&TraceSummaryOf(source.clone()), progress)?;
        if let Some(row) = viewpoint.unfolded
            && row.index() >= summary.trace.rows().len()
        {
            return Err(Error::in_file(
                &self.source().path,
                format!("the trace has no row {}", row.0),
            ));
        }
        let rows = engine.get(&self.rows(), progress)?;
        let depth = match viewpoint.depth {
            Some(depth) => depth.min(summary.frames.deepest()),
            None => *engine.get(&DefaultDepth(source.clone()), progress)?,
        };
        let window = match viewpoint.window.clone() {
            Some(window) => fitted(window, &summary.span()),
            None => self.home(&summary),
        };
        let mut timeline = Timeline {
            summary,
            window,
            rows: rows.ids[rows.chosen.in_view(viewpoint)].to_vec(),
            depth,
            lanes: Lanes::default(),
            overview: None,
            stack: None,
            layers: Vec::new(),
            flushes: Vec::new(),
            critical_path: Vec::new(),
            members: FxHashMap::default(),
            tracks: Vec::new(),
            selected: Vec::new(),
            focus: None,
        };
        if self.has_overview {
            timeline.overview = Some(engine.get(
                &OverviewStrip {
                    rows: self.rows(),
                    is_shifted: self.is_shifted,
                    depth,
                },
                progress,
            )?);
        }
        if let Some(target) = &viewpoint.selected
            && let Some(details) = &*engine.get(&Explain(source, target.clone()), progress)?
        {
            timeline.selected = details.subjects.clone();
        }
        if let Some((view, row)) = self.highlight {
            let focus = FocusOf {
                study: self.study.clone(),
                run: self.run,
                view,
                row,
            };
            timeline.focus = Some(engine.get(&focus, progress)?);
        }
        Ok(timeline)
    }

    fn add_tracks(&self, timeline: &mut Timeline, look: &Look, progress: &Progress) -> Result<()> {
        if self.counters.is_empty() {
            return Ok(());
        }
        let communication = timeline.summary.trace.communication(progress)?;
        let recorded = communication
            .as_ref()
            .map_or(&[][..], |communication| &communication.counters);
        let track = |name: &String| self.track(timeline, recorded, name, look.pixels(look.width));
        timeline.tracks = self.counters.iter().map(track).collect::<Result<_>>()?;
        Ok(())
    }

    fn track(
        &self,
        timeline: &Timeline,
        recorded: &[CounterTrack],
        name: &str,
        points: usize,
    ) -> Result<Track> {
        const MOST_CURVES: usize = 12;
        let mut named: Vec<&CounterTrack> = recorded
            .iter()
            .filter(|counter| counter.name == name)
            .collect();
        let Some(&any) = named.first() else {
            let names = counter_names(recorded);
            let advice = if names.is_empty() {
                "It has none.".to_owned()
            } else {
                format!("It has: {}.", names.join(", "))
            };
            let error = Error::in_file(
                &self.source().path,
                format!("the trace has no counter {name:?}"),
            );
            return Err(error.advise(advice));
        };
        named.retain(|counter| {
            counter
                .row
                .is_none_or(|row| timeline.rows.binary_search(&row).is_ok())
        });
        // The curve of the unfolded row comes first.
        named
            .sort_by_key(|counter| counter.row.is_none() || counter.row != self.viewpoint.unfolded);
        let rate = timeline.summary.trace.ticks_per_second();
        let curve = |counter: &&CounterTrack| {
            (
                counter.scope.clone(),
                counter.curve(timeline.window.clone(), points, rate),
            )
        };
        let stride = named.len().div_ceil(MOST_CURVES).max(1);
        Ok(Track {
            name: if any.is_accumulated {
                format!("{name} per second")
            } else {
                name.to_owned()
            },
            unit: any.unit.clone(),
            curves: named.iter().step_by(stride).map(curve).collect(),
            places: named.len(),
        })
    }

    fn add_critical_path(
        &self,
        timeline: &mut Timeline,
        engine: &Engine,
        look: &Look,
        progress: &Progress,
    ) -> Result<()> {
        if !self.shows_critical_path {
            return Ok(());
        }
        let (experiment, _) = open_trace(&self.trace(), engine, progress)?;
        let Some(trace) = AnalysedTrace::of(&experiment) else {
            let cause = "a critical path needs a trace that records messages and collectives";
            return Err(Error::in_file(&self.source().path, cause));
        };
        let columns = look.pixels(look.width / 2.0).max(1);
        timeline.critical_path = trace
            .critical_path(progress)?
            .sample(&timeline.window, columns);
        Ok(())
    }

    /// The call stack, the lanes, and what is drawn over them.
    fn add_pixels(
        &self,
        timeline: &mut Timeline,
        engine: &Engine,
        look: &Look,
        progress: &Progress,
    ) -> Result<()> {
        let summary = timeline.summary.clone();
        // The width does not depend on the call stack, but the height that it leaves to the rows does.
        let Some(mut rect) = room_for_rows(timeline, look) else {
            return Ok(());
        };
        let grid = Grid {
            window: timeline.window.clone(),
            columns: look.pixels(rect.width()),
        };
        if let Some(row) = self.viewpoint.unfolded {
            timeline.stack = Some((row, summary.call_stack(row, &grid, progress)?));
            rect = room_for_rows(timeline, look).unwrap_or(rect);
        }
        let shown = |context| {
            let frame = summary.frames.down_to(context, timeline.depth);
            // What is highlighted shows even if it lies below the depth.
            timeline
                .focus
                .as_ref()
                .and_then(|focus| focus.top_of(context))
                .map_or(frame, |top| frame.max(top))
        };
        let read_lanes = || {
            summary.lanes(
                &timeline.rows,
                look.pixels(rect.height()),
                &grid,
                &shown,
                progress,
            )
        };
        let room = (rect.width() * rect.height() / look.font_size.powi(2) / 7.0)
            .clamp(100.0, 1000.0) as usize;
        if self.layers.contains(&Layer::Launches)
            && let Some(log) = summary.trace.gpu_log()
        {
            let arrows = launches(&log, &grid.window, &timeline.rows, room);
            timeline.layers.push((Layer::Launches, arrows));
        }
        let communication = if self.layers.is_empty() {
            None
        } else {
            summary.trace.communication(progress)?
        };
        let Some(communication) = communication else {
            timeline.lanes = read_lanes()?;
            return Ok(());
        };

        let mut longest = None;
        let mut waits = None;
        if self.layers.contains(&Layer::Waits) {
            longest = Some(engine.get(&WaitsToMark(self.rows().trace(false)?), progress)?);
            waits = waits::find(&*summary.trace, &summary.tree, progress)?;
        }
        let overlay = Overlay {
            communication: &communication,
            waits: waits.as_deref().zip(longest.as_deref()),
            grid: &grid,
            rows: &timeline.rows,
            room,
        };
        let wanted = Layer::ALL
            .into_iter()
            .filter(|layer| self.layers.contains(layer));
        let (layers, lanes) = rayon::join(
            || wanted.map(|layer| (layer, overlay.layer(layer))).collect(),
            read_lanes,
        );
        timeline.flushes = overlay.flushes();
        timeline.layers = layers;
        timeline.lanes = lanes?;
        Ok(())
    }
}

/// Looks up the members of the collectives that are drawn.
fn add_members(timeline: &mut Timeline, progress: &Progress) -> Result<()> {
    let mut members = FxHashMap::default();
    for subject in timeline.subjects().chain(&timeline.selected) {
        if let Subject::Collective { position, .. } = *subject
            && let Some(communication) = timeline.summary.trace.communication(progress)?
        {
            members.insert(
                position,
                members_in_view(&communication.collectives.all()[position], &timeline.rows),
            );
        }
    }
    timeline.members = members;
    Ok(())
}

fn room_for_rows(timeline: &Timeline, look: &Look) -> Option<Rect> {
    Some(layout_in(&Scene::of(timeline, look), timeline)?.rows)
}
