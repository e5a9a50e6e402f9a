//! The list of runs, with the few figures by which one picks those to look at.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::each::{
    common_metric, factor_to, metric_of, narrowed, read_each, read_each_and_keep_one,
};
use crate::analysis::studies::choice::{Condition, RunChoice};
use crate::analysis::studies::groups::{grouping_keys, groups, varying_keys};
use crate::analysis::studies::run_time::run_time;
use crate::engine::folders::survey::common_ancestor;
use crate::engine::folders::walk::is_folder_of_runs;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::model::{Metric, Parameters};
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::overview::TimeFindings;
use crate::protocol::runs::{BareRunsOf, FoundRun, HasFolderOfRuns, ListedRun, RunList, RunsOf};

impl Query for HasFolderOfRuns {
    type Answer = bool;

    const KEEP: Keep = Keep::Never;

    fn run(&self, _: &Engine, _: &Progress) -> Result<bool> {
        let mut whole = self.0.iter().filter(|source| source.run.is_none());
        Ok(whole.any(|source| is_folder_of_runs(&source.path)))
    }
}

impl Query for RunsOf {
    type Answer = RunList;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RunList> {
        let choice = self.study.choice();
        let mut measured = Measured {
            study: self.study.unchosen(),
            metric: self.metric.clone(),
            conditions: Vec::new(),
        };
        if engine.peek(&measured).is_none() {
            measured.conditions.clone_from(&choice.conditions);
        }
        let all = engine.get(&measured, progress)?;
        let chosen = narrowed(&all.parameters(), &choice.conditions)?;
        let runs = chosen.iter().map(|&run| all.runs[run].clone()).collect();
        list(runs, &choice, all.metric.clone(), all.warnings.clone())
    }

    fn weight(list: &RunList) -> usize {
        list.heap_bytes()
    }
}

impl Query for BareRunsOf {
    type Answer = RunList;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RunList> {
        let choice = self.0.choice();
        let warnings_of = |alone: &Study, engine: &Engine, progress: &Progress| {
            let resolved = engine.get(&ResolvedStudy(alone.clone()), progress)?;
            Ok(resolved.runs[0]
                .experiment
                .all_warnings()
                .collect::<Vec<_>>())
        };
        let study = self.0.unchosen();
        let found =
            read_each_and_keep_one(&study, &choice.conditions, engine, progress, warnings_of)?;
        let labels = labels(found.runs.iter().map(|(run, _)| run));
        let listed = |((found, warnings), label)| ListedRun {
            found,
            label,
            total: None,
            run_time: None,
            efficiency: None,
            warnings,
        };
        let runs = found.runs.into_iter().zip(labels).map(listed).collect();
        list(runs, &choice, Metric::default(), found.left_out)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Measured {
    study: Study,
    metric: Option<String>,
    conditions: Vec<Condition>,
}

impl Query for Measured {
    type Answer = RunList;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RunList> {
        let read = |alone: &Study, engine: &Engine, progress: &Progress| {
            let resolved = engine.get(&ResolvedStudy(alone.clone()), progress)?;
            let run = &resolved.runs[0];
            let shared = metric_of(&resolved.metrics, self.metric.as_deref());
            let total = match shared.as_ref().ok().and_then(|shared| shared.runs[0]) {
                Some(own) => run.total(own.id, progress)?,
                None => f64::NAN,
            };
            let times = engine.get(&TimeFindings(alone.clone()), progress)?;
            Ok((
                shared.map(|shared| shared.metric.clone()),
                total,
                run_time(run, progress)?,
                times.efficiency.made().cloned(),
                run.experiment.all_warnings().collect::<Vec<_>>(),
            ))
        };
        let found = read_each(&self.study, &self.conditions, engine, progress, read)?;
        let metric = match common_metric(found.runs.iter().map(|(_, (metric, ..))| metric)) {
            Ok(metric) => metric,
            // Runs without any metric still have parameters to list.
            Err(_) if self.metric.is_none() => Metric::default(),
            Err(error) => return Err(error),
        };
        let labels = labels(found.runs.iter().map(|(run, _)| run));
        let mut runs = Vec::new();
        for ((found, figures), label) in found.runs.into_iter().zip(labels) {
            let (own_metric, total, run_time, efficiency, warnings) = figures;
            let total = total * factor_to(&metric, &own_metric);
            runs.push(ListedRun {
                found,
                label,
                total: total.is_finite().then_some(total),
                run_time,
                efficiency,
                warnings,
            });
        }
        list(runs, &RunChoice::default(), metric, found.left_out)
    }

    fn weight(list: &RunList) -> usize {
        list.heap_bytes()
    }
}

fn list(
    runs: Vec<ListedRun>,
    choice: &RunChoice,
    metric: Metric,
    warnings: Vec<String>,
) -> Result<RunList> {
    let parameters: Vec<&Parameters> = runs.iter().map(|run| &run.found.parameters).collect();
    let grouping = grouping_keys(&parameters, &choice.group_by)?;
    Ok(RunList {
        metric,
        varying: varying_keys(&parameters),
        groups: groups(&parameters, &grouping),
        grouping,
        runs,
        warnings,
    })
}

/// Each run's path below the folder that they share, and its number where a file holds several.
pub fn labels<'a>(runs: impl Iterator<Item = &'a FoundRun> + Clone) -> Vec<String> {
    let folder = |run: &FoundRun| run.path.parent().unwrap_or(Path::new("")).to_owned();
    let shared: PathBuf = runs
        .clone()
        .map(folder)
        .reduce(|shared, own| common_ancestor(&shared, &own))
        .unwrap_or_default();
    let mut counts: FxHashMap<&Path, usize> = FxHashMap::default();
    for run in runs.clone() {
        *counts.entry(&run.path).or_default() += 1;
    }
    let label = |run: &FoundRun| {
        let name = run
            .path
            .strip_prefix(&shared)
            .unwrap_or(&run.path)
            .display();
        match run.source.run {
            Some(number) if counts[&*run.path] > 1 => format!("{name}, run {number}"),
            _ => name.to_string(),
        }
    };
    runs.map(label).collect()
}
