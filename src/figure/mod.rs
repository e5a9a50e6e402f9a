//! What a plot shows, and its SVG, PNG and PDF. Nothing here knows the window.

pub mod color;
pub mod font;
pub mod number;
