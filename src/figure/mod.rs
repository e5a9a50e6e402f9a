//! What a plot shows, and its SVG, PNG and PDF. Nothing here knows the window.
//!
//! ```text
//! Figure + Look → Scene → the window's painter
//!    │              └───→ SVG → PDF, PNG
//!    └→ Data → CSV
//! ```

pub mod color;
mod draw;
pub mod file;
pub mod font;
pub mod kinds;
pub mod number;
pub mod timeline;
pub mod words;

pub use draw::{
    axis::{Axis, AxisExtent, Scale},
    canvas::Canvas,
    chart::{Chart, Layer},
    frame::Frame,
    geometry::{Point, Rect},
    legend::Key,
    look::*,
    scene::*,
    tips::{Drawing, Tip},
    zoom::{Stretch, Zoom},
};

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

    /// All that a hover can say of the drawn figure, for whoever has only the scene. One whose `describe` goes by
    /// the axes, and not by items, says here which places are worth describing.
    fn tips(&self, scene: &Scene) -> Vec<Tip> {
        let of_item = |&(area, item): &(Rect, usize)| {
            let spot = Spot {
                item: Some(item),
                ..Spot::default()
            };
            Some(Tip::over(area, self.describe(spot)?))
        };
        scene.items.iter().filter_map(of_item).collect()
    }
}

pub struct Data<'a> {
    pub header: Vec<String>,
    pub rows: Box<dyn Iterator<Item = Vec<Datum>> + 'a>,
}

impl<'a> Data<'a> {
    pub fn new(header: &[&str], rows: impl Iterator<Item = Vec<Datum>> + 'a) -> Self {
        Self {
            header: header.iter().map(|&name| name.to_owned()).collect(),
            rows: Box::new(rows),
        }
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
