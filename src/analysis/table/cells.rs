//! A column's numbers as cells, which also say why a number is missing and whether it is only a bound.

use super::column::{Cell, Column, Quantity};
use super::rows::RowId;
use super::view_table::Table;
use crate::analysis::bound::Bound;
use crate::analysis::statistics::{Statistic, Statistics};
use crate::error::Result;
use crate::model::{Content, RankId, RankTable, Scope};
use crate::progress::Progress;

type Labeller = fn(&RankTable, RankId) -> String;

impl Table {
    pub fn cells(&self, rows: &[RowId], column: &Column, progress: &Progress) -> Result<Vec<Cell>> {
        self.labelled_cells(rows, column, RankTable::short_label, progress)
    }

    /// With ranks under their full labels, as all exported data has them.
    pub fn exported_cells(
        &self,
        rows: &[RowId],
        column: &Column,
        progress: &Progress,
    ) -> Result<Vec<Cell>> {
        self.labelled_cells(rows, column, RankTable::label, progress)
    }

    /// Whether the column can have bounds, or undefined values that the numbers beside them do not explain.
    pub fn needs_notes(&self, column: &Column) -> bool {
        let is_stored_minimum = match column.quantity {
            Quantity::Statistic(run, Statistic::Min) => {
                self.runs()[run].experiment.ranks.is_empty()
            }
            _ => false,
        };
        is_stored_minimum || self.is_formula(column) || self.may_have_bounds
    }

    /// `None` where the run's value of the row is exact, or the run lacks the row or the metric.
    pub fn bound(&self, row: RowId, run: usize, metric: &str, scope: Scope) -> Option<Bound> {
        let (measure, _) = self.measure(run, metric, scope).ok()??;
        self.runs()[run].bound(&*self.views[run], self.rows.side(row, run)?, measure)
    }

    /// What the row's values in all runs have in common.
    pub fn bound_in_any_run(&self, row: RowId, metric: &str, scope: Scope) -> Option<Bound> {
        (0..self.runs().len())
            .map(|run| self.bound(row, run, metric, scope))
            .fold(None, Bound::of_sum)
    }

    fn is_formula(&self, column: &Column) -> bool {
        let shared = self.prepared.metrics.named(&column.metric);
        shared.is_ok_and(|shared| matches!(shared.metric.content, Content::Formula { .. }))
    }

    /// The two runs that the quantity relates, or its one run twice.
    fn runs_of(&self, quantity: Quantity) -> [usize; 2] {
        match quantity {
            Quantity::Change(run) | Quantity::Margin(run) | Quantity::Ratio(run) => [0, run],
            Quantity::Loss => self
                .prepared
                .scaling
                .as_ref()
                .map_or([0, 0], |scaling| scaling.extremes().into()),
            of_one_run => [of_one_run.run().unwrap_or(0); 2],
        }
    }

    fn labelled_cells(
        &self,
        rows: &[RowId],
        column: &Column,
        label: Labeller,
        progress: &Progress,
    ) -> Result<Vec<Cell>> {
        let runs = self.runs_of(column.quantity);
        for run in runs {
            if self.measure(run, &column.metric, column.scope)?.is_none() {
                return Ok(vec![Cell::Absent; rows.len()]);
            }
        }
        let statistics = |run| self.statistics(rows, run, &column.metric, column.scope, progress);
        let mut cells: Vec<Cell> = match column.quantity {
            Quantity::Slowest(run) => {
                let ranks = &self.runs()[run].experiment.ranks;
                statistics(run)?
                    .iter()
                    .map(|found| slowest_cell(found, |rank| label(ranks, rank)))
                    .collect()
            }
            Quantity::Statistic(run, which) => statistics(run)?
                .iter()
                .map(|found| statistic_cell(found, which))
                .collect(),
            Quantity::Spread(run) => self.spread_cells(rows, run, column, progress)?,
            _ => self.value_cells(rows, column, progress)?,
        };
        let shared = self.prepared.metrics.named(&column.metric)?;
        if shared.is_same_in_all_runs() && matches!(column.quantity, Quantity::Value(_)) {
            // It is of no single run, so no row is absent from it.
            self.mark_undefined_across_runs(&mut cells, rows, column, progress)?;
            return Ok(cells);
        }
        // A row that one run lacks has no cost there, which gives a difference but no ratio.
        let needs_one_run = matches!(
            column.quantity,
            Quantity::Change(_) | Quantity::Margin(_) | Quantity::Loss
        );
        for (cell, &row) in cells.iter_mut().zip(rows) {
            let having = runs
                .iter()
                .filter(|&&run| self.rows.side(row, run).is_some())
                .count();
            if having == 0 || having == 1 && !needs_one_run {
                *cell = Cell::Absent;
            }
        }
        self.mark_undefined(&mut cells, rows, column, progress)?;
        Ok(cells)
    }

    fn value_cells(
        &self,
        rows: &[RowId],
        column: &Column,
        progress: &Progress,
    ) -> Result<Vec<Cell>> {
        let numbers = self.numbers(rows, column, progress)?;
        if !self.may_have_bounds {
            return Ok(numbers.into_iter().map(Cell::of).collect());
        }
        let [first, second] = self.runs_of(column.quantity);
        let cell = |(number, &row): (f64, &RowId)| {
            let of_run = |run| self.bound(row, run, &column.metric, column.scope);
            let bound = match column.quantity {
                Quantity::Change(_) | Quantity::Ratio(_) => {
                    Bound::of_difference(of_run(second), of_run(first))
                }
                Quantity::Loss => {
                    let of_total =
                        self.bound(RowId::ROOT, second, &column.metric, Scope::Inclusive);
                    of_run(first)
                        .or(of_run(second))
                        .or(of_total)
                        .and(Some(Bound::Approximate))
                }
                // They say how much the number beside them varies, whatever that is a bound of.
                Quantity::Scatter(_) | Quantity::Margin(_) => None,
                _ => of_run(first),
            };
            Cell::bounded(number, bound)
        };
        Ok(numbers.into_iter().zip(rows).map(cell).collect())
    }

    /// The same for a formula that names runs.
    fn mark_undefined_across_runs(
        &self,
        cells: &mut [Cell],
        rows: &[RowId],
        column: &Column,
        progress: &Progress,
    ) -> Result<()> {
        let metrics = &self.prepared.metrics;
        let formula = &metrics.named(&column.metric)?.across_runs;
        let mut has_known_inputs = vec![true; rows.len()];
        for &(run, position) in formula.iter().flat_map(|formula| &formula.inputs) {
            let input = &metrics.0[position].metric.name;
            let values = self.values(rows, run.unwrap_or(0), input, column.scope, progress)?;
            for (is_known, value) in has_known_inputs.iter_mut().zip(values) {
                *is_known &= !value.is_nan();
            }
        }
        for (cell, is_known) in cells.iter_mut().zip(has_known_inputs) {
            if is_known && *cell == Cell::Unknown {
                *cell = Cell::Undefined;
            }
        }
        Ok(())
    }

    /// A missing number is undefined, and not unknown, where all that it is computed from is known.
    fn mark_undefined(
        &self,
        cells: &mut [Cell],
        rows: &[RowId],
        column: &Column,
        progress: &Progress,
    ) -> Result<()> {
        let divides = matches!(column.quantity, Quantity::Ratio(_) | Quantity::Loss);
        if !divides && !self.is_formula(column) {
            return Ok(());
        }
        let mut missing: Vec<usize> = (0..cells.len())
            .filter(|&index| cells[index] == Cell::Unknown)
            .collect();
        let mut positions = self.runs_of(column.quantity).to_vec();
        positions.dedup();
        for position in positions {
            let run = &self.runs()[position];
            let Some((measure, _)) = self.measure(position, &column.metric, column.scope)? else {
                return Ok(());
            };
            let needs_series = matches!(
                column.quantity,
                Quantity::Statistic(..) | Quantity::Slowest(_) | Quantity::Spread(_)
            );
            if missing.is_empty() || needs_series && !run.has_series(measure.metric) {
                return Ok(());
            }
            if column.quantity == Quantity::Loss
                && self.total(position, &column.metric, progress)?.is_nan()
            {
                return Ok(());
            }
            let sides: Vec<_> = missing
                .iter()
                .map(|&index| self.rows.side(rows[index], position))
                .collect();
            let mut is_known = run
                .has_known_inputs(&*self.views[position], &sides, measure, progress)?
                .into_iter();
            missing.retain(|_| is_known.next() == Some(true));
        }
        for index in missing {
            cells[index] = Cell::Undefined;
        }
        Ok(())
    }
}

fn statistic_cell(statistics: &Statistics, which: Statistic) -> Cell {
    if which == Statistic::Imbalance && statistics.mean <= 0.0 {
        return Cell::Undefined;
    }
    Cell::bounded(statistics.get(which), statistics.bound(which))
}

fn slowest_cell(statistics: &Statistics, label: impl Fn(RankId) -> String) -> Cell {
    match statistics.slowest {
        None => Cell::Unknown,
        Some(_) if !statistics.has_cost() => Cell::Undefined,
        Some(rank) => Cell::Rank(label(rank)),
    }
}
