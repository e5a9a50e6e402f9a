//! The total change, and the functions that explain it.

use super::compared::ComparedStudy;
use crate::analysis::compare::changes::{self, Change, count_explaining};
use crate::analysis::noise::{RISK_OF_FUNCTIONS, RISK_OF_TOTAL, divide_risk};
use crate::analysis::table::RowId;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::Scope;
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::compare::{Changes, ChangesOf, NoiseOfChanges};
use crate::protocol::rows::Label;

impl Query for ChangesOf {
    type Answer = Changes;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Changes> {
        let pair = &self.against;
        ComparedStudy::of_pair(pair, engine, progress)?.changes(&pair.metric, pair.run, self.most)
    }
}

impl ComparedStudy<'_> {
    pub fn changes(&self, metric: &str, later: usize, most: usize) -> Result<Changes> {
        let metric = &self.common_metric(metric, later)?.metric;
        let name = &*metric.name;
        let table = self.by_function()?;
        let in_scope = |scope| {
            changes::by_function(table, &self.comparison, later, (name, scope), self.progress)
        };
        let mut scope = Scope::Exclusive;
        let mut functions = in_scope(scope)?;
        if functions
            .iter()
            .all(|(_, change)| change.difference().is_nan())
        {
            scope = Scope::Inclusive;
            functions = in_scope(scope)?;
        }
        let size = |(_, change): &(RowId, Change)| change.difference().abs();
        let total = table.total_change(later, name, self.progress)?;
        let changed = functions
            .iter()
            .filter(|function| size(function) > 0.0)
            .count();
        let movement = functions[..changed].iter().map(size).sum();
        let mut explaining = count_explaining(functions[..changed].iter().map(size));
        let noise = self.noise(
            (name, scope),
            later,
            total,
            &mut functions,
            most.min(changed),
        )?;
        if let Some(noise) = &noise {
            explaining = explaining.max(noise.distinct);
        }
        functions.truncate(most.min(changed));

        let is_bound = |row, scope| {
            let in_run = |&run: &usize| table.bound(row, run, name, scope).is_some();
            [0, later].iter().any(in_run)
        };
        let has_bounds = is_bound(RowId::ROOT, Scope::Inclusive)
            || functions.iter().any(|&(row, _)| is_bound(row, scope));
        let labelled = |(row, change)| (Label::in_list(table, row), change);
        Ok(Changes {
            has_bounds,
            metric: metric.clone(),
            runs: [0, later].map(|run| table.runs()[run].label.clone()),
            is_per_process: table.runs()[0].per_process,
            total,
            scope,
            explaining: explaining.min(functions.len()),
            changed,
            movement,
            functions: functions.into_iter().map(labelled).collect(),
            noise,
        })
    }

    /// Moves the functions whose change is beyond noise to the front, and describes the first `listed`. `None` unless
    /// both runs have repetitions.
    fn noise(
        &self,
        (metric, scope): (&str, Scope),
        later: usize,
        total: Change,
        functions: &mut Vec<(RowId, Change)>,
        listed: usize,
    ) -> Result<Option<NoiseOfChanges>> {
        let repetitions = [0, later].map(|run| self.runs.runs[run].repetition_count());
        if repetitions.contains(&1) {
            return Ok(None);
        }
        let table = self.by_function()?;
        let totals = table.samples(
            &[RowId::ROOT],
            later,
            metric,
            Scope::Inclusive,
            self.progress,
        )?;
        let rows: Vec<RowId> = functions.iter().map(|&(row, _)| row).collect();
        let samples = changes::samples(
            table,
            &self.comparison,
            later,
            (metric, scope),
            &rows,
            self.progress,
        )?;
        let risks = divide_risk(RISK_OF_FUNCTIONS, &samples);

        let mut tested = Vec::new();
        for (((row, change), samples), risk) in functions.drain(..).zip(&samples).zip(risks) {
            let is_distinct =
                change.difference() != 0.0 && samples.is_distinct(change.values(), risk);
            tested.push(((row, change), samples, risk, is_distinct));
        }
        tested.order_by_key(|&(.., is_distinct)| !is_distinct);
        functions.extend(tested.iter().map(|&(function, ..)| function));
        let mut of_functions = Vec::new();
        for &((_, change), samples, risk, _) in &tested[..listed] {
            of_functions.push(samples.noise(change.values(), risk));
        }
        Ok(Some(NoiseOfChanges {
            repetitions,
            total: totals[0].noise(total.values(), RISK_OF_TOTAL),
            functions: of_functions,
            distinct: tested
                .iter()
                .filter(|&&(.., is_distinct)| is_distinct)
                .count(),
        }))
    }
}
