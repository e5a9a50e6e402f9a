//! The total change, and the functions that explain it.

use super::remarks::ComparedRuns;
use crate::analysis::compare::changes;
use crate::analysis::compare::changes::count_explaining;
use crate::analysis::table::RowId;
use crate::engine::study::{ResolvedStudy, TableOf};
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::Scope;
use crate::progress::Progress;
use crate::protocol::compare::{BY_FUNCTION, Changes, ChangesOf};
use crate::protocol::rows::Label;

impl Query for ChangesOf {
    type Answer = Changes;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Changes> {
        let against = &self.against;
        let comparison = against.comparison(engine, progress)?;
        let metric = against
            .common_metric(&*engine.get(&ResolvedStudy(against.study.clone()), progress)?)?
            .metric
            .clone();
        let table = engine.get(&TableOf(against.study.clone(), BY_FUNCTION), progress)?;
        let in_scope = |scope| {
            changes::by_function(
                &table,
                &comparison,
                against.run,
                (&against.metric, scope),
                progress,
            )
        };
        let mut scope = Scope::Exclusive;
        let mut functions = in_scope(Scope::Exclusive)?;
        if functions
            .iter()
            .all(|(_, change)| change.difference().is_nan())
        {
            scope = Scope::Inclusive;
            functions = in_scope(scope)?;
        }
        functions.retain(|(_, change)| change.difference().abs() > 0.0);
        let sizes = functions
            .iter()
            .map(|(_, change)| change.difference().abs());
        let total = against.total(&table, progress)?;
        let compared = ComparedRuns {
            study: &against.study,
            table: &table,
            comparison: &comparison,
            later: against.run,
            shared: against.common_metric(&table.prepared)?,
            total,
        };
        let is_bound = |row, scope| {
            table
                .bound_in_any_run(row, &against.metric, scope)
                .is_some()
        };
        let has_bounds = is_bound(RowId::ROOT, Scope::Inclusive)
            || functions
                .iter()
                .take(self.most)
                .any(|&(row, _)| is_bound(row, scope));
        Ok(Changes {
            has_bounds,
            metric,
            runs: [0, against.run].map(|run| table.runs()[run].label.clone()),
            is_per_process: table.runs()[0].per_process,
            total,
            remarks: compared.remarks(engine, progress)?,
            scope,
            explaining: count_explaining(sizes.clone()).min(self.most),
            changed: functions.len(),
            movement: sizes.sum(),
            functions: functions
                .iter()
                .take(self.most)
                .map(|&(row, change)| (Label::in_list(&table, row), change))
                .collect(),
        })
    }
}
