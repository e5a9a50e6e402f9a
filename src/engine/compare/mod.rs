//! What changed between the baseline and a later run, and how well the two pair.

mod activities;
mod advice;
mod arrange;
mod changes;
mod compared;
mod configurations;
mod contrast;
mod gate;
mod matching;
mod outlook;
mod run_pair;
pub mod scaling;
