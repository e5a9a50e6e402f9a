//! Predicts a cost at a size that was not run.
//!
//! A handful of noisy points fit many curves that part widely further out, and the one that fits best is often the
//! one that follows the noise. So `candidates` fits every shape of `model`, and weighs each by how probable it is,
//! given its simplicity and its errors. `fit` reports the candidate that lies amid the probable ones, and takes the
//! interval from how far they disagree.

mod candidates;
mod fit;
mod least_squares;
mod model;
#[cfg(test)]
mod tests;

pub use fit::{Fit, LEAST_POINTS, Prediction};
