//! The rows' values in each of the repetitions that a run is the mean of, and how much they vary.

use super::column::Column;
use super::rows::RowId;
use super::view_table::Table;
use crate::analysis::noise::{Samples, margins, standard_deviation};
use crate::error::Result;
use crate::model::Scope;
use crate::progress::Progress;

impl Table {
    /// For each row, its value in each repetition. A single run is its own only repetition.
    pub fn repetitions(
        &self,
        rows: &[RowId],
        run: usize,
        metric: &str,
        scope: Scope,
        progress: &Progress,
    ) -> Result<Vec<Vec<f64>>> {
        let Some((measure, factor)) = self.measure(run, metric, scope)? else {
            return Ok(vec![Vec::new(); rows.len()]);
        };
        let sides: Vec<_> = rows.iter().map(|&row| self.rows.side(row, run)).collect();
        let quiet = progress.quiet();
        let by_repetition = self.runs()[run]
            .each_repetition(|own| own.values(&*self.views[run], &sides, measure, &quiet))?;
        let of_row = |row: usize| by_repetition.iter().map(|own| own[row] * factor).collect();
        Ok((0..rows.len()).map(of_row).collect())
    }

    /// Each row's values in the repetitions of the baseline and of run `later`.
    pub fn samples(
        &self,
        rows: &[RowId],
        later: usize,
        metric: &str,
        scope: Scope,
        progress: &Progress,
    ) -> Result<Vec<Samples>> {
        let before = self.repetitions(rows, 0, metric, scope, progress)?;
        let after = self.repetitions(rows, later, metric, scope, progress)?;
        let pairs = before.into_iter().zip(after);
        Ok(pairs
            .map(|(before, after)| Samples([before, after]))
            .collect())
    }

    pub(super) fn scatter(
        &self,
        rows: &[RowId],
        run: usize,
        column: &Column,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let repetitions = self.repetitions(rows, run, &column.metric, column.scope, progress)?;
        Ok(repetitions
            .iter()
            .map(|own| standard_deviation(own))
            .collect())
    }

    pub(super) fn margin(
        &self,
        rows: &[RowId],
        later: usize,
        column: &Column,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let samples = self.samples(rows, later, &column.metric, column.scope, progress)?;
        Ok(margins(samples))
    }
}
