//! The timeline: ranks down, time across, and a colour for each function.
//!
//! `content` is what is shown, and `draw` makes a figure of it: `arrange` places the panels, `gutter` and `words`
//! label them, and `fills`, `marks` and `counters` draw into them.
//! A `HitMap` tells the window what lies under the pointer.

mod arrange;
mod clock;
mod content;
mod counters;
mod critical_path;
mod draw;
mod fills;
mod gutter;
mod hit_map;
mod layout;
mod marks;
mod palette;
mod preview;
mod words;

pub use arrange::layout_in;
pub use clock::Clock;
pub use content::{LeftOut, Timeline, Timelines, Track};
pub use hit_map::{HitMap, LabelledRow};
pub use layout::Layout;
pub use preview::Preview;
