//! A log can hold timer documents of several configurations. Each is held against its like in the other log.

use std::sync::Arc;

use super::compared::ComparedStudy;
use crate::analysis::compare::gate::configurations::by_configuration;
use crate::engine::study::Opened;
use crate::error::Result;
use crate::model::Experiment;
use crate::protocol::Source;
use crate::protocol::study::Members;

pub struct Configuration {
    /// The settings that tell it from the others. Empty where it is the only one.
    pub name: String,
    /// Its repetitions at the baseline's path and at the later one, of which one may have none.
    pub groups: [Option<Source>; 2],
}

/// In the order of the baseline. There are none where each of the two sources stands for all that it holds.
pub fn configurations(compared: &ComparedStudy<'_>, later: usize) -> Result<Vec<Configuration>> {
    let is_one_of_many = |run: usize| {
        let source = &compared.study.runs[run];
        let origin = &compared.runs.runs[run].whole.origin;
        let has_documents = origin.measurements.is_some() && origin.runs.len() > 1;
        has_documents && source.run.is_none() && source.group.is_none()
    };
    if !is_one_of_many(0) && !is_one_of_many(later) {
        return Ok(Vec::new());
    }
    let positions = [0, later];
    let mut sources: [Vec<Source>; 2] = Default::default();
    let mut experiments: [Vec<Arc<Experiment>>; 2] = Default::default();
    for (side, run) in positions.into_iter().enumerate() {
        let source = &compared.study.runs[run];
        sources[side] = vec![source.clone()];
        if is_one_of_many(run) {
            let count = compared.runs.runs[run].whole.origin.runs.len();
            let of_document = |document| Source {
                run: Some(document),
                ..source.clone()
            };
            sources[side] = (0..count).map(of_document).collect();
        }
        for source in &sources[side] {
            let opened = compared
                .engine
                .get(&Opened(source.clone()), compared.progress)?;
            experiments[side].push(opened);
        }
    }

    let group = |side: usize, members: &[usize]| {
        let members: Vec<Source> = members
            .iter()
            .map(|&member| sources[side][member].clone())
            .collect();
        if members.len() < 2 {
            return members.into_iter().next();
        }
        Some(Source {
            group: Some(Arc::new(Members::Listed(members))),
            ..compared.study.runs[positions[side]].clone()
        })
    };
    let found = by_configuration([&experiments[0], &experiments[1]]);
    let configurations = found.into_iter().map(|found| Configuration {
        groups: [group(0, &found.runs[0]), group(1, &found.runs[1])],
        name: found.configuration,
    });
    Ok(configurations.collect())
}
