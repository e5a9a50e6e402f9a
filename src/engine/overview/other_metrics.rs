//! What the window's Overview shows beyond the findings that the command line prints.

use super::summed;
use crate::analysis::compare::changes::Change;
use crate::analysis::overview::other_totals;
use crate::analysis::view::ViewKind;
use crate::engine::study::{ResolvedStudy, TableOf};
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::Metric;
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::compare::{OtherChangesOf, RunPair};
use crate::protocol::overview::OtherTotals;

impl Query for OtherTotals {
    type Answer = Vec<(Metric, f64)>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        other_totals(
            &engine.get(&ResolvedStudy(summed(&self.0)), progress)?.runs[0],
            progress,
        )
    }
}

impl Query for OtherChangesOf {
    type Answer = Vec<(Metric, Change)>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        let Self(against) = self;
        let table = engine.get(&TableOf(against.study.clone(), ViewKind::TopDown), progress)?;
        let metrics = other_totals(&table.runs()[0], progress)?
            .into_iter()
            .map(|(metric, _)| metric);
        let others = metrics
            .filter(|metric| metric.name != against.metric)
            .map(|metric| {
                (
                    RunPair {
                        metric: metric.name.clone(),
                        ..against.clone()
                    },
                    metric,
                )
            });
        let common = others.filter(|(other, _)| other.common_metric(&table.prepared).is_ok());
        let mut totals = common
            .map(|(other, metric)| {
                Ok((
                    metric,
                    table.total_change(other.run, &other.metric, progress)?,
                ))
            })
            .collect::<Result<Vec<_>>>()?;
        totals.order_by_key(|(_, change)| change.difference() == 0.0);
        Ok(totals)
    }
}
