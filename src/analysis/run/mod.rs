//! One run as it is studied: cut to a time range, filtered, and restricted to some ranks.
//!
//! `studied_run` has the type. `values` and `statistics` read its rows, `counting` and `peers` say which ranks a row is
//! compared among, and `exactness` which values are bounds or undefined.

mod counting;
mod exactness;
mod peers;
mod row_sets;
mod statistics;
mod studied_run;
#[cfg(test)]
mod tests;
mod values;

pub use peers::{PeerSet, RankClasses};
pub use studied_run::{Counting, Run, RunId};
