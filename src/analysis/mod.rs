//! Pure functions over experiments: views, statistics, formulas, filters, comparison and wait states.

pub mod bound;
pub mod causes;
pub mod clocks;
pub mod clusters;
pub mod compare;
pub mod filter;
pub mod findings;
pub mod gpu;
pub mod metrics;
pub mod names;
pub mod noise;
pub mod overview;
pub mod own_costs;
pub mod ranks;
pub mod region;
pub mod run;
pub mod sizes;
pub mod source;
pub mod statistics;
pub mod studies;
pub mod table;
pub mod time_range;
pub mod timeline;
pub mod traffic;
pub mod view;
pub mod waits;
