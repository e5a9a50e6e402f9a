//! One run as it is studied, filtered and restricted to some ranks, and the numbers of its views' rows.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::{Place, evaluate};
use super::filter::ContextMap;
use super::rank_set::Counting;
use super::row_sets::RowSets;
use super::statistics::{Accumulator, Statistics};
use super::view::{View, ViewRow};
use super::waits::Waits;
use crate::error::Result;
use crate::model::{Combine, Content, ContextId, Experiment, Measure, MetricId, RankId, RankKind, Values};
use crate::progress::Progress;

/// Names a run for as long as it is open, wherever it stands in a comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RunId(pub u64);

#[derive(Clone)]
pub struct Run {
    pub id: RunId,
    /// A short name that tells it from the other runs.
    pub label: String,
    /// What the views show: cut to the time range, filtered, and with the user's formulas.
    pub experiment: Experiment,
    /// The whole run, unfiltered. It has the trace, whose contexts `shown` translates.
    pub whole: Arc<Experiment>,
    pub filtered: Option<Arc<ContextMap>>,
    /// `None` where every rank is chosen.
    pub chosen: Option<Vec<RankId>>,
    pub counting: Counting,
    /// Sums over ranks are divided by the number of processes.
    pub per_process: bool,
}

impl Run {
    /// The experiment with every rank and no filter.
    pub fn plain(experiment: Experiment) -> Self {
        Self {
            id: RunId::default(),
            label: experiment.origin.title.clone(),
            whole: Arc::new(experiment.clone()),
            experiment,
            filtered: None,
            chosen: None,
            counting: Counting::default(),
            per_process: false,
        }
    }

    /// The context that holds the cost of one of the unfiltered tree.
    pub fn shown(&self, unfiltered: ContextId) -> ContextId {
        self.filtered.as_ref().map_or(unfiltered, |map| map.shown(unfiltered))
    }

    pub fn unfiltered(&self, shown: ContextId) -> ContextId {
        self.filtered.as_ref().map_or(shown, |map| map.sources(shown)[0])
    }

    /// Every wait of the whole run, where its trace has any. The first call reads every event.
    pub fn waits(&self, progress: &Progress) -> Result<Option<&Waits>> {
        let Some(trace) = &self.whole.trace else { return Ok(None) };
        super::waits::find(&**trace, &self.whole.tree, progress)
    }

    pub fn chosen_ranks(&self) -> Vec<RankId> {
        self.chosen.clone().unwrap_or_else(|| self.experiment.ranks.ids().collect())
    }

    /// The chosen ranks that count in the metric's statistics and plots.
    pub fn counted_ranks(&self, metric: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
        match self.counting {
            Counting::All => Ok(self.chosen_ranks()),
            Counting::Working => self.working_ranks(metric, progress),
            Counting::Streams => self.working_streams(metric, progress),
        }
    }

    /// The streams that do not count although they have values of the metric, as they do of Score-P's time.
    fn uncounted_streams(&self, metric: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
        let is_left_out = self.counting == Counting::Working && !self.experiment.metric(metric).on_gpu;
        if is_left_out { self.working_streams(metric, progress) } else { Ok(Vec::new()) }
    }

    fn working_streams(&self, metric: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
        let (run, mut streams) = (&self.experiment, self.chosen_ranks());
        streams.retain(|&rank| run.ranks.coordinates(rank).kind == RankKind::Gpu);
        if !streams.is_empty() {
            let totals = evaluate(&run.metrics, Measure::inclusive(metric), run.ranks.len(), &mut |stored, _| {
                series_of(run, stored, &[ContextId::ROOT], progress)
            })?;
            streams.retain(|rank| totals[rank.index()].abs() > 0.0);
        }
        Ok(streams)
    }

    /// The streams, if the row has its cost on them and none on the ranks that count otherwise.
    pub fn streams_of_kernel(
        &self,
        view: &dyn View,
        row: ViewRow,
        measure: Measure,
        progress: &Progress,
    ) -> Result<Option<Vec<RankId>>> {
        let streams = self.uncounted_streams(measure.metric, progress)?;
        if streams.is_empty() {
            return Ok(None);
        }
        let series = self.series(view, row, measure, progress)?;
        let has_cost = |ranks: &[RankId]| ranks.iter().any(|rank| series[rank.index()].abs() > 0.0);
        Ok((has_cost(&streams) && !has_cost(&self.counted_ranks(measure.metric, progress)?)).then_some(streams))
    }

    /// The ranks that count for one row.
    pub fn ranks_of_row(
        &self,
        view: &dyn View,
        row: ViewRow,
        measure: Measure,
        progress: &Progress,
    ) -> Result<Vec<RankId>> {
        self.streams_of_kernel(view, row, measure, progress)?
            .map_or_else(|| self.counted_ranks(measure.metric, progress), Ok)
    }

    /// The number of working CPU threads, where it is known.
    pub fn workers(&self, progress: &Progress) -> Result<Option<usize>> {
        let ranks = &self.experiment.ranks;
        if ranks.is_empty() || self.experiment.metrics.is_empty() {
            return Ok(self.experiment.origin.declared_workers.map(|count| count as usize));
        }
        let working = self.working_ranks(MetricId::MAIN, progress)?;
        Ok(Some(working.iter().filter(|&&rank| ranks.coordinates(rank).kind == RankKind::Cpu).count()))
    }

    /// The number of chosen processes, where it is known.
    pub fn processes(&self) -> Option<usize> {
        let ranks = &self.experiment.ranks;
        if ranks.is_empty() {
            return self.experiment.origin.declared_workers.map(|count| count as usize);
        }
        Some(self.chosen_ranks().iter().map(|&rank| ranks.coordinates(rank).process).collect::<FxHashSet<_>>().len())
    }

    fn working_ranks(&self, metric: MetricId, progress: &Progress) -> Result<Vec<RankId>> {
        // A thread that rests during the chosen time range still worked in the run.
        let whole = if Arc::ptr_eq(&self.whole.ranks, &self.experiment.ranks) { &self.whole } else { &self.experiment };
        let totals = |run: &Experiment, metric: MetricId| match run.metrics.get(metric.index()) {
            Some(found) if matches!(found.content, Content::Stored) => {
                series_of(run, Measure::inclusive(metric), &[ContextId::ROOT], progress)
            }
            _ => Ok(vec![0.0; run.ranks.len()]),
        };
        let (main, own) = (totals(whole, MetricId::MAIN)?, totals(&self.experiment, metric)?);
        let on_gpu = self.experiment.metric(metric).on_gpu;
        let mut working = self.chosen_ranks();
        working.retain(|&rank| {
            let is_counted_kind = on_gpu || self.experiment.ranks.coordinates(rank).kind == RankKind::Cpu;
            is_counted_kind && (main[rank.index()] != 0.0 || own[rank.index()].abs() > 0.0)
        });
        Ok(if working.is_empty() { self.chosen_ranks() } else { working })
    }

    /// The whole program's value over the chosen ranks.
    pub fn total(&self, metric: MetricId, progress: &Progress) -> Result<f64> {
        Ok(self.context_values(Measure::inclusive(metric), &[ContextId::ROOT], progress)?[0])
    }

    /// A value per context over the chosen ranks; NaN where unknown.
    pub fn context_values(&self, measure: Measure, contexts: &[ContextId], progress: &Progress) -> Result<Vec<f64>> {
        self.evaluate_sums(measure, contexts.len(), progress, |stored| self.read(stored, contexts, progress))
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
            Ok(sets.combine(metric.over_contexts, |position, _| cells[position]))
        })
    }

    /// A value per group of contexts, for what is no row of a view.
    pub fn group_values(&self, measure: Measure, groups: &[&[ContextId]], progress: &Progress) -> Result<Vec<f64>> {
        self.evaluate_sums(measure, groups.len(), progress, |stored| {
            let mut cells = self.read(stored, &groups.concat(), progress)?.into_iter();
            let how = self.experiment.metric(stored.metric).over_contexts;
            Ok(groups
                .iter()
                .map(|group| how.fold(cells.by_ref().take(group.len()).collect::<Vec<_>>().into_iter()))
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
        evaluate(&self.experiment.metrics, measure, count, &mut |stored, place| match place {
            Place::Row => read_rows(stored),
            Place::WholeProgram => Ok(vec![self.read(stored, &[ContextId::ROOT], progress)?[0]; count]),
        })
    }

    fn read(&self, measure: Measure, contexts: &[ContextId], progress: &Progress) -> Result<Vec<f64>> {
        progress.check()?;
        let metric = self.experiment.metric(measure.metric);
        if contexts.is_empty() || metric.summary_only && self.chosen.is_some() {
            return Ok(vec![f64::NAN; contexts.len()]);
        }
        let mut cells = read_cells(&*self.experiment.values, measure, contexts, self.chosen.as_deref(), progress)?;
        if self.per_process && metric.over_ranks == Combine::Sum {
            let processes = self.processes().map_or(f64::NAN, |count| count as f64);
            cells.iter_mut().for_each(|cell| *cell /= processes);
        }
        Ok(cells)
    }

    /// The row's value on every rank of the run, chosen or not; NaN where unknown.
    pub fn series(&self, view: &dyn View, row: ViewRow, measure: Measure, progress: &Progress) -> Result<Vec<f64>> {
        let run = &self.experiment;
        evaluate(&run.metrics, measure, run.ranks.len(), &mut |stored, place| {
            let row = if place == Place::Row { row } else { ViewRow::ROOT };
            let sets = RowSets::of(view, &[Some(row)], run.metric(stored.metric), stored.scope);
            series_of(run, stored, &sets.contexts, progress)
        })
    }

    pub fn has_series(&self, metric: MetricId) -> bool {
        !self.experiment.ranks.is_empty() && !self.experiment.metric(metric).summary_only
    }

    /// Each row's statistics over the ranks that count.
    pub fn statistics(
        &self,
        view: &dyn View,
        rows: &[ViewRow],
        measure: Measure,
        progress: &Progress,
    ) -> Result<Vec<Statistics>> {
        if !self.has_series(measure.metric) {
            return Ok(rows.iter().map(|&row| self.stored_statistics(view, row, measure)).collect());
        }
        let mut found =
            self.statistics_over(view, rows, measure, &self.counted_ranks(measure.metric, progress)?, progress)?;
        let streams = self.uncounted_streams(measure.metric, progress)?;
        if !streams.is_empty() {
            for (found, on_streams) in
                found.iter_mut().zip(self.statistics_over(view, rows, measure, &streams, progress)?)
            {
                if on_streams.has_cost() && !found.has_cost() {
                    *found = on_streams;
                }
            }
        }
        Ok(found)
    }

    fn statistics_over(
        &self,
        view: &dyn View,
        rows: &[ViewRow],
        measure: Measure,
        ranks: &[RankId],
        progress: &Progress,
    ) -> Result<Vec<Statistics>> {
        let present: Vec<Option<ViewRow>> = rows.iter().copied().map(Some).collect();
        let touched = RowSets::of(view, &present, self.experiment.metric(measure.metric), measure.scope).contexts.len();
        // A scattered read costs about as much as this many in a row.
        const SCATTER_COST: usize = 16;
        if self.experiment.values.is_rank_major() && touched * SCATTER_COST > self.experiment.tree.count() {
            return self.scan_ranks(view, &present, measure, ranks, progress);
        }
        progress.begin("Reading ranks", rows.len() as u64);
        let quiet = progress.quiet();
        let of_row = |&row: &ViewRow| {
            progress.advance(1)?;
            let found = Statistics::of(&self.series(view, row, measure, &quiet)?, ranks);
            // A timer can have its extremes alone while its neighbours list every rank.
            Ok(if found.slowest.is_some() { found } else { self.stored_statistics(view, row, measure) })
        };
        rows.par_iter().map(of_row).collect()
    }

    /// The profiler's statistics hold for single contexts: those of several cannot be joined.
    fn stored_statistics(&self, view: &dyn View, row: ViewRow, measure: Measure) -> Statistics {
        let metric = self.experiment.metric(measure.metric);
        let mut contexts = Vec::new();
        view.contexts(row, measure.scope, &mut contexts);
        match (&metric.content, &contexts[..], &self.chosen) {
            (Content::Stored, &[context], None) => self.experiment.values.stored_statistics(measure, context),
            _ => None,
        }
        .map_or(Statistics::UNKNOWN, Statistics::from)
    }

    fn scan_ranks(
        &self,
        view: &dyn View,
        rows: &[Option<ViewRow>],
        measure: Measure,
        ranks: &[RankId],
        progress: &Progress,
    ) -> Result<Vec<Statistics>> {
        let run = &self.experiment;
        // The split depends on the data alone, so that any number of threads rounds alike.
        let parts = (2_000_000 / rows.len().max(1)).clamp(2, 16);
        progress.begin("Reading ranks", ranks.len() as u64);
        let scan_part = |part: &[RankId]| {
            let mut accumulator = Accumulator::new(rows.len());
            let mut column = vec![0.0; run.tree.count()];
            let mut sets_of = FxHashMap::default();
            for &rank in part {
                let values = evaluate(&run.metrics, measure, rows.len(), &mut |stored, place| {
                    let metric = run.metric(stored.metric);
                    if metric.summary_only {
                        return Ok(vec![f64::NAN; rows.len()]);
                    }
                    run.values.rank_column(stored, rank, &mut column)?;
                    if place == Place::WholeProgram {
                        return Ok(vec![column[0]; rows.len()]);
                    }
                    let sets = sets_of.entry(stored).or_insert_with(|| RowSets::of(view, rows, metric, stored.scope));
                    Ok(sets.combine(metric.over_contexts, |_, context| column[context.index()]))
                })?;
                accumulator.add(rank, &values);
                progress.advance(1)?;
            }
            Ok(accumulator)
        };
        let scanned: Result<Vec<Accumulator>> =
            ranks.par_chunks(ranks.len().div_ceil(parts).max(1)).map(scan_part).collect();
        Ok(scanned?.into_iter().reduce(Accumulator::join).unwrap_or_else(|| Accumulator::new(rows.len())).finish())
    }
}

fn series_of(run: &Experiment, measure: Measure, contexts: &[ContextId], progress: &Progress) -> Result<Vec<f64>> {
    if run.ranks.is_empty() || run.metric(measure.metric).summary_only {
        return Ok(vec![f64::NAN; run.ranks.len()]);
    }
    run.values.series(measure, contexts, progress)
}

/// The values of some contexts, by whichever way the source finds cheaper.
pub fn read_cells(
    values: &dyn Values,
    measure: Measure,
    contexts: &[ContextId],
    ranks: Option<&[RankId]>,
    progress: &Progress,
) -> Result<Vec<f64>> {
    if let Some(cells) = values.cells(measure, contexts, ranks, progress)? {
        return Ok(cells);
    }
    let column = values.column(measure, ranks, progress)?;
    Ok(contexts.iter().map(|context| column[context.index()]).collect())
}
