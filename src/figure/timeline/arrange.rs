//! Shares a part of a canvas among the panels of one timeline, and draws what is around them: axis, notes and labels.

use super::content::Timeline;
use super::gutter::Gutter;
use super::layout::{HEADING, Layout};
use super::words::{notes, remark_lines};
use crate::figure::draw::canvas::{LINE_HEIGHT, MARGIN};
use crate::figure::font::Font;
use crate::figure::{Align, Axis, Canvas, Look, Rect, Scene, Text};

/// Heights in units of the font size.
const OVERVIEW: f32 = 2.2;
const TALLEST_ROW: f32 = 6.0;
const STACK_LEVEL: f32 = 1.5;
const TRACK: f32 = 6.0;
/// With its ticks, labels and heading.
const AXIS: f32 = 3.7;
/// Room at the right for half the label of a tick.
const SHARED_MARGIN: f32 = 1.8;

/// The scene keeps the panels of each timeline as items with these numbers, from which `layout_in` reads them back.
const ROWS_ITEM: usize = 0;
const OVERVIEW_ITEM: usize = 1;
const STACK_ITEM: usize = 2;
const TRACKS_ITEM: usize = 3;
const ITEMS: usize = 4;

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
    let em = look.font_size;
    let count = timeline.lines.count() as f32;
    let rows = (count * 2.4).min(14.0 + count * 0.4).clamp(5.0, 34.0);
    let remarks = remark_lines(timeline, Font::regular(em), look.width - 2.0 * MARGIN * em);
    let text = (remarks.len() + 1) as f32 * LINE_HEIGHT + AXIS;
    let lower_panels = stack_height(timeline) + tracks_height(timeline);
    (text + rows + lower_panels) * em
}

/// The layout that the timeline at this position got in a scene. `None` for a timeline without rows.
pub fn layout_in(scene: &Scene, position: usize, timeline: &Timeline) -> Option<Layout> {
    let panel = |item| {
        let mut items = scene.items.iter();
        let found = items.find(|(_, found)| *found == position * ITEMS + item);
        found.map(|&(rect, _)| rect)
    };
    Some(Layout {
        window: timeline.window.clone(),
        overview: panel(OVERVIEW_ITEM),
        rows: panel(ROWS_ITEM)?,
        stack: panel(STACK_ITEM),
        tracks: panel(TRACKS_ITEM)?,
    })
}

/// Takes the canvas's free area, of which `gutter` is for the labels on the left.
pub(super) fn arrange(
    timeline: &Timeline,
    position: usize,
    canvas: &mut Canvas<'_>,
    gutter: f32,
) -> Layout {
    let em = canvas.em();
    let whole = canvas.area;
    let remarks = remark_lines(timeline, canvas.font(), whole.width());
    // Among several, they stand below the name of the run that they are about.
    let (above, below) = remarks.split_at(if timeline.run_label.is_some() {
        0
    } else {
        remarks.len()
    });
    for line in above {
        canvas.note(line);
    }
    let overview_top = canvas.area.top + 0.2 * em;
    if timeline.overview.is_some() {
        canvas.area.top += (OVERVIEW + 0.6) * em;
    }
    let notes_top = canvas.area.top;
    canvas.area.top += LINE_HEIGHT * em;
    for line in below {
        canvas.note(line);
    }
    canvas.area.top -= 0.3 * em;

    // The call stack and the tracks shrink until the rows have their full height, or half of the room.
    let free = (canvas.area.height() - AXIS * em).max(em);
    let stack_wanted = stack_height(timeline) * em;
    let tracks_wanted = tracks_height(timeline) * em;
    let rows_wanted = timeline.lines.count() as f32 * TALLEST_ROW * em;
    let shrinking =
        ((free - rows_wanted).max(0.5 * free) / (stack_wanted + tracks_wanted).max(1.0)).min(1.0);
    let stack = stack_wanted * shrinking;
    let tracks = tracks_wanted * shrinking;
    let rows = rows_wanted.min(free - stack - tracks);
    canvas.area.bottom = whole
        .bottom
        .min(canvas.area.top + rows + stack + tracks + AXIS * em);
    canvas.area.left += gutter;
    let no_ticks = Axis::listed("", 0.0, 1.0, Vec::new());
    let axis = timeline.clock().axis(&timeline.window);
    if timeline.run_label.is_some() {
        // An axis ends early where its last label needs the room, but several must end together to have one scale.
        canvas.area.right -= SHARED_MARGIN * em;
        let mut trial = Canvas::new(canvas.look);
        trial.area = canvas.area;
        let lost = canvas.area.right - trial.axes(&axis, &no_ticks).rect.right;
        canvas.area.right += lost.min(SHARED_MARGIN * em);
    }
    let frame = canvas.axes(&axis, &no_ticks).rect;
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
    let first_item = position * ITEMS;
    canvas.item(rows, first_item + ROWS_ITEM);
    canvas.item(tracks, first_item + TRACKS_ITEM);
    if timeline.overview.is_some() {
        let rect = Rect {
            top: overview_top,
            bottom: overview_top + OVERVIEW * em,
            ..frame
        };
        canvas.item(rect, first_item + OVERVIEW_ITEM);
        layout.overview = Some(rect);
    }
    if timeline.stack.is_some() {
        let rect = Rect {
            top: rows.bottom + (HEADING * em).min(stack / 2.0),
            bottom: tracks.top,
            ..frame
        };
        canvas.item(rect, first_item + STACK_ITEM);
        layout.stack = Some(rect);
    }
    if !timeline.lanes.cells.is_empty() {
        draw_headings(timeline, canvas, &layout, notes_top + 0.75 * em);
        Gutter::of(timeline, canvas.look).draw(canvas, &layout);
    }
    layout
}

fn draw_headings(timeline: &Timeline, canvas: &mut Canvas<'_>, layout: &Layout, y: f32) {
    let em = canvas.em();
    let ink = canvas.look.ink;
    let area = canvas.area;
    let (heading, font) = match (&timeline.run_label, &canvas.look.y_label) {
        (Some(label), _) => (label.as_str(), Font::semi_bold(em)),
        (None, Some(_)) => ("", canvas.font()),
        (None, None) => (timeline.summary.trace.rows().axis().title(), canvas.font()),
    };
    let text = Text {
        text: heading.to_owned(),
        at: [area.left, y],
        align: Align::Start,
        font,
        color: ink.text,
        upright: false,
    };
    canvas.fitted(text, area.width());

    let room = layout.rows.right - area.left - font.width(heading) - em;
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
