//! A run as HPCToolkit would measure it, before it is stored as a database.

use std::sync::Arc;

use crate::model::{ContextId, Tree};

/// Called with a thread, a metric and a zeroed value for each context.
pub type OwnCosts = Box<dyn Fn(usize, usize, &mut [f64]) + Send + Sync>;

pub struct Recording {
    pub title: String,
    /// Remarks on the run, as (label, text).
    pub facts: Vec<(String, String)>,
    pub tree: Arc<Tree>,
    /// The name and the description of each.
    pub metrics: Vec<(String, String)>,
    pub threads: Vec<Thread>,
    /// Gives the cost of each context without what is below it. Asking thread by thread lets a run exceed memory.
    pub own_costs: OwnCosts,
    /// By thread; empty for a run without a trace.
    pub samples: Vec<Vec<Sample>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Thread {
    pub host: u32,
    pub process: u32,
    pub thread: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// Nanoseconds since the Unix epoch.
    pub time: u64,
    /// `None` is no activity.
    pub context: Option<ContextId>,
}

impl Recording {
    /// The times of the first and the last sample of all threads; zeros without a trace.
    pub fn time_span(&self) -> [u64; 2] {
        let first = self
            .samples
            .iter()
            .filter_map(|samples| samples.first())
            .map(|sample| sample.time)
            .min();
        let last = self
            .samples
            .iter()
            .filter_map(|samples| samples.last())
            .map(|sample| sample.time)
            .max();
        [first.unwrap_or(0), last.unwrap_or(0)]
    }

    /// The inclusive and the exclusive value of each context, summed over `threads`.
    pub fn values(&self, metric: usize, threads: impl IntoIterator<Item = usize>) -> [Vec<f64>; 2] {
        let mut inclusive = vec![0.0; self.tree.count()];
        let mut own = inclusive.clone();
        for thread in threads {
            (self.own_costs)(thread, metric, &mut own);
            inclusive
                .iter_mut()
                .zip(&mut own)
                .for_each(|(sum, cost)| *sum += std::mem::take(cost));
        }
        let mut exclusive = inclusive.clone();
        self.tree.accumulate(&mut inclusive);
        self.tree.gather_exclusive(&mut exclusive);
        [inclusive, exclusive]
    }
}
