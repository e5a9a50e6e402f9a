//! What sets each cluster apart.

use serde::{Deserialize, Serialize};

use super::divide::{Cluster, Clusters};
use super::features::{Aspect, costliest_functions};
use crate::analysis::overview::BusyCosts;
use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::Scope;
use crate::order::OrderBy;
use crate::progress::Progress;

/// A function is named in place of a sum if it explains this share of the sum's difference.
const ENOUGH_EXPLAINED: f64 = 0.4;
/// The functions of a cluster with at most this share of the ranks can be missing among the run's costliest.
const SMALL_CLUSTER: f64 = 0.1;

/// One part of the cost, with two values of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// A function's short name, or words for a sum.
    pub name: String,
    pub is_function: bool,
    pub own: f64,
    pub other: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Contrast {
    /// The only cluster, whose members hardly differ.
    Alike,
    /// The only cluster, with the highest and the lowest value of what varies the most in it.
    Gradual(Difference),
    /// Means of the cluster and of the one at position `other`, the largest difference first.
    Against {
        other: usize,
        differences: Vec<Difference>,
    },
}

/// An aspect's mean in each cluster.
struct Means(Aspect, Vec<f64>);

/// For each cluster.
pub fn contrasts(run: &Run, found: &Clusters, progress: &Progress) -> Result<Vec<Contrast>> {
    if let [only] = &found.clusters[..] {
        return Ok(vec![of_only_cluster(run, found, only)]);
    }
    let mut table = Vec::new();
    for (position, &aspect) in found.aspects.iter().enumerate() {
        let means = found
            .clusters
            .iter()
            .map(|cluster| cluster.spreads[position][1]);
        table.push(Means(aspect, means.collect()));
    }
    add_rare_functions(run, found, &mut table, progress)?;

    let mut contrasts = Vec::new();
    for own in 0..found.clusters.len() {
        let distance = |other: &usize| -> f64 {
            table
                .iter()
                .map(|Means(_, means)| (means[own] - means[*other]).abs())
                .sum()
        };
        // The likest of the larger clusters is the one that it could be mistaken for.
        let other = (0..own)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .unwrap_or(1);
        let pairs = || {
            table
                .iter()
                .map(|Means(aspect, means)| (*aspect, [means[own], means[other]]))
        };
        let mut differences = Vec::new();
        for sign in [1.0, -1.0] {
            differences.extend(largest(run, pairs(), sign, found.least_difference / 2.0));
        }
        let size = |difference: &Difference| (difference.own - difference.other).abs();
        differences.order_by(|a, b| size(b).total_cmp(&size(a)));
        contrasts.push(Contrast::Against { other, differences });
    }
    Ok(contrasts)
}

fn of_only_cluster(run: &Run, found: &Clusters, only: &Cluster) -> Contrast {
    let ranges = only.spreads.iter().map(|&[low, _, high]| [high, low]);
    let pairs = found.aspects.iter().copied().zip(ranges);
    largest(run, pairs, 1.0, found.least_difference).map_or(Contrast::Alike, Contrast::Gradual)
}

/// Where the first value exceeds the second the most, or with a negative `sign` falls short of it.
fn largest(
    run: &Run,
    pairs: impl Iterator<Item = (Aspect, [f64; 2])>,
    sign: f64,
    least: f64,
) -> Option<Difference> {
    let excess = |[own, other]: [f64; 2]| sign * (own - other);
    let weight = |(aspect, values): &(Aspect, [f64; 2])| match aspect {
        Aspect::Function(_) => excess(*values),
        // Of sums that differ alike, these two say the least.
        Aspect::Total | Aspect::OtherFunctions => 0.9 * ENOUGH_EXPLAINED * excess(*values),
        _ => ENOUGH_EXPLAINED * excess(*values),
    };
    let telling = pairs.filter(|(_, values)| excess(*values) > least);
    let (aspect, [own, other]) = telling.max_by(|a, b| weight(a).total_cmp(&weight(b)))?;
    let name = match aspect {
        Aspect::Function(frame) => run.names.context_in_list(&run.experiment.tree, frame),
        Aspect::Total => "the whole program".to_owned(),
        Aspect::OtherFunctions => "the smaller functions together".to_owned(),
        Aspect::OutsideMpi => "work outside communication".to_owned(),
        Aspect::InMpi => "communication".to_owned(),
        Aspect::InThreadRuntime => "the thread runtime".to_owned(),
    };
    Some(Difference {
        name,
        is_function: matches!(aspect, Aspect::Function(_)),
        own,
        other,
    })
}

/// One rank of thousands that writes all output has a function of its own, which costs little in the sum.
fn add_rare_functions(
    run: &Run,
    found: &Clusters,
    table: &mut Vec<Means>,
    progress: &Progress,
) -> Result<()> {
    let Some(rest) = found
        .aspects
        .iter()
        .position(|&aspect| aspect == Aspect::OtherFunctions)
    else {
        return Ok(());
    };
    let costs = BusyCosts::new(run, found.metric, progress);
    let count: usize = found
        .clusters
        .iter()
        .map(|cluster| cluster.members.len())
        .sum();
    for cluster in &found.clusters {
        let excess = cluster.spreads[rest][1] - found.clusters[0].spreads[rest][1];
        let is_small = cluster.members.len() as f64 <= SMALL_CLUSTER * count as f64;
        if !is_small || excess < found.least_difference {
            continue;
        }
        let part = Run {
            chosen: Some(cluster.members.clone()),
            ..run.clone()
        };
        let is_listed = |aspect| table.iter().any(|means| means.0 == aspect);
        let mut functions = costliest_functions(&part, &costs)?.into_iter();
        let Some(frames) = functions.find(|frames| !is_listed(Aspect::Function(frames[0]))) else {
            continue;
        };
        let series = costs.series(run, Scope::Exclusive, &frames)?;
        let mean = |cluster: &Cluster| {
            let values = cluster.members.iter().map(|rank| series[rank.index()]);
            values.sum::<f64>() / cluster.members.len() as f64
        };
        let means: Vec<f64> = found.clusters.iter().map(mean).collect();
        if means.iter().all(|mean| mean.is_finite()) {
            table.push(Means(Aspect::Function(frames[0]), means));
        }
    }
    Ok(())
}
