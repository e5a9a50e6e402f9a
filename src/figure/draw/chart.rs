//! Points, lines and bars between two axes, in the units of the data.

use crate::figure::color::Rgb;
use crate::figure::{Axis, Canvas, Frame, Key, Mark, Paint, Stroke, Symbol};

#[derive(Clone, Debug, PartialEq)]
pub enum Layer {
    /// Points outside the axes are left out.
    Dots(Vec<[f64; 2]>, Rgb, Symbol),
    /// An unknown value breaks it.
    Line(Vec<[f64; 2]>, Rgb),
    /// A thin dashed line to compare with: a mean, an ideal.
    Guide(Vec<[f64; 2]>, Rgb),
    /// Each from one corner to the opposite one, and never too thin to see.
    Bars(Vec<[[f64; 2]; 2]>, Paint),
}

#[derive(Clone)]
pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub legend: Vec<(Key, String)>,
    pub layers: Vec<Layer>,
}

impl Canvas<'_> {
    pub fn chart(&mut self, chart: &Chart) -> Frame {
        self.legend(&chart.legend);
        let frame = self.axes(&chart.x, &chart.y);
        chart.layers.iter().for_each(|layer| self.layer(&frame, layer));
        frame
    }

    pub fn layer(&mut self, frame: &Frame, layer: &Layer) {
        match layer {
            Layer::Dots(points, color, symbol) => {
                let inside = points.iter().filter(|[x, y]| frame.x.contains(*x) && frame.y.contains(*y));
                let inside: Vec<[f64; 2]> = inside.copied().collect();
                let centers = inside.iter().map(|&point| frame.point(point)).collect();
                let radius = self.look.dot_radius(frame, &inside);
                self.mark(Mark::Dots { centers, radius, symbol: *symbol, color: *color });
            }
            Layer::Line(points, color) => self.broken_line(frame, points, Stroke::solid(*color, self.look.data_line())),
            Layer::Guide(points, color) => {
                self.broken_line(frame, points, Stroke::dashed(*color, self.look.guide_line()))
            }
            Layer::Bars(bars, paint) => {
                for &[one, other] in bars {
                    self.rect(frame.rect_between(one, other).at_least(self.hairline(), self.hairline()), *paint);
                }
            }
        }
    }

    fn broken_line(&mut self, frame: &Frame, points: &[[f64; 2]], stroke: Stroke) {
        for piece in points.split(|&[_, y]| !y.is_finite() || frame.y.log && y <= 0.0).filter(|piece| piece.len() > 1) {
            self.line(piece.iter().map(|&point| frame.point(point)).collect::<Vec<_>>(), stroke);
        }
    }
}
