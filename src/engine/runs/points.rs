//! From the paths of a scaling study to its points: a run, or a group of repetitions, for each value of the axis.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::analysis::run::Run;
use crate::analysis::studies::groups::{check_key, check_one_group, disturbed, grouping_keys};
use crate::engine::folders::survey::Survey;
use crate::engine::study::Opened;
use crate::engine::{Engine, Query};
use crate::error::{Error, Result};
use crate::model::{MetricId, ParameterValue, Parameters, WORKERS};
use crate::progress::Progress;
use crate::protocol::runs::FoundRun;
use crate::protocol::scaling::{Points, PointsOf};
use crate::protocol::study::{Axis, Members, ScalingChoice};
use crate::protocol::{Source, Study};

/// With its total of the main metric.
type Found = (FoundRun, f64);

impl Query for PointsOf {
    type Answer = Points;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Points> {
        let given = &self.0;
        let Some(scaling) = &given.scaling else {
            return Err(Error::new("this needs a scaling study").advise("Add --strong or --weak."));
        };
        let choice = given.choice();
        let survey = Survey {
            roots: &given.runs,
            conditions: &choice.conditions,
            open: Opened::get,
            read: &main_total,
            keeps_named_runs: true,
            engine,
        };
        let mut found = survey.run(progress)?;
        let corrected = |root: usize| {
            let id = given.runs[root].id();
            let mut counts = scaling.workers.iter();
            counts.find(|(own, _)| *own == id).map(|(_, count)| *count)
        };
        for (run, _) in &mut found.runs {
            if let Some(count) = corrected(run.root) {
                let count = ParameterValue::Number(count as f64);
                run.parameters.insert(WORKERS, count, false);
            }
        }
        let key = given.over.as_deref().unwrap_or(WORKERS);
        check(&found.runs, key, &choice.group_by)?;

        let mut points: BTreeMap<(usize, &ParameterValue), Vec<&Found>> = BTreeMap::new();
        for run in &found.runs {
            if let Some(value) = run.0.parameters.value(key) {
                points.entry((run.0.root, value)).or_default().push(run);
            }
        }
        if points.len() < 2 {
            let value = points.keys().map(|(_, value)| value.to_string());
            let cause = format!("{key} is {} in every run", value.collect::<String>());
            let advice =
                "Scaling needs two values or more. Add runs, or choose another axis with --over.";
            return Err(Error::new(cause).advise(advice));
        }
        let mut run_counts = vec![0; given.runs.len()];
        for (run, _) in &found.runs {
            run_counts[run.root] += 1;
        }
        let mut warnings = found.left_out.clone();
        let mut study = Study {
            runs: Vec::new(),
            ..given.clone()
        };
        for (&(root, _), members) in &points {
            // A path that is one run keeps the name that the user gave it.
            study
                .runs
                .push(if run_counts[root] == 1 && choice.is_everything() {
                    given.runs[root].clone()
                } else {
                    source_of(members, &mut warnings)
                });
        }
        study.tell_copies_apart();
        let ids = study.runs.iter().map(Source::id);
        let places = ids.zip(points.keys());
        let workers = places
            .clone()
            .filter_map(|(id, &(root, _))| Some((id, corrected(root)?)));
        let axis = Axis {
            key: key.to_owned(),
            values: places
                .map(|(id, &(_, value))| (id, value.clone()))
                .collect(),
        };
        study.scaling = Some(ScalingChoice {
            kind: scaling.kind,
            workers: workers.collect(),
            axis: (key != WORKERS).then_some(axis),
            found_in: if study.runs == given.runs {
                Vec::new()
            } else {
                given.runs.clone()
            },
        });
        Ok(Points { study, warnings })
    }
}

fn main_total(source: &Source, engine: &Engine, progress: &Progress) -> Result<f64> {
    let experiment = Opened::get(source, engine, progress)?;
    if experiment.metrics.is_empty() {
        return Ok(f64::NAN);
    }
    Run::plain((*experiment).clone()).total(MetricId::MAIN, progress)
}

/// Fails unless every run has a place on the axis, and those in one place are repetitions.
fn check(runs: &[Found], key: &str, group_by: &[String]) -> Result<()> {
    let parameters: Vec<&Parameters> = runs.iter().map(|(run, _)| &run.parameters).collect();
    if let Some((run, _)) = runs
        .iter()
        .find(|(run, _)| run.parameters.get(key).is_none())
    {
        if key == WORKERS {
            let error = Error::in_file(&run.path, "the number of workers is not known");
            return Err(error.advise("Give the count for each run."));
        }
        check_key(key, &parameters)?;
        let error = Error::in_file(&run.path, format!("this run has no parameter {key}"));
        return Err(error.advise("Leave it out with --where."));
    }
    check_one_group(
        &parameters,
        &grouping_keys(&parameters, group_by)?,
        Some(key),
    )
}

fn source_of(members: &[&Found], warnings: &mut Vec<String>) -> Source {
    let totals: Vec<f64> = members.iter().map(|(_, total)| *total).collect();
    let mut kept = Vec::new();
    for ((run, _), is_disturbed) in members.iter().zip(disturbed(&totals)) {
        if is_disturbed {
            let path = run.path.display();
            warnings.push(format!(
                "{path} is left out: its total lies far from its repetitions'."
            ));
        } else {
            kept.push(run.source.clone());
        }
    }
    let first = kept[0].clone();
    if kept.len() == 1 {
        return first;
    }
    Source {
        group: Some(Arc::new(Members::Listed(kept))),
        ..first
    }
}
