//! The measurements at the paths of a baseline and a later run, of which a study shows one each.

use std::sync::Arc;

use crate::analysis::compare::gate::repetitions::{Repetitions, by_configuration};
use crate::engine::Engine;
use crate::engine::study::Opened;
use crate::error::Result;
use crate::model::Experiment;
use crate::progress::Progress;
use crate::protocol::{Source, Study};

/// The repetitions of one configuration.
pub struct RepeatedStudy {
    pub repetitions: Repetitions,
    /// One for each of `Repetitions::pairs`.
    pub studies: Vec<Study>,
}

/// In the order of the baseline. A path counts with every repetition, unless the user chose one.
pub fn configurations(
    study: &Study,
    later: usize,
    engine: &Engine,
    progress: &Progress,
) -> Result<Vec<RepeatedStudy>> {
    let before = measurements(&study.runs[0], engine, progress)?;
    let after = measurements(&study.runs[later], engine, progress)?;
    let experiments =
        [&before, &after].map(|all| all.iter().map(|(_, run)| &**run).collect::<Vec<_>>());
    let study_of = |[first, second]: [usize; 2]| {
        let mut study = study.clone();
        study.runs[0] = before[first].0.clone();
        study.runs[later] = after[second].0.clone();
        study
    };
    let repeated = |repetitions: Repetitions| RepeatedStudy {
        studies: repetitions.pairs().map(study_of).collect(),
        repetitions,
    };
    Ok(by_configuration([&experiments[0], &experiments[1]])
        .into_iter()
        .map(repeated)
        .collect())
}

fn measurements(
    source: &Source,
    engine: &Engine,
    progress: &Progress,
) -> Result<Vec<(Source, Arc<Experiment>)>> {
    let open = |source: Source| Ok((source.clone(), engine.get(&Opened(source), progress)?));
    let shown = open(source.clone())?;
    let origin = &shown.1.origin;
    if source.run.is_some() || origin.measurements.is_none() || origin.runs.len() < 2 {
        return Ok(vec![shown]);
    }
    (0..origin.runs.len())
        .map(|run| {
            open(Source {
                run: Some(run),
                ..source.clone()
            })
        })
        .collect()
}
