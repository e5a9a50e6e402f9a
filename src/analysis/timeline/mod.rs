//! A trace reduced to the pixels of a timeline.
//!
//! A pixel keeps two things: what took most of its time, and the rarest thing that happened beside that. So a
//! single short call among millions survives any zoom, and so does one rank that differs from its neighbours.
//!
//! ```text
//! steps ─→ TraceSummary (once: ever coarser copies of each row) ─→ Lanes (per zoom)
//!      └────────────── where a pixel holds few steps ─────────────↗
//! ```
//!
//! Which rows get a lane, and where, is the `lineup`. It follows the user's `arrangement` and the rows' `presence`.
//!
//! Pixels are only drawn. Every number that is shown comes from the steps themselves, in `exact`.

pub mod arrangement;
mod exact;
#[cfg(test)]
pub mod fixture;
mod frames;
mod grid;
mod id_list;
mod lanes;
pub mod launches;
mod levels;
pub mod lineup;
pub mod order;
pub mod overlay;
pub mod presence;
mod stretches;
pub mod subject;
mod summary;
mod tally;
#[cfg(test)]
mod tests;

pub use frames::{Focus, Frames, IDLE};
pub use grid::Grid;
pub use id_list::IdList;
pub use lanes::{Lanes, SHARE_STRIPES, equal_runs};
pub use summary::TraceSummary;
pub use tally::Cell;
