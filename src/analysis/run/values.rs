//! The values of a run's rows: over the chosen ranks, and on each rank.

use std::ops::Range;

use super::row_sets::{RowSets, may_overlap};
use super::studied_run::Run;
use crate::analysis::metrics::evaluate::{Place, evaluate};
use crate::analysis::ranks::groups::Groups;
use crate::analysis::view::{View, ViewRow};
use crate::error::Result;
use crate::model::{Combine, Content, ContextId, Experiment, Measure, MetricId, read_cells};
use crate::parallel;
use crate::progress::Progress;

impl Run {
    /// The whole program's value over the chosen ranks.
    pub fn total(&self, metric: MetricId, progress: &Progress) -> Result<f64> {
        Ok(self.context_values(Measure::inclusive(metric), &[ContextId::ROOT], progress)?[0])
    }

    /// A value per context over the chosen ranks; NaN where unknown.
    pub fn context_values(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        self.evaluate_sums(measure, contexts.len(), progress, |stored| {
            self.read(stored, contexts, progress)
        })
    }

    /// A value per row over the chosen ranks; NaN where unknown. A row that is `None` has no cost.
    pub fn values(
        &self,
        view: &dyn View,
        rows: &[Option<ViewRow>],
        measure: Measure,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        self.evaluate_sums(measure, rows.len(), progress, |stored| {
            let metric = self.experiment.metric(stored.metric);
            let sets = RowSets::of(view, rows, metric, stored.scope);
            let cells = self.read(stored, &sets.contexts, progress)?;
            Ok(sets.combine(metric, stored.scope, |position, _| cells[position]))
        })
    }

    /// A value per group of contexts, for what is no row of a view.
    pub fn group_values(
        &self,
        measure: Measure,
        groups: &[&[ContextId]],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        self.evaluate_sums(measure, groups.len(), progress, |stored| {
            let mut cells = self.read(stored, &groups.concat(), progress)?.into_iter();
            let how = self.experiment.metric(stored.metric).over_contexts;
            Ok(groups
                .iter()
                .map(|group| {
                    how.fold(
                        cells
                            .by_ref()
                            .take(group.len())
                            .collect::<Vec<_>>()
                            .into_iter(),
                    )
                })
                .collect())
        })
    }

    fn evaluate_sums(
        &self,
        measure: Measure,
        count: usize,
        progress: &Progress,
        read_rows: impl Fn(Measure) -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        let mut sums = evaluate(
            &self.experiment.metrics,
            measure,
            count,
            &mut |stored, place| match place {
                Place::Row => read_rows(stored),
                Place::WholeProgram => Ok(vec![
                    self.read(stored, &[ContextId::ROOT], progress)?[0];
                    count
                ]),
            },
        )?;
        // Every share of an infinite total would read as zero.
        sums.iter_mut()
            .filter(|sum| sum.is_infinite())
            .for_each(|sum| *sum = f64::NAN);
        Ok(sums)
    }

    fn read(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        progress.check()?;
        let metric = self.experiment.metric(measure.metric);
        let is_known = match &self.chosen {
            Some(chosen) => {
                !metric.summary_only
                    && chosen
                        .iter()
                        .any(|&rank| self.experiment.ranks.is_measured(rank))
            }
            None => true,
        };
        if contexts.is_empty() || !is_known {
            return Ok(vec![f64::NAN; contexts.len()]);
        }
        let mut cells = read_cells(
            &*self.experiment.values,
            measure,
            contexts,
            self.chosen.as_deref(),
            progress,
        )?;
        if self.per_process && metric.over_ranks == Combine::Sum {
            let processes = self.processes().map_or(f64::NAN, |count| count as f64);
            cells.iter_mut().for_each(|cell| *cell /= processes);
        }
        Ok(cells)
    }

    /// The row's value on every rank of the run, chosen or not; NaN where unknown.
    pub fn series(
        &self,
        view: &dyn View,
        row: ViewRow,
        measure: Measure,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let run = &self.experiment;
        evaluate(
            &run.metrics,
            measure,
            run.ranks.len(),
            &mut |stored, place| {
                let row = if place == Place::Row {
                    row
                } else {
                    ViewRow::ROOT
                };
                let sets = RowSets::of(view, &[Some(row)], run.metric(stored.metric), stored.scope);
                let mut series = series_of(run, stored, &sets.contexts, progress)?;
                if may_overlap(run.metric(stored.metric), stored.scope) && sets.contexts.len() > 1 {
                    series
                        .iter_mut()
                        .filter(|value| **value != 0.0)
                        .for_each(|value| *value = f64::NAN);
                }
                Ok(series)
            },
        )
    }

    /// What `examine` makes of each row's `series`. It gets the row's position, and runs on many threads.
    pub fn examine_series<T: Send>(
        &self,
        view: &dyn View,
        rows: &[ViewRow],
        measure: Measure,
        progress: &Progress,
        examine: impl Fn(usize, Vec<f64>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        const BATCH_VALUES: usize = 1 << 22;
        progress.begin("Reading ranks", rows.len() as u64);
        let quiet = progress.quiet();
        let examine = |(position, series)| {
            progress.advance(1)?;
            examine(position, series)
        };
        let one_by_one = |positions: Range<usize>| -> Result<Vec<T>> {
            let of_row = |position| {
                examine((
                    position,
                    self.series(view, rows[position], measure, &quiet)?,
                ))
            };
            parallel::try_map(positions, of_row)
        };
        if !self.prefers_batches(measure) {
            return one_by_one(0..rows.len());
        }
        let size = (BATCH_VALUES / self.experiment.ranks.len()).max(1);
        let mut found = Vec::with_capacity(rows.len());
        for batch in rows.chunks(size) {
            let positions = found.len()..found.len() + batch.len();
            found.extend(match self.series_of_batch(view, batch, measure, &quiet)? {
                Some(all) => parallel::try_map(positions.zip(all), examine)?,
                None => one_by_one(positions)?,
            });
        }
        Ok(found)
    }

    fn prefers_batches(&self, measure: Measure) -> bool {
        let metric = self.experiment.metric(measure.metric);
        self.has_series(measure.metric)
            && matches!(metric.content, Content::Stored)
            && !may_overlap(metric, measure.scope)
            && self.experiment.values.prefers_batches(measure)
    }

    fn series_of_batch(
        &self,
        view: &dyn View,
        rows: &[ViewRow],
        measure: Measure,
        progress: &Progress,
    ) -> Result<Option<Vec<Vec<f64>>>> {
        let run = &self.experiment;
        let metric = run.metric(measure.metric);
        let contexts =
            |&row: &ViewRow| RowSets::of(view, &[Some(row)], metric, measure.scope).contexts;
        let groups: Vec<Vec<ContextId>> = rows.iter().map(contexts).collect();
        let mut all = run.values.series_of_each(measure, &groups, progress)?;
        for series in all.iter_mut().flatten() {
            forget_unmeasured(run, series);
        }
        Ok(all)
    }

    pub fn has_series(&self, metric: MetricId) -> bool {
        !self.experiment.ranks.is_empty() && !self.experiment.metric(metric).summary_only
    }

    /// The row's value in each group. A formula is evaluated on the group's values, so ratios are never summed.
    pub fn grouped_series(
        &self,
        view: &dyn View,
        row: ViewRow,
        measure: Measure,
        groups: &Groups,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        evaluate(
            &self.experiment.metrics,
            measure,
            groups.count(),
            &mut |stored, place| {
                let series = self.series(
                    view,
                    if place == Place::Row {
                        row
                    } else {
                        ViewRow::ROOT
                    },
                    stored,
                    progress,
                )?;
                let combine = self.experiment.metric(stored.metric).over_ranks;
                let of_group = |group| {
                    combine.fold(
                        groups
                            .members(group)
                            .iter()
                            .map(|rank| series[rank.index()]),
                    )
                };
                Ok((0..groups.count()).map(of_group).collect())
            },
        )
    }
}

pub(super) fn series_of(
    run: &Experiment,
    measure: Measure,
    contexts: &[ContextId],
    progress: &Progress,
) -> Result<Vec<f64>> {
    if run.ranks.is_empty() || run.metric(measure.metric).summary_only {
        return Ok(vec![f64::NAN; run.ranks.len()]);
    }
    let mut series = run.values.series(measure, contexts, progress)?;
    forget_unmeasured(run, &mut series);
    Ok(series)
}

fn forget_unmeasured(run: &Experiment, series: &mut [f64]) {
    for rank in run.ranks.unmeasured() {
        series[rank.index()] = f64::NAN;
    }
}
