//! What a study holds, before any value is read, and how many of its ranks count.

use std::path::PathBuf;

use super::ResolvedStudy;
use super::steps::Opened;
use crate::analysis::gpu::has_gpu;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::run::Run;
use crate::analysis::statistics::Statistics;
use crate::cache::size::vec_bytes;
use crate::engine::Keep;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::{Content, Experiment, Kind, Measure, Metric, MetricId, RankKind, RankTable};
use crate::progress::Progress;
use crate::protocol::Source;
use crate::protocol::summary::{
    ChangedFiles, CountedRanks, RunOrigin, RunSummary, Summary, SummaryOf, Totals, TraceFacts,
    WarningsOf, WorkersOf,
};

impl Query for SummaryOf {
    type Answer = Summary;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Summary> {
        let study = engine.get(&ResolvedStudy(self.0.clone()), progress)?;
        let summarise = |run: &Run| RunSummary {
            id: run.id,
            label: run.label.clone(),
            origin: RunOrigin::from(&run.experiment.origin),
            own_metrics: run.whole.metrics.clone(),
            contexts: run.experiment.tree.count(),
            ranks: run.experiment.ranks.len(),
            chosen_ranks: run
                .chosen
                .as_ref()
                .map_or(run.experiment.ranks.len(), Vec::len),
            repetitions: run.repetition_count(),
            processes: run.processes(),
            has_rank_choice: run.chosen.is_some(),
            unmeasured_ranks: count_unmeasured(run),
            counting: run.counting,
            has_ranks_from_trace: run.experiment.origin.has_ranks_from_trace,
            is_per_process: run.per_process,
            cpu_ranks: count_of_kind(&run.experiment.ranks, RankKind::Cpu),
            streams: count_of_kind(&run.experiment.ranks, RankKind::Gpu),
            stored_statistics: stored_statistics(&run.experiment),
            names_source_files: run.experiment.tree.symbols().files().len() > 1,
            names_modules: run.experiment.tree.symbols().names_modules(),
            has_loops: has_loops(&run.whole),
            has_iterations: has_iterations(&run.whole),
            knows_nodes: run.experiment.ranks.knows_nodes(),
            has_gpu: has_gpu(&run.whole),
            trace: run.whole.trace.as_ref().map(|trace| TraceFacts {
                seconds: trace.span().end as f64 / trace.ticks_per_second() as f64,
                ticks_per_second: trace.ticks_per_second(),
                rows: trace.rows().len(),
                has_communication: trace.has_communication(),
                is_sampled: trace.is_sampled(),
            }),
        };
        let formulas = study
            .metrics
            .0
            .iter()
            .filter(|shared| matches!(shared.metric.content, Content::Formula { .. }));
        Ok(Summary {
            additive_formulas: formulas
                .filter(|shared| study.adds_up(shared))
                .map(|shared| shared.metric.name.clone())
                .collect(),
            runs: study.runs.iter().map(summarise).collect(),
            metrics: study.metrics.clone(),
            scaling: study.scaling.clone(),
        })
    }

    fn weight(summary: &Summary) -> usize {
        let of_run = |run: &RunSummary| {
            vec_bytes(&run.own_metrics)
                + run
                    .own_metrics
                    .iter()
                    .map(Metric::heap_bytes)
                    .sum::<usize>()
        };
        vec_bytes(&summary.runs)
            + summary.runs.iter().map(of_run).sum::<usize>()
            + summary.metrics.heap_bytes()
    }
}

fn has_loops(experiment: &Experiment) -> bool {
    let tree = &experiment.tree;
    tree.ids().any(|context| tree.kind(context) == Kind::Loop)
}

fn has_iterations(experiment: &Experiment) -> bool {
    // Only timers record them, and a large profile is spared the search.
    if experiment.origin.measurements.is_none() {
        return false;
    }
    let mut metrics = (0..experiment.metrics.len()).map(MetricId::new);
    metrics.any(|metric| {
        let mut contexts = experiment.tree.ids();
        contexts.any(|context| experiment.values.iterations(metric, context).is_some())
    })
}

fn count_unmeasured(run: &Run) -> usize {
    let ranks = &run.experiment.ranks;
    match &run.chosen {
        Some(chosen) => chosen
            .iter()
            .filter(|&&rank| !ranks.is_measured(rank))
            .count(),
        None => ranks.unmeasured().len(),
    }
}

fn count_of_kind(ranks: &RankTable, kind: RankKind) -> usize {
    ranks
        .ids()
        .filter(|&rank| ranks.coordinates(rank).kind == kind)
        .count()
}

fn stored_statistics(experiment: &Experiment) -> Statistics {
    let stored = |context| {
        experiment
            .values
            .stored_statistics(Measure::inclusive(MetricId::MAIN), context)
    };
    // The root of a timer tree has none of its own.
    let contexts = experiment
        .tree
        .ids()
        .take(if experiment.metrics.is_empty() { 0 } else { 2 });
    contexts
        .rev()
        .find_map(stored)
        .map_or(Statistics::UNKNOWN, Statistics::from)
}

impl Query for Totals {
    type Answer = Vec<Option<f64>>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        /// A file without summaries has to be read whole for this.
        const MOST_VALUES: usize = 50_000_000;
        let study = engine.get(&ResolvedStudy(self.0.clone()), progress)?;
        let (run, metrics) = (&study.runs[0], &study.metrics.0);
        let values = run
            .experiment
            .tree
            .count()
            .saturating_mul(run.experiment.ranks.len())
            .saturating_mul(
                metrics
                    .iter()
                    .filter(|shared| !shared.metric.is_breakdown)
                    .count(),
            );
        let total = |shared: &SharedMetric| {
            let is_quick =
                values <= MOST_VALUES && shared.metric.has_values() && !shared.metric.costly;
            run.total(shared.runs[0].filter(|_| is_quick)?.id, progress)
                .ok()
                .filter(|total| total.is_finite())
        };
        let totals = metrics.iter().map(total).collect();
        progress.check().map(|()| totals)
    }
}

impl Query for CountedRanks {
    type Answer = Vec<Option<usize>>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        let study = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let owns = study
            .runs
            .iter()
            .zip(&study.metrics.named(&self.metric)?.runs);
        owns.map(|(run, own)| {
            let own = own.filter(|own| run.has_series(own.id));
            own.map(|own| Ok(run.counted_ranks(own.id, progress)?.len()))
                .transpose()
        })
        .collect()
    }
}

impl Query for WorkersOf {
    type Answer = Vec<Option<usize>>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        engine
            .get(&ResolvedStudy(self.0.clone()), progress)?
            .runs
            .iter()
            .map(|run| {
                Run {
                    chosen: None,
                    ..run.clone()
                }
                .workers(progress)
            })
            .collect()
    }
}

impl Query for WarningsOf {
    type Answer = Vec<Vec<String>>;
    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        let study = engine.get(&ResolvedStudy(self.0.clone()), progress)?;
        Ok(study
            .runs
            .iter()
            .map(|run| run.experiment.all_warnings().collect())
            .collect())
    }
}

impl Query for ChangedFiles {
    type Answer = Vec<Option<PathBuf>>;

    const KEEP: Keep = Keep::Never;
    const READS_FILES: bool = false;

    fn run(&self, engine: &Engine, _: &Progress) -> Result<Self::Answer> {
        let changed_file = |source: &Source| {
            engine
                .peek(&Opened(source.clone()))?
                .origin
                .files
                .changed_file()
        };
        Ok(self.0.iter().map(changed_file).collect())
    }
}
