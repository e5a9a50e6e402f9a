//! The ranks of a run that behave alike.

use super::overview::{RankTimesOf, unfiltered};
use super::study::ResolvedStudy;
use super::{Engine, Query};
use crate::analysis::clusters::{Clusters, contrasts, member_words};
use crate::analysis::overview::{RankTimes, time_metric};
use crate::analysis::run::Run;
use crate::error::{Error, Result};
use crate::model::{Combine, MetricId, unit};
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::rank_kinds::{KindOfRank, KindsOf, Members, RunKinds};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ClustersOf {
    study: Study,
    run: usize,
    metric: String,
}

impl ClustersOf {
    /// Hiding a function changes nothing in how a rank behaves. The Overview's findings ignore filters too.
    pub fn new(study: &Study, run: usize, metric: &str) -> Self {
        Self {
            study: Study {
                per_call: None,
                ..unfiltered(study)
            },
            run,
            metric: metric.to_owned(),
        }
    }
}

/// Whether each rank's whole cost is the sum of those of its functions.
fn divides_up(run: &Run, id: MetricId) -> bool {
    let metric = run.experiment.metrics.get(id.index());
    let adds_up = metric.is_some_and(|metric| {
        metric.has_values() && metric.is_additive() && metric.over_ranks == Combine::Sum
    });
    adds_up && run.has_series(id)
}

impl Query for ClustersOf {
    type Answer = Clusters;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Clusters> {
        let study = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let Some(run) = study.runs.get(self.run) else {
            return Err(Error::new("the run is no longer open"));
        };
        let chosen = study.metrics.named(&self.metric)?.runs[self.run].map(|own| own.id);
        let time = time_metric(&run.experiment);
        let mut candidates = [chosen, time, Some(MetricId::MAIN)].into_iter().flatten();
        let Some(metric) = candidates.find(|&id| divides_up(run, id)) else {
            let cause = "kinds need a metric that adds up, with a value for each rank";
            return Err(Error::in_file(&self.study.runs[self.run].path, cause)
                .advise("`rankscope tree --stats` shows what is known of the spread over ranks."));
        };
        if Some(metric) != time {
            return Clusters::find(run, metric, None, progress);
        }
        // The Overview has those of the first run.
        let times = if self.run == 0 {
            engine.get(&RankTimesOf(self.study.clone()), progress)?
        } else {
            RankTimes::read(run, metric, progress)?.into()
        };
        Clusters::find(run, metric, times.made(), progress)
    }

    fn weight(clusters: &Clusters) -> usize {
        clusters.heap_bytes()
    }
}

impl Query for KindsOf {
    type Answer = RunKinds;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RunKinds> {
        let query = ClustersOf::new(&self.study, self.run, &self.metric);
        let found = engine.get(&query, progress)?;
        let study = engine.get(&ResolvedStudy(query.study), progress)?;
        let run = &study.runs[self.run];
        let table = &run.experiment.ranks;
        let contrasts = contrasts(run, &found, progress)?;
        let words = member_words(table, &found);
        let mut kinds = Vec::new();
        for ((cluster, contrast), ranks) in found.clusters.iter().zip(contrasts).zip(words) {
            let members = || Members {
                positions: cluster.members.iter().map(|rank| rank.0).collect(),
                processes: cluster
                    .members
                    .iter()
                    .map(|&rank| table.coordinates(rank).process)
                    .collect(),
            };
            kinds.push(KindOfRank {
                count: cluster.members.len(),
                ranks,
                members: self.lists_members.then(members),
                mean: cluster.mean_total(),
                contrast,
            });
        }
        let metric = run.experiment.metric(found.metric);
        Ok(RunKinds {
            label: run.label.clone(),
            metric: metric.name.clone(),
            title: unit::split_suffix(metric.title()).0.to_owned(),
            unit: metric.unit.clone(),
            unknown: found.unknown,
            kinds,
        })
    }
}
