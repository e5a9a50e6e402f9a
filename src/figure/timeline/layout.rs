//! Where the parts of a timeline lie, with their labels, and what a point in them stands for.

use std::ops::Range;

use super::Timeline;
use super::fills::{is_blank, is_nearly_blank, runs};
use crate::analysis::timeline::overlay::Subject;
use crate::analysis::timeline::{Cell, Lanes};
use crate::figure::draw::canvas::LINE_HEIGHT;
use crate::figure::number::Style;
use crate::figure::{Align, Axis, Canvas, Key, Look, Point, Rect, Scene};
use crate::model::{RankId, Ticks, TraceRowId};

/// Heights in units of the font size.
const OVERVIEW: f32 = 2.2;
const TALLEST_ROW: f32 = 6.0;
const STACK_LEVEL: f32 = 1.5;
const TRACK: f32 = 6.0;
pub(super) const HEADING: f32 = 1.9;
/// With its ticks, labels and heading.
const AXIS: f32 = 3.7;

/// The width of a counter's value beside its track.
const TRACK_TICK: f32 = 4.8;

/// The parts are kept in the scene as its items.
const ROWS_ITEM: usize = 0;
const OVERVIEW_ITEM: usize = 1;
const STACK_ITEM: usize = 2;

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub window: Range<Ticks>,
    pub overview: Option<Rect>,
    pub rows: Rect,
    pub stack: Option<Rect>,
    /// What is left for the counter tracks.
    pub tracks: Rect,
}

fn legend_lines(look: &Look) -> f32 {
    if look.width < 45.0 * look.font_size { 3.0 } else { 2.0 }
}

/// The heights that the call stack and the tracks would like, in units of the font size.
fn lower_panels(timeline: &Timeline) -> [f32; 2] {
    let stack = timeline.stack.as_ref().map_or(0.0, |(_, levels)| HEADING + levels.count() as f32 * STACK_LEVEL);
    [stack, timeline.tracks.len() as f32 * TRACK]
}

pub(super) fn natural_height(timeline: &Timeline, look: &Look) -> f32 {
    let rows = (timeline.rows.len() as f32 * 2.4).min(14.0 + timeline.rows.len() as f32 * 0.4).clamp(5.0, 34.0);
    let text = (legend_lines(look) + 1.0) * LINE_HEIGHT + AXIS;
    (text + rows + lower_panels(timeline).iter().sum::<f32>()) * look.font_size
}

impl Layout {
    /// `None` for a timeline without rows.
    pub fn of(timeline: &Timeline, scene: &Scene) -> Option<Self> {
        let part = |item| scene.items.iter().find(|(_, found)| *found == item).map(|&(rect, _)| rect);
        let (rows, stack, frame) = (part(ROWS_ITEM)?, part(STACK_ITEM), scene.frames.first()?.rect);
        let tracks = Rect { top: stack.unwrap_or(rows).bottom, ..frame };
        Some(Self { window: timeline.window.clone(), overview: part(OVERVIEW_ITEM), rows, stack, tracks })
    }

    /// Draws all that is around the data.
    pub(super) fn draw(timeline: &Timeline, canvas: &mut Canvas<'_>, legend: Vec<(Key, String)>) -> Self {
        let (em, whole) = (canvas.em(), canvas.area);
        // The legend gets the same room whatever it lists, so that nothing moves while zooming.
        let legend_height = legend_lines(canvas.look) * LINE_HEIGHT * em;
        canvas.area.bottom = whole.top + 3.0 * legend_height + 1.0;
        canvas.legend(&legend);
        canvas.area = Rect { top: whole.top + legend_height, ..whole };
        let overview_top = canvas.area.top + 0.2 * em;
        if timeline.overview.is_some() {
            canvas.area.top += (OVERVIEW + 0.6) * em;
        }
        let (notes, notes_top) = (notes(timeline), canvas.area.top);
        canvas.area.top += (LINE_HEIGHT - 0.3) * em;

        let free = (canvas.area.height() - AXIS * em).max(em);
        let wanted = lower_panels(timeline).map(|height| height * em);
        let rows_wanted = timeline.rows.len() as f32 * TALLEST_ROW * em;
        let squeeze = ((free - rows_wanted).max(0.5 * free) / (wanted[0] + wanted[1]).max(1.0)).min(1.0);
        let [stack, tracks] = wanted.map(|height| height * squeeze);
        let rows = rows_wanted.min(free - stack - tracks);
        canvas.area.bottom = whole.bottom.min(canvas.area.top + rows + stack + tracks + AXIS * em);
        canvas.area.left += gutter(timeline, canvas);
        let no_ticks = Axis::listed("", 0.0, 1.0, Vec::new());
        let frame = canvas.axes(&timeline.clock().axis(&timeline.window), &no_ticks).rect;
        canvas.area = whole;

        let rows = Rect { bottom: (frame.bottom - stack - tracks).max(frame.top + 1.0), ..frame };
        let stack_top = rows.bottom + (HEADING * em).min(stack / 2.0);
        let layout = Self {
            window: timeline.window.clone(),
            overview: (timeline.overview.as_ref()).map(|_| Rect {
                top: overview_top,
                bottom: overview_top + OVERVIEW * em,
                ..frame
            }),
            rows,
            stack: timeline.stack.as_ref().map(|_| Rect { top: stack_top, bottom: rows.bottom + stack, ..frame }),
            tracks: Rect { top: rows.bottom + stack, ..frame },
        };
        for (part, item) in [(Some(rows), ROWS_ITEM), (layout.overview, OVERVIEW_ITEM), (layout.stack, STACK_ITEM)] {
            part.into_iter().for_each(|rect| canvas.item(rect, item));
        }
        layout.headings(timeline, canvas, &notes, notes_top + 0.75 * em);
        layout.row_labels(timeline, canvas);
        layout
    }

    fn headings(&self, timeline: &Timeline, canvas: &mut Canvas<'_>, notes: &[String], y: f32) {
        let (em, ink, area) = (canvas.em(), canvas.look.ink, canvas.area);
        let axis = timeline.digest.trace.rows().axis().title();
        let axis = if canvas.look.y_label.is_some() { "" } else { axis };
        canvas.text(axis, [area.left, y], Align::Start, area.width(), ink.text);
        let room = self.rows.right - area.left - canvas.font().width(axis) - em;
        // Whole notes give way, since a shortened one could show a wrong number.
        let mut choices = (1..=notes.len()).rev().map(|count| notes[..count].join(" · "));
        let notes = choices.find(|text| canvas.font().width(text) <= room).unwrap_or_default();
        canvas.text(&notes, [self.rows.right, y], Align::End, room, ink.subdued);
        if let (Some(stack), Some((row, _))) = (self.stack, &timeline.stack)
            && stack.top - self.rows.bottom > 1.3 * em
        {
            let heading = format!("Call stack of rank {}", timeline.row_label(*row));
            canvas.text(&heading, [stack.left, stack.top - 0.7 * em], Align::Start, stack.width(), ink.text);
        }
    }

    /// The rows that the selection is about come first, with the few that are not blank, and then round positions as far as they fit.
    fn row_labels(&self, timeline: &Timeline, canvas: &mut Canvas<'_>) {
        let (em, ink, count) = (canvas.em(), canvas.look.ink, timeline.rows.len());
        let marked = timeline.selected.first().map_or(Vec::new(), |subject| match subject {
            Subject::Visit(visit) => vec![visit.row],
            Subject::Message(message) => vec![message.sender, message.receiver],
            Subject::Access(access) => vec![access.origin, access.target],
            Subject::Wait(wait) => [wait.row].into_iter().chain(wait.cause()).collect(),
            _ => Vec::new(),
        });
        let marked = marked.iter().filter_map(|row| timeline.rows.binary_search(row).ok());
        let has_specks = timeline.lanes.count() == count && is_nearly_blank(&timeline.lanes);
        let lanes = has_specks.then(|| timeline.lanes.iter().enumerate()).into_iter().flatten();
        let marked = marked.chain(lanes.filter(|(_, lane)| !lane.iter().all(is_blank)).map(|(position, _)| position));
        let stride = (1.15 * em * count as f32 / self.rows.height()).ceil() as usize;
        let regular = round_positions(timeline, stride).into_iter().map(|position| (position, ink.subdued));
        let mut taken: Vec<f32> = Vec::new();
        for (position, color) in marked.map(|position| (position, ink.text)).chain(regular) {
            // The label of a thin first row would reach into the heading.
            let y = self.row_middle(timeline, timeline.rows[position]).max(self.rows.top + 0.3 * em);
            if taken.iter().all(|other| (other - y).abs() > 1.05 * em) {
                let (label, right) = (timeline.row_label(timeline.rows[position]), self.rows.left - 0.5 * em);
                canvas.text(&label, [right, y], Align::End, right - canvas.area.left, color);
                taken.push(y);
            }
        }
    }

    /// Not limited to the frame.
    pub fn x_of(&self, time: Ticks) -> f64 {
        let fraction = (time - self.window.start) as f64 / (self.window.end - self.window.start) as f64;
        f64::from(self.rows.left) + fraction * f64::from(self.rows.width())
    }

    pub fn x_within(&self, time: Ticks) -> f32 {
        (self.x_of(time) as f32).clamp(self.rows.left, self.rows.right)
    }

    /// How far along the time axis a position is, from 0 to 1.
    pub fn fraction_at(&self, x: f32) -> f64 {
        f64::from((x - self.rows.left) / self.rows.width()).clamp(0.0, 1.0)
    }

    pub fn time_at(&self, x: f32) -> Ticks {
        self.window.start + (self.fraction_at(x) * (self.window.end - self.window.start) as f64) as Ticks
    }

    /// The top and the bottom of a row. One that is out of view has no height, and lies where it would be.
    pub fn row_edges(&self, timeline: &Timeline, row: TraceRowId) -> [f32; 2] {
        let positions = timeline.rows.binary_search(&row).map_or_else(|gap| [gap, gap], |at| [at, at + 1]);
        positions.map(|position| self.rows.top + self.rows.height() * position as f32 / timeline.rows.len() as f32)
    }

    pub fn row_middle(&self, timeline: &Timeline, row: TraceRowId) -> f32 {
        self.row_edges(timeline, row).iter().sum::<f32>() / 2.0
    }

    /// The position among the rows in view that is nearest to `y`.
    pub fn position_at(&self, timeline: &Timeline, y: f32) -> usize {
        slot(y - self.rows.top, self.rows.height(), timeline.rows.len()).0
    }

    /// The rows that share the pixel, its cell, and how far down in its lane the point is.
    pub fn cell_at<'a>(&self, timeline: &'a Timeline, point: Point) -> Option<(&'a [TraceRowId], Cell, f32)> {
        let (rect, lanes, unfolded) = match (self.stack, &timeline.stack) {
            (Some(rect), Some((row, levels))) if rect.contains(point) => (rect, levels, Some(row)),
            _ => (Some(self.rows).filter(|rect| rect.contains(point))?, &timeline.lanes, None),
        };
        let (lane, down) = slot(point[1] - rect.top, rect.height(), lanes.count());
        let cell = *lanes.iter().nth(lane)?.get(slot(point[0] - rect.left, rect.width(), lanes.columns).0)?;
        let shared = || &timeline.rows[Lanes::rows_of(lane, lanes.count(), timeline.rows.len())];
        Some((unfolded.map_or_else(shared, std::slice::from_ref), cell, down))
    }
}

/// At least `stride` apart: the first threads of evenly spaced processes, if there are enough of those.
fn round_positions(timeline: &Timeline, stride: usize) -> Vec<usize> {
    let process = |row: &TraceRowId| timeline.digest.trace.rows().coordinates(RankId(row.0)).process;
    let firsts: Vec<usize> = runs(&timeline.rows, process).map(|(rows, _)| rows.start).collect();
    match stride > 1 && firsts.len() >= 4 {
        true => {
            let step = (stride * firsts.len()).div_ceil(timeline.rows.len()).next_power_of_two();
            firsts.into_iter().step_by(step).collect()
        }
        false => (0..timeline.rows.len()).step_by(stride.next_power_of_two()).collect(),
    }
}

fn slot(offset: f32, length: f32, count: usize) -> (usize, f32) {
    let position = offset / length * count as f32;
    ((position as usize).min(count.saturating_sub(1)), position.fract())
}

/// Wide enough for any row's label, in view or not.
fn gutter(timeline: &Timeline, canvas: &Canvas<'_>) -> f32 {
    let count = timeline.digest.trace.rows().len();
    let some_rows = (0..count).rev().step_by(count / 256 + 1).map(TraceRowId::new);
    let labels = some_rows.map(|row| canvas.font().width(&timeline.row_label(row)));
    let for_ticks = if timeline.tracks.is_empty() { 0.0 } else { TRACK_TICK * canvas.em() };
    labels.fold(for_ticks, f32::max).min(canvas.area.width() / 4.0)
}

/// Says what the picture leaves out.
fn notes(timeline: &Timeline) -> Vec<String> {
    let count = |count| Style::Typeset.count(count);
    let thinned = timeline.layers.iter().filter(|(_, found)| found.items.len() < found.total);
    let mut notes: Vec<String> = thinned
        .map(|(layer, found)| {
            let about = if found.is_estimate { "≈ " } else { "" };
            format!("{}: {} of {about}{}", layer.title(), count(found.items.len()), count(found.total))
        })
        .rev()
        .collect();
    if timeline.lanes.count() > 0 && timeline.lanes.count() < timeline.rows.len() {
        notes.push(format!("up to {} ranks per line", timeline.rows.len().div_ceil(timeline.lanes.count())));
    }
    if is_nearly_blank(&timeline.lanes) {
        let blank = timeline.lanes.iter().filter(|lane| lane.iter().all(is_blank)).count();
        let has_any = blank < timeline.lanes.count();
        notes.splice(..0, has_any.then(|| "Short events are widened".into()));
        if blank > 0 && timeline.lanes.count() == timeline.rows.len() {
            notes.insert(0, format!("No events on {}", Style::Typeset.counted(blank, "rank")));
        }
    } else if timeline.digest.trace.is_sampled() {
        notes.push("Sampled: a sample lasts until the next".into());
    }
    notes
}
