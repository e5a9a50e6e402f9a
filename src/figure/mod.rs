//! What a plot shows, and its SVG, PNG and PDF. Nothing here knows the window.
//!
//! ```text
//! Figure + Look → Scene → the window's painter
//!    │              └───→ SVG, PDF, PNG
//!    └→ Data → CSV
//! ```

pub mod color;
mod content;
mod draw;
pub mod file;
pub mod font;
pub mod kinds;
pub mod number;
pub mod timeline;
pub mod words;

pub use content::{Data, Datum, Figure};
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
