//! Opens what the regression gate must see: every repetition, and costs per process where sizes differ.

use super::repetitions::{RepeatedStudy, configurations};
use crate::analysis::compare::gate::costs::{Costs, GatedRuns};
use crate::analysis::compare::gate::{self, Basis, Judgement, Limits, Outcome, Verdict};
use crate::analysis::metrics::SharedMetric;
use crate::engine::study::{ResolvedStudy, TableOf};
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::compare::{BY_FUNCTION, RunPair, VerdictOf};

impl Query for VerdictOf {
    type Answer = Verdict;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Verdict> {
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let metrics = self.metrics.iter().map(|name| runs.metrics.named(name));
        let metrics: Vec<&SharedMetric> = metrics.collect::<Result<_>>()?;
        judge(self.limits.clone(), &self.study, &metrics, engine, progress)
    }
}

fn judge(
    limits: Limits,
    study: &Study,
    metrics: &[&SharedMetric],
    engine: &Engine,
    progress: &Progress,
) -> Result<Verdict> {
    let mut judgements = Vec::new();
    for run in 1..study.runs.len() {
        for RepeatedStudy {
            repetitions,
            mut studies,
        } in configurations(study, run, engine, progress)?
        {
            let basis = Basis {
                configuration: repetitions.configuration.clone(),
                repetitions: repetitions.runs.each_ref().map(Vec::len),
                unequal_processes: divide_unequal_runs(&mut studies, run, engine, progress)?,
            };
            for SharedMetric { metric, .. } in metrics {
                let against = |study: &Study| RunPair {
                    study: study.clone(),
                    metric: metric.name.clone(),
                    run,
                };
                let costs = studies
                    .iter()
                    .map(|study| costs(&against(study), engine, progress));
                let outcome = match repetitions.medians(costs.collect::<Result<_>>()?) {
                    Some(costs) => gate::judge(costs, &limits, metric)?,
                    None if repetitions.runs[0].is_empty() => Outcome::ConfigurationNew,
                    None => Outcome::ConfigurationGone,
                };
                judgements.push(Judgement {
                    run,
                    metric: metric.clone(),
                    basis: basis.clone(),
                    outcome,
                });
            }
        }
    }
    Ok(Verdict { limits, judgements })
}

/// Sums over unequal numbers of processes say nothing of speed. Where the numbers differ, this turns the studies
/// to costs per process and gives the two numbers.
fn divide_unequal_runs(
    studies: &mut [Study],
    later: usize,
    engine: &Engine,
    progress: &Progress,
) -> Result<Option<[usize; 2]>> {
    let mut unequal = None;
    for study in studies.iter() {
        unequal = unequal.or(engine
            .get(&ResolvedStudy(study.clone()), progress)?
            .unequal_processes(later));
    }
    if unequal.is_some() {
        studies
            .iter_mut()
            .for_each(|study| study.per_process = true);
    }
    Ok(unequal)
}

fn costs(against: &RunPair, engine: &Engine, progress: &Progress) -> Result<Costs> {
    let study = &against.study;
    let comparison = against.comparison(engine, progress)?;
    let table = engine.get(&TableOf(study.clone(), BY_FUNCTION), progress)?;
    let runs = GatedRuns {
        table: &table,
        comparison: &comparison,
        later: against.run,
        paths: [&study.runs[0].path, &study.runs[against.run].path],
        uses_trace: study.time.is_some(),
    };
    runs.costs(against.common_metric(&table.prepared)?, progress)
}
