//! The area between a pair of axes, and how values map to points in it.

use serde::{Deserialize, Serialize};

use super::axis::Scale;
use super::geometry::{Point, Rect};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub rect: Rect,
    pub x: Scale,
    pub y: Scale,
}

impl Frame {
    pub fn point(&self, [x, y]: [f64; 2]) -> Point {
        [self.x.at(x), self.y.at(y)]
    }

    /// The rectangle between two corners in the units of the axes.
    pub fn rect_between(&self, one: [f64; 2], other: [f64; 2]) -> Rect {
        Rect::between(self.point(one), self.point(other))
    }

    pub fn values_at(&self, [x, y]: Point) -> [f64; 2] {
        [self.x.value_at(x), self.y.value_at(y)]
    }

    pub fn contains(&self, [x, y]: [f64; 2]) -> bool {
        self.x.contains(x) && self.y.contains(y)
    }

    /// The part of a straight line that lies between the axes.
    pub fn clipped(&self, ends: [[f64; 2]; 2]) -> Option<[Point; 2]> {
        let scales = [self.x, self.y];
        let fractions =
            [0, 1].map(|axis| ends.map(|end| scales[axis].unbounded_fraction(end[axis])));
        let mut enters = 0.0_f64;
        let mut leaves = 1.0_f64;
        for [from, to] in fractions {
            let [one, other] = [0.0, 1.0].map(|edge| (edge - from) / (to - from));
            match from == to {
                true if (0.0..=1.0).contains(&from) => {}
                true => return None,
                false => {
                    (enters, leaves) = (enters.max(one.min(other)), leaves.min(one.max(other)))
                }
            }
        }
        let value = |axis: usize, along: f64| {
            let [from, to] = fractions[axis];
            scales[axis].value_of(from + along * (to - from))
        };
        (enters < leaves)
            .then(|| [enters, leaves].map(|along| self.point([value(0, along), value(1, along)])))
    }
}
