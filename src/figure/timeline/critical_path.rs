//! The critical path, as a line that runs along the rows and steps from one to the next.

use super::content::Timeline;
use super::layout::Layout;
use crate::figure::{Ink, Key, Look, Mark, Point, Stroke};

pub(super) fn legend(timeline: &Timeline, ink: Ink) -> Option<(Key, String)> {
    if timeline.critical_path.is_empty() {
        return None;
    }
    Some((Key::fill(ink.text), "Critical path".to_owned()))
}

pub(super) fn marks(timeline: &Timeline, layout: &Layout, look: &Look) -> Vec<Mark> {
    // Where it changes rows every few pixels, the steps between them would paint the picture over.
    let has_steps =
        (timeline.critical_path.len() as f32) < layout.rows.width() / (0.5 * look.font_size);
    let row_height = layout.rows.height() / timeline.lines.count() as f32;
    let width = (0.2 * row_height).clamp(0.14 * look.font_size, 0.28 * look.font_size);
    let mut lines: Vec<Vec<Point>> = Vec::new();
    let has_all_rows = timeline.lines.rows().len() == timeline.summary.trace.rows().len();
    let mut continues = false;
    for segment in &timeline.critical_path {
        // It passes through an idle thread in the gap where that would lie.
        if !timeline.lines.shows(segment.row) && !has_all_rows {
            continues = false;
            continue;
        }
        // It runs below the names of the functions.
        let [top, bottom] = layout.row_edges(&timeline.lines, segment.row);
        let y = top + 0.82 * (bottom - top);
        let ends = [
            [layout.x_within(segment.span.start), y],
            [layout.x_within(segment.span.end), y],
        ];
        match lines.last_mut() {
            Some(line) if continues => line.extend(ends),
            _ => lines.push(ends.into()),
        }
        continues = has_steps;
    }
    // An edge keeps the line visible on any function's colour.
    let edges = lines.iter().map(|line| {
        Mark::Line(
            line.clone(),
            Stroke::solid(look.ink.paper, width + 0.2 * look.font_size),
        )
    });
    let mut marks: Vec<Mark> = edges.collect();
    marks.extend(
        lines
            .into_iter()
            .map(|line| Mark::Line(line, Stroke::solid(look.ink.text, width))),
    );
    marks
}
