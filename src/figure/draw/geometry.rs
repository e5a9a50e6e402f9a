//! Points and rectangles on a figure.

use serde::{Deserialize, Serialize};

pub type Point = [f32; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rect {
    /// From any two opposite corners.
    pub fn between([x0, y0]: Point, [x1, y1]: Point) -> Self {
        Self {
            left: x0.min(x1),
            top: y0.min(y1),
            right: x0.max(x1),
            bottom: y0.max(y1),
        }
    }

    pub fn width(self) -> f32 {
        self.right - self.left
    }

    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    pub fn center(self) -> Point {
        [
            (self.left + self.right) / 2.0,
            (self.top + self.bottom) / 2.0,
        ]
    }

    pub fn contains(self, [x, y]: Point) -> bool {
        (self.left..=self.right).contains(&x) && (self.top..=self.bottom).contains(&y)
    }

    /// Grown about its centre, so that a thin thing stays visible.
    pub fn at_least(self, width: f32, height: f32) -> Self {
        let ([x, y], width, height) = (
            self.center(),
            self.width().max(width),
            self.height().max(height),
        );
        Self::between(
            [x - width / 2.0, y - height / 2.0],
            [x + width / 2.0, y + height / 2.0],
        )
    }
}
