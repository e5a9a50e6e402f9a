//! Costs by line of source code.

pub mod alignment;
pub mod hot_line;
pub mod line_costs;
