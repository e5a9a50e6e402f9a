//! The legend and the notes of a timeline. Each entry is shown whole or not at all, since a cut one could mislead.

use super::content::Timeline;
use crate::analysis::timeline::Cell;
use crate::figure::draw::canvas::LINE_HEIGHT;
use crate::figure::font::Font;
use crate::figure::number::Style;
use crate::figure::{Canvas, Key, Look};
use crate::model::{RankId, TraceRowId};

/// It gets the same room whatever it lists, so that nothing moves while zooming.
pub(super) fn legend_lines(look: &Look) -> usize {
    if !look.has_legend {
        0
    } else if look.width < 45.0 * look.font_size {
        3
    } else {
        2
    }
}

/// Each entry goes on the first line that has room for it, and the others are counted.
pub(super) fn draw_legend(
    canvas: &mut Canvas<'_>,
    entries: &[(Key, String)],
    is_interactive: bool,
) {
    let em = canvas.em();
    let font = canvas.font();
    let whole = canvas.area;
    let width_of = |(key, label): &(Key, String)| {
        let sample = if matches!(key, Key::Line(_) | Key::Dashed(_)) {
            2.0
        } else {
            1.2
        };
        font.width(label) + (sample + 1.1) * em
    };
    let count = legend_lines(canvas.look);
    if count == 0 {
        return;
    }
    let mut lines = vec![Vec::new(); count];
    let mut free = vec![whole.width(); count];
    free[count - 1] -= font.width(&format!("+{} more", entries.len())) + 1.2 * em;
    let mut shown = 0;
    for entry in entries {
        let width = width_of(entry);
        // A name that no line could hold does not keep the next ones out.
        if width > whole.width() {
            continue;
        }
        let Some(line) = free.iter().position(|&free| width <= free) else {
            break;
        };
        free[line] -= width;
        lines[line].push(entry.clone());
        shown += 1;
    }
    if shown < entries.len() {
        lines[count - 1].push((Key::None, format!("+{} more", entries.len() - shown)));
    }
    // A file is not zoomed, so its rows can have the lines that are left.
    if !is_interactive && !entries.is_empty() {
        lines.retain(|line| !line.is_empty());
    }
    // The lines fit, so the canvas gets no reason to break or shorten them.
    canvas.area.right = f32::MAX;
    for (position, line) in lines.iter().enumerate() {
        canvas.area.top = whole.top + position as f32 * LINE_HEIGHT * em;
        canvas.legend(line);
    }
    canvas.area = whole;
    canvas.area.top += lines.len() as f32 * LINE_HEIGHT * em;
}

/// The remarks in lines that are no wider than `room`.
pub(super) fn remark_lines(timeline: &Timeline, font: Font, room: f32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for remark in &timeline.remarks {
        match lines.last_mut() {
            Some(line) if font.width(&format!("{line} · {remark}")) <= room => {
                *line += &format!(" · {remark}");
            }
            _ => lines.push(remark.clone()),
        }
    }
    lines
}

/// What the picture leaves out or distorts, the most important first.
pub(super) fn notes(timeline: &Timeline) -> Vec<String> {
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
    if lanes > 0 && lanes < timeline.lines.count() {
        notes.push(format!(
            "up to {} ranks per line",
            timeline.rows.len().div_ceil(lanes)
        ));
    }
    // A GPU's operations have their own ends.
    let trace = &timeline.summary.trace;
    let is_thread = |row: &TraceRowId| trace.rows().role(RankId(row.0)).is_thread();
    if !is_nearly_blank && trace.is_sampled() && timeline.rows.iter().any(is_thread) {
        notes.push("Sampled: a sample lasts until the next".into());
    }
    notes
}
