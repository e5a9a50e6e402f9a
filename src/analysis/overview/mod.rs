//! The main findings about one run. Each names a row, and each is cheap however large the run is.

mod activity;
mod costly;
mod efficiency;
mod finding;
mod functions;
mod imbalance;
mod mpi_span;
mod other_totals;
mod ranks;
mod shares;
#[cfg(test)]
mod tests;
mod totals;

pub use efficiency::{Efficiency, efficiency};
pub use finding::{Finding, Obstacle, Place};
pub use functions::{Functions, HotFunction, functions};
pub use imbalance::{Imbalance, LEAST_LOSS};
pub use ranks::{Shape, shape};
pub use shares::{Share, shares};
pub use totals::{MetricTotal, gpu_times, time_metric, waits};
pub use {
    activity::{Activity, activities},
    other_totals::other_totals,
};
