//! How runs that are given together are best compared: repetitions as groups, and different sizes as a scaling study.

use crate::analysis::studies::choice::RunChoice;
use crate::analysis::studies::run_time::run_time;
use crate::analysis::table::ScalingKind;
use crate::engine::study::{Opened, ResolvedStudy};
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::contrast::{AsScalingStudy, WithRepetitions};
use crate::protocol::study::ScalingChoice;

/// More workers never make a larger problem faster, so a run time that falls below this share is strong scaling.
const FASTER: f64 = 0.9;

impl Query for WithRepetitions {
    type Answer = Study;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Study> {
        let given = &self.0;
        // This opens the runs in parallel, and reports the first that cannot be.
        let bare = Study {
            runs: given.runs.clone(),
            ..Study::default()
        };
        let runs = engine.get(&ResolvedStudy(bare), progress)?;
        let mut study = given.clone();
        for (source, run) in study.runs.iter_mut().zip(&runs.runs) {
            let origin = &run.whole.origin;
            let has_documents = origin.measurements.is_some() && origin.runs.len() > 1;
            if !has_documents || source.run.is_some() || source.group.is_some() {
                continue;
            }
            let group = source.chosen(&RunChoice::default());
            match engine.get(&Opened(group.clone()), progress) {
                Ok(_) => *source = group,
                Err(error) if source.path.is_dir() || error.is_cancelled() => return Err(error),
                Err(_) => return Ok(given.clone()),
            }
        }
        // A group has another identity than its first member.
        for (id, _) in study
            .scaling
            .iter_mut()
            .flat_map(|scaling| &mut scaling.workers)
        {
            if let Some(position) = given.runs.iter().position(|source| source.id() == *id) {
                *id = study.runs[position].id();
            }
        }
        Ok(study)
    }
}

impl Query for AsScalingStudy {
    type Answer = Option<Study>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Option<Study>> {
        let given = &self.0;
        let runs = engine.get(&ResolvedStudy(given.clone()), progress)?;
        if !runs.metrics.main().is_some_and(|main| main.is_common()) {
            return Ok(None);
        }
        let mut by_size = Vec::new();
        for (source, run) in given.runs.iter().zip(&runs.runs) {
            let Some(workers @ 1..) = run.workers(progress)? else {
                return Ok(None);
            };
            by_size.push((workers, source, run));
        }
        by_size.order_by_key(|&(workers, ..)| workers);
        let [(fewest, _, smallest), .., (most, _, largest)] = by_size[..] else {
            return Ok(None);
        };
        if fewest == most {
            return Ok(None);
        }
        let kind = match [run_time(smallest, progress)?, run_time(largest, progress)?] {
            [Some(small), Some(large)] if large < FASTER * small => ScalingKind::Strong,
            _ => ScalingKind::Weak,
        };
        Ok(Some(Study {
            runs: by_size
                .iter()
                .map(|&(_, source, _)| source.clone())
                .collect(),
            scaling: Some(ScalingChoice::new(kind)),
            ..given.clone()
        }))
    }
}
