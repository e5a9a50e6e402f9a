//! From a study to its runs and tables.

mod labels;
mod steps;
mod summary;

pub use steps::{Opened, Paired, Prepared, Shaped, TableOf};
