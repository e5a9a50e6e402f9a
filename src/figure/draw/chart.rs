//! Points, lines and bars between two axes, in the units of the data.

use serde::{Deserialize, Serialize};

use crate::figure::color::Rgb;
use crate::figure::{Axis, Canvas, Frame, Key, Mark, Paint, Point, Scale, Stroke, Symbol};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
        chart
            .layers
            .iter()
            .for_each(|layer| self.layer(&frame, layer));
        frame
    }

    pub fn layer(&mut self, frame: &Frame, layer: &Layer) {
        match layer {
            Layer::Dots(points, color, symbol) => {
                let inside: Vec<[f64; 2]> = points
                    .iter()
                    .copied()
                    .filter(|&point| frame.contains(point))
                    .collect();
                let centers = inside.iter().map(|&point| frame.point(point)).collect();
                let radius = self.look.dot_radius(frame, &inside);
                self.mark(Mark::Dots {
                    centers,
                    radius,
                    symbol: *symbol,
                    color: *color,
                });
            }
            Layer::Line(points, color) => {
                self.broken_line(frame, points, Stroke::solid(*color, self.look.data_line()))
            }
            Layer::Guide(points, color) => self.broken_line(
                frame,
                points,
                Stroke::dashed(*color, self.look.guide_line()),
            ),
            Layer::Bars(bars, paint) => {
                let is_beside = |[one, other]: &[[f64; 2]; 2]| {
                    let lies_beyond = |axis: usize, scale: Scale| {
                        one[axis].max(other[axis]) < scale.low
                            || one[axis].min(other[axis]) > scale.high
                    };
                    lies_beyond(0, frame.x) || lies_beyond(1, frame.y)
                };
                for &[one, other] in bars.iter().filter(|bar| !is_beside(bar)) {
                    self.rect(
                        frame
                            .rect_between(one, other)
                            .at_least(self.hairline(), self.hairline()),
                        *paint,
                    );
                }
            }
        }
    }

    fn broken_line(&mut self, frame: &Frame, points: &[[f64; 2]], stroke: Stroke) {
        for piece in points
            .split(|&[_, y]| !y.is_finite() || frame.y.log && y <= 0.0)
            .filter(|piece| piece.len() > 1)
        {
            if piece.iter().all(|&point| frame.contains(point)) {
                self.line(
                    piece
                        .iter()
                        .map(|&point| frame.point(point))
                        .collect::<Vec<_>>(),
                    stroke,
                );
                continue;
            }
            let segments: Vec<_> = piece
                .windows(2)
                .filter_map(|ends| frame.clipped([ends[0], ends[1]]))
                .collect();
            let is_joined = |[_, [x0, y0]]: &[Point; 2], [[x1, y1], _]: &[Point; 2]| {
                (x1 - x0).hypot(y1 - y0) < 0.01
            };
            for joined in segments.chunk_by(is_joined) {
                let ends = joined.iter().map(|&[_, end]| end);
                self.line(
                    [joined[0][0]].into_iter().chain(ends).collect::<Vec<_>>(),
                    stroke,
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figure::{Look, Size, Stretch};

    #[test]
    fn a_zoomed_line_keeps_its_slope_and_ends_at_the_axes() {
        let look = Look {
            zoom: [
                Stretch {
                    from: 0.25,
                    to: 0.5,
                },
                Stretch::default(),
            ],
            ..Look::print(Size::Column)
        };
        let mut canvas = Canvas::new(&look);
        let axis = Axis::span("", "", 0.0, 8.0);
        let frame = canvas.axes(&axis, &axis);
        canvas.layer(
            &frame,
            &Layer::Line(
                vec![[0.0, 0.0], [3.0, 3.0], [6.0, 6.0], [8.0, 0.0]],
                Rgb::BLACK,
            ),
        );
        let Some(Mark::Line(points, _)) = canvas.finish().marks.pop() else {
            panic!("no line")
        };
        let values: Vec<_> = points
            .into_iter()
            .map(|at| frame.values_at(at).map(|value| (value * 100.0).round()))
            .collect();
        assert_eq!(values, [[200.0; 2], [300.0; 2], [400.0; 2]]);
    }
}
