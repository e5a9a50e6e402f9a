//! Reads something of each of a study's runs, with the study's ranks, filters and formulas.

use crate::analysis::metrics::{SharedMetric, SharedMetrics};
use crate::analysis::studies::choice::Condition;
use crate::analysis::studies::groups::explain_empty_choice;
use crate::engine::Engine;
use crate::engine::folders::survey::{Survey, Surveyed};
use crate::engine::study::Opened;
use crate::error::{Error, Result};
use crate::model::{Metric, Parameters, unit};
use crate::progress::Progress;
use crate::protocol::{Source, Study};

/// `read` gets a study of the one run, and the engine in which that is open.
pub fn read_each<T: Send + 'static>(
    study: &Study,
    conditions: &[Condition],
    engine: &Engine,
    progress: &Progress,
    read: impl Fn(&Study, &Engine, &Progress) -> Result<T> + Sync,
) -> Result<Surveyed<T>> {
    survey(study, conditions, false, engine, progress, read)
}

/// The same, for a caller that goes on with the runs one at a time. A lone one stays open for it.
pub fn read_each_and_keep_one<T: Send + 'static>(
    study: &Study,
    conditions: &[Condition],
    engine: &Engine,
    progress: &Progress,
    read: impl Fn(&Study, &Engine, &Progress) -> Result<T> + Sync,
) -> Result<Surveyed<T>> {
    survey(
        study,
        conditions,
        study.runs.len() == 1,
        engine,
        progress,
        read,
    )
}

fn survey<T: Send + 'static>(
    study: &Study,
    conditions: &[Condition],
    keeps_named_runs: bool,
    engine: &Engine,
    progress: &Progress,
    read: impl Fn(&Study, &Engine, &Progress) -> Result<T> + Sync,
) -> Result<Surveyed<T>> {
    let options = Study {
        runs: Vec::new(),
        metric_pairs: Vec::new(),
        scaling: None,
        ..study.clone()
    };
    let read_one = |source: &Source, engine: &Engine, progress: &Progress| {
        let alone = Study {
            runs: vec![source.clone()],
            ..options.clone()
        };
        read(&alone, engine, progress)
    };
    let survey = Survey {
        roots: &study.runs,
        conditions,
        open: Opened::get,
        read: &read_one,
        keeps_named_runs,
        engine,
    };
    survey.run(progress)
}

/// The positions of the runs that meet the conditions. There is at least one.
pub fn narrowed(runs: &[&Parameters], conditions: &[Condition]) -> Result<Vec<usize>> {
    let is_chosen = |&run: &usize| conditions.iter().all(|own| own.is_met_by(runs[run]));
    let chosen: Vec<usize> = (0..runs.len()).filter(is_chosen).collect();
    if chosen.is_empty() {
        return Err(explain_empty_choice(conditions, runs));
    }
    Ok(chosen)
}

/// The metric that the user typed, or else the run's main one.
pub fn metric_of<'a>(metrics: &'a SharedMetrics, typed: Option<&str>) -> Result<&'a SharedMetric> {
    match typed {
        Some(typed) => metrics.find(typed),
        None => metrics
            .main()
            .ok_or_else(|| Error::new("this experiment has no metrics")),
    }
}

/// The metric that most runs have. Where none has any, the first run's reason.
pub fn common_metric<'a>(metrics: impl Iterator<Item = &'a Result<Metric>>) -> Result<Metric> {
    let mut counts: Vec<(&Metric, usize)> = Vec::new();
    let mut first_error = None;
    for metric in metrics {
        match metric {
            Ok(own) => match counts.iter_mut().find(|(known, _)| known.name == own.name) {
                Some((_, count)) => *count += 1,
                None => counts.push((own, 1)),
            },
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    match (
        counts.iter().rev().max_by_key(|(_, count)| count),
        first_error,
    ) {
        (Some(&(metric, _)), _) => Ok(metric.clone()),
        (None, Some(error)) => Err(error.clone()),
        (None, None) => Err(Error::new("no run is open")),
    }
}

/// What turns a run's values into those of the common metric. NaN where it measured something else.
pub fn factor_to(common: &Metric, own: &Result<Metric>) -> f64 {
    let Ok(own) = own else {
        return f64::NAN;
    };
    let stem = |metric: &Metric| unit::split_suffix(&metric.name).0.to_lowercase();
    // Each profiler has its own name for time.
    let is_time = |metric: &Metric| unit::conversion(&metric.unit, "s").is_some();
    let is_same = stem(own) == stem(common);
    match unit::conversion(&own.unit, &common.unit) {
        Some(factor) if is_same || is_time(own) && own.over_ranks == common.over_ranks => factor,
        None if is_same => 1.0,
        _ => f64::NAN,
    }
}
