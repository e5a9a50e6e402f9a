//! Pure functions of experiments: views, statistics, filters, comparison, wait states.
pub mod waits;
