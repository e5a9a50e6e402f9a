//! Fills a timeline that is laid out: its lanes, its call stack, and what is drawn over them.

use rustc_hash::FxHashMap;

use super::parts::{WaitsToMark, open_trace};
use crate::analysis::causes::AnalysedTrace;
use crate::analysis::timeline::Grid;
use crate::analysis::timeline::launches::launches;
use crate::analysis::timeline::overlay::{Layer, Overlay, members_in_view};
use crate::analysis::timeline::subject::Subject;
use crate::analysis::waits;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::figure::timeline::{Timeline, Timelines, layout_in};
use crate::figure::{Look, Rect, Scene};
use crate::order::OrderBy;
use crate::parallel;
use crate::progress::Progress;
use crate::protocol::timeline::TimelineChoice;

impl TimelineChoice {
    /// The width does not depend on the call stack, but the height that it leaves to the rows does.
    pub(super) fn add_stack(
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

    pub(super) fn add_critical_path(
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
    pub(super) fn add_pixels(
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
        let (layers, lanes) = parallel::join(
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
pub fn add_members(timeline: &mut Timeline, progress: &Progress) -> Result<()> {
    let mut members = FxHashMap::default();
    for subject in timeline.subjects().chain(&timeline.selected) {
        if let Subject::Collective { position, .. } = *subject
            && let Some(communication) = timeline.summary.trace.communication(progress)?
        {
            let collective = &communication.collectives.at(position);
            let mut in_view = members_in_view(collective, &timeline.rows);
            in_view.order_by_key(|member| timeline.lines.edges(member.row).start);
            members.insert(position, in_view);
        }
    }
    timeline.members = members;
    Ok(())
}

pub fn room_for_rows(figure: &Timelines, position: usize, look: &Look) -> Option<Rect> {
    let scene = Scene::of(figure, look);
    Some(layout_in(&scene, position, &figure.0[position])?.rows)
}

fn grid_of(timeline: &Timeline, rect: Rect, look: &Look) -> Grid {
    Grid {
        window: timeline.window.clone(),
        columns: look.pixels(rect.width()),
    }
}
