//! Gathers what a timeline shows, for exactly the pixels that it gets.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lines::{Lines, LinesOf};
use super::parts::{
    ActivitiesOf, DefaultDepth, FilteredFrames, FocusOf, OverviewStrip, TraceSummaryOf, region_of,
};
use super::pixels::{add_members, room_for_rows};
use super::times::linked_times;
use super::tracks::{check_counters, tracks};
use crate::analysis::timeline::Lanes;
use crate::analysis::timeline::arrangement::Colouring;
use crate::analysis::timeline::lineup::LinesInView;
use crate::analysis::timeline::subject::Subject;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::figure::timeline::{HitMap, Timeline, Timelines, layout_in};
use crate::figure::{Look, Scene};
use crate::model::TraceRowId;
use crate::order::OrderBy;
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
            choice.add_overview(&mut timeline, look, engine, progress)?;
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
        choices.order_by_key(|(choice, _)| choice.run);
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
        Ok(())
    }

    /// In a low pane, or among several runs, the rows need its room.
    fn add_overview(
        &self,
        timeline: &mut Timeline,
        look: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<()> {
        const LEAST_HEIGHT: f32 = 32.0;
        let has_room = look.height >= LEAST_HEIGHT * look.font_size && self.companions.is_empty();
        if self.is_interactive && has_room {
            let strip = OverviewStrip {
                rows: self.rows(),
                sample: OverviewStrip::sample_of(&timeline.lines.lineup),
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
        // The window of a companion has been converted from another clock.
        const ROUNDING: u64 = 8;
        if let Some(opening) = &times.opening
            && opening.window.start.abs_diff(timeline.window.start) <= ROUNDING
            && opening.window.end.abs_diff(timeline.window.end) <= ROUNDING
        {
            timeline.remarks.push(opening.reason.clone());
        }
        if !self.arrangement.show_idle && lines.idle.count() > 0 {
            timeline.remarks.push(format!("{} left out", lines.idle));
        }
        timeline.remarks.extend(lines.order.clone());
        Ok(())
    }
}
