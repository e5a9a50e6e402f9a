//! What a plot shows, and its SVG, PNG and PDF. Nothing here knows the window.
//!
//! ```text
//! Figure + Look → Scene → the window's painter
//!    │              └───→ SVG → PDF, PNG
//!    └→ Data → CSV
//! ```

mod axis;
pub mod band;
mod canvas;
pub mod changes;
mod chart;
pub mod color;
pub mod distribution;
pub mod file;
pub mod flame;
pub mod font;
mod frame;
pub mod histogram;
pub mod iterations;
mod legend;
mod look;
pub mod map;
pub mod matrix;
pub mod number;
pub mod ranks;
mod reduce;
pub mod scaling;
mod scene;
mod svg;
mod ticks;
pub mod timeline;

pub use axis::{Axis, Scale};
pub use canvas::Canvas;
pub use chart::{Chart, Layer};
pub use frame::Frame;
pub use legend::Key;
pub use look::*;
pub use scene::*;

/// Numbers that can lay themselves out at any size.
pub trait Figure: Send + Sync {
    /// What it shows, unless the user gives another title.
    fn title(&self) -> String;

    /// Draws into what the title has left of the canvas.
    fn draw(&self, canvas: &mut Canvas<'_>);

    /// What it plots, at full precision and in the file's own units.
    fn data(&self) -> Data<'_>;

    /// The height that `draw` would like, for a figure made of rows.
    fn natural_height(&self, _look: &Look) -> Option<f32> {
        None
    }

    /// The text to show on hover.
    fn describe(&self, _spot: Spot) -> Option<String> {
        None
    }
}

pub struct Data<'a> {
    pub header: Vec<String>,
    pub rows: Box<dyn Iterator<Item = Vec<Datum>> + 'a>,
}

impl<'a> Data<'a> {
    pub fn new(header: &[&str], rows: impl Iterator<Item = Vec<Datum>> + 'a) -> Self {
        Self { header: header.iter().map(|&name| name.to_owned()).collect(), rows: Box::new(rows) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Text(String),
    /// NaN where unknown.
    Number(f64),
}

impl From<&str> for Datum {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Datum {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<f64> for Datum {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Datum {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}
