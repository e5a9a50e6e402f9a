//! What lies under the pointer in a drawn timeline. It is plain data, so hovering needs no trace.

use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::content::{Timeline, Track};
use super::fills::STRIPES;
use super::gutter::{GroupLabel, Gutter};
use super::layout::Layout;
use super::marks;
use crate::analysis::timeline::lineup::LineKind;
use crate::analysis::timeline::subject::Subject;
use crate::analysis::timeline::{Grid, IDLE, IdList, Lanes, SHARE_STRIPES};
use crate::figure::number::Style;
use crate::figure::{Look, Mark, Point};
use crate::model::{ContextId, RankId, Ticks, TraceRowId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelledRow {
    pub id: TraceRowId,
    pub rank: Option<RankId>,
    pub short_label: String,
    pub label: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct HitMap {
    pub layout: Layout,
    /// How far from its pixel something may have happened.
    pub slack: Ticks,
    clock: Clock,
    font_size: f32,
    /// The rows that are drawn, from the top.
    rows: IdList,
    /// For each line in view and for the end, the position of its first row.
    starts: IdList,
    groups: Vec<GroupLabel>,
    lanes: Lanes,
    /// For each lane, the row in its middle. The pointer cannot tell apart the rows that share a line of pixels.
    /// A folded line has none.
    lane_rows: Vec<Option<LabelledRow>>,
    stack: Option<(TraceRowId, Lanes)>,
    /// What is drawn over the rows, in the order of drawing.
    subjects: Vec<(Subject, Vec<Mark>)>,
    tracks: Vec<Track>,
}

impl HitMap {
    pub fn new(timeline: Timeline, layout: Layout, look: &Look) -> Self {
        let table = timeline.summary.trace.rows();
        let lines = &timeline.lines;
        let lane_row = |lane| {
            let shared = Lanes::rows_of(lane, timeline.lanes.count(), lines.count());
            let line = shared.start + shared.len() / 2;
            let id = lines.drawn_in(line)[0];
            (lines.kind(line) == LineKind::Row).then(|| LabelledRow {
                id,
                rank: timeline.summary.trace.rank_of(id),
                short_label: table.short_label(RankId(id.0)),
                label: table.label(RankId(id.0)),
            })
        };
        let ends = (0..lines.count()).scan(0, |end, line| {
            *end += lines.drawn_in(line).len() as u32;
            Some(*end)
        });
        let grid = Grid {
            window: timeline.window.clone(),
            columns: timeline.lanes.columns.max(1),
        };
        let blur = grid.blur(timeline.rows.len()).tolerated;
        Self {
            slack: blur
                .saturating_add(1)
                .saturating_mul(4)
                .min(grid.window.end - grid.window.start),
            clock: timeline.clock(),
            font_size: look.font_size,
            rows: lines.drawn(0..lines.count()).map(|row| row.0).collect(),
            starts: [0].into_iter().chain(ends).collect(),
            groups: Gutter::of(&timeline, look).group_labels(&layout),
            lane_rows: (0..timeline.lanes.count()).map(lane_row).collect(),
            subjects: marks::by_subject(&timeline, &layout, look),
            lanes: timeline.lanes,
            stack: timeline.stack,
            tracks: timeline.tracks,
            layout,
        }
    }

    fn line_count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub fn group_at(&self, point: Point) -> Option<&GroupLabel> {
        self.groups.iter().find(|label| label.rect.contains(point))
    }

    /// The position among the lines in view that is nearest to `y`.
    pub fn position_at(&self, y: f32) -> usize {
        slot_at(
            y - self.layout.rows.top,
            self.layout.rows.height(),
            self.line_count(),
        )
    }

    pub fn row_at(&self, y: f32) -> Option<&LabelledRow> {
        let rect = self.layout.rows;
        if !(rect.top..=rect.bottom).contains(&y) {
            return None;
        }
        self.lane_rows
            .get(slot_at(y - rect.top, rect.height(), self.lane_rows.len()))?
            .as_ref()
    }

    /// The nearest arrow or mark, if the point is on one. Of equally near ones it is the one on top.
    pub fn subject_at(&self, point: Point) -> Option<&Subject> {
        let reach = 0.25 * self.font_size;
        let earliest = self.layout.time_at(point[0] - self.font_size);
        let latest = self.layout.time_at(point[0] + self.font_size);
        let mut nearest = None;
        let mut least_distance = reach;
        for (subject, marks) in &self.subjects {
            let span = subject.span();
            if span.start > latest || span.end < earliest {
                continue;
            }
            let distance = marks
                .iter()
                .map(|mark| distance(mark, point, reach))
                .fold(f32::MAX, f32::min);
            if distance <= least_distance {
                nearest = Some(subject);
                least_distance = distance;
            }
        }
        nearest
    }

    /// The frame that is drawn at the point, and the rows that may be in it. A thin lane offers its brief frame.
    pub fn frame_at(&self, point: Point) -> Option<(Vec<TraceRowId>, ContextId)> {
        let (rect, lanes, unfolded) = match (self.layout.stack, &self.stack) {
            (Some(rect), Some((row, levels))) if rect.contains(point) => (rect, levels, Some(*row)),
            _ if self.layout.rows.contains(point) => (self.layout.rows, &self.lanes, None),
            _ => return None,
        };
        let lane = slot_at(point[1] - rect.top, rect.height(), lanes.count());
        let column = slot_at(point[0] - rect.left, rect.width(), lanes.columns);
        let cell = lanes.iter().nth(lane)?.get(column)?;
        let rows: Vec<TraceRowId> = match unfolded {
            Some(row) => vec![row],
            None => {
                let lines = Lanes::rows_of(lane, lanes.count(), self.line_count());
                (self.starts.get(lines.start) as usize..self.starts.get(lines.end) as usize)
                    .map(|position| TraceRowId(self.rows.get(position)))
                    .collect()
            }
        };
        let down_in_lane = ((point[1] - rect.top) / rect.height() * lanes.count() as f32).fract();
        let is_on_last_stripe = down_in_lane * STRIPES as f32 >= (STRIPES - 1) as f32;
        let offers_brief = is_on_last_stripe || rows.len() > 1 || cell.main == IDLE;
        let frame = if let Some(stripes) = lanes.shares_of(lane) {
            *stripes.get(slot_at(down_in_lane, 1.0, SHARE_STRIPES) * lanes.columns + column)?
        } else if cell.brief != IDLE && offers_brief {
            cell.brief
        } else {
            cell.main
        };
        if frame == IDLE {
            None
        } else {
            Some((rows, frame))
        }
    }

    /// The values of the counter track under the point, as text.
    pub fn reading_at(&self, point: Point) -> Option<String> {
        let rect = self.layout.tracks;
        if !rect.contains(point) {
            return None;
        }
        let track = self.tracks.get(slot_at(
            point[1] - rect.top,
            rect.height(),
            self.tracks.len(),
        ))?;
        let time = self.layout.time_at(point[0]);
        let mut text = format!(
            "{} near {}",
            track.name,
            self.clock.near(time, &self.layout.window)
        );
        for (place, curve) in &track.curves {
            if let Some(pair) = curve
                .windows(2)
                .find(|pair| (pair[0].time..pair[1].time).contains(&time))
            {
                text += &format!(
                    "\n{place}: {}",
                    Style::Typeset.quantity(pair[0].value, &track.unit)
                );
            }
        }
        Some(text)
    }
}

/// Which of `count` equal parts of a length the offset lies in, or is nearest to.
fn slot_at(offset: f32, length: f32, count: usize) -> usize {
    ((offset / length * count as f32) as usize).min(count.saturating_sub(1))
}

/// A rectangle that holds the point counts as `reach` away, so that lines over it win.
fn distance(mark: &Mark, point: Point, reach: f32) -> f32 {
    match mark {
        Mark::Line(points, _) => points
            .windows(2)
            .map(|ends| distance_to_segment(point, ends[0], ends[1]))
            .fold(f32::MAX, f32::min),
        Mark::Dots { centers, .. } => centers
            .iter()
            .map(|[x, y]| (point[0] - x).hypot(point[1] - y))
            .fold(f32::MAX, f32::min),
        Mark::Rect(rect, _) if rect.at_least(reach, reach).contains(point) => reach,
        _ => f32::MAX,
    }
}

fn distance_to_segment([x, y]: Point, [x0, y0]: Point, [x1, y1]: Point) -> f32 {
    let dx = x1 - x0;
    let dy = y1 - y0;
    let along = (((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy).max(1e-6)).clamp(0.0, 1.0);
    (x - x0 - along * dx).hypot(y - y0 - along * dy)
}
