//! What changed between the baseline and a later run, and how well the two pair.

mod activities;
mod against;
mod changes;
pub mod gate;
mod matching;
mod remarks;
mod repetitions;
pub mod scaling;
