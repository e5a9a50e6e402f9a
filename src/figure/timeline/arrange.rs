//! Shares a canvas among the panels of a timeline, and draws what is around them: legend, axis, notes and labels.

use super::content::Timeline;
use super::layout::{HEADING, Layout};
use crate::analysis::timeline::subject::Subject;
use crate::analysis::timeline::{Cell, equal_runs};
use crate::figure::draw::canvas::LINE_HEIGHT;
use crate::figure::number::Style;
use crate::figure::{Align, Axis, Canvas, Key, Look, Rect, Scene};
use crate::model::{RankId, TraceRowId};

/// Heights in units of the font size.
const OVERVIEW: f32 = 2.2;
const TALLEST_ROW: f32 = 6.0;
const STACK_LEVEL: f32 = 1.5;
const TRACK: f32 = 6.0;
/// With its ticks, labels and heading.
const AXIS: f32 = 3.7;

/// The width of a counter's value beside its track.
const TRACK_TICK: f32 = 4.8;

/// The scene keeps the panels as items with these numbers, from which `layout_in` reads them back.
const ROWS_ITEM: usize = 0;
const OVERVIEW_ITEM: usize = 1;
const STACK_ITEM: usize = 2;

fn legend_lines(look: &Look) -> f32 {
    if look.width < 45.0 * look.font_size {
        3.0
    } else {
        2.0
    }
}

/// The height that the call stack would like, in units of the font size.
fn stack_height(timeline: &Timeline) -> f32 {
    timeline.stack.as_ref().map_or(0.0, |(_, levels)| {
        HEADING + levels.count() as f32 * STACK_LEVEL
    })
}

/// The same for the counter tracks.
fn tracks_height(timeline: &Timeline) -> f32 {
    timeline.tracks.len() as f32 * TRACK
}

pub(super) fn natural_height(timeline: &Timeline, look: &Look) -> f32 {
    let count = timeline.rows.len() as f32;
    let rows = (count * 2.4).min(14.0 + count * 0.4).clamp(5.0, 34.0);
    let text = (legend_lines(look) + 1.0) * LINE_HEIGHT + AXIS;
    let lower_panels = stack_height(timeline) + tracks_height(timeline);
    (text + rows + lower_panels) * look.font_size
}

/// The layout that the timeline got in a scene of it. `None` for a timeline without rows.
pub fn layout_in(scene: &Scene, timeline: &Timeline) -> Option<Layout> {
    let panel = |item| {
        scene
            .items
            .iter()
            .find(|(_, found)| *found == item)
            .map(|&(rect, _)| rect)
    };
    let rows = panel(ROWS_ITEM)?;
    let stack = panel(STACK_ITEM);
    let tracks = Rect {
        top: stack.unwrap_or(rows).bottom,
        ..scene.frames.first()?.rect
    };
    Some(Layout {
        window: timeline.window.clone(),
        overview: panel(OVERVIEW_ITEM),
        rows,
        stack,
        tracks,
    })
}

pub(super) fn arrange(
    timeline: &Timeline,
    canvas: &mut Canvas<'_>,
    legend: &[(Key, String)],
) -> Layout {
    let em = canvas.em();
    let whole = canvas.area;

    // The legend gets the same room whatever it lists, so that nothing moves while zooming.
    let legend_height = legend_lines(canvas.look) * LINE_HEIGHT * em;
    canvas.area.bottom = whole.top + 3.0 * legend_height + 1.0;
    canvas.legend(legend);
    canvas.area = Rect {
        top: whole.top + legend_height,
        ..whole
    };
    let overview_top = canvas.area.top + 0.2 * em;
    if timeline.overview.is_some() {
        canvas.area.top += (OVERVIEW + 0.6) * em;
    }
    let notes_top = canvas.area.top;
    canvas.area.top += (LINE_HEIGHT - 0.3) * em;

    // The call stack and the tracks shrink until the rows have their full height, or half of the room.
    let free = (canvas.area.height() - AXIS * em).max(em);
    let stack_wanted = stack_height(timeline) * em;
    let tracks_wanted = tracks_height(timeline) * em;
    let rows_wanted = timeline.rows.len() as f32 * TALLEST_ROW * em;
    let shrinking =
        ((free - rows_wanted).max(0.5 * free) / (stack_wanted + tracks_wanted).max(1.0)).min(1.0);
    let stack = stack_wanted * shrinking;
    let tracks = tracks_wanted * shrinking;
    let rows = rows_wanted.min(free - stack - tracks);
    canvas.area.bottom = whole
        .bottom
        .min(canvas.area.top + rows + stack + tracks + AXIS * em);
    canvas.area.left += gutter(timeline, canvas);
    let no_ticks = Axis::listed("", 0.0, 1.0, Vec::new());
    let frame = canvas
        .axes(&timeline.clock().axis(&timeline.window), &no_ticks)
        .rect;
    canvas.area = whole;

    let rows = Rect {
        bottom: (frame.bottom - stack - tracks).max(frame.top + 1.0),
        ..frame
    };
    let tracks = Rect {
        top: rows.bottom + stack,
        ..frame
    };
    let mut layout = Layout {
        window: timeline.window.clone(),
        overview: None,
        rows,
        stack: None,
        tracks,
    };
    canvas.item(rows, ROWS_ITEM);
    if timeline.overview.is_some() {
        let rect = Rect {
            top: overview_top,
            bottom: overview_top + OVERVIEW * em,
            ..frame
        };
        canvas.item(rect, OVERVIEW_ITEM);
        layout.overview = Some(rect);
    }
    if timeline.stack.is_some() {
        let rect = Rect {
            top: rows.bottom + (HEADING * em).min(stack / 2.0),
            bottom: tracks.top,
            ..frame
        };
        canvas.item(rect, STACK_ITEM);
        layout.stack = Some(rect);
    }
    draw_headings(timeline, canvas, &layout, notes_top + 0.75 * em);
    draw_row_labels(timeline, canvas, &layout);
    layout
}

fn draw_headings(timeline: &Timeline, canvas: &mut Canvas<'_>, layout: &Layout, y: f32) {
    let em = canvas.em();
    let ink = canvas.look.ink;
    let area = canvas.area;
    let axis = if canvas.look.y_label.is_some() {
        ""
    } else {
        timeline.summary.trace.rows().axis().title()
    };
    canvas.text(axis, [area.left, y], Align::Start, area.width(), ink.text);

    // Notes that do not fit are left out whole, since a shortened one could show a wrong number.
    let room = layout.rows.right - area.left - canvas.font().width(axis) - em;
    let notes = notes(timeline);
    let mut longest_first = (1..=notes.len())
        .rev()
        .map(|count| notes[..count].join(" · "));
    let text = longest_first
        .find(|text| canvas.font().width(text) <= room)
        .unwrap_or_default();
    canvas.text(&text, [layout.rows.right, y], Align::End, room, ink.subdued);

    if let (Some(stack), Some((row, _))) = (layout.stack, &timeline.stack)
        && stack.top - layout.rows.bottom > 1.3 * em
    {
        let heading = format!("Call stack of rank {}", timeline.summary.row_label(*row));
        canvas.text(
            &heading,
            [stack.left, stack.top - 0.7 * em],
            Align::Start,
            stack.width(),
            ink.text,
        );
    }
}

/// The rows that stand out are labelled first, and then round positions as far as they fit.
fn draw_row_labels(timeline: &Timeline, canvas: &mut Canvas<'_>, layout: &Layout) {
    let em = canvas.em();
    let ink = canvas.look.ink;
    let stride = (1.15 * em * timeline.rows.len() as f32 / layout.rows.height()).ceil() as usize;
    let notable = notable_positions(timeline)
        .into_iter()
        .map(|position| (position, ink.text));
    let round = round_positions(timeline, stride)
        .into_iter()
        .map(|position| (position, ink.subdued));
    let right = layout.rows.left - 0.5 * em;
    let mut taken: Vec<f32> = Vec::new();
    for (position, color) in notable.chain(round) {
        let row = timeline.rows[position];
        // The label of a thin first row would reach into the heading.
        let y = layout
            .row_middle(&timeline.rows, row)
            .max(layout.rows.top + 0.3 * em);
        if taken.iter().all(|other| (other - y).abs() > 1.05 * em) {
            canvas.text(
                &timeline.summary.row_label(row),
                [right, y],
                Align::End,
                right - canvas.area.left,
                color,
            );
            taken.push(y);
        }
    }
}

/// The rows that the selection is about, and in a nearly blank picture those that are not blank.
fn notable_positions(timeline: &Timeline) -> Vec<usize> {
    let selected_rows = match timeline.selected.first() {
        Some(Subject::Visit(visit)) => vec![visit.row],
        Some(Subject::Message(message)) => vec![message.sender, message.receiver],
        Some(Subject::Access(access)) => vec![access.origin, access.target],
        Some(Subject::Wait(wait)) => [wait.row].into_iter().chain(wait.cause()).collect(),
        _ => Vec::new(),
    };
    let mut positions: Vec<usize> = selected_rows
        .iter()
        .filter_map(|row| timeline.rows.binary_search(row).ok())
        .collect();
    if timeline.lanes.count() == timeline.rows.len() && timeline.lanes.is_nearly_blank() {
        for (position, lane) in timeline.lanes.iter().enumerate() {
            if !lane.iter().all(Cell::is_blank) {
                positions.push(position);
            }
        }
    }
    positions
}

/// At least `stride` apart: the first threads of evenly spaced processes, if there are enough of those.
fn round_positions(timeline: &Timeline, stride: usize) -> Vec<usize> {
    let process = |row: &TraceRowId| {
        timeline
            .summary
            .trace
            .rows()
            .coordinates(RankId(row.0))
            .process
    };
    let first_threads: Vec<usize> = equal_runs(&timeline.rows, process)
        .map(|(rows, _)| rows.start)
        .collect();
    if stride > 1 && first_threads.len() >= 4 {
        let step = (stride * first_threads.len())
            .div_ceil(timeline.rows.len())
            .next_power_of_two();
        first_threads.into_iter().step_by(step).collect()
    } else {
        (0..timeline.rows.len())
            .step_by(stride.next_power_of_two())
            .collect()
    }
}

/// The width left of the panels: enough for any row's label, in view or not.
fn gutter(timeline: &Timeline, canvas: &Canvas<'_>) -> f32 {
    let count = timeline.summary.trace.rows().len();
    let some_rows = (0..count)
        .rev()
        .step_by(count / 256 + 1)
        .map(TraceRowId::new);
    let label_widths = some_rows.map(|row| canvas.font().width(&timeline.summary.row_label(row)));
    let for_ticks = if timeline.tracks.is_empty() {
        0.0
    } else {
        TRACK_TICK * canvas.em()
    };
    label_widths
        .fold(for_ticks, f32::max)
        .min(canvas.area.width() / 4.0)
}

/// What the picture leaves out or distorts, the most important first.
fn notes(timeline: &Timeline) -> Vec<String> {
    let lanes = timeline.lanes.count();
    let is_nearly_blank = timeline.lanes.is_nearly_blank();
    let mut notes = Vec::new();
    if is_nearly_blank {
        let blank = timeline
            .lanes
            .iter()
            .filter(|lane| lane.iter().all(Cell::is_blank))
            .count();
        if blank > 0 && lanes == timeline.rows.len() {
            notes.push(format!(
                "No events on {}",
                Style::Typeset.counted(blank, "rank")
            ));
        }
        if blank < lanes {
            notes.push("Short events are widened".into());
        }
    }
    for (layer, found) in timeline.layers.iter().rev() {
        if found.items.len() < found.total {
            let shown = Style::Typeset.count(found.items.len());
            let about = if found.is_estimate { "≈ " } else { "" };
            let total = Style::Typeset.count(found.total);
            notes.push(format!("{}: {shown} of {about}{total}", layer.title()));
        }
    }
    if lanes > 0 && lanes < timeline.rows.len() {
        notes.push(format!(
            "up to {} ranks per line",
            timeline.rows.len().div_ceil(lanes)
        ));
    }
    if !is_nearly_blank && timeline.summary.trace.is_sampled() {
        notes.push("Sampled: a sample lasts until the next".into());
    }
    notes
}
