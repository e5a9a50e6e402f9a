//! The main findings about one run. Each names a row, and each is cheap however large the run is.

mod activity;
mod busy;
mod conclusion;
mod costly;
mod efficiency;
mod functions;
mod imbalance;
mod mpi_span;
mod other_totals;
mod rank_times;
mod ranks;
mod shares;
#[cfg(test)]
mod tests;
mod totals;

pub use busy::{BusyCosts, idle_part};
pub use conclusion::{Conclusion, Obstacle, Place};
pub use efficiency::{Efficiency, efficiency, efficiency_from, replayed_efficiency};
pub use functions::{Functions, HotFunction, functions};
pub use imbalance::{Imbalance, LEAST_LOSS};
pub use rank_times::RankTimes;
pub use ranks::{Peers, Shape, shape};
pub use shares::{Share, shares};
pub use totals::{MetricTotal, gpu_times, time_metric, waits};
pub use {
    activity::{Activity, activities},
    other_totals::other_totals,
};
