//! The timeline of a run's trace, for the window and for files.
//!
//! `picture` and `pixels` draw it anew at every zoom, from the `parts`, `lines` and `times` that are kept.
//! `details` and `busiest` give exact numbers.

mod busiest;
mod chain;
mod details;
mod lines;
mod parts;
mod picture;
mod pixels;
mod preview;
#[cfg(test)]
mod tests;
mod times;
mod tracks;

pub use parts::TraceSummaryOf;
