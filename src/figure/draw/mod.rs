//! What every figure is drawn with: a canvas, axes and legends, and the scene of plain shapes that results.

mod axes;
pub mod axis;
pub mod canvas;
pub mod chart;
pub mod frame;
pub mod geometry;
pub mod legend;
pub mod look;
pub mod reduce;
pub mod scene;
pub mod ticks;
pub mod tips;
pub mod wrap;
pub mod zoom;
