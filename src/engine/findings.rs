//! Leads each source of findings to its search.

use super::overview::{RankTimesOf, unfiltered};
use super::study::ResolvedStudy;
use super::{Engine, Query};
use crate::analysis::findings::{self, Findings, Profile};
use crate::analysis::overview::{activities, time_metric};
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::findings::{FindingSource, FindingsOf};
use crate::protocol::overview::{FunctionFindings, TimeFindings};

impl Query for FindingsOf {
    type Answer = Findings;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Findings> {
        // A finding speaks of the run's time.
        let study = Study {
            per_call: None,
            ..unfiltered(&self.0)
        };
        match self.1 {
            FindingSource::Profile => of_profile(study, engine, progress),
        }
    }
}

fn of_profile(study: Study, engine: &Engine, progress: &Progress) -> Result<Findings> {
    let runs = engine.get(&ResolvedStudy(study.clone()), progress)?;
    let run = &runs.runs[0];
    let Some(time) = time_metric(&run.experiment) else {
        return Ok(Findings::default());
    };
    let metric = run.experiment.metric(time).name.clone();
    let functions = engine.get(
        &FunctionFindings {
            study: study.clone(),
            metric,
        },
        progress,
    )?;
    let overview = engine.get(&TimeFindings(study.clone()), progress)?;
    let times = engine.get(&RankTimesOf(study), progress)?;
    findings::of_profile(&Profile {
        run,
        time,
        functions: &functions.1,
        shares: overview.shares.made().map_or(&[], |shares| shares),
        times: times.made(),
        efficiency: overview.efficiency.made(),
        activities: activities(&run.experiment.tree),
        progress,
    })
}
