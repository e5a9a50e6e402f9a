//! From a study to its runs and tables.

mod labels;
mod steps;
mod summary;

pub use steps::{Clocked, FilteredRunOf, Opened, Paired, ResolvedStudy, TableOf};
