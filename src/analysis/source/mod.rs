//! Costs by line of source code.

pub mod hot_line;
pub mod line_costs;
