//! Counter tracks beneath the rows: a panel for each counter, with a curve for each place that recorded it.

use super::content::Track;
use super::layout::{HEADING, Layout};
use crate::figure::font::Font;
use crate::figure::number::{NumberFormat, Style, largest};
use crate::figure::{Align, Axis, Canvas, Rect, Stroke, color};
use crate::model::communication::Reading;

pub(super) fn draw(tracks: &[Track], canvas: &mut Canvas<'_>, layout: &Layout) {
    let height = layout.tracks.height() / tracks.len() as f32;
    for (index, track) in tracks.iter().enumerate() {
        let top = layout.tracks.top + index as f32 * height;
        let heading = (HEADING * canvas.em()).min(height / 2.0);
        panel(
            track,
            canvas,
            layout,
            Rect {
                top: top + heading,
                bottom: top + height,
                ..layout.tracks
            },
            heading,
        );
    }
}

fn panel(track: &Track, canvas: &mut Canvas<'_>, layout: &Layout, rect: Rect, heading_height: f32) {
    let em = canvas.em();
    let ink = canvas.look.ink;
    let values = || {
        track
            .curves
            .iter()
            .flat_map(|(_, curve)| curve)
            .map(|reading| reading.value)
    };
    let scale = Axis::values("", "", values(), false).scale(rect.bottom, rect.top);
    let low = values().fold(f64::NAN, f64::min);
    let high = values().fold(f64::NAN, f64::max);
    let format = NumberFormat::brief(&track.unit, largest([low, high]));
    if heading_height > 1.3 * em {
        let range = match [low, high].map(|value| format.with_unit(value)) {
            _ if low.is_nan() => String::new(),
            [from, to] if from == to => format!(": {to}"),
            [from, to] => format!(": {from} to {to}"),
        };
        let heading = heading(track, &range, canvas.font(), rect.width());
        canvas.text(
            &heading,
            [rect.left, rect.top - 0.7 * em],
            Align::Start,
            rect.width(),
            ink.text,
        );
    }
    let zero = scale.at(0.0);
    let right = rect.left - 0.5 * em;
    canvas.line(
        [[rect.left, zero], [rect.right, zero]],
        Stroke::solid(ink.grid, canvas.hairline()),
    );
    canvas.text("0", [right, zero - 0.3 * em], Align::End, em, ink.subdued);
    let farthest = if high.abs() >= low.abs() { high } else { low };
    let y = scale.at(farthest);
    let label = format.with_unit(farthest);
    let room = right - canvas.area.left;
    if (y - zero).abs() > 1.5 * em && canvas.font().width(&label) <= room {
        canvas.line(
            [[rect.left, y], [rect.right, y]],
            Stroke::solid(ink.grid, canvas.hairline()),
        );
        canvas.text(&label, [right, y], Align::End, f32::INFINITY, ink.subdued);
    }
    for (index, (_, curve)) in track.curves.iter().enumerate().rev() {
        let stroke = match index {
            0 => Stroke::solid(color::MEASURED, canvas.look.guide_line()),
            _ => Stroke::solid(ink.paper.mix(ink.subdued, 0.5), canvas.hairline()),
        };
        let step = |pair: &[Reading]| {
            [0, 1].map(|end| [layout.x_within(pair[end].time), scale.at(pair[0].value)])
        };
        let points: Vec<_> = curve
            .windows(2)
            .filter(|pair| pair[0].value.is_finite())
            .flat_map(step)
            .collect();
        if !points.is_empty() {
            canvas.line(points, stroke);
        }
    }
}

/// Where room is short the places are left out, and then the range. A shortened number would be a wrong one.
fn heading(track: &Track, range: &str, font: Font, room: f32) -> String {
    let named = format!("{}{range}", track.name);
    let mut longest_first = vec![format!("{named} · {}", places(track))];
    if track.curves.len() > 1 {
        longest_first.push(format!("{named} · other places in grey"));
    }
    longest_first.push(named);
    longest_first
        .into_iter()
        .find(|text| font.width(text) <= room)
        .unwrap_or_else(|| font.fit(&track.name, room))
}

fn places(track: &Track) -> String {
    match (track.curves.first(), track.curves.len()) {
        (None, _) => "not recorded by the ranks in view".into(),
        (Some((first, _)), 1) => first.clone(),
        (Some((first, _)), count) if count == track.places => {
            format!("{first}, and {} more in grey", count - 1)
        }
        (Some((first, _)), count) => {
            format!(
                "{first}, and {} of {} more in grey",
                count - 1,
                Style::Typeset.count(track.places - 1)
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_has_its_numbers_whole_or_not_at_all() {
        let font = Font::regular(8.0);
        let range = ": 0.12 to 2.10 GHz";
        let curves = vec![("a.host.name".to_owned(), Vec::new())];
        let track = Track {
            name: "clock:of:the:device".into(),
            unit: String::new(),
            curves,
            places: 1,
        };
        for room in (20..300).map(|room| room as f32) {
            let text = heading(&track, range, font, room);
            assert!(font.width(&text) <= room, "{text}");
            assert!(
                text.contains(range) || !text.contains(char::is_numeric),
                "{text}"
            );
            assert!(
                text.ends_with(" · a.host.name") || !text.contains('·'),
                "{text}"
            );
        }
    }
}
