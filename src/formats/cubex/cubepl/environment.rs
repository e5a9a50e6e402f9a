//! What all formulas of a report are evaluated in, once the initialisation has run.

use std::sync::Arc;

use super::interpreter::{Elements, Limits};
use super::syntax::Variable;
use crate::model::{LateWarnings, MetricId, Tree};

pub struct Environment {
    pub tree: Arc<Tree>,
    pub locations: usize,
    /// The id of each call path and that of its region, in the tree's order.
    pub call_paths: Vec<(u32, u32)>,
    pub current_call_path: Variable,
    pub current_region: Variable,
    pub elements: Elements,
    /// By `MetricName`. `None` for a metric that the report lacks, or that is zero everywhere.
    pub metrics: Vec<Option<MetricId>>,
    /// For one metric.
    pub limits: Limits,
    pub late_warnings: LateWarnings,
}
