//! The shapes over the rows. The same shapes are drawn and searched for what is under the pointer.

use std::ops::Range;

use super::fills::STRIPES;
use super::{Layout, Timeline};
use crate::analysis::timeline::IDLE;
use crate::analysis::timeline::overlay::{Layer, Subject};
use crate::figure::color::Rgb;
use crate::figure::{Ink, Key, Look, Mark, Paint, Point, Rect, Stroke, Symbol};
use crate::model::communication::{Collective, EpochKind, Member, RmaKind};
use crate::model::{ContextId, Ticks, TraceRowId};

const WAIT: Rgb = Rgb::hex(0xc81e4b);
const FLUSH: Rgb = Rgb::hex(0x808080);

fn layer_color(layer: Layer, ink: Ink) -> Rgb {
    let is_dark = ink.paper.ink() == Rgb::WHITE;
    let (on_light, on_dark) = match layer {
        Layer::Messages => (0x1a1a1a, 0xffffff),
        Layer::Rma => (0x0b3fa8, 0xfff27a),
        Layer::Collectives => (0x6a2c9c, 0x7b45d6),
        Layer::Epochs => (0x0a6b55, 0x0b7d5c),
        Layer::Waits => return WAIT,
    };
    Rgb::hex(if is_dark { on_dark } else { on_light })
}

pub(super) fn legend(timeline: &Timeline, ink: Ink) -> Vec<(Key, String)> {
    let entry = |layer: Layer| {
        let color = layer_color(layer, ink);
        let key = match layer {
            Layer::Waits | Layer::Epochs => Key::fill(color),
            Layer::Collectives => Key::Dot(color, Symbol::Circle),
            Layer::Rma | Layer::Messages => Key::Line(color),
        };
        (key, layer.title().to_owned())
    };
    let drawn = timeline.layers.iter().rev().filter(|(_, found)| !found.items.is_empty());
    let flushes = timeline.flushes.first().map(|_| (Key::fill(FLUSH), "Tracer's pauses".to_owned()));
    drawn.map(|&(layer, _)| entry(layer)).chain(flushes).collect()
}

pub(super) fn all(timeline: &Timeline, layout: &Layout, look: &Look) -> Vec<Mark> {
    let [plain, selected] = [false, true].map(|is_selected| Pen { timeline, layout, look, is_selected });
    let marks = timeline.subjects().flat_map(|subject| plain.marks(subject));
    marks.chain(timeline.selected.iter().flat_map(|subject| selected.marks(subject))).collect()
}

/// The stretches of a horizontal band that lines pass through, by their left ends.
pub(super) fn crossings(marks: &[Mark], [top, bottom]: [f32; 2]) -> Vec<[f32; 2]> {
    let crossing = |ends: &[Point]| {
        let ([x0, y0], [x1, y1]) = (ends[0], ends[1]);
        let x_at =
            |y: f32, end: f32| if y0 == y1 { end } else { x0 + (x1 - x0) * (y.clamp(top, bottom) - y0) / (y1 - y0) };
        (y0.min(y1) <= bottom && y0.max(y1) >= top).then(|| {
            let (one, other) = (x_at(y0, x0), x_at(y1, x1));
            [one.min(other), one.max(other)]
        })
    };
    let lines = marks.iter().filter_map(|mark| if let Mark::Line(points, _) = mark { Some(points) } else { None });
    let mut crossings: Vec<_> = lines.flat_map(|points| points.windows(2)).filter_map(crossing).collect();
    crossings.sort_by(|a, b| a[0].total_cmp(&b[0]));
    crossings
}

pub(super) fn outline(Rect { left, top, right, bottom }: Rect, stroke: Stroke) -> Mark {
    Mark::Line(vec![[left, top], [right, top], [right, bottom], [left, bottom], [left, top]], stroke)
}

impl Timeline {
    fn subjects(&self) -> impl DoubleEndedIterator<Item = &Subject> {
        self.flushes.iter().chain(self.layers.iter().flat_map(|(_, found)| &found.items))
    }

    /// The nearest arrow or mark, if the point is on one.
    pub fn subject_at(&self, layout: &Layout, look: &Look, point: Point) -> Option<&Subject> {
        let (pen, reach) = (Pen { timeline: self, layout, look, is_selected: false }, 0.25 * look.font_size);
        let near = layout.time_at(point[0] - look.font_size)..layout.time_at(point[0] + look.font_size);
        let candidates =
            self.subjects().rev().filter(|one| one.span().start <= near.end && one.span().end >= near.start);
        let away =
            |subject| pen.marks(subject).iter().map(|mark| distance(mark, point, reach)).fold(f32::MAX, f32::min);
        let nearest = candidates.map(|subject| (away(subject), subject)).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.filter(|&(away, _)| away <= reach).map(|(_, subject)| subject)
    }

    /// The frame that is drawn at the point, and the rows that may be in it. A thin lane offers its brief frame.
    pub fn frame_at(&self, layout: &Layout, point: Point) -> Option<(&[TraceRowId], ContextId)> {
        let (rows, cell, down) = layout.cell_at(self, point)?;
        let is_on_stripe = down * STRIPES as f32 >= (STRIPES - 1) as f32 || rows.len() > 1 || cell.main == IDLE;
        let frame = if cell.brief != IDLE && is_on_stripe { cell.brief } else { cell.main };
        (frame != IDLE).then_some((rows, frame))
    }
}

/// A rectangle that holds the point counts as `reach` away, so that lines over it win.
fn distance(mark: &Mark, [x, y]: Point, reach: f32) -> f32 {
    let to_segment = |ends: &[Point]| {
        let ([x0, y0], [dx, dy]) = (ends[0], [ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]]);
        let along = (((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy).max(1e-6)).clamp(0.0, 1.0);
        (x - x0 - along * dx).hypot(y - y0 - along * dy)
    };
    match mark {
        Mark::Line(points, _) => points.windows(2).map(to_segment).fold(f32::MAX, f32::min),
        Mark::Dots { centers, .. } => centers.iter().map(|&center| to_segment(&[center; 2])).fold(f32::MAX, f32::min),
        Mark::Rect(rect, _) if rect.at_least(reach, reach).contains([x, y]) => reach,
        _ => f32::MAX,
    }
}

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
            Subject::Flush(row, span) => self.band(*row, span, [0.0, 1.0], Some(Paint { color: FLUSH, opacity: 0.8 })),
            Subject::Wait(wait) => {
                let mut marks = self.band(wait.row, &subject.span(), [0.04, 0.27], Some(WAIT.into()));
                let late = wait.cause().filter(|_| self.is_selected);
                marks.extend(late.into_iter().flat_map(|late| self.band(late, &subject.span(), [0.0, 1.0], None)));
                marks
            }
            Subject::Epoch(epoch) => {
                let down = if epoch.kind == EpochKind::Exposure { [0.81, 0.87] } else { [0.89, 0.95] };
                self.band(epoch.row, &epoch.span, down, Some(color(Layer::Epochs).into()))
            }
            Subject::Message(message) => {
                let ends = [(message.sender, message.sent), (message.receiver, message.received)];
                self.arrow(ends, color(Layer::Messages))
            }
            Subject::Access(access) => {
                let (from, to) = match access.kind {
                    RmaKind::Get => (access.target, access.origin),
                    RmaKind::Put | RmaKind::Atomic => (access.origin, access.target),
                };
                self.arrow([(from, Some(access.start)), (to, access.completion)], color(Layer::Rma))
            }
            Subject::Collective(collective) => self.collective(collective, color(Layer::Collectives)),
        }
    }

    fn stroke(&self, color: Rgb) -> Stroke {
        Stroke::solid(color, self.look.font_size * if self.is_selected { 0.18 } else { 0.07 })
    }

    /// A bar within a row's height. When it is selected, that stretch of the row is framed.
    fn band(&self, row: TraceRowId, span: &Range<Ticks>, down: [f32; 2], paint: Option<Paint>) -> Vec<Mark> {
        let ([top, bottom], window) = (self.layout.row_edges(self.timeline, row), &self.layout.window);
        if top == bottom || span.end < window.start || span.start > window.end {
            return Vec::new();
        }
        let (pixel, em) = (1.0 / self.look.density, self.look.font_size);
        let whole = Rect { left: self.layout.x_within(span.start), top, right: self.layout.x_within(span.end), bottom };
        let [top, bottom] = down.map(|share| top + share * whole.height());
        let bar = paint.map(|paint| Mark::Rect(Rect { top, bottom, ..whole }.at_least(pixel, pixel), paint));
        let stroke = self.stroke(self.look.ink.text);
        // The frame stands outside, or it would cover the bar at the row's edge.
        let framed = whole.at_least(whole.width() + 2.0 * stroke.width, whole.height() + 2.0 * stroke.width);
        let framed = framed.at_least(0.35 * em, 0.35 * em);
        let halo = Stroke::solid(self.look.ink.paper, 2.0 * stroke.width);
        let frame = [halo, stroke].into_iter().filter(|_| self.is_selected).map(|stroke| outline(framed, stroke));
        bar.into_iter().chain(frame).collect()
    }

    /// With one end unknown it is dashed and upright.
    fn arrow(&self, [(from, left), (to, arrived)]: [(TraceRowId, Option<Ticks>); 2], color: Rgb) -> Vec<Mark> {
        let (Some(start), Some(end)) = (left.or(arrived), arrived.or(left)) else { return Vec::new() };
        let Some(([tail, tip], is_whole)) = self.segment((from, start), (to, end)) else { return Vec::new() };
        let is_in_view =
            |row, time| self.layout.window.contains(&time) && self.timeline.rows.binary_search(&row).is_ok();
        // One that only passes through says nothing about what is in view.
        let recedes = !self.timeline.selected.is_empty() || !(is_in_view(from, start) || is_in_view(to, end));
        let stroke = match recedes && !self.is_selected {
            true => Stroke::solid(color.mix(self.look.ink.paper, 0.55), 0.045 * self.look.font_size),
            false => self.stroke(color),
        };
        let mut marks =
            vec![Mark::Line(vec![tail, tip], Stroke { dashed: left.is_none() || arrived.is_none(), ..stroke })];
        let ([dx, dy], size) = ([tail[0] - tip[0], tail[1] - tip[1]], 0.42 * self.look.font_size);
        if is_whole && dx.hypot(dy) > 1.5 * size {
            let barb = |turn: f32| (dy.atan2(dx) + turn).sin_cos();
            let [one, other] = [barb(0.42), barb(-0.42)].map(|(sin, cos)| [tip[0] + size * cos, tip[1] + size * sin]);
            marks.push(Mark::Line(vec![one, tip, other], stroke));
        }
        if self.is_selected {
            let halo = Stroke::solid(self.look.ink.paper, 2.2 * stroke.width);
            let behind = |mark: &Mark| {
                if let Mark::Line(points, _) = mark { Some(Mark::Line(points.clone(), halo)) } else { None }
            };
            marks.splice(..0, marks.iter().filter_map(behind).collect::<Vec<_>>());
        }
        marks
    }

    /// The part of a line between two moments that is in the window, and whether its end is.
    fn segment(&self, from: (TraceRowId, Ticks), to: (TraceRowId, Ticks)) -> Option<([Point; 2], bool)> {
        let window = &self.layout.window;
        if from.1.max(to.1) < window.start || from.1.min(to.1) > window.end {
            return None;
        }
        let [y0, y1] = [from.0, to.0].map(|row| self.layout.row_middle(self.timeline, row));
        let cut = |time: Ticks, unmoved: f32| match time.clamp(window.start, window.end) {
            inside if inside == time => [self.layout.x_within(time), unmoved],
            edge => {
                let along = (edge - from.1) as f64 / (to.1 - from.1) as f64;
                [self.layout.x_within(edge), y0 + (y1 - y0) * along as f32]
            }
        };
        Some(([cut(from.1, y0), cut(to.1, y1)], (window.start..=window.end).contains(&to.1)))
    }

    /// A line through the moments at which the members leave. Selected, it has one through their arrivals too.
    fn collective(&self, collective: &Collective, color: Rgb) -> Vec<Mark> {
        const MOST_MEMBERS: usize = 128;
        let is_in_view = |member: &&Member| self.timeline.rows.binary_search(&member.row).is_ok();
        let mut members: Vec<&Member> = collective.members.iter().filter(is_in_view).collect();
        members.sort_by_key(|member| member.row);
        let members: Vec<&Member> = members.iter().copied().step_by(members.len() / MOST_MEMBERS + 1).collect();
        let through = |moment: fn(&Member) -> Ticks, stroke: Stroke| {
            let place = move |member: &Member| (member.row, moment(member));
            let segments = members.windows(2).filter_map(move |pair| self.segment(place(pair[0]), place(pair[1])));
            segments.map(move |(ends, _)| Mark::Line(ends.into(), stroke))
        };
        let mut marks: Vec<Mark> = through(|member| member.end, self.stroke(color)).collect();
        if self.is_selected {
            marks.extend(through(|member| member.start, Stroke::dashed(color, 0.1 * self.look.font_size)));
        }
        let radius =
            (0.16 * self.layout.rows.height() / self.timeline.rows.len() as f32).min(0.2 * self.look.font_size);
        let ending = members.iter().filter(|member| self.layout.window.contains(&member.end));
        let center =
            |member: &&Member| [self.layout.x_within(member.end), self.layout.row_middle(self.timeline, member.row)];
        if radius > 0.08 * self.look.font_size {
            marks.push(Mark::Dots { centers: ending.map(center).collect(), radius, symbol: Symbol::Circle, color });
        }
        marks
    }
}
