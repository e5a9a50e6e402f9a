//! Shapes as lines and curves, for the formats that have nothing else.

use super::shapes::{Dots, rounded};
use crate::figure::{Point, Rect, Symbol};

/// How far the handles of a quarter circle's cubic curve reach, for a radius of 1.
const HANDLE: f32 = 0.552_284_8;

#[derive(Clone, Copy)]
pub enum Segment {
    Move(Point),
    Line(Point),
    /// Two handles, and the end.
    Curve([Point; 3]),
    Close,
}

#[derive(Default)]
pub struct Path(pub Vec<Segment>);

impl Path {
    pub fn of_rects(rects: &[Rect]) -> Self {
        let mut path = Self::default();
        for rect in rects {
            path.add_polygon([
                [rect.left, rect.top],
                [rect.right, rect.top],
                [rect.right, rect.bottom],
                [rect.left, rect.bottom],
            ]);
        }
        path
    }

    pub fn of_line(points: &[Point]) -> Self {
        let mut path = Self::default();
        path.add_line(points.iter().copied());
        path
    }

    pub fn of_dots(dots: &Dots<'_>) -> Self {
        let mut path = Self::default();
        for &center in dots.centers {
            match dots.symbol {
                Symbol::Circle => path.add_circle(center, dots.radius),
                _ => path.add_polygon(dots.corners(center)),
            }
        }
        path
    }

    fn add_line(&mut self, points: impl IntoIterator<Item = Point>) {
        let mut points = points.into_iter().map(|point| point.map(rounded));
        self.0.extend(points.next().map(Segment::Move));
        self.0.extend(points.map(Segment::Line));
    }

    fn add_polygon(&mut self, corners: impl IntoIterator<Item = Point>) {
        self.add_line(corners);
        self.0.push(Segment::Close);
    }

    fn add_circle(&mut self, [x, y]: Point, radius: f32) {
        let place = |[dx, dy]: Point| [x + dx * radius, y + dy * radius].map(rounded);
        let mut quarter = [[1.0, HANDLE], [HANDLE, 1.0], [0.0, 1.0]];
        self.0.push(Segment::Move(place([1.0, 0.0])));
        for _ in 0..4 {
            self.0.push(Segment::Curve(quarter.map(place)));
            quarter = quarter.map(|[dx, dy]| [-dy, dx]);
        }
        self.0.push(Segment::Close);
    }
}
