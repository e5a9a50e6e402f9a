//! How the parts of a run's cost, and its efficiencies, changed between the baseline and a later run.

use crate::analysis::compare::changes::Change;
use crate::analysis::overview::{self, Activity, Efficiency};
use crate::analysis::view::ViewKind;
use crate::error::Result;
use crate::progress::Progress;
use crate::query::compare::Against;
use crate::query::study::{Prepared, TableOf};
use crate::query::{Engine, Query, Study};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ActivityChangesOf(pub Against);

pub struct ActivityChanges {
    /// They add up to the total change. There are none where all of both runs is computation.
    pub activities: Vec<(Activity, Change)>,
    pub efficiencies: Option<[Efficiency; 2]>,
}

impl Query for ActivityChangesOf {
    type Answer = ActivityChanges;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<ActivityChanges> {
        let Self(against) = self;
        // A filter that hides MPI's frames must not turn their cost into computation.
        let unfiltered = Study { filters: Vec::new(), ..against.study.clone() };
        let summed = Study { per_process: false, ..unfiltered.clone() };
        let total = against.total(&*engine.get(&TableOf(unfiltered, ViewKind::TopDown), progress)?, progress)?;
        let runs = engine.get(&Prepared(summed), progress)?;
        let shared = against.common_metric(&runs)?;

        let (mut activities, mut efficiencies) = (Vec::<(Activity, Change)>::new(), Vec::new());
        for (side, (position, total)) in [(0, total.before()), (against.run, total.after())].into_iter().enumerate() {
            let run = &runs.runs[position];
            let own = shared.runs[position].filter(|_| shared.metric.is_additive() && !shared.metric.on_gpu);
            let shares = own.map_or(Ok(Vec::new()), |own| overview::shares(run, own.id, progress))?;
            let all_computation = shares.is_empty().then_some((Activity::Computation, 1.0));
            for (activity, share) in shares.iter().map(|part| (part.activity, part.share)).chain(all_computation) {
                let index = activities.iter().position(|(known, _)| *known == activity).unwrap_or_else(|| {
                    activities.push((activity, Change([None; 2])));
                    activities.len() - 1
                });
                activities[index].1.0[side] = Some(share * total);
            }
            let time = overview::time_metric(&run.experiment);
            efficiencies.extend(time.map_or(Ok(None), |time| overview::efficiency(run, time, progress))?);
        }
        if activities.len() == 1 {
            activities.clear();
        }
        activities.sort_by_key(|&(activity, _)| activity as u8);
        Ok(ActivityChanges { activities, efficiencies: efficiencies.try_into().ok() })
    }
}
