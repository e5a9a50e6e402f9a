//! The numbers of a table's rows, in the unit that the runs share.

use super::across_runs::Evaluation;
use super::column::{Cell, Column, Quantity};
use super::rows::RowId;
use super::view_table::Table;
use crate::analysis::run::PeerSet;
use crate::analysis::statistics::{Spread, Statistic, Statistics};
use crate::analysis::view::ViewRow;
use crate::error::Result;
use crate::model::{Measure, Scope};
use crate::parallel;
use crate::progress::Progress;

impl Table {
    /// How a run measures a shared metric, and the factor to the shared unit. `None` where it lacks the metric.
    pub fn measure(
        &self,
        run: usize,
        metric: &str,
        scope: Scope,
    ) -> Result<Option<(Measure, f64)>> {
        let own = self
            .prepared
            .metrics
            .named(metric)?
            .runs
            .get(run)
            .copied()
            .flatten();
        Ok(own.map(|own| {
            (
                Measure {
                    metric: own.id,
                    scope,
                },
                own.factor,
            )
        }))
    }

    fn sides(&self, rows: &[RowId], run: usize) -> Vec<Option<ViewRow>> {
        rows.iter().map(|&row| self.rows.side(row, run)).collect()
    }

    /// One run's value of each row: no cost where it lacks the row, NaN where unknown or it lacks the metric.
    pub fn values(
        &self,
        rows: &[RowId],
        run: usize,
        metric: &str,
        scope: Scope,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let Some((measure, factor)) = self.measure(run, metric, scope)? else {
            return Ok(vec![f64::NAN; rows.len()]);
        };
        let metrics = &self.prepared.metrics;
        if metrics.named(metric)?.across_runs.is_some()
            && let Some(position) = metrics.position(metric)
        {
            return Evaluation::new(self, rows, scope, progress).values(position, run);
        }
        let mut values = self.runs()[run].values(
            &*self.views[run],
            &self.sides(rows, run),
            measure,
            progress,
        )?;
        values.iter_mut().for_each(|value| *value *= factor);
        Ok(values)
    }

    pub fn total(&self, run: usize, metric: &str, progress: &Progress) -> Result<f64> {
        Ok(self.values(&[RowId::ROOT], run, metric, Scope::Inclusive, progress)?[0])
    }

    /// The row's value on every rank of the run, chosen or not; NaN where unknown. `None` where the
    /// run lacks the row, the metric or per-rank values. The root gives its inclusive values in both scopes.
    pub fn series(
        &self,
        row: RowId,
        run: usize,
        metric: &str,
        scope: Scope,
        progress: &Progress,
    ) -> Result<Option<Vec<f64>>> {
        let scope = if row == RowId::ROOT {
            Scope::Inclusive
        } else {
            scope
        };
        let Some((measure, factor)) = self.measure(run, metric, scope)? else {
            return Ok(None);
        };
        let Some(side) = self.rows.side(row, run) else {
            return Ok(None);
        };
        if !self.runs()[run].has_series(measure.metric) {
            return Ok(None);
        }
        let mut series = self.runs()[run].series(&*self.views[run], side, measure, progress)?;
        series.iter_mut().for_each(|value| *value *= factor);
        Ok(Some(series))
    }

    /// The classes of the run's ranks that these rows are compared among. `None` where the run lacks the rows, the
    /// metric or per-rank values.
    pub fn peers(
        &self,
        rows: &[RowId],
        position: usize,
        metric: &str,
        scope: Scope,
        progress: &Progress,
    ) -> Result<Option<PeerSet>> {
        let run = &self.runs()[position];
        let view = &*self.views[position];
        let sides: Vec<ViewRow> = self.sides(rows, position).into_iter().flatten().collect();
        let Some((measure, _)) = self.measure(position, metric, scope)? else {
            return Ok(None);
        };
        if sides.is_empty() || !run.has_series(measure.metric) {
            return Ok(None);
        }
        let classes = run.rank_classes(measure.metric, progress)?;
        if !classes.is_divided() {
            return Ok(Some(classes.usual()));
        }
        let mut peers = PeerSet::NONE;
        for side in sides {
            let series = run.series(view, side, measure, progress)?;
            peers = peers.union(run.peers_of(&classes, view, side, measure, &series, progress)?);
        }
        Ok(Some(peers))
    }

    /// Each row's statistics over the run's ranks that count, or the stored ones where it has no per-rank values.
    pub fn statistics(
        &self,
        rows: &[RowId],
        run: usize,
        metric: &str,
        scope: Scope,
        progress: &Progress,
    ) -> Result<Vec<Statistics>> {
        let Some((measure, factor)) = self.measure(run, metric, scope)? else {
            return Ok(vec![Statistics::UNKNOWN; rows.len()]);
        };
        let compute = |missing: &[ViewRow]| {
            self.runs()[run].statistics(&*self.views[run], missing, measure, progress)
        };
        let found =
            self.cache
                .statistics
                .get_or_compute(run, measure, &self.sides(rows, run), compute)?;
        Ok(found
            .into_iter()
            .map(|found| found.map_or(Statistics::UNKNOWN, |found| found.scaled(factor)))
            .collect())
    }

    /// A number per row, by which the column sorts; NaN where there is none.
    pub fn numbers(
        &self,
        rows: &[RowId],
        column: &Column,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let values = |run| self.values(rows, run, &column.metric, column.scope, progress);
        let against_baseline = |run, relate: fn(f64, f64) -> f64| {
            Ok(values(0)?
                .into_iter()
                .zip(values(run)?)
                .map(|(a, b)| relate(a, b))
                .collect())
        };
        let of_statistics = |run, pick: &dyn Fn(&Statistics) -> f64| {
            Ok(self
                .statistics(rows, run, &column.metric, column.scope, progress)?
                .iter()
                .map(pick)
                .collect())
        };
        match column.quantity {
            Quantity::Value(run) => values(run),
            Quantity::Change(run) => against_baseline(run, |a, b| b - a),
            Quantity::Ratio(run) => {
                against_baseline(run, |a, b| if a == 0.0 { f64::NAN } else { b / a })
            }
            Quantity::Scatter(run) => self.scatter(rows, run, column, progress),
            Quantity::Margin(run) => self.margin(rows, run, column, progress),
            Quantity::Loss => self.loss(rows, column, progress),
            Quantity::Statistic(run, statistic) => {
                of_statistics(run, &|found| found.get(statistic))
            }
            Quantity::Spread(run) => of_statistics(run, &|found| found.get(Statistic::Imbalance)),
            Quantity::Slowest(run) => of_statistics(run, &|found| {
                found.slowest.map_or(f64::NAN, |rank| rank.0.into())
            }),
        }
    }

    pub(super) fn spread_cells(
        &self,
        rows: &[RowId],
        position: usize,
        column: &Column,
        progress: &Progress,
    ) -> Result<Vec<Cell>> {
        let run = &self.runs()[position];
        let Some((measure, _)) = self
            .measure(position, &column.metric, column.scope)?
            .filter(|(own, _)| run.has_series(own.metric))
        else {
            return Ok(vec![Cell::Unknown; rows.len()]);
        };
        let compute = |missing: &[ViewRow]| {
            let classes = run.rank_classes(measure.metric, progress)?;
            let view = &*self.views[position];
            let quiet = progress.quiet();
            let spread = |&row: &ViewRow| {
                progress.check()?;
                let series = run.series(view, row, measure, &quiet)?;
                let peers = run.peers_of(&classes, view, row, measure, &series, &quiet)?;
                Ok(Spread::of(&series, &classes.ranks(peers)))
            };
            parallel::try_map(missing, spread)
        };
        let spreads = self.cache.spreads.get_or_compute(
            position,
            measure,
            &self.sides(rows, position),
            compute,
        )?;
        Ok(spreads
            .into_iter()
            .map(|spread| spread.flatten().map_or(Cell::Number(0.0), Cell::Spread))
            .collect())
    }
}
