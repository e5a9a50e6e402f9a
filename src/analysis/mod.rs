//! Pure functions over experiments: views, statistics, formulas, filters, comparison and wait states.

pub mod compare;
pub mod derived;
mod evaluate;
pub mod filter;
pub mod groups;
pub mod hot_line;
pub mod line_costs;
pub mod metrics;
pub mod names;
pub mod outline;
pub mod overview;
pub mod rank_set;
mod row_sets;
pub mod run;
pub mod search;
pub mod statistics;
pub mod table;
pub mod time_range;
pub mod timeline;
pub mod traffic;
pub mod view;
pub mod waits;
