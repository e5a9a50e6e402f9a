//! From a study to its runs and tables.

mod labels;
mod steps;
mod summary;

pub use steps::{FilteredRunOf, Opened, Paired, ResolvedStudy, TableOf};
