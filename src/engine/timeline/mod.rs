//! The timeline of a run's trace, for the window and for files.
//!
//! `picture` draws it anew at every zoom, from the `parts` that are kept. `details` and `busiest` give exact numbers.

mod busiest;
mod chain;
mod details;
mod parts;
mod picture;
#[cfg(test)]
mod tests;

pub use parts::TraceSummaryOf;
