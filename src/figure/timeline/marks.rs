//! The shapes over the rows: arrows, bars and the lines of collectives.

use std::ops::Range;

use super::content::Timeline;
use super::critical_path;
use super::layout::Layout;
use crate::analysis::timeline::overlay::Layer;
use crate::analysis::timeline::subject::Subject;
use crate::figure::color::{self, Rgb};
use crate::figure::{Ink, Key, Look, Mark, Paint, Point, Rect, Stroke, Symbol};
use crate::model::communication::{EpochKind, Member, RmaKind};
use crate::model::{Category, Ticks, TraceRowId};

const WAIT: Rgb = color::WORSE;

fn flush_color() -> Rgb {
    color::category(Category::Measurement)
}

/// Hues belong to the code and to lost time, so the other marks differ in shape.
fn layer_color(layer: Layer, ink: Ink) -> Rgb {
    let is_dark = ink.paper.ink() == Rgb::WHITE;
    match layer {
        Layer::Waits => WAIT,
        Layer::Messages | Layer::Launches | Layer::Rma if is_dark => Rgb::WHITE,
        Layer::Messages | Layer::Launches | Layer::Rma => ink.text,
        // They lie on pale fills, and their keys on the paper.
        Layer::Collectives | Layer::Epochs if is_dark => ink.subdued.mix(ink.paper, 0.35),
        Layer::Collectives | Layer::Epochs => ink.subdued,
    }
}

pub(super) fn legend(timeline: &Timeline, ink: Ink) -> Vec<(Key, String)> {
    let mut entries = Vec::from_iter(critical_path::legend(timeline, ink));
    for (layer, found) in timeline.layers.iter().rev() {
        if found.items.is_empty() {
            continue;
        }
        let color = layer_color(*layer, ink);
        let key = match layer {
            Layer::Waits | Layer::Epochs => Key::fill(color),
            Layer::Collectives => Key::Dot(color, Symbol::Circle),
            Layer::Rma => Key::Dashed(color),
            Layer::Messages | Layer::Launches => Key::Line(color),
        };
        entries.push((key, layer.title().to_owned()));
    }
    if !timeline.flushes.is_empty() {
        entries.push((Key::fill(flush_color()), "Tracer's pauses".to_owned()));
    }
    entries
}

/// All shapes in the order of drawing. Those of the selection come last.
pub(super) fn all(timeline: &Timeline, layout: &Layout, look: &Look) -> Vec<Mark> {
    let plain = Pen {
        timeline,
        layout,
        look,
        is_selected: false,
    };
    let selected = Pen {
        is_selected: true,
        ..plain
    };
    let mut marks: Vec<Mark> = timeline
        .subjects()
        .flat_map(|subject| plain.marks(subject))
        .collect();
    marks.extend(critical_path::marks(timeline, layout, look));
    marks.extend(
        timeline
            .selected
            .iter()
            .flat_map(|subject| selected.marks(subject)),
    );
    marks
}

/// Each subject with its shapes, to search for what is under the pointer.
pub(super) fn by_subject(
    timeline: &Timeline,
    layout: &Layout,
    look: &Look,
) -> Vec<(Subject, Vec<Mark>)> {
    let pen = Pen {
        timeline,
        layout,
        look,
        is_selected: false,
    };
    timeline
        .subjects()
        .map(|subject| (subject.clone(), pen.marks(subject)))
        .collect()
}

/// The stretches of a horizontal band that lines pass through, sorted by their left ends.
pub(super) fn crossings(marks: &[Mark], [top, bottom]: [f32; 2]) -> Vec<[f32; 2]> {
    let mut crossings = Vec::new();
    for mark in marks {
        let Mark::Line(points, _) = mark else {
            continue;
        };
        for ends in points.windows(2) {
            let [x0, y0] = ends[0];
            let [x1, y1] = ends[1];
            if y0.min(y1) > bottom || y0.max(y1) < top {
                continue;
            }
            let x_at = |y: f32| x0 + (x1 - x0) * (y.clamp(top, bottom) - y0) / (y1 - y0);
            let [one, other] = if y0 == y1 {
                [x0, x1]
            } else {
                [x_at(y0), x_at(y1)]
            };
            crossings.push([one.min(other), one.max(other)]);
        }
    }
    crossings.sort_by(|a, b| a[0].total_cmp(&b[0]));
    crossings
}

pub(super) fn outline(
    Rect {
        left,
        top,
        right,
        bottom,
    }: Rect,
    stroke: Stroke,
) -> Mark {
    Mark::Line(
        vec![
            [left, top],
            [right, top],
            [right, bottom],
            [left, bottom],
            [left, top],
        ],
        stroke,
    )
}

/// Makes the shapes of a subject.
struct Pen<'a> {
    timeline: &'a Timeline,
    layout: &'a Layout,
    look: &'a Look,
    is_selected: bool,
}

impl Pen<'_> {
    fn marks(&self, subject: &Subject) -> Vec<Mark> {
        let color = |layer| layer_color(layer, self.look.ink);
        match subject {
            Subject::Visit(visit) => self.band(visit.row, &visit.span, [0.0, 1.0], None),
            Subject::Flush(row, span) => self.band(
                *row,
                span,
                [0.0, 1.0],
                Some(Paint {
                    color: flush_color(),
                    opacity: 0.8,
                }),
            ),
            Subject::Wait(wait) => {
                let mut marks =
                    self.band(wait.row, &subject.span(), [0.04, 0.27], Some(WAIT.into()));
                if self.is_selected
                    && let Some(late) = wait.cause()
                {
                    marks.extend(self.band(late, &subject.span(), [0.0, 1.0], None));
                }
                marks
            }
            Subject::Link { row, cause, span } => {
                let mut marks = self.band(*row, span, [0.04, 0.27], Some(WAIT.into()));
                marks.extend(self.arrow([(*cause, Some(span.end)), (*row, Some(span.end))], WAIT));
                marks
            }
            Subject::Epoch {
                row, kind, span, ..
            } => {
                let down = if *kind == EpochKind::Exposure {
                    [0.81, 0.87]
                } else {
                    [0.89, 0.95]
                };
                self.band(*row, span, down, Some(color(Layer::Epochs).into()))
            }
            Subject::Message(message) => {
                let ends = [
                    (message.sender, message.sent),
                    (message.receiver, message.received),
                ];
                self.arrow(ends, color(Layer::Messages))
            }
            Subject::Launch(arrow) => {
                let ends = [
                    (arrow.thread, Some(arrow.launched)),
                    (arrow.stream, Some(arrow.started)),
                ];
                self.arrow(ends, color(Layer::Launches))
            }
            Subject::Access(access) => {
                let (from, to) = match access.kind {
                    RmaKind::Get => (access.target, access.origin),
                    RmaKind::Put | RmaKind::Atomic => (access.origin, access.target),
                };
                let ends = [(from, Some(access.start)), (to, access.completion)];
                let mut marks = self.arrow(ends, color(Layer::Rma));
                // The shaft is dashed, and not the head.
                for mark in &mut marks {
                    if let Mark::Line(points, stroke) = mark {
                        stroke.dashed |= points.len() == 2;
                    }
                }
                marks
            }
            Subject::Collective { position, .. } => {
                self.collective(&self.timeline.members[position], color(Layer::Collectives))
            }
        }
    }

    fn stroke(&self, color: Rgb) -> Stroke {
        Stroke::solid(
            color,
            self.look.font_size * if self.is_selected { 0.18 } else { 0.07 },
        )
    }

    /// A bar over the shares `down` of a row's height. When it is selected, that stretch of the row is framed.
    fn band(
        &self,
        row: TraceRowId,
        span: &Range<Ticks>,
        down: [f32; 2],
        paint: Option<Paint>,
    ) -> Vec<Mark> {
        let [top, bottom] = self.layout.row_edges(&self.timeline.lines, row);
        let window = &self.layout.window;
        if top == bottom || span.end < window.start || span.start > window.end {
            return Vec::new();
        }
        // The bars of many rows would paint a folded line over.
        if !self.is_selected && self.timeline.lines.is_folded(row) {
            return Vec::new();
        }
        let whole = Rect {
            left: self.layout.x_within(span.start),
            top,
            right: self.layout.x_within(span.end),
            bottom,
        };
        let mut marks = Vec::new();
        if let Some(paint) = paint {
            let pixel = 1.0 / self.look.density;
            let [top, bottom] = down.map(|share| top + share * whole.height());
            marks.push(Mark::Rect(
                Rect {
                    top,
                    bottom,
                    ..whole
                }
                .at_least(pixel, pixel),
                paint,
            ));
        }
        if self.is_selected {
            let stroke = self.stroke(self.look.ink.text);
            let halo = Stroke::solid(self.look.ink.paper, 2.0 * stroke.width);
            let least = 0.35 * self.look.font_size;
            // The frame stands outside, or it would cover the bar at the row's edge.
            let framed = whole.at_least(
                whole.width() + 2.0 * stroke.width,
                whole.height() + 2.0 * stroke.width,
            );
            let framed = framed.at_least(least, least);
            marks.extend([outline(framed, halo), outline(framed, stroke)]);
        }
        marks
    }

    /// With the time of one end unknown, it is dashed and upright.
    fn arrow(
        &self,
        [(from, left), (to, arrived)]: [(TraceRowId, Option<Ticks>); 2],
        color: Rgb,
    ) -> Vec<Mark> {
        let Some(start) = left.or(arrived) else {
            return Vec::new();
        };
        let lines = &self.timeline.lines;
        if !self.is_selected && lines.is_folded(from) && lines.edges(from) == lines.edges(to) {
            return Vec::new();
        }
        let end = arrived.unwrap_or(start);
        let Some([tail, tip]) = self.segment((from, start), (to, end)) else {
            return Vec::new();
        };
        let window = &self.layout.window;
        let is_in_view = |row, time| window.contains(&time) && self.timeline.lines.shows(row);
        // An arrow that only passes through says nothing about what is in view.
        let passes_through = !is_in_view(from, start) && !is_in_view(to, end);
        let is_faded = !self.is_selected && (passes_through || !self.timeline.selected.is_empty());
        let stroke = if is_faded {
            Stroke::solid(
                color.mix(self.look.ink.paper, 0.55),
                0.045 * self.look.font_size,
            )
        } else {
            self.stroke(color)
        };
        let mut lines = vec![(
            vec![tail, tip],
            Stroke {
                dashed: left.is_none() || arrived.is_none(),
                ..stroke
            },
        )];
        let dx = tail[0] - tip[0];
        let dy = tail[1] - tip[1];
        let head = 0.42 * self.look.font_size;
        if (window.start..=window.end).contains(&end) && dx.hypot(dy) > 1.5 * head {
            let barb = |turn: f32| {
                let (sin, cos) = (dy.atan2(dx) + turn).sin_cos();
                [tip[0] + head * cos, tip[1] + head * sin]
            };
            lines.push((vec![barb(0.42), tip, barb(-0.42)], stroke));
        }
        let mut marks = Vec::new();
        if self.is_selected {
            let halo = Stroke::solid(self.look.ink.paper, 2.2 * stroke.width);
            marks.extend(
                lines
                    .iter()
                    .map(|(points, _)| Mark::Line(points.clone(), halo)),
            );
        }
        marks.extend(
            lines
                .into_iter()
                .map(|(points, stroke)| Mark::Line(points, stroke)),
        );
        marks
    }

    /// The part of a line between two moments that is in the window.
    fn segment(
        &self,
        (from, start): (TraceRowId, Ticks),
        (to, end): (TraceRowId, Ticks),
    ) -> Option<[Point; 2]> {
        let window = &self.layout.window;
        if start.max(end) < window.start || start.min(end) > window.end {
            return None;
        }
        let y0 = self.layout.row_middle(&self.timeline.lines, from);
        let y1 = self.layout.row_middle(&self.timeline.lines, to);
        let cut = |time: Ticks, y: f32| {
            let inside = time.clamp(window.start, window.end);
            if inside == time {
                return [self.layout.x_within(time), y];
            }
            let along = (inside - start) as f64 / (end - start) as f64;
            [self.layout.x_within(inside), y0 + (y1 - y0) * along as f32]
        };
        Some([cut(start, y0), cut(end, y1)])
    }

    /// A line through the moments at which the members leave. Selected, it has one through their arrivals too.
    fn collective(&self, members: &[Member], color: Rgb) -> Vec<Mark> {
        let em = self.look.font_size;
        let mut marks = self.line_through(members, |member| member.end, self.stroke(color));
        if self.is_selected {
            marks.extend(self.line_through(
                members,
                |member| member.start,
                Stroke::dashed(color, 0.1 * em),
            ));
        }
        let lines = &self.timeline.lines;
        let radius = (0.16 * self.layout.rows.height() / lines.count() as f32).min(0.2 * em);
        if radius > 0.08 * em {
            let ending = members
                .iter()
                .filter(|member| self.layout.window.contains(&{ member.end }));
            let center = |member: &Member| {
                [
                    self.layout.x_within(member.end),
                    self.layout.row_middle(lines, member.row),
                ]
            };
            marks.push(Mark::Dots {
                centers: ending.map(center).collect(),
                radius,
                symbol: Symbol::Circle,
                color,
            });
        }
        marks
    }

    fn line_through(
        &self,
        members: &[Member],
        moment: fn(&Member) -> Ticks,
        stroke: Stroke,
    ) -> Vec<Mark> {
        let place = |member: &Member| (member.row, moment(member));
        let segments = members
            .windows(2)
            .filter_map(|pair| self.segment(place(&pair[0]), place(&pair[1])));
        segments
            .map(|ends| Mark::Line(ends.into(), stroke))
            .collect()
    }
}
