//! How the parts of a run's cost, and its efficiencies, changed between the baseline and a later run.

use super::run_pair::common_metric;
use crate::analysis::compare::changes::Change;
use crate::analysis::overview;
use crate::analysis::overview::{Activity, Conclusion};
use crate::analysis::view::ViewKind;
use crate::engine::overview::with_replay;
use crate::engine::study::{ResolvedStudy, TableOf};
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::compare::{ActivityChanges, ActivityChangesOf};

impl Query for ActivityChangesOf {
    type Answer = ActivityChanges;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<ActivityChanges> {
        let Self(against) = self;
        // A filter that hides MPI's frames must not turn their cost into computation.
        let unfiltered = Study {
            filters: Vec::new(),
            ..against.study.clone()
        };
        let summed = Study {
            per_process: false,
            ..unfiltered.clone()
        };
        let table = engine.get(&TableOf(unfiltered, ViewKind::TopDown), progress)?;
        let runs = engine.get(&ResolvedStudy(summed), progress)?;
        let metric = &runs.metrics.to_compare(&against.metric)?.metric.name;
        let shared = common_metric(&against.study, &runs, metric, against.run)?;
        let total = table.total_change(against.run, metric, progress)?;

        let mut activities = Vec::<(Activity, Change)>::new();
        let mut efficiencies = Vec::new();
        let range = against.study.time.map(|range| range.from..range.to);
        let mut knows_shares = true;
        for (side, (position, total)) in [(0, total.before()), (against.run, total.after())]
            .into_iter()
            .enumerate()
        {
            let run = &runs.runs[position];
            let own = shared.runs[position]
                .filter(|_| shared.metric.is_additive() && !shared.metric.on_gpu);
            let shares = own.map_or(Ok(Conclusion::NotApplicable), |own| {
                overview::shares(run, own.id, progress)
            })?;
            knows_shares &= shares.obstacle().is_none();
            let parts = match shares.made() {
                Some(shares) => shares
                    .iter()
                    .map(|part| (part.activity, part.share))
                    .collect(),
                None => vec![(Activity::Computation, 1.0)],
            };
            for (activity, share) in parts {
                let index = activities
                    .iter()
                    .position(|(known, _)| *known == activity)
                    .unwrap_or_else(|| {
                        activities.push((activity, Change([None; 2])));
                        activities.len() - 1
                    });
                activities[index].1.0[side] = Some(share * total);
            }
            if let Some(time) = overview::time_metric(&run.experiment) {
                let recorded = overview::efficiency(run, time, range.clone(), progress)?;
                let efficiency = with_replay(recorded, run, &against.study, progress)?;
                efficiencies.extend(efficiency.made().cloned());
            }
        }
        if activities.len() == 1 || !knows_shares {
            activities.clear();
        }
        activities.order_by_key(|&(activity, _)| activity as u8);
        Ok(ActivityChanges {
            activities,
            efficiencies: efficiencies.try_into().ok(),
        })
    }
}
