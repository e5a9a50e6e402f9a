//! The main findings about one run. Each names a row, and each is cheap however large the run is.

mod activity;
mod efficiency;
mod functions;
mod imbalance;
#[cfg(feature = "gui")]
mod other_totals;
mod ranks;
#[cfg(test)]
mod tests;
mod totals;

pub use activity::{Share, shares};
pub use efficiency::{Efficiency, efficiency};
pub use functions::{Functions, HotFunction, functions};
pub use imbalance::{Imbalance, LEAST_LOSS};
pub use ranks::{Shape, shape};
pub use totals::{MetricTotal, gpu_times, waits};
#[cfg(feature = "gui")]
pub use {activity::Activity, other_totals::other_totals};

use super::run::Run;
use super::table::RowKey;
use crate::model::{Category, Combine, Content, ContextId, Experiment, Metric, MetricId, unit};

/// The row that a finding is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub key: RowKey,
    /// As stored.
    pub name: String,
    pub category: Category,
}

impl Place {
    fn of(run: &Run, context: ContextId) -> Self {
        let tree = &run.experiment.tree;
        Self {
            key: RowKey::of_context(run, context),
            name: tree.name(context).into_owned(),
            category: tree.function(context).category,
        }
    }
}

/// The metric that tells how long the CPU threads ran.
pub fn time_metric(run: &Experiment) -> Option<MetricId> {
    run.metric_ids().find(|&id| {
        let metric = run.metric(id);
        is_summed_time(metric) && !metric.on_gpu && !metric.is_wait && metric.parent.is_none()
    })
}

fn is_summed_time(metric: &Metric) -> bool {
    matches!(metric.content, Content::Stored)
        && (metric.over_contexts, metric.over_ranks) == (Combine::Sum, Combine::Sum)
        && !metric.hidden
        && unit::conversion(&metric.unit, "s").is_some()
}

/// The first of the items with the largest positive cost.
fn costliest<T>(items: impl Iterator<Item = (T, f64)>) -> Option<(T, f64)> {
    items.filter(|item| item.1 > 0.0).reduce(|best, next| if next.1 > best.1 { next } else { best })
}
