//! Leads each source of findings to its search.

use super::overview::{RankTimesOf, unfiltered};
use super::study::ResolvedStudy;
use super::{Engine, Query, gpu};
use crate::analysis::causes::CauseKind;
use crate::analysis::findings::{self, Evidence, Finding, Findings, Gain, Profile};
use crate::analysis::overview::{activities, time_metric};
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::causes::CausesOf;
use crate::protocol::findings::{FindingSource, FindingsOf};
use crate::protocol::overview::{FunctionFindings, TimeFindings};

/// Of the run time.
const LEAST_LONE_DELAY: f64 = 0.05;

impl Query for FindingsOf {
    type Answer = Findings;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Findings> {
        // A finding speaks of the run's time.
        let study = Study {
            per_call: None,
            ..unfiltered(&self.0)
        };
        match self.1 {
            FindingSource::Causes => of_causes(study, engine, progress),
            FindingSource::Profile => of_profile(study, engine, progress),
            FindingSource::Gpus => gpu::findings_of(&study, engine, progress),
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

fn of_causes(study: Study, engine: &Engine, progress: &Progress) -> Result<Findings> {
    let report = engine.get(&CausesOf::largest(study, 0), progress)?;
    let mut list = Vec::new();
    let mut blames_work = false;
    let network = Gain {
        run_time: report.run_time,
        saved: report.ideal_network_gain.unwrap_or_default(),
        is_estimate: false,
    };
    let is_mpi_cheap = !network.is_worthwhile();
    let mut beyond_causes = network;
    for cause in report.causes.iter().filter(|cause| !cause.is_mpi_phase) {
        let Some(gain) = cause.finding.gain.filter(|gain| gain.is_worthwhile()) else {
            continue;
        };
        match cause.kind {
            // It is slow on all ranks alike, which the finding about the network covers.
            CauseKind::Mpi if cause.delay() < gain.saved => continue,
            CauseKind::Mpi => beyond_causes.saved -= gain.saved,
            CauseKind::Imbalance => blames_work = true,
            _ => {}
        }
        list.push(cause.finding.clone());
    }
    if beyond_causes.is_worthwhile() {
        list.push(Finding {
            gain: Some(network),
            ..Finding::new(Evidence::Network, "time")
        });
    }
    // That one function causes most of much waiting is worth knowing, even where its remedy would not help.
    if list.is_empty()
        && let Some(first) = report.causes.first()
        && !first.is_mpi_phase
        && first.delay() >= report.waiting / 2.0
        && first.delay() >= LEAST_LONE_DELAY * report.run_time
        && first.finding.saved() <= 0.0
    {
        list.push(first.finding.clone());
    }
    Ok(Findings {
        list,
        // Waiting that the trace does not explain looks like MPI's work, and hides an imbalance that sums show.
        explains_waiting: blames_work || is_mpi_cheap,
    })
}
