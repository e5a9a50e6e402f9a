//! The best way to split a set of ranks in two, if it has a clear one.

use super::features::{Aspect, Features};
use super::gap::{boundary, gain};
use crate::parallel;

/// Clusters differ in their work by at least this share of a rank's whole cost. It is the least that a finding tells.
pub const LEAST_DIFFERENCE: f64 = 0.03;
/// Or by this in another feature. There are many of those, and so more chances of a gap that means nothing.
const LEAST_DIFFERENCE_IN_PART: f64 = 0.05;
/// Among fewer ranks than this there is nearly always a gap, so it must be wider.
const FEW_RANKS: usize = 4;
const LEAST_DIFFERENCE_OF_FEW: f64 = 0.1;
/// Among so many, a clear gap is seldom chance.
const MANY_RANKS: usize = 16;
/// Over all functions, two clusters lie so many times further apart than their members lie from their centres.
const LEAST_SEPARATION: f64 = 2.0;

pub struct Cut {
    /// Both are positions among the ranks of the features, ascending.
    pub sides: [Vec<usize>; 2],
    /// Between the sides' means of the feature that divides them.
    pub difference: f64,
    pub gain: f64,
}

/// `cost` is a usual rank's whole cost. No difference below `floor` counts.
pub fn best_cut(features: &Features, set: &[usize], cost: f64, floor: f64) -> Option<Cut> {
    let cut_by = |(values, aspect): (&Vec<f64>, &Aspect)| {
        let is_work = matches!(aspect, Aspect::Total | Aspect::OutsideMpi);
        let share = if set.len() < FEW_RANKS {
            LEAST_DIFFERENCE_OF_FEW
        } else if is_work {
            LEAST_DIFFERENCE
        } else {
            LEAST_DIFFERENCE_IN_PART
        };
        let cut = cut_at_gap(values, set, floor.max(share * cost))?;
        // Ranks that work longer hold up the run, however much else varies, unless the gap may well be chance.
        let is_sure = set.len() >= MANY_RANKS || cut.difference >= LEAST_DIFFERENCE_OF_FEW * cost;
        (is_work && is_sure || stands_out(features, &cut.sides)).then_some(cut)
    };
    let each = features.values.iter().zip(&features.aspects);
    let cuts = parallel::map(each, cut_by).into_iter().flatten();
    cuts.max_by(|a, b| a.gain.total_cmp(&b.gain))
}

fn cut_at_gap(values: &[f64], set: &[usize], least: f64) -> Option<Cut> {
    let [low, _, high] = spread(values, set);
    if high - low <= least {
        return None;
    }
    let mut sorted: Vec<f64> = set.iter().map(|&member| values[member]).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let position = boundary(&sorted, least)?;
    let is_below = |member: &usize| values[*member] < sorted[position];
    let (lower, upper): (Vec<usize>, Vec<usize>) = set.iter().copied().partition(is_below);
    Some(Cut {
        difference: mean(values, &upper) - mean(values, &lower),
        gain: gain(&sorted, position),
        sides: [lower, upper],
    })
}

/// Where many functions scatter widely, a gap in one of them is no kind of behaviour.
fn stands_out(features: &Features, sides: &[Vec<usize>; 2]) -> bool {
    let mut squared_distance = 0.0;
    let mut variances = [0.0_f64; 2];
    for (values, aspect) in features.values.iter().zip(&features.aspects) {
        if !matches!(aspect, Aspect::Function(_) | Aspect::OtherFunctions) {
            continue;
        }
        let centres = sides.each_ref().map(|side| mean(values, side));
        squared_distance += (centres[1] - centres[0]).powi(2);
        for ((variance, side), centre) in variances.iter_mut().zip(sides).zip(centres) {
            let squares = side.iter().map(|&member| (values[member] - centre).powi(2));
            *variance += squares.sum::<f64>() / side.len() as f64;
        }
    }
    squared_distance.sqrt() >= LEAST_SEPARATION * variances[0].max(variances[1]).sqrt()
}

fn mean(values: &[f64], set: &[usize]) -> f64 {
    set.iter().map(|&member| values[member]).sum::<f64>() / set.len() as f64
}

/// The lowest value, the mean and the highest.
pub fn spread(values: &[f64], set: &[usize]) -> [f64; 3] {
    let own = || set.iter().map(|&member| values[member]);
    [
        own().fold(f64::INFINITY, f64::min),
        mean(values, set),
        own().fold(f64::NEG_INFINITY, f64::max),
    ]
}
