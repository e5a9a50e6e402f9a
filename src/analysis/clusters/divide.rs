//! Splits the ranks until no feature of any cluster has a clear gap.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::cut::{LEAST_DIFFERENCE, best_cut, spread};
use super::features::{Aspect, Features};
use crate::analysis::overview::RankTimes;
use crate::analysis::run::Run;
use crate::cache::size::vec_bytes;
use crate::error::Result;
use crate::model::{MetricId, RankId};
use crate::order::OrderBy;
use crate::progress::Progress;

/// More would be no summary.
const MOST_CLUSTERS: usize = 6;
/// Ranks of at most this share of the processes are a minority. Once one is set apart, it is only split again by a
/// difference of at least half that size: a slow group is one kind, though some of it are slower than others.
const MINORITY: f64 = 0.25;

pub struct Cluster {
    /// Ascending.
    pub members: Vec<RankId>,
    /// Of each aspect: the lowest value, the mean and the highest.
    pub(super) spreads: Vec<[f64; 3]>,
}

pub struct Clusters {
    pub metric: MetricId,
    /// The largest first.
    pub clusters: Vec<Cluster>,
    /// How many ranks are in none, since their cost is unknown.
    pub unknown: usize,
    pub(super) aspects: Vec<Aspect>,
    /// A smaller difference is not worth telling.
    pub(super) least_difference: f64,
}

impl Cluster {
    /// A member's mean cost in the whole program.
    pub fn mean_total(&self) -> f64 {
        self.spreads[0][1]
    }
}

impl Clusters {
    /// Of the ranks that count in the metric's statistics. `times` must be of that metric.
    pub fn find(
        run: &Run,
        metric: MetricId,
        times: Option<&RankTimes>,
        progress: &Progress,
    ) -> Result<Self> {
        let features = Features::read(run, metric, times, progress)?;
        let everyone: Vec<usize> = (0..features.ranks.len()).collect();
        let usual_cost = mean_cost(&features, &everyone);
        let processes = |set: &[usize]| {
            let process = |&member: &usize| {
                run.experiment
                    .ranks
                    .coordinates(features.ranks[member])
                    .process
            };
            set.iter().map(process).collect::<FxHashSet<u32>>().len() as f64
        };
        let minority = MINORITY * processes(&everyone);
        let with_cut = |set: Vec<usize>, set_apart_by: f64| {
            let cost = usual_cost.max(mean_cost(&features, &set));
            let floor = if processes(&set) <= minority {
                set_apart_by / 2.0
            } else {
                0.0
            };
            (best_cut(&features, &set, cost, floor), set)
        };
        let most = (everyone.len() / 2).clamp(3, MOST_CLUSTERS);
        let mut sets = Vec::new();
        if !everyone.is_empty() {
            sets.push(with_cut(everyone, 0.0));
        }
        while sets.len() < most {
            progress.check()?;
            let gain = |position: usize| sets[position].0.as_ref().map_or(0.0, |cut| cut.gain);
            let best = (0..sets.len()).max_by(|&a, &b| gain(a).total_cmp(&gain(b)));
            let Some((position, cut)) = best.and_then(|best| Some((best, sets[best].0.take()?)))
            else {
                break;
            };
            let [lower, upper] = cut.sides;
            sets[position] = with_cut(lower, cut.difference);
            sets.push(with_cut(upper, cut.difference));
        }

        let mut clusters: Vec<Cluster> = sets
            .iter()
            .map(|(_, set)| cluster(&features, set))
            .collect();
        clusters.order_by_key(|cluster| (Reverse(cluster.members.len()), cluster.members[0]));
        Ok(Self {
            metric,
            clusters,
            unknown: features.unknown,
            aspects: features.aspects,
            least_difference: LEAST_DIFFERENCE * usual_cost,
        })
    }

    pub fn heap_bytes(&self) -> usize {
        self.clusters
            .iter()
            .map(|cluster| vec_bytes(&cluster.members))
            .sum()
    }
}

fn mean_cost(features: &Features, set: &[usize]) -> f64 {
    let costs = set.iter().map(|&member| features.values[0][member].abs());
    costs.sum::<f64>() / set.len() as f64
}

fn cluster(features: &Features, set: &[usize]) -> Cluster {
    Cluster {
        members: set.iter().map(|&member| features.ranks[member]).collect(),
        spreads: features
            .values
            .iter()
            .map(|values| spread(values, set))
            .collect(),
    }
}
