//! The metrics of a study: those that its runs share, and the formulas that users derive from them.

pub mod completion;
pub mod evaluate;
pub mod formulas;
pub mod library;
pub mod linear;
pub mod over_workers;
mod shared;
pub mod suggestions;

pub use shared::{MetricInRun, MetricPair, SharedMetric, SharedMetrics};
