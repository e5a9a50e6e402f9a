//! The Overview of a study's first run, in three parts that arrive one by one.

mod contents;
pub mod other_metrics;

use super::study::{ResolvedStudy, TableOf};
use super::{Engine, Query};
use crate::analysis::overview;
use crate::analysis::overview::{
    Conclusion, Efficiency, Functions, MetricTotal, Obstacle, RankTimes,
};
use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{Metric, MetricId};
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::overview::{
    FUNCTIONS_VIEW, FunctionFindings, ReplayedTimes, TimeFindings, Times, WaitFindings,
};

/// The Overview speaks of sums over ranks.
pub(super) fn summed(study: &Study) -> Study {
    Study {
        per_process: false,
        ..study.clone()
    }
}

/// A filter that hides MPI's frames must not make the run look efficient.
pub(super) fn unfiltered(study: &Study) -> Study {
    Study {
        filters: Vec::new(),
        ..summed(study)
    }
}

/// Of an unfiltered study.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct RankTimesOf(pub Study);

impl Query for RankTimesOf {
    type Answer = Conclusion<RankTimes>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        let runs = engine.get(&ResolvedStudy(self.0.clone()), progress)?;
        let run = &runs.runs[0];
        match overview::time_metric(&run.experiment) {
            Some(time) => RankTimes::read(run, time, progress),
            None => Ok(Conclusion::NotApplicable),
        }
    }

    fn weight(times: &Self::Answer) -> usize {
        times.made().map_or(0, RankTimes::heap_bytes)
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
        let study = unfiltered(&self.0);
        let runs = engine.get(&ResolvedStudy(study.clone()), progress)?;
        let rank_times = engine.get(&RankTimesOf(study), progress)?;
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
            shares: metric.map_or(Ok(Conclusion::NotApplicable), |id| {
                overview::shares(run, id, progress)
            })?,
            efficiency: overview::efficiency_from(run, &rank_times, range, progress)?,
            gpu: overview::gpu_times(run, progress)?,
        })
    }
}

impl Query for ReplayedTimes {
    type Answer = Times;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Times> {
        let mut times = (*engine.get(&TimeFindings(self.0.clone()), progress)?).clone();
        let study = unfiltered(&self.0);
        let runs = engine.get(&ResolvedStudy(study.clone()), progress)?;
        times.efficiency = with_replay(times.efficiency, &runs.runs[0], &study, progress)?;
        Ok(times)
    }
}

/// The efficiency from the replay of a trace, where that applies, and else `recorded`.
pub(super) fn with_replay(
    recorded: Conclusion<Efficiency>,
    run: &Run,
    study: &Study,
    progress: &Progress,
) -> Result<Conclusion<Efficiency>> {
    // A replay is of all ranks from start to end, and would blame the tracer's pauses on the program.
    let is_whole = study.time.is_none() && study.ranks.is_everything() && study.per_call.is_none();
    if !is_whole || recorded.obstacle() == Some(Obstacle::UnevenPauses) {
        return Ok(recorded);
    }
    let Some(time) = overview::time_metric(&run.experiment) else {
        return Ok(recorded);
    };
    let replayed = overview::replayed_efficiency(run, time, recorded.made(), progress)?;
    Ok(replayed.map_or(recorded, Conclusion::Made))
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
