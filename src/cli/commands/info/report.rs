//! All that `info` says about a run, before it is written as text, CSV or JSON.

use std::sync::Arc;

use crate::analysis::bound::Bound;
use crate::analysis::overview::{Functions, MetricTotal};
use crate::analysis::run::Run;
use crate::cli::session::Session;
use crate::engine::Query;
use crate::error::Result;
use crate::model::{Content, Measure, Metric};
use crate::protocol::Study;
use crate::protocol::overview::Times;

/// A finding that is `None` could not be read, and a warning says why.
pub struct Report<'a> {
    pub study: &'a Study,
    pub run: &'a Run,
    pub totals: Vec<Total<'a>>,
    pub functions: Option<Arc<(Metric, Functions)>>,
    pub times: Option<Arc<Times>>,
    pub waits: Option<Arc<Vec<MetricTotal>>>,
    pub warnings: Vec<String>,
}

pub struct Total<'a> {
    pub metric: &'a Metric,
    pub value: f64,
    /// `None` where the value is exact.
    pub bound: Option<Bound>,
    pub unavailable: Option<String>,
}

impl Report<'_> {
    /// A damaged metric costs only its own total, unless it is the main one.
    pub fn add_totals(&mut self, session: &Session) -> Result<()> {
        let run = self.run;
        for (id, metric) in run.experiment.metric_ids().zip(&run.experiment.metrics) {
            let (value, unavailable) = match (&metric.content, run.total(id, &session.progress)) {
                (Content::Unavailable(reason), _) => (f64::NAN, Some(reason.clone())),
                (_, Ok(total)) => (total, None),
                (_, Err(error)) if self.totals.is_empty() => return Err(error),
                (_, Err(error)) => {
                    self.warn(session, error.to_string());
                    (f64::NAN, Some(error.cause().to_owned()))
                }
            };
            let bound = if value.is_nan() {
                None
            } else {
                run.bound_of_total(Measure::inclusive(id))
            };
            self.totals.push(Total {
                metric,
                value,
                bound,
                unavailable,
            });
        }
        Ok(())
    }

    pub fn ask<Q: Query>(&mut self, session: &Session, query: &Q) -> Option<Arc<Q::Answer>> {
        session
            .get(query)
            .inspect_err(|error| self.warn(session, error.to_string()))
            .ok()
    }

    fn warn(&mut self, session: &Session, warning: String) {
        if !self.warnings.contains(&warning) {
            session.warn(&warning);
            self.warnings.push(warning);
        }
    }
}
