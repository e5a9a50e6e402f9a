//! The critical path, as a line that runs along the rows and steps from one to the next.

use super::content::Timeline;
use super::layout::Layout;
use crate::figure::color::Rgb;
use crate::figure::{Key, Look, Mark, Point, Stroke};

const COLOR: Rgb = Rgb::hex(0xffd400);
/// An edge keeps the line visible on any function's colour.
const EDGE: Rgb = Rgb::hex(0x1a1a1a);

pub(super) fn legend(timeline: &Timeline) -> Option<(Key, String)> {
    if timeline.critical_path.is_empty() {
        return None;
    }
    Some((Key::Line(COLOR), "Critical path".to_owned()))
}

pub(super) fn marks(timeline: &Timeline, layout: &Layout, look: &Look) -> Vec<Mark> {
    // Where it changes rows every few pixels, the steps between them would paint the picture over.
    let has_steps =
        (timeline.critical_path.len() as f32) < layout.rows.width() / (0.5 * look.font_size);
    let row_height = layout.rows.height() / timeline.rows.len() as f32;
    let width = (0.2 * row_height).clamp(0.1 * look.font_size, 0.22 * look.font_size);
    let mut lines: Vec<Vec<Point>> = Vec::new();
    let mut continues = false;
    for segment in &timeline.critical_path {
        if timeline.rows.binary_search(&segment.row).is_err() {
            continues = false;
            continue;
        }
        // It runs below the names of the functions.
        let [top, bottom] = layout.row_edges(&timeline.rows, segment.row);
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
    let edges = lines.iter().map(|line| {
        Mark::Line(
            line.clone(),
            Stroke::solid(EDGE, width + 0.14 * look.font_size),
        )
    });
    let mut marks: Vec<Mark> = edges.collect();
    marks.extend(
        lines
            .into_iter()
            .map(|line| Mark::Line(line, Stroke::solid(COLOR, width))),
    );
    marks
}
