//! The statistics of a run's rows over ranks, read in the order that is cheap for the file.

use super::peers::{PeerSet, RankClasses};
use super::row_sets::SharedRowSets;
use super::studied_run::Run;
use crate::analysis::bound::Bound;
use crate::analysis::metrics::evaluate::{Place, evaluate};
use crate::analysis::statistics::{Accumulator, Statistics};
use crate::analysis::view::{View, ViewRow};
use crate::error::Result;
use crate::model::{Content, Measure, RankId};
use crate::parallel;
use crate::progress::Progress;

/// A scattered read costs about as much as this many in a row.
const SCATTER_COST: usize = 16;

impl Run {
    /// Each row's statistics over the ranks that count.
    pub fn statistics(
        &self,
        view: &dyn View,
        rows: &[ViewRow],
        measure: Measure,
        progress: &Progress,
    ) -> Result<Vec<Statistics>> {
        if !self.has_series(measure.metric) {
            return Ok(rows
                .iter()
                .map(|&row| self.stored_statistics(view, row, measure))
                .collect());
        }
        let classes = self.rank_classes(measure.metric, progress)?;
        self.statistics_among(&classes, view, rows, measure, progress)
    }

    /// Each row's statistics over its peers among these ranks. The metric must have a value on each rank.
    pub fn statistics_among(
        &self,
        classes: &RankClasses,
        view: &dyn View,
        rows: &[ViewRow],
        measure: Measure,
        progress: &Progress,
    ) -> Result<Vec<Statistics>> {
        let shared = SharedRowSets::new(view, rows);
        let touched = || {
            shared
                .of(self.experiment.metric(measure.metric), measure.scope)
                .contexts
                .len()
        };
        if self.experiment.values.is_rank_major()
            && touched() * SCATTER_COST > self.experiment.tree.count()
        {
            return self.scan_classes(classes, &shared, measure, progress);
        }
        let quiet = progress.quiet();
        let usual = classes.usual();
        let usual_ranks = classes.ranks(usual);
        let of_row = |position: usize, series: Vec<f64>| {
            let row = rows[position];
            let peers = self.peers_of(classes, view, row, measure, &series, &quiet)?;
            let found = if peers == usual {
                Statistics::of(&series, &usual_ranks)
            } else {
                Statistics::of(&series, &classes.ranks(peers))
            };
            // A timer can have its extremes alone while its neighbours list every rank.
            Ok(if found.slowest.is_some() {
                found
            } else {
                self.stored_statistics(view, row, measure)
            })
        };
        self.examine_series(view, rows, measure, progress, of_row)
    }

    /// The profiler's statistics hold for single contexts: those of several cannot be joined.
    fn stored_statistics(&self, view: &dyn View, row: ViewRow, measure: Measure) -> Statistics {
        let metric = self.experiment.metric(measure.metric);
        let mut contexts = Vec::new();
        view.contexts(row, measure.scope, &mut contexts);
        if !matches!(metric.content, Content::Stored) || self.chosen.is_some() {
            return Statistics::UNKNOWN;
        }
        let [context] = contexts[..] else {
            return Statistics::UNKNOWN;
        };
        let values = &self.experiment.values;
        let Some(stored) = values.stored_statistics(measure, context) else {
            return Statistics::UNKNOWN;
        };
        if values.has_summed_extremes(measure, context) && self.may_have_bounds() {
            return Statistics {
                min_bound: Some(Bound::Lower),
                max_bound: Some(Bound::Upper),
                ..stored.into()
            };
        }
        stored.into()
    }

    /// Reads each class rank by rank, and joins for each row the classes that are its peers.
    fn scan_classes(
        &self,
        classes: &RankClasses,
        shared: &SharedRowSets<'_>,
        measure: Measure,
        progress: &Progress,
    ) -> Result<Vec<Statistics>> {
        if !classes.is_divided() {
            return self.scan_ranks(shared, measure, &classes.ranks(classes.usual()), progress);
        }
        let mut entered = vec![PeerSet::NONE; shared.rows.len()];
        let mut note_entering = |class: usize, found: &[Statistics]| {
            for (entered, statistics) in entered.iter_mut().zip(found) {
                if statistics.has_cost() {
                    *entered = entered.union(PeerSet::only(class));
                }
            }
        };
        let mut by_class = Vec::new();
        for class in classes.present() {
            let ranks = &classes.members[class];
            let found = self.scan_ranks(shared, measure, ranks, progress)?;
            note_entering(class, &found);
            if classes.worker_classes().contains(class)
                && let Some(main) = self.measure_of_entering(measure)
            {
                note_entering(class, &self.scan_ranks(shared, main, ranks, progress)?);
            }
            by_class.push((class, found));
        }
        let of_row = |(row, entered): (usize, PeerSet)| {
            let peers = classes.peers(entered);
            let parts = by_class.iter().filter(|(class, _)| peers.contains(*class));
            parts
                .map(|(_, found)| found[row])
                .fold(Statistics::UNKNOWN, Statistics::join)
        };
        Ok(entered.into_iter().enumerate().map(of_row).collect())
    }

    fn scan_ranks(
        &self,
        shared: &SharedRowSets<'_>,
        measure: Measure,
        ranks: &[RankId],
        progress: &Progress,
    ) -> Result<Vec<Statistics>> {
        let run = &self.experiment;
        let metric = self.experiment.metric(measure.metric);
        let rows = &shared.rows;
        let sets = shared.of(metric, measure.scope);
        let is_stored = matches!(metric.content, Content::Stored);
        if is_stored && sets.has_one_context_each() && 2 * rows.len() > run.tree.count() {
            // Taking each column whole is quicker than picking most of it.
            let by_context = accumulate(ranks, run.tree.count(), progress, || {
                let mut column = vec![0.0; run.tree.count()];
                move |rank, accumulator: &mut Accumulator| {
                    run.values
                        .rank_column(measure, rank, &mut column)
                        .map(|()| accumulator.add(rank, &column))
                }
            })?;
            return Ok(sets
                .contexts
                .iter()
                .map(|context| by_context[context.index()])
                .collect());
        }
        accumulate(ranks, rows.len(), progress, || {
            let mut column = vec![0.0; run.tree.count()];
            move |rank, accumulator: &mut Accumulator| {
                let values = evaluate(&run.metrics, measure, rows.len(), &mut |stored, place| {
                    let metric = run.metric(stored.metric);
                    if metric.summary_only {
                        return Ok(vec![f64::NAN; rows.len()]);
                    }
                    run.values.rank_column(stored, rank, &mut column)?;
                    if place == Place::WholeProgram {
                        return Ok(vec![column[0]; rows.len()]);
                    }
                    let sets = shared.of(metric, stored.scope);
                    Ok(sets.combine(metric, stored.scope, |_, context| column[context.index()]))
                });
                values.map(|values| accumulator.add(rank, &values))
            }
        })
    }
}

/// Takes the ranks in parts, side by side. `reader` makes what adds a rank's `rows` values, once for each part.
fn accumulate<Read: FnMut(RankId, &mut Accumulator) -> Result<()>>(
    ranks: &[RankId],
    rows: usize,
    progress: &Progress,
    reader: impl Fn() -> Read + Sync,
) -> Result<Vec<Statistics>> {
    // The split depends on the data alone, so that any number of threads rounds alike.
    let parts = (2_000_000 / rows.max(1)).clamp(2, 16);
    progress.begin("Reading ranks", ranks.len() as u64);
    let scan_part = |part: &[RankId]| {
        let mut accumulator = Accumulator::new(rows);
        let mut read = reader();
        for &rank in part {
            read(rank, &mut accumulator)?;
            progress.advance(1)?;
        }
        Ok(accumulator)
    };
    let chunks = ranks.chunks(ranks.len().div_ceil(parts).max(1));
    let scanned: Result<Vec<Accumulator>> = parallel::try_map(chunks, scan_part);
    Ok(scanned?
        .into_iter()
        .reduce(Accumulator::join)
        .unwrap_or_else(|| Accumulator::new(rows))
        .finish())
}
