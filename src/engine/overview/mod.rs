//! The Overview of a study's first run, in three parts that arrive one by one.

mod contents;
pub mod other_metrics;

use super::study::{ResolvedStudy, TableOf};
use super::{Engine, Query};
use crate::analysis::overview;
use crate::analysis::overview::{Finding, Functions, MetricTotal};
use crate::error::Result;
use crate::model::{Metric, MetricId};
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::overview::{
    FUNCTIONS_VIEW, FunctionFindings, TimeFindings, Times, WaitFindings,
};

/// The Overview speaks of sums over ranks.
pub(super) fn summed(study: &Study) -> Study {
    Study {
        per_process: false,
        ..study.clone()
    }
}

impl Query for FunctionFindings {
    type Answer = (Metric, Functions);

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        let table = engine.get(&TableOf(summed(&self.study), FUNCTIONS_VIEW), progress)?;
        let shared = table.prepared.metrics.named(&self.metric)?;
        let run = &table.runs()[0];
        let Some(own) = shared.runs[0] else {
            return Ok((shared.metric.clone(), Functions::default()));
        };
        Ok((
            run.experiment.metric(own.id).clone(),
            overview::functions(run, &*table.views[0], own.id, progress)?,
        ))
    }
}

impl Query for TimeFindings {
    type Answer = Times;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Times> {
        // A filter that hides MPI's frames must not make the run look efficient.
        let runs = engine.get(
            &ResolvedStudy(Study {
                filters: Vec::new(),
                per_call: None,
                ..summed(&self.0)
            }),
            progress,
        )?;
        let run = &runs.runs[0];
        let time = overview::time_metric(&run.experiment);
        let main = run
            .experiment
            .metrics
            .first()
            .filter(|main| main.is_additive() && !main.on_gpu)
            .map(|_| MetricId::MAIN);
        let metric = time.or(main);
        let range = self.0.time.map(|range| range.from..range.to);
        Ok(Times {
            shape: overview::shape(run),
            metric: metric
                .map(|id| run.experiment.metric(id).clone())
                .unwrap_or_default(),
            shares: metric.map_or(Ok(Finding::NotApplicable), |id| {
                overview::shares(run, id, progress)
            })?,
            efficiency: time.map_or(Ok(Finding::NotApplicable), |id| {
                overview::efficiency(run, id, range, progress)
            })?,
            gpu: overview::gpu_times(run, progress)?,
        })
    }
}

impl Query for WaitFindings {
    type Answer = Vec<MetricTotal>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        overview::waits(
            &engine.get(&ResolvedStudy(summed(&self.0)), progress)?.runs[0],
            progress,
        )
    }
}
