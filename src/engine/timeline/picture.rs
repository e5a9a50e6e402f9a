//! Gathers what a timeline shows, for exactly the pixels that it gets.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lines::{Lines, LinesOf};
use super::parts::{
    ActivitiesOf, DefaultDepth, FilteredFrames, FocusOf, OverviewStrip, TraceSummaryOf,
    WaitsToMark, open_trace, region_of,
};
use super::times::linked_times;
use super::tracks::{check_counters, tracks};
use crate::analysis::causes::AnalysedTrace;
use crate::analysis::timeline::arrangement::Colouring;
use crate::analysis::timeline::launches::launches;
use crate::analysis::timeline::lineup::LinesInView;
use crate::analysis::timeline::overlay::{Layer, Overlay, members_in_view};
use crate::analysis::timeline::subject::Subject;
use crate::analysis::timeline::{Grid, Lanes};
use crate::analysis::waits;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::figure::timeline::{HitMap, Timeline, Timelines, layout_in};
use crate::figure::{Look, Rect, Scene};
use crate::model::TraceRowId;
use crate::progress::Progress;
use crate::protocol::timeline::{
    Explain, Panel, TimelineChoice, TimelineOf, TimelinePicture, Times, fitted,
};

impl Query for TimelineOf {
    type Answer = TimelinePicture;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<TimelinePicture> {
        let Self(choice, look) = self;
        let (figure, mut panels) = choice.figure(look, engine, progress)?;
        let scene = Scene::of(&figure, look);
        for (position, timeline) in figure.0.into_iter().enumerate() {
            let layout = layout_in(&scene, position, &timeline);
            panels[position].hit_map = layout.map(|layout| HitMap::new(timeline, layout, look));
        }
        Ok(TimelinePicture { scene, panels })
    }
}

impl TimelineChoice {
    /// The timelines in the order of their runs, and for each its panel without a hit map.
    pub fn figure(
        &self,
        look: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<(Timelines, Vec<Panel>)> {
        let choices = self.of_each_run(engine, progress)?;
        let mut figure = Timelines(Vec::new());
        let mut panels = Vec::new();
        for (choice, times) in &choices {
            let (mut timeline, panel) = choice.outline(times, engine, progress)?;
            timeline.tracks = tracks(choice, &timeline, look, progress)?;
            figure.0.push(timeline);
            panels.push(panel);
        }
        check_counters(self, &figure, progress)?;
        for (position, (choice, _)) in choices.iter().enumerate() {
            choice.add_stack(&mut figure, position, look, progress)?;
        }
        for (position, (choice, _)) in choices.iter().enumerate() {
            let Some(rect) = room_for_rows(&figure, position, look) else {
                continue;
            };
            let timeline = &mut figure.0[position];
            choice.add_pixels(timeline, rect, engine, look, progress)?;
            choice.add_critical_path(timeline, engine, look, progress)?;
            add_members(timeline, progress)?;
        }
        Ok((figure, panels))
    }

    /// This choice and one for each companion, by run. They all have a window, and those lie level.
    fn of_each_run(&self, engine: &Engine, progress: &Progress) -> Result<Vec<(Self, Times)>> {
        let mut choices = vec![self.clone()];
        for &companion in &self.companions {
            choices.push(self.seen_from(companion, self.viewpoint.for_companion()));
        }
        let times = linked_times(&choices, engine, progress)?;
        let window = match self.viewpoint.window.clone() {
            Some(window) => fitted(window, &times[0].span),
            None => times[0].at_rest(&self.arrangement),
        };
        for (choice, own) in choices.iter_mut().zip(&times).skip(1) {
            choice.viewpoint.window = Some(own.level_with(&times[0], &window));
        }
        choices[0].viewpoint.window = Some(window);
        let mut choices: Vec<_> = choices.into_iter().zip(times).collect();
        choices.sort_by_key(|(choice, _)| choice.run);
        Ok(choices)
    }

    /// All that does not depend on the size.
    fn outline(
        &self,
        times: &Times,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<(Timeline, Panel)> {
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
        let mut selected = Vec::new();
        if let Some(target) = &viewpoint.selected
            && let Some(details) =
                &*engine.get(&Explain(source.clone(), target.clone()), progress)?
        {
            selected = details.subjects.clone();
        }
        let lines = self.lines(&selected, engine, progress)?;
        let in_view = LinesInView {
            lineup: lines.lineup.clone(),
            positions: lines.chosen.in_view(viewpoint),
        };
        let mut rows: Vec<TraceRowId> = in_view.drawn(0..in_view.count()).collect();
        rows.sort_unstable();
        let window = viewpoint.window.clone().unwrap_or(times.home.clone());
        let mut timeline = Timeline {
            summary,
            filtered: engine.get(&FilteredFrames(self.rows()), progress)?,
            activities: None,
            run_label: None,
            remarks: Vec::new(),
            is_interactive: self.is_interactive,
            window,
            lines: in_view,
            rows,
            depth: 0,
            lanes: Lanes::default(),
            overview: None,
            stack: None,
            layers: Vec::new(),
            flushes: Vec::new(),
            critical_path: Vec::new(),
            members: FxHashMap::default(),
            tracks: Vec::new(),
            selected,
            focus: None,
        };
        self.add_colours(&mut timeline, engine, progress)?;
        self.add_words(&mut timeline, times, &lines, engine, progress)?;
        let panel = Panel {
            run: self.source().id(),
            hit_map: None,
            times: times.clone(),
            is_sampled: timeline.summary.trace.is_sampled(),
            window: timeline.window.clone(),
            chosen: lines.chosen.clone(),
            positions: timeline.lines.positions.clone(),
            idle: lines.idle,
            order: lines.order.clone(),
            has_nodes: lines.lineup.has_nodes,
            has_teams: lines.lineup.has_teams,
            depth: timeline.depth,
            deepest: timeline.frames().deepest(),
            unfolded_label: viewpoint
                .unfolded
                .map(|row| timeline.summary.row_label(row)),
        };
        Ok((timeline, panel))
    }

    /// An idle thread that the selection is about gets its line, and so do the others of its process.
    fn lines(
        &self,
        selected: &[Subject],
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<Lines>> {
        let mut query = LinesOf::new(self);
        let usual = engine.get(&query, progress)?;
        let named = selected.iter().flat_map(Subject::rows);
        query.revealed = named.chain(self.viewpoint.unfolded).collect();
        query.revealed.retain(|&row| !usual.lineup.draws(row));
        engine.get(&query, progress)
    }

    /// Which frame of a call stack gives the colour, and which frames fade.
    fn add_colours(
        &self,
        timeline: &mut Timeline,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<()> {
        let source = self.trace();
        let mut depth = self.viewpoint.depth;
        if self.arrangement.colour_by == Colouring::Category {
            timeline.activities = Some(engine.get(&ActivitiesOf(source.clone()), progress)?);
            // A shallower depth would paint the calls of MPI as the computation that makes them.
            depth.get_or_insert(usize::MAX);
        }
        let depth = match depth {
            Some(depth) => depth,
            None => *engine.get(&DefaultDepth(source), progress)?,
        };
        timeline.depth = depth.min(timeline.frames().deepest());
        timeline.focus = match self.highlight {
            Some((view, row)) => {
                let focus = FocusOf {
                    study: self.study.clone(),
                    run: self.run,
                    view,
                    row,
                };
                Some(engine.get(&focus, progress)?)
            }
            None => region_of(&self.rows(), engine, progress)?.map(Arc::new),
        };
        if self.is_interactive && self.companions.is_empty() {
            let strip = OverviewStrip {
                rows: self.rows(),
                is_shifted: self.is_shifted,
                depth: timeline.depth,
            };
            timeline.overview = Some(engine.get(&strip, progress)?);
        }
        Ok(())
    }

    /// The run's name among several, and what the reader of a file must be told, since it has no controls to show that.
    fn add_words(
        &self,
        timeline: &mut Timeline,
        times: &Times,
        lines: &Lines,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<()> {
        if !self.companions.is_empty() {
            let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
            timeline.run_label = Some(runs.runs[self.run].label.clone());
        }
        if self.is_interactive {
            return Ok(());
        }
        if let Some(opening) = &times.opening
            && opening.window == timeline.window
        {
            timeline.remarks.push(opening.reason.clone());
        }
        if !self.arrangement.show_idle && lines.idle.count() > 0 {
            timeline.remarks.push(format!("{} left out", lines.idle));
        }
        timeline.remarks.extend(lines.order.clone());
        Ok(())
    }

    /// The width does not depend on the call stack, but the height that it leaves to the rows does.
    fn add_stack(
        &self,
        figure: &mut Timelines,
        position: usize,
        look: &Look,
        progress: &Progress,
    ) -> Result<()> {
        if let Some(row) = self.viewpoint.unfolded
            && let Some(rect) = room_for_rows(figure, position, look)
        {
            let timeline = &mut figure.0[position];
            let grid = grid_of(timeline, rect, look);
            let levels = timeline
                .summary
                .call_stack(row, timeline.frames(), &grid, progress)?;
            timeline.stack = Some((row, levels));
        }
        Ok(())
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
            if !self.companions.is_empty() {
                return Ok(());
            }
            let cause = "a critical path needs a trace that records messages and collectives";
            return Err(Error::in_file(&self.source().path, cause));
        };
        let columns = look.pixels(look.width / 2.0).max(1);
        timeline.critical_path = trace
            .critical_path(progress)?
            .sample(&timeline.window, columns);
        Ok(())
    }

    /// The lanes, and what is drawn over them.
    fn add_pixels(
        &self,
        timeline: &mut Timeline,
        rect: Rect,
        engine: &Engine,
        look: &Look,
        progress: &Progress,
    ) -> Result<()> {
        let summary = timeline.summary.clone();
        let grid = grid_of(timeline, rect, look);
        let filtered = timeline.filtered.clone();
        let frames = Option::as_ref(&filtered).unwrap_or(&summary.frames);
        let shown = |context| {
            let frame = frames.down_to(context, timeline.depth);
            // What is highlighted shows even if it lies below the depth.
            timeline
                .focus
                .as_ref()
                .and_then(|focus| focus.top_of(context))
                .map_or(frame, |top| frame.max(top))
        };
        let read_lanes = || {
            summary.lines(
                &timeline.lines,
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
            let collective = &communication.collectives.at(position);
            let mut in_view = members_in_view(collective, &timeline.rows);
            in_view.sort_by_key(|member| timeline.lines.edges(member.row).start);
            members.insert(position, in_view);
        }
    }
    timeline.members = members;
    Ok(())
}

fn room_for_rows(figure: &Timelines, position: usize, look: &Look) -> Option<Rect> {
    let scene = Scene::of(figure, look);
    Some(layout_in(&scene, position, &figure.0[position])?.rows)
}

fn grid_of(timeline: &Timeline, rect: Rect, look: &Look) -> Grid {
    Grid {
        window: timeline.window.clone(),
        columns: look.pixels(rect.width()),
    }
}
