//! What changed between the baseline and a later run, and how well the two pair.

mod activities;
mod changes;
mod gate;
mod matching;
mod outlook;
mod remarks;
mod repetitions;
mod run_pair;
pub mod scaling;
