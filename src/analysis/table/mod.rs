//! One view of one or more runs: its rows, and any column of numbers for them.

mod across_runs;
mod buried;
mod cache;
mod cells;
mod column;
pub mod function_name;
pub mod hot_path;
mod loss;
#[cfg(test)]
mod naive;
mod numbers;
pub mod outline;
mod repetitions;
mod row_key;
mod rows;
mod runs;
pub mod search;
#[cfg(test)]
mod tests;
mod view_table;

pub use column::*;
pub use row_key::RowKey;
pub use rows::*;
pub use runs::Runs;
pub use view_table::Table;
