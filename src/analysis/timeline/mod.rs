//! A trace reduced to the pixels of a timeline.
//!
//! A pixel keeps two things: what took most of its time, and the rarest thing that happened beside that. So a
//! single short call among millions survives any zoom, and so does one rank that differs from its neighbours.
//!
//! ```text
//! steps ─→ Digest (once: ever coarser copies of each row) ─→ Lanes (per zoom)
//!      └────────── where a pixel holds few steps ───────────↗
//! ```
//!
//! Pixels only draw. Every number comes from the steps themselves, in `exact`.

mod digest;
pub mod exact;
#[cfg(test)]
pub mod fixture;
mod frames;
mod lanes;
pub mod overlay;
mod tally;
#[cfg(test)]
mod tests;

pub use digest::Digest;
pub use frames::{Focus, Frames, is_within};
pub use lanes::{Grid, Lanes};
pub use tally::Cell;

use crate::model::ContextId;

/// No activity, or no frame at this depth. The root is in no call stack, so its id is free for this.
pub const IDLE: ContextId = ContextId::ROOT;
